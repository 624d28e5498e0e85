import os
import sys
import unicodedata

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import litter
from pibe_mcp.pictures.rules import Doubt, Rules
from pibe_mcp.pictures.walk import walk as walk_under

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, FIFOs or odd names")


@pytest.fixture
def root(tmp_path):
    (tmp_path / "photos").mkdir()
    return (tmp_path / "photos").resolve()


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"abc")


def relative(root, paths):
    return [os.path.relpath(path, root).replace(os.sep, "/") for path in paths]


def walk(roots, excludes, own):
    return walk_under(roots, Rules(dict.fromkeys(roots, excludes)), own)


def listed(root, *excludes):
    return relative(root, walk([str(root)], excludes, []).files)


def reasons(root, found):
    return {relative(root, [path])[0]: reason for path, reason in found.passed}


def test_every_regular_file_is_listed_in_order_with_its_size_and_time(root):
    names = [".dotted.jpg", "a.jpg", "a/z.mov", "b", "c/d/e.unknown", "é 日本.png"]
    make(root, *reversed(names))
    found = walk([str(root)], [], [])
    assert relative(root, found.files) == names
    assert found.files[str(root / "b")] == (3, (root / "b").stat().st_mtime_ns)
    assert (found.passed, found.excluded, found.absent) == ([], 0, [])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_text_are_listed_and_can_be_excluded(root):
    make(root, os.fsdecode(b"caf\xe9.jpg"), "two\nlines.png")
    assert len(listed(root)) == 2
    assert listed(root, "*.jpg", "*.png") == []


def test_sidecars_are_matched_in_both_styles_and_any_case(root):
    make(root, "A.jpg", "A.CR2", "a.XMP", "b.JPG", "b.jpg.xmp", "b.jpg.webp", "c.jpg", "orphan.xmp", "d.json", "e.AAE")
    found = walk([str(root)], [], [])
    assert relative(root, found.files) == ["A.CR2", "A.jpg", "b.JPG", "b.jpg.webp", "c.jpg"]
    beside = [relative(root, each.paths) if each else [] for each in map(found.sidecars.of, found.files)]
    assert beside == [["a.XMP"], ["a.XMP"], ["b.jpg.xmp"], [], []]
    assert found.sidecars.unclaimed(str(root)) == 3


def test_what_is_passed_over_is_reported_with_its_reason(root):
    make(root, "a.jpg", "._a.jpg", "Thumbs.db", "@eaDir/a.jpg", ".Trash-1000/a.jpg", ".hidden/a.jpg", ".b.jpg.icloud")
    make(root, "My.photoslibrary/a.jpg", "out/.pibe-export", "out/a.jpg", "db/.pibe-collection", "own/a.jpg")
    found = walk([str(root)], [], [str(root / "own")])
    why = reasons(root, found)
    assert relative(root, found.files) == ["a.jpg"]
    assert "hidden folder" in why.pop(".hidden")
    assert "library" in why.pop("My.photoslibrary")
    assert why == {
        ".b.jpg.icloud": litter.PLACEHOLDER,
        **dict.fromkeys(["._a.jpg", "Thumbs.db", "@eaDir", ".Trash-1000"], litter.LITTER),
        **dict.fromkeys(["db", "own"], litter.OWN),
        "out": litter.EXPORT,
    }


def test_a_file_flagged_as_being_in_the_cloud_is_passed_over(root, monkeypatch):
    make(root, "remote.jpg")
    (root / "local.jpg").write_bytes(b"ab")
    # No test can set the real flag, so an odd size stands in for it.
    monkeypatch.setattr(litter, "CLOUD_FIELD", "st_size")
    monkeypatch.setattr(litter, "CLOUD_BITS", 1)
    assert reasons(root, walk([str(root)], [], [])) == {"remote.jpg": litter.PLACEHOLDER}


def test_roots_may_be_nested_or_absent_and_a_named_library_is_entered(root):
    make(root, "a/b.jpg", "My.photoslibrary/c.jpg")
    found = walk([str(root / name) for name in ("a", "", "gone", "My.photoslibrary", "a")], [], [])
    assert relative(root, found.files) == ["My.photoslibrary/c.jpg", "a/b.jpg"]
    assert (found.absent, found.passed) == ([str(root / "gone")], [])


def test_an_unreadable_folder_is_reported_and_is_not_taken_for_excluded(root, monkeypatch):
    make(root, "a.jpg", "locked/b.jpg")
    scandir = os.scandir

    def refuse(path):
        if path == str(root / "locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        found = walk([str(root)], [], [])
    assert reasons(root, found) == {"locked": "the folder cannot be read: Permission denied"}
    assert not found.rules.against(str(root / "locked/b.jpg"))


@posix
def test_links_cause_no_loop_no_double_entry_and_no_way_round_an_exclusion(root):
    make(root, "a/b.jpg", "private/c.jpg", "../outside/d.jpg")
    links = {"a/loop": "..", "twin.jpg": "a/b.jpg", "door": "private", "peek.jpg": "private/c.jpg"}
    for name, target in (links | {"out": "../outside", "self": "self"}).items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.jpg")
    found = walk([str(root)], ["private"], [])
    why = reasons(root, found)
    assert relative(root, found.files) == ["a/b.jpg"]
    assert set(why) == {"a/loop", "twin.jpg", "out", "self", "pipe.jpg"}
    assert "name the folder" in why["out"]
    assert "own name" in why["a/loop"]
    assert found.excluded == 3


@posix
def test_an_exclusion_given_through_a_link_keeps_the_real_folder_out(root):
    make(root, "a.jpg", "private/c.jpg")
    (root.parent / "shortcut").symlink_to(root)
    assert listed(root, str(root.parent / "shortcut/private")) == ["a.jpg"]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("*.PNG", ["a.jpg", "x/a.jpg", "x/y/a.jpg"]),
        ("a.jpg", ["x/b.png"]),
        ("/a.jpg", ["x/a.jpg", "x/b.png", "x/y/a.jpg"]),
        ("y/", ["a.jpg", "x/a.jpg", "x/b.png"]),
        ("./x", ["a.jpg"]),
        ("x\\y\\", ["a.jpg", "x/a.jpg", "x/b.png"]),
        ("x/**/*.jpg", ["a.jpg", "x/b.png"]),
        ("[ab].*", []),
        ("a.jpg/", ["a.jpg", "x/a.jpg", "x/b.png", "x/y/a.jpg"]),
        ("ROOT/x/", ["a.jpg"]),
        ("ROOT/*/y", ["a.jpg", "x/a.jpg", "x/b.png"]),
        ("ROOT", []),
    ],
)
def test_a_pattern_means_the_same_as_an_option_and_in_an_ignore_file(root, pattern, left):
    make(root, "a.jpg", "x/a.jpg", "x/b.png", "x/y/a.jpg")
    assert listed(root, pattern.replace("ROOT", str(root))) == left
    (root / ".pibeignore").write_text(pattern.replace("ROOT", str(root)), encoding="utf-8")
    assert listed(root) == left


def test_ignore_files_nest_but_cannot_lift_an_option(root):
    make(root, "a.png", "x/b.png", "x/c.png", "x/keep/d.png", "x/e.gif")
    (root / ".pibeignore").write_text("*.png\n")
    (root / "x/.pibeignore").write_text("!b.png\n!keep/\n!e.gif\n")
    assert listed(root, "*.gif") == ["x/b.png"]


def test_an_ignore_file_can_list_what_is_wanted(root):
    make(root, "a.png", "x/b.jpg", "x/c.png")
    (root / ".pibeignore").write_text("*\n!*/\n!*.jpg\n")
    assert listed(root) == ["x/b.jpg"]


@pytest.mark.parametrize("name", [".pibeignore", ".PibeIgnore", ".pibeignore.txt"])
def test_an_ignore_file_is_read_as_people_type_it(root, name):
    make(root, "a.jpg", "Private/b.jpg", unicodedata.normalize("NFD", "Été/c.jpg"), "Party [2020]/d.jpg")
    (root / name).write_bytes("\ufeffprivate/ \r\n# a comment\r\n\r\n  été\r\nParty [2020]".encode())
    assert listed(root) == ["a.jpg"]


@pytest.mark.parametrize("content", ["x".encode("utf-16"), "x".encode("utf-16-le"), b"caf\xe9", b"[z-a]"])
def test_an_ignore_file_that_cannot_be_understood_keeps_its_whole_folder_out(root, content):
    make(root, "a.jpg", "x/b.jpg", "x/y/c.jpg")
    (root / "x/.pibeignore").write_bytes(content)
    found = walk([str(root), str(root / "x/y")], [], [])
    assert relative(root, found.files) == ["a.jpg"]
    doubt = found.rules.against(str(root / "x/b.jpg"))
    assert isinstance(doubt, Doubt) and doubt.folder == str(root / "x") and "UTF-8" in doubt.remedy


def test_excluded_names_are_counted_and_appear_nowhere(root):
    make(root, "a.jpg", "secret.jpg", "._secret.jpg", ".secret.jpg.icloud", "secret.xmp", ".secret/b.jpg")
    found = walk([str(root)], ["secret.jpg", ".secret"], [])
    assert found.excluded == 4
    assert "secret" not in repr((found.files, list(map(found.sidecars.of, found.files)), found.passed)).replace(
        root.name, ""
    )


def test_exclusion_is_known_for_files_that_are_gone(root):
    (root / ".pibeignore").write_text("private/\n*.png\n")
    found = walk([str(root), str(root.parent / "unplugged")], ["diary"], [])
    for name in ("private/deep/a.jpg", "gone/b.png", "../unplugged/diary/c.jpg"):
        assert found.rules.against(os.path.normpath(root / name))
    assert not found.rules.against(str(root / "gone/b.jpg"))
    assert not found.rules.against(str(root.parent / "elsewhere/b.png"))


def test_a_bad_exclusion_is_refused_by_name(root):
    with pytest.raises(PibeError, match="z-a"):
        listed(root, "[z-a]")
