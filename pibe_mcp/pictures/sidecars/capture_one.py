"""Capture One keeps the edits of a.jpg in CaptureOne/Settings153/a.jpg.cos, and its masks beside that."""

from collections import defaultdict
from pathlib import Path

from pibe_mcp.pictures.names import key_of, stem_of


def edits_in(folder: str) -> dict[str, list[str]]:
    """By the key of the picture's name."""
    edits = defaultdict(list)
    for path in sorted(Path(folder).glob("CaptureOne/Settings*/*")):
        edits[stem_of(key_of(path.name))].append(str(path))
    return dict(edits)
