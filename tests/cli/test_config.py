"""What `pibe config` prints is started as a host starts it, and pasted as a person pastes it."""

import asyncio
import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from pibe_mcp.cli.parser import CLIENTS
from pibe_mcp.shell import command_line, only_shell
from tests import samples

SHELLS = {"sh": ["sh", "-c"], "pwsh": ["pwsh", "-NoProfile", "-Command"]}
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
SHARED_WORDS = ["--", "-P", "My Pictures", "Anna's (2020) & co; #1", "a,b@c", "K=/x y", "Zoë’s ~ *", "100%"]


def server_in(output, client):
    if client != "claude-code":
        return json.loads(output)["servers" if client == "vscode" else "mcpServers"]["pibe"]
    words = shlex.split(output)
    assert words[:3] == ["claude", "mcp", "add"]
    options, (command, *args) = words[: words.index("--")], words[words.index("--") + 1 :]
    variables = [options[place + 1].split("=", 1) for place, word in enumerate(options) if word == "--env"]
    return {"command": command, "args": args, "env": dict(variables)}


def status_from(server, folder):
    """The SDK passes on little but HOME and PATH, as hosts do."""

    async def ask():
        started = StdioServerParameters(
            command=server["command"],
            args=[*server["args"], "--descriptor", "color"],
            env=server.get("env"),
            cwd=folder,
        )
        async with asyncio.timeout(120), Client(started) as client:
            while (status := (await client.call_tool("status", {})).meta["pibe"])["scanning"]:
                await asyncio.sleep(0.1)
            return status

    return asyncio.run(ask())


@pytest.fixture
def project(tmp_path):
    """A working folder whose files are named like modules."""
    (tmp_path / "project" / "mcp").mkdir(parents=True)
    for name in ("random.py", "pibe_mcp.py", "mcp/__init__.py"):
        (tmp_path / "project" / name).write_text("raise SystemExit('imported from the working folder')")
    return tmp_path / "project"


@pytest.mark.parametrize("client", CLIENTS)
def test_the_set_up_reaches_the_same_collection_from_a_bare_host(pibe, project, tmp_path, monkeypatch, client):
    samples.library(photos := tmp_path / "Anna's photos", 6)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "my data"))
    monkeypatch.setenv("PIBE_MODEL_CACHE", "models")
    pibe("scan", photos, "--exclude", "red/", "--descriptor", "color")
    server = server_in(pibe("config", client, photos.name), client)
    assert server["env"]["PIBE_MODEL_CACHE"] == str(tmp_path / "models")
    assert status_from(server, project)["images"] == 5
    assert len(list(tmp_path.rglob(".pibe-collection"))) == 1 and not list(Path.home().rglob(".pibe-collection"))


def test_the_set_up_outlasts_a_change_of_folders(pibe, project, tmp_path):
    for name, count in (("first", 2), ("second", 3)):
        samples.library(tmp_path / name, count)
    server = server_in(pibe("config", "cursor", tmp_path / "first"), "cursor")
    assert status_from(server, project)["images"] == 2
    place = server["args"][server["args"].index("--collection") + 1]
    step = pibe("config", "cursor", tmp_path / "first", tmp_path / "second", "--collection", place, code=1)
    pibe(*shlex.split(step.split("`")[1])[1:])
    pibe("scan", "--forget", tmp_path / "first")
    shutil.rmtree(tmp_path / "first")
    assert status_from(server, project)["folders"] == [str(tmp_path / "second")]


@pytest.mark.skipif(sys.platform != "linux", reason="the pictures folder is set as on Linux")
def test_config_takes_the_platforms_pictures_folder_and_refuses_what_could_not_start(pibe, home, photos):
    assert "pibe config CLIENT FOLDER" in pibe("config", "vscode", code=1)
    assert "does not exist" in pibe("config", "vscode", home / "typo", code=1)
    assert "holds other files" in pibe("config", "vscode", "--collection", photos, code=1)
    (home / "Bilder").mkdir()
    (home / ".config").mkdir()
    (home / ".config" / "user-dirs.dirs").write_text('XDG_PICTURES_DIR="$HOME/Bilder"\n')
    assert server_in(pibe("config", "vscode"), "vscode")["args"][-2:] == ["--start-with", str(home / "Bilder")]


def pasted(shell, words, folder):
    """The words that a program gets. In PowerShell, npm starts it through a script, which is what drops `--`."""
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not on the PATH")
    (folder / "echo.py").write_text(ECHO)
    (folder / "echo.ps1").write_text(f"& '{sys.executable}' echo.py $args")
    program = "./echo.ps1" if shell == "pwsh" else f"{shlex.quote(sys.executable)} echo.py"
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    line = f"{program} {command_line(words)}"
    return json.loads(subprocess.check_output([*SHELLS[shell], line], cwd=folder, env=os.environ | quiet))


@pytest.mark.parametrize("shell", SHELLS)
def test_one_spelling_suits_every_shell(shell, tmp_path):
    assert only_shell(SHARED_WORDS) is None and pasted(shell, SHARED_WORDS, tmp_path) == SHARED_WORDS


@pytest.mark.parametrize(("shell", "system"), [("sh", "Linux"), ("pwsh", "Windows")])
def test_other_words_are_quoted_for_the_platforms_own_shell(shell, system, tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: system)
    words = ["Anna's $HOME", "`date` Zoë’s", "“best”", "%PATH%!"]
    assert all(only_shell([word]) for word in words) and pasted(shell, words, tmp_path) == words


def test_the_claude_code_line_has_no_bare_separator_and_no_backslash_before_a_quote(pibe, photos, monkeypatch):
    assert ' pibe "--" ' in pibe("config", "claude-code", photos)
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    assert command_line(["D:\\My Photos\\", "C:\\py\\python.exe"]) == '"D:/My Photos/" C:/py/python.exe'
