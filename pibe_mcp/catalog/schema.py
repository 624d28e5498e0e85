"""The catalog's tables, in the current format. An analyser's own table is made when it is first registered."""

FORMAT = 3

_MISSING = "UPDATE images SET missing = NOT EXISTS (SELECT 1 FROM files WHERE image = images.id AND files.missing = 0)"
SCHEMA = f"""
-- The dataclasses of documents.py, each as JSON under its name, and the folders of details.py under 'Matched'.
-- Under 'Writes to metadata' and the like is how often an analyser's table has changed.
CREATE TABLE documents (name TEXT PRIMARY KEY, json TEXT NOT NULL);

CREATE TABLE images (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- the number in a ref such as i345; none is used twice
    hash TEXT NOT NULL,  -- of the current content, as pictures/hashes.py gives it
    width INTEGER, height INTEGER, format TEXT,  -- as displayed
    stand_in INTEGER NOT NULL DEFAULT 0,  -- so far, only its embedded preview was decoded
    missing INTEGER NOT NULL DEFAULT 0,  -- none of its files is there; the triggers below keep this true
    excluded INTEGER NOT NULL DEFAULT 0,  -- all but its id and hashes was erased
    logged TEXT,  -- the hash that the log last recorded
    video TEXT);  -- if it is one: the `Video` of pictures/video.py, as a JSON list
CREATE INDEX images_by_state ON images (excluded, missing);
CREATE INDEX images_unlogged ON images (id) WHERE logged IS NOT hash;
CREATE INDEX images_videos ON images (id) WHERE video IS NOT NULL;

-- Every content that an image has had.
CREATE TABLE versions (hash TEXT PRIMARY KEY, image INTEGER NOT NULL, raw INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE files (
    path BLOB PRIMARY KEY, size INTEGER NOT NULL, mtime INTEGER NOT NULL,
    sidecar INTEGER NOT NULL,  -- a number that changes with its sidecars, or 0 without any
    image INTEGER, hash TEXT, raw INTEGER NOT NULL, missing INTEGER NOT NULL,
    kind TEXT, reason TEXT,  -- unless it is a readable picture: 'unreadable', 'left out', 'live' or 'other', and why
    due INTEGER, tries INTEGER NOT NULL DEFAULT 0  -- from when it is read again although it has not changed
) WITHOUT ROWID;
-- One image may have thousands of files. `missing = 0` finds one that is there at once, and `NOT missing` does not.
CREATE INDEX files_by_image ON files (image, missing);
CREATE INDEX files_skipped ON files (kind) WHERE kind IS NOT NULL;
CREATE INDEX files_due ON files (due) WHERE due IS NOT NULL;
CREATE TRIGGER file_added AFTER INSERT ON files BEGIN {_MISSING} WHERE id = NEW.image AND missing; END;
CREATE TRIGGER file_changed AFTER UPDATE ON files BEGIN {_MISSING} WHERE id IN (OLD.image, NEW.image); END;
CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN {_MISSING} WHERE id = OLD.image; END;

-- The last path of an image whose file another picture overwrote. Exclusions go by it.
CREATE TABLE displaced (image INTEGER PRIMARY KEY, path BLOB NOT NULL);
CREATE TRIGGER file_replaced AFTER UPDATE OF image ON files WHEN OLD.image != NEW.image BEGIN
    DELETE FROM displaced WHERE image = OLD.image; INSERT INTO displaced VALUES (OLD.image, OLD.path); END;

-- The folders and ignore files as the last scan saw them. While they stay so, nothing more has become private.
CREATE TABLE surveyed (path BLOB PRIMARY KEY, stamp INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE analysers (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, version TEXT NOT NULL,
    width INTEGER,  -- of its vectors, if it makes vectors: it is then a model, and 0 is colour
    results TEXT,  -- otherwise the table that holds its results
    per_file INTEGER NOT NULL DEFAULT 0);  -- its result draws on all of an image's files
CREATE TABLE analyses (
    analyser INTEGER NOT NULL, image INTEGER NOT NULL,
    version TEXT,  -- of the result that is stored; NULL without one, and 'provisional' for an estimate
    due INTEGER,  -- from when it is to be run; NULL once it is done
    tries INTEGER NOT NULL DEFAULT 0, reason TEXT,  -- how often it has failed, and why
    PRIMARY KEY (analyser, image)) WITHOUT ROWID;
CREATE INDEX analyses_due ON analyses (analyser, due) WHERE due IS NOT NULL;
CREATE INDEX analyses_provisional ON analyses (analyser, version) WHERE version = 'provisional';

-- For search, each model's vectors of a video's frames other than its picture. `time` is in milliseconds.
CREATE TABLE frames (image INTEGER NOT NULL, model INTEGER NOT NULL, time INTEGER NOT NULL, vector BLOB NOT NULL,
    PRIMARY KEY (image, model, time));

-- How a tree's points are made from a model's vectors.
CREATE TABLE spaces (id INTEGER PRIMARY KEY AUTOINCREMENT, recipe TEXT NOT NULL, projection BLOB);

-- Each file in vectors/ as it was last written, and a checksum for each of its rows, in blocks.
CREATE TABLE vector_files (name TEXT PRIMARY KEY, size INTEGER NOT NULL, mtime INTEGER NOT NULL,
    writing INTEGER NOT NULL);
CREATE TABLE checksums (name TEXT NOT NULL, block INTEGER NOT NULL, sums BLOB NOT NULL, PRIMARY KEY (name, block));
"""
