"""From format 2 to 3: videos are items, with the vectors of their frames."""

import sqlite3
from pathlib import Path

STATEMENTS = (
    "ALTER TABLE images ADD COLUMN video TEXT",
    "CREATE INDEX images_videos ON images (id) WHERE video IS NOT NULL",
    "CREATE TABLE frames (image INTEGER NOT NULL, model INTEGER NOT NULL, time INTEGER NOT NULL, "
    "vector BLOB NOT NULL, PRIMARY KEY (image, model, time))",
    # Earlier formats only counted them.
    "UPDATE files SET kind = 'other', due = 0 WHERE kind = 'video'",
)


def migrate(db: sqlite3.Connection, vectors: Path) -> None:
    for statement in STATEMENTS:
        db.execute(statement)
