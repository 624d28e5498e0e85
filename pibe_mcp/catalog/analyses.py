"""What each analyser has done for each image, and the results that are rows in a table."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pibe_mcp.arrays import Ids, Images, Vectors
from pibe_mcp.catalog.database import Database, next_try
from pibe_mcp.storage import AMONG, as_json

COLOR = 0
IMPORTED = "imported"
# In place of a version: the vector is only an estimate, from the first look. Its image is due.
PROVISIONAL = "provisional"
_HAS_RESULT = f"coalesce(version != '{PROVISIONAL}', 0)"
# An image that has a result, and no file to make a better one from, has to wait.
_DUE = (
    "FROM analyses INDEXED BY analyses_due JOIN images ON id = image "
    f"WHERE analyser = ? AND due <= ? AND NOT ({_HAS_RESULT} AND missing)"
)


class Registration(NamedTuple):
    """An analyser as the catalog knows it. It outlasts the analyser's code, so its results can always be erased."""

    id: int
    name: str
    version: str
    width: int | None = None
    results: str | None = None
    per_file: bool = False

    @property
    def descriptor(self) -> str:
        """For a model, the user's word for it."""
        if self.id == COLOR:
            return "color"
        return IMPORTED if self.name == IMPORTED else "semantic"

    @property
    def label(self) -> str:
        if self.id == COLOR:
            return self.name
        return f"{IMPORTED} {self.version}" if self.name == IMPORTED else f"{self.name}+{self.version}"


def entries(db: Database) -> list[Registration]:
    return [Registration(*row) for row in db.rows("SELECT id, name, version, width, results, per_file FROM analysers")]


class Analyses:
    def __init__(self, db: Database) -> None:
        self._db = db

    def entries(self) -> list[Registration]:
        return entries(self._db)

    def named(self, name: str) -> Registration | None:
        return next((entry for entry in self.entries() if entry.name == name), None)

    def register(self, entry: Registration) -> int:
        """Add an analyser, with every image pending. An id below 0 stands for the next free one."""
        with self._db.transaction():
            identity = entry.id if entry.id >= 0 else None
            identity = self._db.execute(
                "INSERT INTO analysers VALUES (?, ?, ?, ?, ?, ?)", identity, *entry[1:]
            ).lastrowid
            self._db.execute(
                "INSERT INTO analyses (analyser, image, due) SELECT ?, id, 0 FROM images WHERE excluded = 0", identity
            )
        return identity or 0

    def fit_table(self, table: str, columns: str, indexed: Iterable[str]) -> None:
        """Make an analyser's table, or add to it what a new version needs."""
        self._db.execute(f"CREATE TABLE IF NOT EXISTS {table} (image INTEGER PRIMARY KEY, {columns})")
        present = self._db.columns_of(table)
        for column in columns.split(","):
            if column.split()[0] not in present:
                self._db.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
        for name in indexed:
            self._db.execute(
                f"CREATE INDEX IF NOT EXISTS {table}_by_{name} ON {table} ({name}) WHERE {name} IS NOT NULL"
            )

    def set_version(self, analyser: int, version: str) -> None:
        """Results of another version stay, and serve until they are replaced."""
        with self._db.transaction():
            self._db.execute("UPDATE analysers SET version = ? WHERE id = ?", version, analyser)
            query = "UPDATE analyses SET due = 0, tries = 0, reason = NULL WHERE analyser = ? AND version IS NOT ?"
            self._db.execute(query, analyser, version)

    def make_due(self, images: Images, analysers: Iterable[int]) -> None:
        self._db.execute_each(
            "INSERT INTO analyses (analyser, image, due) VALUES (?, ?, 0) "
            "ON CONFLICT DO UPDATE SET due = 0, tries = 0, reason = NULL",
            [(analyser, int(image)) for analyser in analysers for image in images],
        )

    def files_changed(self, images: Images) -> None:
        """Whatever draws on these images' files, their names or their sidecars becomes due."""
        self.make_due(images, self._db.column("SELECT id FROM analysers WHERE per_file"))

    def due(self, analyser: int) -> list[tuple[int, bool]]:
        """The images to run it on, each with whether it has a result that is more than provisional."""
        return self._db.rows(f"SELECT image, {_HAS_RESULT} {_DUE}", analyser, time.time())

    def any_due(self, analyser: int) -> bool:
        return bool(self._db.value(f"SELECT 1 {_DUE} LIMIT 1", analyser, time.time()))

    def lacking(self, analyser: int) -> Ids:
        return lacking(self._db, analyser)

    def untried(self, analyser: int) -> Ids:
        """The images that have no result or a provisional one, and that it has not failed on."""
        query = f"SELECT image FROM analyses WHERE analyser = ? AND due = 0 AND reason IS NULL AND NOT {_HAS_RESULT}"
        return self._db.ids(query, analyser)

    def provisional(self, model: int) -> Ids:
        return self._db.ids(f"SELECT image FROM analyses WHERE analyser = ? AND version = '{PROVISIONAL}'", model)

    def unembedded(self, model: int) -> Ids:
        """The images that have no vector, or only a provisional one. Sorted."""
        return np.union1d(self.lacking(model), self.provisional(model))

    def drop_provisional(self, model: int) -> None:
        self._db.execute(f"UPDATE analyses SET version = NULL WHERE analyser = ? AND version = '{PROVISIONAL}'", model)

    def note_results(self, analyser: int, version: str, images: Images, *, final: bool) -> None:
        """A result that is not final, as one from a preview is not, serves while the image stays due."""
        query = (
            f"UPDATE analyses SET version = ?, due = ?, tries = 0, reason = NULL WHERE analyser = ? AND image {AMONG}"
        )
        self._db.execute(query, version, None if final else 0, analyser, as_json(images))

    def note_failure(self, analyser: int, image: int, reason: str, *, costly: bool) -> None:
        key = "WHERE analyser = ? AND image = ?"
        tries = self._db.value(f"SELECT tries + 1 FROM analyses {key}", analyser, image) if costly else 0
        query = f"UPDATE analyses SET due = ?, tries = ?, reason = ? {key} AND (? OR reason IS NOT ?3)"
        self._db.execute(query, next_try(tries), tries, reason, analyser, image, costly)

    def note_lost(self, analyser: int, images: Images) -> None:
        query = f"UPDATE analyses SET version = NULL, due = 0, tries = 0 WHERE analyser = ? AND image {AMONG}"
        self._db.execute(query, analyser, as_json(images))

    def row(self, table: str, image: int) -> tuple[Any, ...] | None:
        rows = self._db.rows(f"SELECT * FROM {table} WHERE image = ?", image)
        return tuple(rows[0][1:]) if rows else None

    def save_row(self, table: str, image: int, row: Sequence[object]) -> None:
        self._db.execute(f"REPLACE INTO {table} VALUES (?{', ?' * len(row)})", image, *row)
        self._count_write(table)

    def _count_write(self, table: str) -> None:
        query = "INSERT INTO documents VALUES ('Writes to ' || ?, 1) ON CONFLICT DO UPDATE SET json = json + 1"
        self._db.execute(query, table)

    def save_frames(self, model: int, image: int, vectors: Mapping[int, Vectors]) -> None:
        self._db.execute("DELETE FROM frames WHERE image = ? AND model = ?", image, model)
        rows = [(image, model, time, vector.tobytes()) for time, vector in vectors.items()]
        self._db.execute_each("INSERT INTO frames VALUES (?, ?, ?, ?)", rows)

    def erase(self, entry: Registration, images: Images) -> None:
        """Its state, its rows and its frames. Other vectors are in files, and are erased there."""
        among = as_json(images)
        self._db.execute(f"DELETE FROM analyses WHERE analyser = ? AND image {AMONG}", entry.id, among)
        self._db.execute(f"DELETE FROM frames WHERE model = ? AND image {AMONG}", entry.id, among)
        if entry.results:
            self._db.execute(f"DELETE FROM {entry.results} WHERE image {AMONG}", among)
            self._count_write(entry.results)


def writes_to(db: Database, table: str) -> object:
    """A value that changes whenever an analyser's table does, so that what is derived from it can be kept."""
    return db.value("SELECT json FROM documents WHERE name = 'Writes to ' || ?", table)


def lacking(db: Database, analyser: int) -> Ids:
    """The images that have no result of an analyser. They are all due, which lets the index of those find them."""
    return db.ids("SELECT image FROM analyses WHERE analyser = ? AND due IS NOT NULL AND version IS NULL", analyser)
