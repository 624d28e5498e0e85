"""The names that visible files carry, for offering them while a person types."""

import json
import os
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from pibe_mcp.catalog.visible import Visible


class Vocabulary(NamedTuple):
    """Each with the commonest first."""

    cameras: list[str]
    keywords: list[str]
    has_favourites: bool


def vocabulary(visible: Visible) -> Vocabulary:
    return _vocabulary(visible, visible.metadata_state())


@lru_cache(maxsize=1)
def _vocabulary(visible: Visible, _state: object) -> Vocabulary:
    def counts(column: str) -> list[tuple[str, int]]:
        query = f"SELECT {column}, count(*) FROM metadata WHERE {column} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
        return visible._db.rows(query)

    keywords = Counter[str]()
    for listed, count in counts("keywords"):
        keywords.update(dict.fromkeys(json.loads(listed), count))
    cameras = [camera for camera, _ in counts("camera")]
    return Vocabulary(cameras, [keyword for keyword, _ in keywords.most_common()], bool(len(visible.favourites())))


def file_names(visible: Visible, part: str, most: int) -> list[str]:
    """Some names that hold the text. SQLite ignores the case of ASCII letters only."""
    # Trimming all but separators from the end leaves the folder. The first test spares most rows that work.
    query = (
        "SELECT DISTINCT CAST(substr(text, length(rtrim(text, replace(text, ?2, ''))) + 1) AS BLOB) AS name "
        "FROM (SELECT CAST(path AS TEXT) AS text FROM files WHERE +image) "
        "WHERE instr(lower(text), lower(?1)) AND instr(lower(CAST(name AS TEXT)), lower(?1)) LIMIT ?3"
    )
    return sorted(map(os.fsdecode, visible._db.column(query, part, os.sep, most)))
