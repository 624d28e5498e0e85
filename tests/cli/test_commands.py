import json
import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from pibe_mcp.cli.parser import parse
from pibe_mcp.service.tools import TOOLS
from tests import samples


def test_the_loop_on_the_command_line(pibe, photos, tmp_path):
    assert pibe("scan", photos, "--descriptor", "color", "--json")["images"] == 36
    start = pibe("export", "json")
    tiles = pibe("browse", "--json", "--save", tmp_path / "sheet.jpg")["tiles"]
    assert Image.open(tmp_path / "sheet.jpg").format == "JPEG"
    assert "horizontal" in pibe("browse", "--sheet", "s1", "--point", 50, 60, "--save", tmp_path / "sheet.jpg")
    preview = pibe("preview", json.dumps({"do": "rename", "cluster": tiles[0]["ref"], "name": "Mine"}), "--json")
    pibe("commit", preview["preview"])
    assert pibe("search", "--like", "i1", "i2", "--within", "Mine", "--where", '{"since": "2021"}', "--json")["tiles"]
    assert pibe("undo", "--json")["digest"] == start["digest"]
    sessions = {event["session"] for event in pibe("history", "--json")["events"][:2]}
    assert "calls 7" in pibe("replay", "--session", *sessions, "--to", tmp_path / "story.html")
    assert pibe("export", "json", "--at", "e2")["digest"] == preview["digest"]
    assert "Head: e3 " in pibe("verify") and "reaches its digest" in pibe("replay", "--recompute")


def test_a_sheet_is_never_saved_over_a_photo(pibe, collection, template, tmp_path):
    photo = samples.save(tmp_path / "holiday.jpg", samples.picture(1))
    assert "not a sheet" in pibe("browse", "--collection", collection, "--save", photo, code=1)
    assert "scanned folder" in pibe(
        "--collection", collection, "browse", "--save", template / "photos" / "x.jpg", code=1
    )


def test_each_set_of_folders_gets_a_collection_of_its_own(pibe, tmp_path, monkeypatch):
    assert "no collection yet" in pibe("status", code=1)
    for name, count in (("work", 2), ("family", 3)):
        samples.library(tmp_path / name, count)
        assert pibe("scan", tmp_path / name, "--descriptor", "color", "--json")["images"] == count
    assert pibe("scan", tmp_path / "work", "--json")["head"] == "e1"
    listing = pibe("status", code=1)
    assert "several collections" in listing and "family" in listing
    monkeypatch.setenv("PIBE_COLLECTION", listing.splitlines()[1].strip().partition(": ")[0])
    assert pibe("status", "--json")["images"] == 3


def test_a_bad_folder_makes_no_collection_and_photos_never_become_one(pibe, photos, tmp_path):
    assert "does not exist" in pibe("scan", tmp_path / "typo", "--collection", tmp_path / "new", code=1)
    assert not (tmp_path / "new").exists()
    files = sorted(photos.rglob("*"))
    assert "holds other files" in pibe("scan", photos, "--collection", photos, code=1)
    assert sorted(photos.rglob("*")) == files


@pytest.mark.parametrize("tool", sorted(TOOLS.keys() - {"scan"}))
def test_every_argument_of_every_tool_is_an_option(tool):
    for name, field in TOOLS[tool].arguments.model_json_schema()["properties"].items():
        value = [] if field.get("type") == "boolean" else [field.get("enum", ["1"])[0]]
        assert f"tool_{name}" in parse([tool, f"--{name}", *value])


def test_only_the_first_command_of_a_session_has_the_standing_note(pibe, collection, monkeypatch):
    monkeypatch.setenv("PIBE_COLLECTION", str(collection))
    pibe("preview", json.dumps({"do": "describe", "cluster": "c0", "text": "Lions go in Safari."}), "--commit")
    assert "Lions" not in pibe("history")
    with closing(sqlite3.connect(collection / "trail.sqlite")) as trail, trail:
        trail.execute("UPDATE sessions SET last = last - 3600")
    assert ["Lions" in pibe(command) for command in ("history", "history", "status")] == [True, False, True]
