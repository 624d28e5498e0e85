"""The whole catalog, private files included. It is for scans and checks; use cases read through `Visible`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from pibe_mcp import storage
from pibe_mcp.catalog.analyses import Analyses
from pibe_mcp.catalog.database import Database
from pibe_mcp.catalog.details import Details
from pibe_mcp.catalog.documents import Document, ScanReport, ScanState, Settings
from pibe_mcp.catalog.files import Files
from pibe_mcp.catalog.images import ImageTable
from pibe_mcp.catalog.schema import FORMAT
from pibe_mcp.catalog.vectors import VectorFile


class Catalog:
    def __init__(self, path: Path, vectors: Path, *, writable: bool) -> None:
        self._db, self._vectors = Database(path, writable=writable), vectors
        self._vector_files: dict[str, VectorFile] = {}
        self.files, self.images, self.analyses = Files(self._db), ImageTable(self._db), Analyses(self._db)
        self.details = Details(self._db)
        self.settings = Document(self._db, Settings)
        self.scan_state = Document(self._db, ScanState)
        self.report = Document(self._db, ScanReport)

    def close(self) -> None:
        self._db.close()

    def transaction(self) -> AbstractContextManager[None]:
        return self._db.transaction()

    @contextmanager
    def held_still(self) -> Iterator[Path]:
        """The file's path. Others can read it meanwhile, and wait to write."""
        with closing(Database(self._db.path, writable=False)) as db, db.transaction():
            yield self._db.path

    def state(self) -> object:
        """A value that changes whenever this process or another writes to the catalog."""
        return self._db.state()

    def check_format(self) -> None:
        storage.check_format(self._db.path, self._db.value("PRAGMA user_version"), FORMAT)

    def integrity(self) -> str:
        """SQLite's first finding, or "ok"."""
        return str(self._db.value("PRAGMA quick_check(1)"))

    def vector_file(self, stem: str, width: int, *, color: bool) -> VectorFile:
        """Histograms are int16, and all other vectors int8."""
        name, dtype = (f"{stem}.i16", "<i2") if color else (f"{stem}.i8", "i1")
        if name not in self._vector_files:
            self._vector_files[name] = VectorFile(self._db, self._vectors / name, dtype, width)
        return self._vector_files[name]

    def recipes(self) -> dict[int, str]:
        return dict(self._db.rows("SELECT id, recipe FROM spaces"))

    def projection(self, space: int) -> bytes | None:
        stored: bytes | None = self._db.value("SELECT projection FROM spaces WHERE id = ?", space)
        return stored

    def add_space(self, recipe: str, projection: bytes | None, identity: int | None = None) -> int:
        return self._db.execute("INSERT INTO spaces VALUES (?, ?, ?)", identity, recipe, projection).lastrowid or 0
