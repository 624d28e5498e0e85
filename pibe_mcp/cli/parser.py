"""The command line's grammar. Each tool's options are made from its arguments' schema."""

import argparse
import json
from collections.abc import Callable, Sequence
from typing import Any

from pibe_mcp import __version__
from pibe_mcp.service.tools import TOOLS, Tool

Parser = argparse.ArgumentParser
CLIENTS = ("claude-desktop", "claude-code", "cursor", "vscode")
# A tool's main argument can also be given without its option.
BARE = {
    "browse": "cluster",
    "look": "images",
    "search": "text",
    "preview": "actions",
    "commit": "preview",
    "undo": "event",
    "redo": "event",
    "mark": "name",
    "export": "format",
}


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise argparse.ArgumentTypeError(f'not valid JSON ({error}); quote it as in \'{{"key": "value"}}\'') from None


def _tool(parser: Parser, tool: Tool) -> None:
    schema = tool.arguments.model_json_schema()
    for name, field in schema["properties"].items():
        field = field.get("anyOf", [field])[0] | field
        kind, items = field.get("type", "object"), field.get("items", {})
        options: dict[str, Any] = {
            "help": field.get("description", "").replace("%", "%%"),
            "default": argparse.SUPPRESS,
        }
        if kind == "boolean":
            options["action"] = "store_true"
        elif kind == "object" or "$ref" in items:
            options |= {"type": _json, "metavar": "JSON"}
            if kind == "object":
                options["help"] = f"Keys: {', '.join(schema['$defs']['Where']['properties'])}"
        else:
            options |= {
                "type": {"integer": int, "number": float}.get(items.get("type", kind), str),
                "choices": field.get("enum"),
            }
            options["metavar"] = None if "enum" in field else name.upper()
        if kind == "array":
            options |= {"nargs": "+", "action": "extend"}
        if BARE.get(tool.name) == name:
            bare: dict[str, Any] = {"nargs": "*" if kind == "array" else "?", "default": None, "action": "store"}
            parser.add_argument("bare", **options | bare)
            options["help"] = argparse.SUPPRESS
        if name == "to":
            options["help"] = "A new file or folder. Without it, text formats go to standard output"
        parser.add_argument(f"--{name}", dest=f"tool_{name}", **options)
    if tool.name in ("browse", "look", "search", "duplicates", "preview", "history"):
        parser.add_argument("--save", metavar="FILE", help="Save the sheet as a JPEG")
    if tool.name == "preview":
        parser.add_argument("--commit", action="store_true", help="Commit it at once")


def _method(parser: Parser) -> None:
    parser.add_argument(
        "--descriptor", choices=("color", "semantic"), help="What makes pictures alike (default: semantic)"
    )
    parser.add_argument("--preset", choices=("default", "paper"), help="paper: the 2004 paper's method, to the letter")
    parser.add_argument("--distance", metavar="NAME", help="euclidean (default), minkowski[:ORDER] or quadratic")
    parser.add_argument(
        "--model", dest="model_folder", metavar="DIR", help="A folder with the model's files, in place of a download"
    )


def _folders(parser: Parser) -> None:
    parser.add_argument("folders", nargs="*", metavar="FOLDER")
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="PATH",
        help="Keep out a path or a .gitignore pattern, from now on",
    )
    parser.add_argument("--forget", action="append", default=[], metavar="PATH", help="Drop a folder or an exclusion")
    parser.add_argument("--exports", metavar="DIR", help="The one folder that assistants and the page may export to")
    _method(parser)


def _scan(parser: Parser) -> None:
    _folders(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="Decode and embed on this Dask cluster")
    parser.add_argument("--rebuild", action="store_true", help="Also re-cluster everything; albums stay")
    parser.add_argument(
        "--repair", action="store_true", help="Check everything, and make again what is damaged or lost"
    )


def _serving(parser: Parser) -> None:
    _folders(parser)
    parser.add_argument(
        "--start-with",
        action="append",
        default=[],
        metavar="FOLDER",
        help="A folder that the collection gets only if it has never had any",
    )
    parser.add_argument("--port", type=int, default=0, help="The port on 127.0.0.1 (default: a free one)")
    parser.add_argument("--read-only", action="store_true", help="Offer no way to write")


def _serve(parser: Parser) -> None:
    _serving(parser)
    parser.add_argument("--http", action="store_true", help="Serve streamable HTTP and the page, in place of stdio")


def _open(parser: Parser) -> None:
    _serving(parser)
    parser.add_argument("--no-browser", action="store_true", help="Only print the address")


def _import(parser: Parser) -> None:
    parser.add_argument("kind", choices=("folders", "albums", "csv", "yolo", "coco", "vectors"))
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="folders: any scanned ones; albums (those of Takeout and iCloud exports): none; csv: the file; "
        "yolo: data.yaml, classes.txt or their folder; coco: the files or their folder; "
        "vectors: the .npy, then the list of paths",
    )
    parser.add_argument("--within", metavar="FOLDER", help="With csv or coco, the folder whose pictures are meant")
    parser.add_argument("--commit", action="store_true", help="Commit the preview at once")
    parser.add_argument("--take", action="store_true", help="With folders or albums, also take from other albums")
    parser.add_argument("--save", metavar="FILE", help="Save the preview's sheet as a JPEG")


def _verify(parser: Parser) -> None:
    parser.add_argument("--head", metavar="HASH", help="A head's hash that you noted earlier")


def _replay(parser: Parser) -> None:
    ways = parser.add_mutually_exclusive_group()
    ways.add_argument(
        "--recompute", action="store_true", help="Run each intent again, and report the first that differs"
    )
    ways.add_argument("--session", metavar="ID", help="Write this session as an HTML storyboard")
    ways.add_argument("--log", metavar="FILE", help="Run another collection's history_jsonl export on this one")
    parser.add_argument("--to", metavar="FILE", help="Where the storyboard goes (default: session-ID.html)")


def _backup(parser: Parser) -> None:
    parser.add_argument("to", metavar="DIR", help="A new folder")


def _config(parser: Parser) -> None:
    parser.add_argument("client", choices=CLIENTS)
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="Default: your pictures folder")


def _demo(parser: Parser) -> None:
    parser.add_argument("to", nargs="?", metavar="DIR", help="A new folder (default: pibe-demo)")


COMMANDS: dict[str, tuple[str, Callable[[Parser], None]]] = {
    "demo": ("Draw sample pictures and walk through the loop, offline.", _demo),
    "scan": ("Add or refresh folders, and return when all is done.", _scan),
    "serve": ("Run the MCP server, and scan in the background.", _serve),
    "open": ("Open the collection in a browser.", _open),
    "config": ("Print the set-up for an MCP client.", _config),
    "rebuild": ("Re-cluster everything as one undoable event. Albums stay.", _method),
    "import": ("Take in albums, labels or your own vectors.", _import),
    "verify": ("Check the log, the catalog and the vectors.", _verify),
    "replay": ("Replay the log, a session, or another collection's history.", _replay),
    "backup": ("Copy the collection, even while a server runs.", _backup),
}


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = Parser(
        prog="pibe",
        description="Browse a picture collection through contact sheets, and reshape it.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"pibe {__version__}")
    parser.add_argument("--collection", metavar="DIR", help="The collection's folder (default: PIBE_COLLECTION)")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in COMMANDS | TOOLS:
        about = COMMANDS[name][0] if name in COMMANDS else TOOLS[name].description
        command = commands.add_parser(
            name,
            help=about.split(". ")[0].rstrip("."),
            description=about,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        if name not in argv:
            continue
        if name in COMMANDS:
            COMMANDS[name][1](command)
        else:
            _tool(command, TOOLS[name])
        command.add_argument(
            "--collection",
            metavar="DIR",
            default=argparse.SUPPRESS,
            help="The collection's folder (default: PIBE_COLLECTION)",
        )
        command.add_argument("--json", action="store_true", help="Print the result as JSON")
    args = parser.parse_args(argv)
    if args.command == "replay" and args.to and not args.session:
        parser.error("--to is for a storyboard, and needs --session")
    if args.command == "import" and args.within and args.kind not in ("csv", "coco"):
        parser.error("--within is for csv and coco")
    if getattr(args, "start_with", None) and args.folders:
        parser.error("name folders with --start-with or without it, not both ways")
    if getattr(args, "bare", None) and f"tool_{BARE[args.command]}" in args:
        parser.error(f"give the {BARE[args.command]} once, with or without --{BARE[args.command]}")
    return args


def tool_arguments(args: argparse.Namespace) -> dict[str, Any]:
    given = {key.removeprefix("tool_"): value for key, value in vars(args).items() if key.startswith("tool_")}
    if getattr(args, "bare", None) not in (None, []):
        given[BARE[args.command]] = args.bare
    if "actions" in given:
        given["actions"] = [
            action for part in given["actions"] for action in (part if isinstance(part, list) else [part])
        ]
    return given
