"""The part of `Visible` that answers from the metadata. It reads through the same views."""

import json
import os
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from pibe_mcp.arrays import Ids, Images, as_ids
from pibe_mcp.catalog.database import Database
from pibe_mcp.catalog.records import companions_of
from pibe_mcp.pictures.sidecars.beside import Companion
from pibe_mcp.storage import AMONG, as_json


class VisibleMetadata:
    _db: Database

    def companions(self, ids: Images) -> dict[str, list[Companion]]:
        """By the path of each file that is there: its XMP, JSON and AAE files and its Live Photo's video.

        A RAW and its JPEG may share one, and so may a Takeout's picture and its edit.
        """
        among = as_json(ids)
        present = self._db.column(f"SELECT path FROM files WHERE image {AMONG} AND NOT missing", among)
        owners, found = set(map(os.fsdecode, present)), defaultdict(list)
        for stored in self._db.column(f"SELECT companions FROM metadata WHERE image {AMONG}", among):
            for companion in companions_of(stored):
                if companion.owner in owners and companion.kind != "list":
                    found[companion.owner].append(companion)
        return dict(found)

    def source_albums(self) -> list[tuple[list[str], Ids]]:
        """Each set of titles of albums that a Takeout or iCloud export gives to images, with those images."""
        query = "SELECT albums, json_group_array(image) FROM metadata WHERE albums IS NOT NULL GROUP BY albums"
        return [(json.loads(titles), as_ids(json.loads(images))) for titles, images in self._db.rows(query)]

    def capture_times(self, ids: Images) -> list[tuple[str, int]]:
        """Dates with their images, the earliest first. A date may be a year, a month or a day alone."""
        query = f"SELECT taken, image FROM metadata WHERE image {AMONG} AND taken IS NOT NULL ORDER BY 1, 2"
        return self._db.rows(query, as_json(ids))

    def undated(self) -> Ids:
        return self._db.ids("SELECT id FROM images LEFT JOIN metadata ON image = id WHERE taken IS NULL")

    def rated(self, least: int) -> Ids:
        return self._db.ids("SELECT image FROM metadata WHERE rating >= ?", least)

    def favourites(self) -> Ids:
        return self._db.ids("SELECT image FROM metadata WHERE favourite")

    def with_camera(self, test: Callable[[str], bool]) -> Ids:
        return self._with_value("camera", test)

    def with_keyword(self, test: Callable[[str], bool]) -> Ids:
        return self._with_item("keywords", test)

    def with_keyword_path(self, test: Callable[[list[str]], bool]) -> Ids:
        return self._with_item("hierarchy", test)

    def with_person(self, test: Callable[[str], bool]) -> Ids:
        return self._with_item("people", test)

    def with_caption(self, test: Callable[[str], bool]) -> Ids:
        """By the file's caption, whatever the user's says."""
        return self._with_value("caption", test)

    def _with_item(self, column: str, test: Callable[[Any], bool]) -> Ids:
        return self._with_value(column, lambda items: any(map(test, json.loads(items))))

    def _with_value(self, column: str, test: Callable[[str], bool]) -> Ids:
        values = self._db.column(f"SELECT DISTINCT {column} FROM metadata WHERE {column} IS NOT NULL")
        if not (wanted := list(filter(test, values))):
            return as_ids(())
        return self._db.ids(f"SELECT image FROM metadata WHERE {column} {AMONG}", json.dumps(wanted))

    def locations(self) -> tuple[Ids, np.ndarray[Any, np.dtype[np.float64]]]:
        """The images that have one, and their latitudes and longitudes, [n, 2]."""
        rows = self._db.rows("SELECT image, latitude, longitude FROM metadata WHERE latitude IS NOT NULL")
        table = np.array(rows, np.float64).reshape(-1, 3)
        return as_ids(table[:, 0]), table[:, 1:]
