"""Each way of learning of changes tells what a scan would see, and spends nothing on what it passes over."""

import ctypes
import errno
import os
import sys
import threading
from contextlib import closing
from itertools import count, islice
from types import SimpleNamespace

import pytest

from pibe_mcp.scanning import notices
from pibe_mcp.scanning.watched import Watched

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")
INOTIFY = pytest.param(notices.by_inotify, marks=on_linux)
PASSED_OVER = ("Photos.photoslibrary/database", ".git", "@eaDir", "own", "other collection", "an export/Rome")


@pytest.fixture
def photos(tmp_path, monkeypatch):
    for name, value in {"CHECK_SECONDS": 0.02, "QUIET_SECONDS": 0.01, "PAUSE_TIMES": 0}.items():
        monkeypatch.setattr(notices, name, value)
    root = tmp_path.resolve() / "photos"
    for folder in (*PASSED_OVER, "2020", "Photos.photoslibrary/named"):
        (root / folder).mkdir(parents=True)
    (root / "other collection" / ".pibe-collection").touch()
    (root / "an export" / ".pibe-export").touch()
    return root


def started(source, root):
    roots = [str(root), str(root / "Photos.photoslibrary" / "named")]
    told = source(Watched(roots, [str(root / "own")]), threading.Event())
    next(told)
    return closing(told)


def tells(told, path):
    """Whether it names the path or its folder before long. What follows at once is dropped."""
    found = any({str(path), str(path.parent)} & paths for paths in islice(told, 200))
    while next(told):
        pass
    return found


@pytest.mark.parametrize("source", [INOTIFY, notices.by_watchfiles, notices.by_polling])
def test_only_changes_that_a_scan_would_see_are_told(photos, source):
    with started(source, photos) as told:
        for folder in PASSED_OVER:
            (photos / folder / "a.jpg").write_text("new")
        (photos / "2020" / ".DS_Store").write_text("new")
        assert not any(islice(told, 5))
        for folder in ("2020", "Photos.photoslibrary/named"):
            for content in ("new", "edited in place"):
                (path := photos / folder / "a.jpg").write_text(content)
                assert tells(told, path)
        (ignore_file := photos / ".pibeignore").write_text("2020/")
        assert any(str(ignore_file) in paths for paths in islice(told, 200))


@pytest.mark.parametrize("source", [INOTIFY, notices.by_polling])
def test_folders_that_are_new_renamed_or_not_named_in_utf8_are_watched(photos, source):
    name = os.fsdecode(b"caf\xe9") if sys.platform == "linux" else "café"
    with started(source, photos) as told:
        (photos / name / "deep").mkdir(parents=True)
        assert tells(told, photos / name)
        (photos / "2020").rename(photos / "2021")
        assert tells(told, photos / "2021")
        (root := photos / "Photos.photoslibrary" / "named").rename(root.with_name("old"))
        root.mkdir()
        list(islice(told, 3))
        for folder in (photos / name / "deep", photos / "2021", root):
            (folder / "a.jpg").write_text("new")
            assert tells(told, folder / "a.jpg")


@pytest.mark.parametrize("source", [INOTIFY, notices.by_polling])
def test_nothing_in_a_package_is_listed(photos, source, monkeypatch):
    listed, scandir = set(), os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.add(folder) or scandir(folder))
    with started(source, photos) as told:
        next(told)
    entered, marked = ("", "2020", "Photos.photoslibrary/named"), ("other collection", "an export")
    assert listed == {str(photos / folder) for folder in entered + marked}


def test_polling_looks_for_a_fiftieth_of_the_time(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0, looking=0)

    def look(_):
        clock.now, clock.looking = clock.now + 2, clock.looking + 2
        return []

    def wait(seconds):
        clock.now += seconds

    monkeypatch.setattr(notices, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(notices, "_stamps", look)
    list(islice(notices.by_polling(Watched([], []), SimpleNamespace(is_set=lambda: False, wait=wait)), 1_000))
    assert 0.015 < clock.looking / clock.now <= 0.021


@on_linux
@pytest.mark.parametrize("watches", [1, 3])
def test_polling_takes_over_when_the_watches_run_out(photos, monkeypatch, watches):
    libc, asked = ctypes.CDLL(None, use_errno=True), count()

    def add_watch(*arguments):
        if next(asked) < watches:
            return libc.inotify_add_watch(*arguments)
        ctypes.set_errno(errno.ENOSPC)
        return -1

    limited = SimpleNamespace(inotify_init1=libc.inotify_init1, inotify_add_watch=add_watch)
    monkeypatch.setattr(ctypes, "CDLL", lambda *_, **__: limited)
    with started(notices.changes, photos) as told:
        (photos / "2021").mkdir()
        assert tells(told, photos / "2021")
        (photos / "2021" / "a.jpg").write_text("new")
        assert tells(told, photos / "2021" / "a.jpg")
