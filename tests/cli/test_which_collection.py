"""Which collection a command reaches, and where collections live."""

import errno
import os
import platform
import shlex
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from pibe_mcp.cli import commands
from pibe_mcp.collection import folder as layout
from tests import samples

COLOR = ("--descriptor", "color")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's folders")


@pytest.fixture
def folders(tmp_path):
    for name, count in (("Work", 2), ("Family", 3)):
        samples.library(tmp_path / name, count)
    return tmp_path / "Work", tmp_path / "Family"


@pytest.fixture
def serve(pibe, monkeypatch):
    """Runs `pibe serve` up to where it would answer, and returns the collection's folder and roots."""
    seen = []

    async def look(collection):
        seen.append((collection.folder, collection.settings.roots))

    monkeypatch.setattr("pibe_mcp.server.server.serve_stdio", look)

    def run(*words):
        pibe("serve", *words, *COLOR)
        place, roots = seen.pop()
        return place, set(map(Path, roots))

    return run


def test_serving_one_of_two_scanned_folders_shows_that_one_alone(pibe, serve, folders):
    work, family = folders
    pibe("scan", work, family, *COLOR)
    both, roots = serve(family, work)
    own, only = serve(work)
    assert (roots, only) == ({work, family}, {work}) and own != both
    assert serve(work)[0] == own and serve(work / "red")[1] == {work / "red"}


def test_a_collection_that_gained_a_folder_no_longer_counts_for_the_one_it_is_named_after(pibe, serve, folders):
    work, family = folders
    first, _ = serve(work)
    pibe("scan", family, "--collection", first)
    second, roots = serve(work)
    assert second != first and roots == {work} and serve(work)[0] == second


def test_a_subfolder_among_the_roots_keeps_a_folder_with_its_collection(pibe, serve, folders):
    work, _ = folders
    first, _ = serve(work)
    pibe("scan", work / "red")
    assert serve(work)[0] == first


@pytest.mark.parametrize("command", [["serve"], ["open"], ["config", "cursor"]], ids=lambda words: words[0])
def test_naming_part_of_a_named_collection_is_refused(pibe, folders, tmp_path, monkeypatch, command):
    work, family = folders
    pibe("scan", work, family, "--collection", tmp_path / "both", *COLOR)
    monkeypatch.setattr(commands, "_serve", lambda *_: pytest.fail("it was served"))
    assert f"also holds “{family}”" in pibe(*command, work, "--collection", tmp_path / "both", code=1)
    monkeypatch.setenv("PIBE_COLLECTION", str(tmp_path / "both"))
    assert f"also holds “{work}”" in pibe(*command, work / "red", family, code=1)


def test_each_way_out_of_that_refusal_works(pibe, serve, folders, tmp_path):
    work, family = folders
    both = ("--collection", tmp_path / "both")
    pibe("scan", work, family, *both, *COLOR)
    assert serve(*both)[1] == serve(work, family, *both)[1] == {work, family}
    assert serve(work)[1] == serve(work, "--forget", family, *both)[1] == {work}


@pytest.mark.parametrize("scanned", [True, False])
def test_start_with_gives_folders_only_to_a_collection_that_never_had_any(pibe, serve, folders, tmp_path, scanned):
    work, family = folders
    named = ("--collection", tmp_path / "collection")
    assert serve(*named)[1] == set()
    assert serve(*named, "--start-with", work)[1] == {work}
    if scanned:
        pibe("scan", family, *named)
        assert serve(*named, "--start-with", work)[1] == {work, family}
        serve("--forget", family, *named)
    serve("--forget", work, *named)
    assert serve(*named, "--start-with", work)[1] == set()
    shutil.rmtree(work)
    assert serve(*named, "--start-with", work)[1] == set()


def test_a_damaged_collection_is_reported_for_its_own_folder_and_stops_no_other(pibe, serve, folders):
    work, family = folders
    place, _ = serve(work)
    (place / layout.CATALOG).write_bytes(b"no database" * 500)
    assert "damaged" in pibe("serve", work, code=1)
    assert serve(family)[1] == {family}
    assert f"{place}: it can't be read" in pibe("status", code=1)


def test_a_collection_that_may_not_be_read_gives_a_clear_error(pibe, serve, folders, monkeypatch):
    work, family = folders
    (locked, _), stat = serve(work), os.stat

    # What mode 000 does, for root too.
    def refusing(path, **options):
        if not isinstance(path, int) and Path(os.fsdecode(path)).parent == locked:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return stat(path, **options)

    (locked / layout.CATALOG).unlink()
    monkeypatch.setattr(os, "stat", refusing)
    for words in (["status", "--collection", locked], ["status"], ["scan", work]):
        error = pibe(*words, code=1)
        assert str(locked) in error and "permissions" in error
    assert pibe("scan", family, *COLOR, "--json")["images"] == 3
    assert f"{locked}: it can't be read" in pibe("status", code=1)


def test_the_next_step_for_a_collection_without_folders_reaches_it(pibe, serve, folders, tmp_path):
    new, _ = serve("--collection", tmp_path / "Anna's new one")
    step = pibe("scan", "--collection", new, code=1).split("`")[1]
    pibe(*[folders[0] if word == "FOLDER" else word for word in shlex.split(step)[1:]])
    assert pibe("status", "--collection", new, "--json")["images"] == 2


@on_linux
@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, ".local/share/pibe"),
        ({"XDG_DATA_HOME": "data"}, "data/pibe"),
        ({"XDG_DATA_HOME": "snap/code/195/.local/share"}, ".local/share/pibe"),
        ({"HOME": "snap/chat/x1"}, ".local/share/pibe"),
        ({"XDG_DATA_HOME": ".var/app/org.chat/data"}, ".local/share/pibe"),
        ({"XDG_DATA_HOME": ".var/app/org.chat/data", "HOST_XDG_DATA_HOME": "data"}, "data/pibe"),
    ],
)
def test_a_new_collection_is_never_in_an_apps_own_folder(serve, folders, home, monkeypatch, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, str(home / value))
    assert serve(folders[0])[0].parent == home / expected / "collections"


@on_linux
@pytest.mark.parametrize("earlier", [".local/share", "snap/code/195/.local/share", ".var/app/org.chat/data"])
def test_a_collection_from_another_environment_is_found(pibe, serve, folders, home, monkeypatch, earlier):
    place = home / earlier / "pibe" / "collections" / "old"
    pibe("scan", folders[0], "--collection", place, *COLOR)
    (home / "snap" / "code").mkdir(parents=True, exist_ok=True)
    (home / "snap" / "code" / "current").symlink_to("195")
    for data in ("data", earlier):
        monkeypatch.setenv("XDG_DATA_HOME", str(home / data))
        assert serve(folders[0])[0] == place and pibe("status", "--json")["images"] == 2


@pytest.mark.parametrize("earlier", ["pibe", "Packages/Chat_8wekyb/LocalCache/Local/pibe"])
def test_on_windows_new_collections_stay_out_of_appdata_and_old_ones_are_found(
    pibe, folders, home, monkeypatch, earlier
):
    work, family = folders
    local = home / "AppData" / "Local"
    pibe("scan", work, "--collection", old := local / earlier / "collections" / "old", *COLOR)
    monkeypatch.setenv("XDG_DATA_HOME", str(local))
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    notes = []
    assert commands.locate(None, [str(work)], notes.append, serving=True) == old
    assert any("would be removed with that app" in note for note in notes) == ("Packages" in earlier)
    assert commands.locate(None, [str(family)], notes.append, serving=True).parent == home / ".pibe" / "collections"


@pytest.fixture
def lenient_disk(tmp_path, monkeypatch):
    """Makes `stat` ignore case and Unicode form below the test's folder, as a Mac's disk does."""
    stat = os.stat

    def plain(name):
        return unicodedata.normalize("NFC", name).casefold()

    def lenient(path, **options):
        if isinstance(path, str | Path) and Path(path).is_relative_to(tmp_path):
            parts, path = Path(path).relative_to(tmp_path).parts, str(tmp_path)
            for part in parts:
                path = os.path.join(path, next((n for n in os.listdir(path) if plain(n) == plain(part)), part))
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", lenient)


def test_another_spelling_of_a_scanned_folder_is_that_folder(pibe, serve, tmp_path, lenient_disk):
    samples.library(root := tmp_path / "Café", 2)
    place, _ = serve(root)
    for other in ("café", "Cafe\u0301"):
        assert serve(tmp_path / other) == (place, {root})
        assert "scanned folder" in pibe("export", "csv", "--to", tmp_path / other / "new" / "x.csv", code=1)


def test_inside_follows_links_and_needs_neither_path_to_exist(tmp_path, monkeypatch):
    (tmp_path / "root" / "sub").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "root" / "sub")
    root, link = str(tmp_path / "root"), str(tmp_path / "link")
    assert layout.below(f"{link}/new/x", root) == Path("sub/new/x")
    assert layout.inside(f"{root}/sub/absent/x", f"{link}/absent")
    assert not layout.inside(f"{root}/sub/other", f"{link}/absent") and not layout.inside(f"{root}2", root)
    monkeypatch.chdir(root)
    assert not layout.inside("sub/", root), "a pattern is not a path"


@on_linux
def test_inside_sees_through_a_bind_mount(tmp_path):
    for name in ("root", "mount"):
        (tmp_path / name).mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", 'mount --bind root mount && exec "$@"', "-"]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], cwd=tmp_path).returncode:
        pytest.skip("this user can't mount")
    code = "import sys; from pibe_mcp.collection.folder import below; print(below(*sys.argv[1:]))"
    words = [sys.executable, "-c", code, tmp_path / "mount" / "x", tmp_path / "root"]
    assert subprocess.check_output([*mounted, *words], cwd=tmp_path, text=True) == "x\n"
