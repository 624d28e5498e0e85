"""The table of images and their contents, as scans use it."""

from collections.abc import Mapping
from typing import NamedTuple

from pibe_mcp.arrays import Ids, Images
from pibe_mcp.catalog.database import Database
from pibe_mcp.pictures.video import Video, video_of
from pibe_mcp.storage import AMONG, as_json


class Content(NamedTuple):
    """What decoding a file says of it, whatever the analysers add."""

    hash: str
    width: int | None
    height: int | None
    format: str | None
    stand_in: bool
    video: Video | None = None

    @property
    def is_known(self) -> bool:
        """Not for an image that was erased, or that was taken from the log and has had no file since."""
        return self.format is not None

    @property
    def raw(self) -> bool:
        return self.format == "RAW"


class ImageTable:
    def __init__(self, db: Database) -> None:
        self._db = db

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM images WHERE excluded = 0"))

    def newest(self) -> int:
        return int(self._db.value("SELECT coalesce(max(id), 0) FROM images"))

    def all(self) -> Ids:
        return self._db.ids("SELECT id FROM images WHERE excluded = 0 ORDER BY id")

    def excluded(self) -> Ids:
        return self._db.ids("SELECT id FROM images WHERE excluded = 1")

    def contents(self, images: Images) -> dict[int, Content]:
        query = f"SELECT id, hash, width, height, format, stand_in, video FROM images WHERE id {AMONG}"
        rows = self._db.rows(query, as_json(images))
        return {image: Content(*rest)._replace(video=video_of(video)) for image, *rest, video in rows}

    def hashes(self, images: Images) -> list[str]:
        """In the order of their ids."""
        return self._db.column(f"SELECT hash FROM images WHERE id {AMONG} ORDER BY id", as_json(images))

    def every_hash(self, images: Images) -> list[tuple[int, str]]:
        """Each image with each content that it is known to have had."""
        among = f"WHERE id {AMONG}".replace("?", "?1")
        return self._db.rows(
            f"SELECT id, hash FROM images {among} UNION SELECT id, logged FROM images {among} AND logged IS NOT NULL "
            f"UNION SELECT id, hash FROM (SELECT image AS id, hash FROM versions) {among}",
            as_json(images),
        )

    def with_content(self, content: str) -> tuple[int, bool] | None:
        """The image that has or had this content, and whether that is a RAW."""
        rows = self._db.rows("SELECT image, raw FROM versions WHERE hash = ?", content)
        return (rows[0][0], bool(rows[0][1])) if rows else None

    def add(self, content: str) -> int:
        return self._db.execute("INSERT INTO images (hash) VALUES (?)", content).lastrowid or 0

    def add_version(self, image: int, content: Content) -> None:
        self._db.execute("REPLACE INTO versions VALUES (?, ?, ?)", content.hash, image, content.raw)

    def set_content(self, image: int, content: Content) -> None:
        columns = "hash, width, height, format, stand_in, video, excluded"
        query = f"UPDATE images SET ({columns}) = (?, ?, ?, ?, ?, ?, 0) WHERE id = ?"
        self._db.execute(query, *content[:-1], content.video and content.video.stored(), image)
        self._db.execute("DELETE FROM frames WHERE image = ?", image)

    def erase(self, images: Images) -> None:
        blank = "width = NULL, height = NULL, format = NULL, video = NULL, logged = NULL"
        self._db.execute(f"UPDATE images SET {blank}, excluded = 1 WHERE id {AMONG}", as_json(images))

    def unlogged(self) -> Ids:
        """Those whose current content the log does not know: new ones and edited ones."""
        return self._db.ids("SELECT id FROM images WHERE logged IS NOT hash AND NOT excluded")

    def edited(self) -> Ids:
        return self._db.ids("SELECT id FROM images WHERE logged IS NOT hash AND logged IS NOT NULL")

    def note_logged(self, images: Images) -> None:
        self._db.execute(f"UPDATE images SET logged = hash WHERE id {AMONG}", as_json(images))

    def adopt(self, hashes: Mapping[int, list[str]], *, excluded: set[int]) -> None:
        """Give these ids the contents that the log records, the current one last. A scan then finds their files."""
        among = as_json(hashes)
        self._db.execute(f"DELETE FROM versions WHERE image {AMONG}", among)
        self._db.execute_each(
            "REPLACE INTO images (id, hash, missing, excluded, logged) VALUES (?1, ?2, 1, ?3, ?2)",
            [(image, contents[-1], image in excluded) for image, contents in hashes.items()],
        )
        self._db.execute_each(
            "REPLACE INTO versions VALUES (?, ?, 0)",
            [(content, image) for image, contents in hashes.items() for content in contents],
        )
