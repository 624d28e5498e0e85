"""From format 1 to 2: a state for each analyser and image, checksums of the vectors, and three documents."""

import json
import sqlite3
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MISSING = "UPDATE images SET missing = NOT EXISTS (SELECT 1 FROM files WHERE image = images.id AND NOT files.missing)"
_METADATA = "taken, utc_offset, camera, latitude, longitude, keywords, rating"
TABLES = (
    "DROP TRIGGER file_added",
    "DROP TRIGGER file_changed",
    "DROP TRIGGER file_removed",
    "DROP INDEX images_by_state",
    "DROP INDEX images_unlogged",
    "ALTER TABLE images RENAME TO old_images",
    "CREATE TABLE images (id INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT NOT NULL, width INTEGER, height INTEGER, "
    "format TEXT, stand_in INTEGER NOT NULL DEFAULT 0, missing INTEGER NOT NULL DEFAULT 0, "
    "excluded INTEGER NOT NULL DEFAULT 0, logged TEXT)",
    "INSERT INTO images SELECT id, hash, width, height, format, stand_in, missing, excluded, "
    "nullif(logged, '') FROM old_images",
    "CREATE INDEX images_by_state ON images (excluded, missing)",
    "CREATE INDEX images_unlogged ON images (id) WHERE logged IS NOT hash",
    "CREATE TABLE metadata (image INTEGER PRIMARY KEY, taken TEXT, utc_offset TEXT, camera TEXT, latitude REAL, "
    "longitude REAL, keywords TEXT, rating INTEGER)",
    f"INSERT INTO metadata SELECT id, {_METADATA} FROM old_images WHERE NOT excluded",
    "ALTER TABLE files ADD COLUMN due INTEGER",
    "ALTER TABLE files ADD COLUMN tries INTEGER NOT NULL DEFAULT 0",
    # Format 1 never read a file again after a timeout, a crash or a shortage of memory, and did not tell pictures in
    # formats that it could not read from other files.
    "UPDATE files SET due = 0 WHERE kind IN ('unreadable', 'other') OR mtime = -1 OR sidecar = -1",
    "CREATE INDEX files_due ON files (due) WHERE due IS NOT NULL",
    f"CREATE TRIGGER file_added AFTER INSERT ON files BEGIN {_MISSING} WHERE id = NEW.image AND missing; END",
    f"CREATE TRIGGER file_changed AFTER UPDATE ON files BEGIN {_MISSING} WHERE id IN (OLD.image, NEW.image); END",
    f"CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN {_MISSING} WHERE id = OLD.image; END",
    "CREATE TABLE documents (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE surveyed (path BLOB PRIMARY KEY, stamp INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE analysers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, version TEXT NOT NULL, width INTEGER, "
    "results TEXT, per_file INTEGER NOT NULL DEFAULT 0)",
    "CREATE TABLE analyses (analyser INTEGER NOT NULL, image INTEGER NOT NULL, version TEXT, due INTEGER, "
    "tries INTEGER NOT NULL DEFAULT 0, reason TEXT, PRIMARY KEY (analyser, image)) WITHOUT ROWID",
    "CREATE INDEX analyses_due ON analyses (analyser, due) WHERE due IS NOT NULL",
    "CREATE TABLE vector_files (name TEXT PRIMARY KEY, size INTEGER NOT NULL, mtime INTEGER NOT NULL, "
    "writing INTEGER NOT NULL)",
    "CREATE TABLE checksums (name TEXT NOT NULL, block INTEGER NOT NULL, sums BLOB NOT NULL, "
    "PRIMARY KEY (name, block))",
)
BLOCK = 1_024
Matrix = NDArray[np.int32]
Test = Callable[[Matrix], NDArray[np.bool_]]


def migrate(db: sqlite3.Connection, vectors: Path) -> None:
    for statement in TABLES:
        db.execute(statement)
    _documents(db)
    _models(db, vectors)
    for name, per_file in (("metadata", True), ("prints", False)):
        analyser = db.execute("INSERT INTO analysers VALUES (NULL, ?1, '1', NULL, ?1, ?2)", (name, per_file)).lastrowid
        due = "NULL" if per_file else "iif(stand_in, 0, NULL)"
        db.execute(
            f"INSERT INTO analyses SELECT ?, id, '1', {due}, 0, NULL FROM images WHERE NOT excluded", (analyser,)
        )
    _spaces(db, vectors)
    for table in ("old_images", "models", "settings"):
        db.execute(f"DROP TABLE {table}")


def _documents(db: sqlite3.Connection) -> None:
    old = json.loads(db.execute("SELECT json FROM settings").fetchone()[0])

    def part(*keys: str) -> dict[str, Any]:
        return {key: old[key] for key in keys if key in old}

    settings = part("roots", "excludes", "descriptor", "preset", "distance", "model_folder", "exports")
    settings["imported"] = old.get("model", 0) if old.get("descriptor") == "imported" else 0
    asker = {"name": "the command line", "via": "cli", "session": ""}
    state = {
        **part("settled"),
        "asked_by": asker if old.get("rebuild_due") == "asked" else None,
        "model_asked": old.get("rebuild_due") == "asked" and old.get("descriptor") != "semantic",
        "switch_due": old.get("rebuild_due") == "switch",
    }
    report = part("passed", "passed_examples", "excluded", "absent", "problem")
    for name, document in (("Settings", settings), ("ScanState", state), ("ScanReport", report)):
        db.execute("INSERT INTO documents VALUES (?, ?)", (name, json.dumps(document)))


def _ids(db: sqlite3.Connection, query: str, *values: object) -> NDArray[np.int64]:
    return np.fromiter((image for (image,) in db.execute(query, values)), np.int64)


def _models(db: sqlite3.Connection, vectors: Path) -> None:
    for model, label, width in [(0, "color+1", 32), *db.execute("SELECT id, name, width FROM models").fetchall()]:
        name, _, version = label.partition(" " if label.startswith("imported ") else "+")
        db.execute(
            "INSERT INTO analysers (id, name, version, width) VALUES (?, ?, ?, ?)", (model, name, version, width)
        )
        known = _ids(db, "SELECT id FROM old_images WHERE NOT excluded")
        expected = _ids(db, "SELECT id FROM old_images WHERE NOT excluded AND ?1 IN (0, model)", model)
        path = vectors / (f"model-{model}.i8" if model else "color.i16")
        sums, zero = _checksums(path, width, _is_direction if model else _is_histogram)
        # Format 1 counted zeros as the vector of a picture that could not be reached.
        expected = np.setdiff1d(expected, zero) if model else expected
        # After a later import, format 1 no longer says which images the earlier vectors cover. Their rows do.
        done = np.union1d(expected, np.intersect1d(known, np.flatnonzero(sums))) if name == "imported" else expected
        _store(db, path, np.where(np.isin(np.arange(len(sums)), done), sums, 0), expected)
        db.execute("INSERT INTO analyses SELECT ?, id, NULL, 0, 0, NULL FROM images WHERE NOT excluded", (model,))
        db.execute(
            "UPDATE analyses SET version = ?, due = (SELECT 0 FROM images WHERE id = image AND stand_in) "
            "WHERE analyser = ? AND image IN (SELECT value FROM json_each(?))",
            (version, model, json.dumps(done.tolist())),
        )


def _spaces(db: sqlite3.Connection, vectors: Path) -> None:
    for space, text in db.execute("SELECT id, recipe FROM spaces").fetchall():
        recipe = json.loads(text)
        path = vectors / (f"space-{space}.i8" if recipe["model"] else f"space-{space}.i16")
        sums, zero = _checksums(path, recipe["width"], _is_point if recipe["model"] else _is_histogram)
        # Which images have a point here is not recorded. A row that is neither zeros nor a point is damage.
        written = np.setdiff1d(np.arange(len(sums)), zero) if len(sums) else _ids(db, "SELECT id FROM images")
        _store(db, path, sums, np.intersect1d(written, _ids(db, "SELECT id FROM images")))


def _is_histogram(rows: Matrix) -> NDArray[np.bool_]:
    return np.asarray((rows >= 0).all(axis=1) & (np.abs(rows.sum(axis=1) - 10_000) <= rows.shape[1]))


def _is_direction(rows: Matrix) -> NDArray[np.bool_]:
    """PIBE never writes -128, and random bytes nearly always hold it."""
    return np.asarray(rows.any(axis=1) & (rows > -128).all(axis=1))


def _is_point(rows: Matrix) -> NDArray[np.bool_]:
    """Points have one length, give or take rounding, unless they were clipped."""
    root, lengths = np.sqrt(rows.shape[1]), np.linalg.norm(rows, axis=1)
    return np.asarray(
        (np.abs(rows).max(axis=1) <= 127) & (lengths >= 127 - root) & (lengths <= max(127, 127 * root / 6) + root)
    )


def _checksums(path: Path, width: int, is_sound: Test) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """Each row's checksum, or 0 if it can't be a vector of its kind; and the rows that are all zeros."""
    dtype = np.dtype("<i2" if path.suffix == ".i16" else "i1")
    count = (path.stat().st_size if path.exists() else 0) // (width * dtype.itemsize)
    sums, zero = np.zeros(count, np.uint32), np.zeros(count, bool)
    for start in range(0, count, 16 * BLOCK):
        here = slice(start, min(start + 16 * BLOCK, count))
        offset = start * width * dtype.itemsize
        rows = np.fromfile(path, dtype, (here.stop - start) * width, offset=offset).reshape(-1, width)
        sums[here] = [zlib.crc32(row.data) | 1 for row in rows]
        sums[here] *= is_sound(rows.astype(np.int32))
        zero[here] = ~rows.any(axis=1)
    # In a file that is mostly garbage, a row that passes does so by chance.
    if 2 * np.count_nonzero(sums) < np.count_nonzero(~zero):
        sums[:] = 0
    return sums, np.flatnonzero(zero)


def _store(db: sqlite3.Connection, path: Path, sums: NDArray[np.uint32], expected: NDArray[np.int64]) -> None:
    """An expected row that is not sound gets a checksum that it fails, so it is treated like any later damage."""
    blocks = max(len(sums) - 1, expected.max(initial=-1)) // BLOCK + 1
    table = np.zeros(blocks * BLOCK, "<u4")
    table[: len(sums)] = sums
    damaged = expected[table[expected] == 0]
    table[damaged] = 1
    rows = [(path.name, block, part.tobytes()) for block, part in enumerate(table.reshape(-1, BLOCK))]
    db.executemany("INSERT INTO checksums VALUES (?, ?, ?)", rows)
    size, mtime = (0, 1) if len(damaged) or not path.exists() else (path.stat().st_size, path.stat().st_mtime_ns)
    db.execute("INSERT INTO vector_files VALUES (?, ?, ?, 0)", (path.name, size, mtime))
