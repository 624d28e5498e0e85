"""Long lists come out of SQLite as one text, and must be what their rows would be."""

from contextlib import closing

import pytest

from pibe_mcp.catalog.database import Database


@pytest.fixture
def db(tmp_path):
    (path := tmp_path / "catalog.sqlite").touch()
    with closing(Database(path, writable=True)) as db:
        db.execute("CREATE TABLE files (path BLOB PRIMARY KEY, image INTEGER) WITHOUT ROWID")
        yield db


def test_ids_keep_the_order_of_their_query(db):
    db.execute_each("INSERT INTO files VALUES (?, ?)", [(b"a", 7), (b"b", 2**40), (b"c", 1)])
    assert db.ids("SELECT image FROM files ORDER BY path DESC").tolist() == [1, 2**40, 7]
    assert db.ids("SELECT image FROM files WHERE image < ? ORDER BY image", 9).tolist() == [1, 7]
    assert db.ids("SELECT image FROM files WHERE image = 3").tolist() == []


def test_paths_come_whole_and_with_their_images_whatever_their_bytes(db):
    paths = [b"/a,b.jpg", b"/latin \xe9\xff.jpg", b"/new\nline.jpg", "/łódź.jpg".encode()]
    db.execute_each("INSERT INTO files VALUES (?, ?)", zip(paths, (4, 2, 3, 1), strict=True))
    images, found = db.paths("SELECT image, path FROM files ORDER BY path LIMIT 9")
    assert (images.tolist(), found) == ([4, 2, 3, 1], paths)
    images, found = db.paths("SELECT image, path FROM files WHERE image = ?", 5)
    assert (images.tolist(), found) == ([], [])
