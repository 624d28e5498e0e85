"""The page's files: one by one for a browser, or as the single document that an MCP App has to be."""

import re
from functools import cache
from importlib.resources import files
from urllib.parse import quote

STATIC = files("pibe_mcp") / "web" / "static"
# Python's own table of types reads the Windows registry, where .js may be text/plain.
TYPES = {"js": "text/javascript", "css": "text/css"}
STYLES = ("base.css", "frame.css", "tiles.css", "dialogs.css")
IMPORT = re.compile(r'^import \{[^}]*\} from "\./([a-z]+\.js)";\n', re.MULTILINE)


@cache
def served() -> dict[str, tuple[bytes, str]]:
    """Content and type, by name. A request picks from this table, and never names a path."""
    kinds = ((file, file.name.rpartition(".")[2]) for file in STATIC.iterdir())
    return {file.name: (file.read_bytes(), TYPES[kind]) for file, kind in kinds if kind in TYPES}


def _text(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _document(*head: str) -> str:
    return _text("index.html").replace("</head>", "\n".join([*head, "</head>"]))


def _modules(name: str, seen: set[str]) -> list[str]:
    """A module after those that it imports, in the order that a browser runs them."""
    seen.add(name)
    found = []
    for imported in IMPORT.findall(_text(name)):
        if imported not in seen:
            found += _modules(imported, seen)
    return [*found, name]


@cache
def page(token: str = "") -> str:
    """With a token, the document that signs a browser in."""
    return _document(
        f'<meta name="token" content="{token}">',
        # A browser would fetch an icon's file again at every change of address.
        f'<link rel="icon" href="data:image/svg+xml,{quote(_text("icon.svg"))}">',
        *(f'<link rel="stylesheet" href="/static/{name}">' for name in STYLES),
        *(f'<link rel="modulepreload" href="/static/{name}">' for name in _modules("page.js", set())),
        '<script type="module" src="/static/page.js"></script>',
    )


@cache
def app(*writing: str) -> str:
    """`writing` names the tools that write.

    The modules share one scope here, so they import by name only and their top-level names are all different.
    """
    script = "\n".join(IMPORT.sub("", _text(name)) for name in _modules("app.js", set()))
    script = re.sub("^export ", "", script, flags=re.MULTILINE)
    return _document(
        f'<meta name="writing" content="{" ".join(writing)}">',
        f"<style>{''.join(map(_text, STYLES))}</style>",
        f'<script type="module">{script}</script>',
    )
