"""`pibe config CLIENT`: the set-up on standard output, and where it goes on standard error.

Hosts start a server in a folder of their own, with almost no environment. So the set-up leaves nothing to either.
"""

import json
import os
import sys
from collections.abc import Sequence

from platformdirs import user_pictures_dir

from pibe_mcp.cli.output import notify
from pibe_mcp.collection import folder as layout
from pibe_mcp.collection.locating import check_shows_only, locate, uncovered
from pibe_mcp.errors import PibeError
from pibe_mcp.scanning.choices import check_folders
from pibe_mcp.shell import command_line, only_shell
from pibe_mcp.text import quoted

PLACES = {
    "claude-desktop": (
        "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config), and restart Claude."
    ),
    "claude-code": "Run this command.",
    "cursor": "Merge this into ~/.cursor/mcp.json, or .cursor/mcp.json for one project.",
    "vscode": 'Merge this into .vscode/mcp.json, or the file that "MCP: Open User Configuration" opens.',
}
# The environment variables that locate the model and the package itself.
FOLDER_VARIABLES = ("PIBE_MODEL_CACHE", "HF_HOME", "HF_HUB_CACHE", "PYTHONUSERBASE")
# The XDG standard ignores a value that is not an absolute path.
XDG_VARIABLES = ("XDG_DATA_HOME", "HOST_XDG_DATA_HOME", "XDG_CACHE_HOME")


def print_config(client: str, folders: Sequence[str], collection: str | None) -> None:
    # With -P, Python imports nothing from the working folder.
    args, environment = ["-P", "-m", "pibe_mcp", "serve", *_what_to_serve(folders, collection)], _environment()
    notify(PLACES[client])
    if client == "claude-code":
        # --env takes every word up to the next option, so it can't come last.
        variables = [word for name, value in environment.items() for word in ("--env", f"{name}={value}")]
        words = ["claude", "mcp", "add", *variables, "--transport", "stdio", "--scope", "user", "pibe"]
        words += ["--", sys.executable, *args]
        if shell := only_shell(words):
            notify(f"A path in it has a sign that shells quote differently. It is written for {shell}.")
        print(command_line(words))
        return
    server: dict[str, object] = {} if client == "claude-desktop" else {"type": "stdio"}
    server |= {"command": sys.executable, "args": args}
    if environment:
        server["env"] = environment
    print(json.dumps({"servers" if client == "vscode" else "mcpServers": {"pibe": server}}, indent=2))


def _what_to_serve(folders: Sequence[str], collection: str | None) -> list[str]:
    if not (folders or collection or os.environ.get("PIBE_COLLECTION")):
        folders = [user_pictures_dir()]
        if not os.path.isdir(folders[0]):
            raise PibeError(
                f"There is no folder {quoted(folders[0])}.",
                "Name the one with your pictures: `pibe config CLIENT FOLDER`.",
                "not_found",
            )
    folders = list(map(layout.resolved, folders))
    place = locate(collection, folders, notify, serving=True)
    if layout.is_collection(place):
        roots = layout.roots_of(place)
    else:
        roots = []
        layout.check_free(place)
    check_folders(folders, roots, may_be_empty=True)
    if folders:
        check_shows_only(place, roots, folders)
    if (new := uncovered(folders, roots)) and layout.has_had_folders(place):
        raise PibeError(
            f"The collection does not hold {quoted(new[0])}.",
            f"Add it with `{layout.command(place, 'scan', *new)}`, and run this again.",
            "not_found",
        )
    return ["--collection", str(place), *(word for folder in folders for word in ("--start-with", folder))]


def _environment() -> dict[str, str]:
    passed = {name: layout.resolved(value) for name in FOLDER_VARIABLES if (value := os.environ.get(name))}
    passed |= {name: value for name in XDG_VARIABLES if os.path.isabs(value := os.environ.get(name, ""))}
    if search_path := os.environ.get("PYTHONPATH"):
        passed["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, search_path.split(os.pathsep)))
    if offline := os.environ.get("HF_HUB_OFFLINE"):
        passed["HF_HUB_OFFLINE"] = offline
    return passed
