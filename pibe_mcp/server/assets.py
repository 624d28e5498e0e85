"""The page's files: one by one for a browser, or as the single document that an MCP App has to be.

The scripts and the styles are bundles, built from `page/`.
"""

from functools import cache
from importlib.resources import files
from urllib.parse import quote

STATIC = files("pibe_mcp") / "web" / "static"
# Python's own table of types reads the Windows registry, where .js may be text/plain.
TYPES = {"page.js": "text/javascript", "page.css": "text/css"}


@cache
def served() -> dict[str, tuple[bytes, str]]:
    """Content and type, by name. A request picks from this table, and never names a path."""
    return {name: ((STATIC / name).read_bytes(), kind) for name, kind in TYPES.items()}


def _text(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _document(*head: str) -> str:
    return _text("index.html").replace("</head>", "\n".join([*head, "</head>"]))


@cache
def page(token: str = "") -> str:
    """With a token, the document that signs a browser in."""
    return _document(
        f'<meta name="token" content="{token}">',
        # A browser would fetch an icon's file again at every change of address.
        f'<link rel="icon" href="data:image/svg+xml,{quote(_text("icon.svg"))}">',
        '<link rel="stylesheet" href="/static/page.css">',
        '<script type="module" src="/static/page.js"></script>',
    )


@cache
def app(*writing: str) -> str:
    """`writing` names the tools that write. The bundles can be inlined, since esbuild escapes closing tags in them."""
    return _document(
        f'<meta name="writing" content="{" ".join(writing)}">',
        f"<style>{_text('page.css')}</style>",
        f'<script type="module">{_text("app.js")}</script>',
    )
