"""Long lists come out of SQLite as one text, and must be what their rows would be."""

from contextlib import closing
from zlib import crc32

import pytest

from pibe_mcp.catalog import census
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


def test_a_census_has_each_path_whatever_its_bytes_and_its_page(db, monkeypatch):
    monkeypatch.setattr(census, "PAGE", 2)
    paths = [b"/a,b.jpg", "/łódź.jpg".encode(), b"/latin \xe9\xff.jpg", b"/new\nline.jpg", b"/z.jpg"]
    db.execute_each("INSERT INTO files VALUES (?, ?)", [(b"/notes.txt", None), *zip(paths, range(1, 6), strict=True)])
    found = sorted(place for page in census._places(db) for place in page.tolist())
    assert found == [image << 32 | crc32(path) for image, path in enumerate(paths, 1)]
