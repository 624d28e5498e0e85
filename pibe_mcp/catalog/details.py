"""What scans and the guard need of the files' metadata and sidecars. It includes what is private and not yet erased."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pibe_mcp.catalog.database import Database
from pibe_mcp.catalog.files import File, select_files
from pibe_mcp.catalog.records import companions_of, faults_of
from pibe_mcp.pictures.sidecars.beside import Companion, State

# More than a camera takes in the few seconds that are asked about. A data set may give all its files one time.
_MOST_AT_ONE_TIME = 200


class Matched(NamedTuple):
    """A folder as it was when its sidecars were last matched, and how many of them belonged to no file."""

    state: State
    unclaimed: int


def faults(db: Database) -> dict[str, str]:
    """By sidecar, what is wrong with it."""
    stored = db.column("SELECT DISTINCT faults FROM metadata WHERE faults IS NOT NULL") if _is_current(db) else []
    return {fault.path: fault.reason for each in stored for fault in faults_of(each)}


def _is_current(db: Database) -> bool:
    """Not in a collection of the first release, until its first scan."""
    return "faults" in db.columns_of("metadata")


class Details:
    def __init__(self, db: Database) -> None:
        self._db = db

    def shot(self, image: int) -> str | None:
        shot: str | None = self._db.value("SELECT shot FROM metadata WHERE image = ?", image)
        return shot

    def files_shot_around(self, time: str, seconds: int, *, raw: bool) -> list[File]:
        shifted = "strftime('%Y-%m-%dT%H:%M:%S', ?1, {} || ' seconds')".format
        images = f"SELECT image FROM metadata WHERE shot BETWEEN {shifted('-?2')} AND {shifted('?2')} LIMIT ?3"
        condition = f"image IN ({images}) AND raw = ?4 AND NOT missing"
        return select_files(self._db, condition, time, seconds, _MOST_AT_ONE_TIME, raw)

    def companions(self) -> Iterator[tuple[int, Companion]]:
        if _is_current(self._db):
            for image, stored in self._db.rows("SELECT image, companions FROM metadata WHERE companions IS NOT NULL"):
                yield from ((image, companion) for companion in companions_of(stored))

    def matched(self) -> dict[str, Matched] | None:
        """The folders that had sidecars. None until a scan has noted them."""
        if (stored := self._db.value("SELECT json FROM documents WHERE name = 'Matched'")) is None:
            return None
        return {folder: Matched(State(*state), unclaimed) for folder, (state, unclaimed) in json.loads(stored).items()}

    def note_matched(self, folders: Mapping[str, Matched]) -> None:
        self._db.execute("REPLACE INTO documents VALUES ('Matched', ?)", json.dumps(folders))
