"""The catalog as it may be shown. This is the one place that decides what is visible.

Its connection has temporary views with the names of the tables. SQLite looks for a name among those first, so no query
here can reach what is excluded or hidden, however it is written.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pibe_mcp.arrays import Ids, Images
from pibe_mcp.catalog import analyses, details
from pibe_mcp.catalog.database import Database
from pibe_mcp.catalog.files import LEFT_OUT, LIVE, File, select_files
from pibe_mcp.catalog.kinds import KIND, Kind
from pibe_mcp.catalog.records import COLUMNS, METADATA, Record, metadata_of
from pibe_mcp.catalog.visible_metadata import VisibleMetadata
from pibe_mcp.pictures.video import Video, video_of
from pibe_mcp.storage import AMONG, as_json


@dataclass(frozen=True)
class Hidden:
    """What is private, or may be, and has not been erased."""

    paths: frozenset[str] = frozenset()
    images: frozenset[int] = frozenset()
    # Images that stay in sight through another file. Their metadata may have come from a hidden one.
    partly: frozenset[int] = frozenset()


class Visible(VisibleMetadata):
    def __init__(self, path: Path) -> None:
        self._db = Database(path, writable=False)
        self._views: tuple[Hidden, tuple[analyses.Registration, ...]] | None = None
        self._db.execute("PRAGMA temp_store = MEMORY")
        self._db.execute("CREATE TEMP TABLE hidden_paths (path BLOB PRIMARY KEY) WITHOUT ROWID")
        self._db.execute("CREATE TEMP TABLE hidden_images (id INTEGER PRIMARY KEY, wholly INTEGER)")

    def close(self) -> None:
        self._db.close()

    def hide(self, hidden: Hidden) -> None:
        entries = tuple(analyses.entries(self._db))
        if self._views == (hidden, entries):
            return
        whole = "NOT EXISTS (SELECT 1 FROM hidden_images WHERE id = image AND wholly)" if hidden.images else "1"
        any_part = "image NOT IN (SELECT id FROM hidden_images)" if hidden.images or hidden.partly else "1"
        not_hidden = "id NOT IN (SELECT id FROM hidden_images WHERE wholly)" if hidden.images else "1"
        conditions = {
            "images": f"NOT excluded AND {not_hidden}",
            "files": f"path NOT IN hidden_paths AND {whole}" if hidden.paths else whole,
            "analyses": whole,
            "frames": whole,
            **{entry.results: any_part if entry.per_file else whole for entry in entries if entry.results},
        }
        images = [(image, image in hidden.images) for image in hidden.images | hidden.partly]
        with self._db.transaction("BEGIN"):
            self._db.execute("DELETE FROM hidden_paths")
            self._db.execute("DELETE FROM hidden_images")
            self._db.execute_each("INSERT INTO hidden_paths VALUES (?)", [(os.fsencode(p),) for p in hidden.paths])
            self._db.execute_each("INSERT INTO hidden_images VALUES (?, ?)", images)
            # Until a scan has run the analyser's new version, its table lacks the columns that this adds.
            lacking = [f"NULL AS {name}" for name in COLUMNS.keys() - self._db.columns_of("metadata")]
            for table, condition in conditions.items():
                columns = ", ".join(["*", *lacking]) if table == "metadata" else "*"
                self._db.execute(f"DROP VIEW IF EXISTS temp.{table}")
                self._db.execute(f"CREATE TEMP VIEW {table} AS SELECT {columns} FROM main.{table} WHERE {condition}")
        self._views = hidden, entries

    def state(self) -> object:
        """A value that changes whenever an answer from here may."""
        return self._db.state()

    def metadata_state(self) -> object:
        """The same for answers from the metadata alone. It holds while a scan only embeds."""
        return analyses.writes_to(self._db, "metadata"), self.last_id(), self._views

    def last_id(self) -> int:
        """Of any image, in sight or not."""
        return int(self._db.value("SELECT coalesce(max(id), 0) FROM main.images"))

    def out_of_sight(self) -> Ids:
        """The images that no tree may show, sorted."""
        query = "SELECT id FROM main.images WHERE excluded = 1 UNION SELECT id FROM hidden_images WHERE wholly"
        return np.sort(self._db.ids(query))

    # Images

    def counts(self) -> tuple[int, int]:
        """How many images there are, and how many of them are missing."""
        known, missing = self._db.rows("SELECT count(*), coalesce(sum(missing), 0) FROM images")[0]
        return known, missing

    def records_without_files(self, ids: Images) -> dict[int, Record]:
        records = {}
        query = (
            f"SELECT id, hash, width, height, format, missing, {KIND}, video, {METADATA} "
            f"FROM images LEFT JOIN metadata ON image = id WHERE id {AMONG}"
        )
        for row in self._db.rows(query, as_json(ids)):
            identity, content, width, height, format, missing, kind, video = row[:8]
            # An image that was taken from the log has no size until its file is found.
            shape = width or 0, height or 0, format or ""
            records[identity] = Record(
                identity, content, *shape, bool(missing), metadata_of(row[8:]), kind=kind, video=video_of(video)
            )
        return records

    def records(self, ids: Images) -> dict[int, Record]:
        records = self.records_without_files(ids)
        files = f"SELECT image, path, missing, raw, size FROM files WHERE image {AMONG} ORDER BY image, raw, path"
        for image, path, missing, raw, size in self._db.rows(files, as_json(records)):
            if (record := records.get(image)) and bool(missing) == record.missing:
                record.paths.append(os.fsdecode(path))
                record.raws += record.paths[-1:] if raw else ()
                record.size = record.size or size
        return records

    def stamps(self, ids: Images) -> dict[int, tuple[str, bool]]:
        """Each image's content hash, and whether a preview stands in for it. These change whenever its picture does."""
        query = f"SELECT id, hash, stand_in FROM images WHERE id {AMONG}"
        return {image: (content, stand_in) for image, content, stand_in in self._db.rows(query, as_json(ids))}

    def with_contents(self, hashes: Iterable[str | None]) -> list[int]:
        """In the order of the hashes."""
        query = (
            "SELECT images.id FROM json_each(?) AS wanted JOIN versions ON versions.hash = wanted.value "
            "JOIN images ON images.id = image ORDER BY wanted.key"
        )
        return self._db.column(query, json.dumps(list(hashes)))

    def missing(self, wanted: bool) -> Ids:
        return self._db.ids("SELECT id FROM images WHERE missing = ?", wanted)

    def of_kind(self, kind: Kind) -> Ids:
        if kind == "video":
            return self._db.ids("SELECT id FROM images WHERE video IS NOT NULL")
        return self._db.ids(f"SELECT id FROM images LEFT JOIN metadata ON image = id WHERE {KIND} = ?", kind)

    def kinds(self, ids: Images) -> dict[int, Kind]:
        query = f"SELECT id, {KIND} FROM images LEFT JOIN metadata ON image = id WHERE id {AMONG}"
        return dict(self._db.rows(query, as_json(ids)))

    def videos(self, ids: Images) -> dict[int, Video]:
        """Those of the images that are videos."""
        rows = self._db.rows(f"SELECT id, video FROM images WHERE id {AMONG}", as_json(ids))
        return {image: video for image, stored in rows if (video := video_of(stored))}

    # Files

    def has_files(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM files LIMIT 1"))

    def image_at(self, path: str) -> int | None:
        image: int | None = self._db.value("SELECT image FROM files WHERE path = ?", os.fsencode(path))
        return image

    def is_live_clip(self, path: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM files WHERE path = ? AND kind = ?", os.fsencode(path), LIVE))

    def files_of(self, ids: Images) -> list[File]:
        """By image: those that are there first, and a JPEG before its RAW."""
        return select_files(self._db, f"image {AMONG} ORDER BY image, missing, raw, path", as_json(ids))

    def originals(self, ids: Images) -> list[tuple[int, bool, bytes, str, int, int]]:
        """The files that are there: image, whether it is a RAW, path, content hash, size and time."""
        query = (
            f"SELECT image, raw, path, hash, size, mtime FROM files WHERE image {AMONG} "
            "AND NOT missing AND hash IS NOT NULL ORDER BY image, path"
        )
        return self._db.rows(query, as_json(ids))

    def paths(self, ids: Images | None = None) -> Iterator[tuple[int, bytes]]:
        """Every picture's path with its image, or those of some images. Those that are missing come last."""
        if ids is not None:
            yield from self._db.rows(
                f"SELECT image, path FROM files WHERE image {AMONG} ORDER BY missing", as_json(ids)
            )
            return
        for missing in (False, True):
            # The + keeps SQLite off the index of images, which would be slower than reading the table in order.
            images, paths = self._db.paths("SELECT image, path FROM files WHERE +image AND missing = ?", missing)
            yield from zip(images.tolist(), paths, strict=True)

    def skipped(self, limit: int = -1) -> list[tuple[str, str]]:
        """Pictures and sidecars that could not be read. One that is gone may have gone out of sight."""
        rows = self._db.rows("SELECT path, reason FROM files WHERE kind = 'unreadable' ORDER BY path LIMIT ?", limit)
        found = sorted([*((os.fsdecode(path), reason) for path, reason in rows), *details.faults(self._db).items()])
        return [(path, reason) for path, reason in (found if limit < 0 else found[:limit]) if os.path.lexists(path)]

    def other_files(self) -> dict[str, int]:
        """How many are "unreadable", sidecars included; "live"; and "other"."""
        kinds = Counter(dict(self._db.rows("SELECT kind, count(*) FROM files WHERE kind IS NOT NULL GROUP BY kind")))
        return kinds + Counter(unreadable=len(details.faults(self._db)))

    def left_out(self) -> dict[str, int]:
        """How many pictures an export has out of sight, by reason."""
        return dict(self._db.rows("SELECT reason, count(*) FROM files WHERE kind = ? GROUP BY reason", LEFT_OUT))

    def copies(self, ids: Images) -> list[tuple[int, str, int]]:
        """Each image and content that has several files, with their number."""
        query = (
            f"SELECT image, hash, count(*) FROM files WHERE image {AMONG} AND NOT missing "
            "GROUP BY image, hash HAVING count(*) > 1 ORDER BY image, min(raw), hash"
        )
        return self._db.rows(query, as_json(ids))

    # Analysers' results

    def lacking(self, analyser: int) -> Ids:
        return analyses.lacking(self._db, analyser)

    def count_provisional(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM analyses WHERE version = '{analyses.PROVISIONAL}'"))

    def failures(self) -> list[tuple[str, str, int]]:
        """An analyser's name, a reason, and how many images it failed on for that reason."""
        return self._db.rows(
            "SELECT name, reason, count(*) FROM analysers JOIN analyses ON analyser = id "
            "WHERE due IS NOT NULL AND reason IS NOT NULL GROUP BY 1, 2"
        )

    def results(self, table: str, ids: Images) -> dict[int, tuple[Any, ...]]:
        """The rows of an analyser's table."""
        return {row[0]: row[1:] for row in self._db.rows(f"SELECT * FROM {table} WHERE image {AMONG}", as_json(ids))}

    def frames(self, model: int, ids: Images | None = None) -> list[tuple[int, int, bytes]]:
        """Each video with the time and the vector of each frame that shows something else than its picture."""
        query = "SELECT image, time, vector FROM frames WHERE model = ?"
        if ids is None:
            return self._db.rows(f"{query} ORDER BY image, time", model)
        return self._db.rows(f"{query} AND image {AMONG} ORDER BY image, time", model, as_json(ids))

    def frames_tally(self, model: int) -> tuple[int, ...]:
        """How many frames there are, and the sums of their videos' ids and of their times. It reads no vector."""
        query = "SELECT count(*), coalesce(sum(image), 0), coalesce(sum(time), 0) FROM frames WHERE model = ?"
        return tuple(self._db.rows(query, model)[0])

    def prints(self, ids: Images) -> list[tuple[int, bytes, float, float | None, str]]:
        """For each photo that is there: its fingerprint, aspect ratio, its camera's time in seconds, and camera."""
        seconds = "(julianday(iif(dated_by IS NULL, taken, shot)) - 2440587.5) * 86400"
        return self._db.rows(
            f"SELECT id, print, 1.0 * width / height, {seconds}, coalesce(camera, '') "
            "FROM images JOIN prints ON prints.image = id LEFT JOIN metadata ON metadata.image = id "
            f"WHERE id {AMONG} AND video IS NULL AND NOT +missing ORDER BY id",  # The + keeps it on the list of ids.
            as_json(ids),
        )
