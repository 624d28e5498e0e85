"""From format 2 to 3: videos are items, with the vectors of their frames, and files are indexed by presence."""

import sqlite3
from pathlib import Path

_MISSING = "UPDATE images SET missing = NOT EXISTS (SELECT 1 FROM files WHERE image = images.id AND files.missing = 0)"
STATEMENTS = (
    "ALTER TABLE images ADD COLUMN video TEXT",
    "CREATE INDEX images_videos ON images (id) WHERE video IS NOT NULL",
    "CREATE TABLE frames (image INTEGER NOT NULL, model INTEGER NOT NULL, time INTEGER NOT NULL, "
    "vector BLOB NOT NULL, PRIMARY KEY (image, model, time))",
    "CREATE INDEX analyses_provisional ON analyses (analyser, version) WHERE version = 'provisional'",
    # Earlier formats only counted them.
    "UPDATE files SET kind = 'other', due = 0 WHERE kind = 'video'",
    # Whether an image has a file that is there is known without going through all of its files.
    "DROP INDEX files_by_image",
    "CREATE INDEX files_by_image ON files (image, missing)",
    "DROP TRIGGER file_added",
    "DROP TRIGGER file_changed",
    "DROP TRIGGER file_removed",
    f"CREATE TRIGGER file_added AFTER INSERT ON files BEGIN {_MISSING} WHERE id = NEW.image AND missing; END",
    f"CREATE TRIGGER file_changed AFTER UPDATE ON files BEGIN {_MISSING} WHERE id IN (OLD.image, NEW.image); END",
    f"CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN {_MISSING} WHERE id = OLD.image; END",
)


def migrate(db: sqlite3.Connection, vectors: Path) -> None:
    for statement in STATEMENTS:
        db.execute(statement)
