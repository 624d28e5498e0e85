"""Everything that a scan found to speak of a file."""

from collections import defaultdict

from pibe_mcp.arrays import Images
from pibe_mcp.catalog.records import companions_of
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.storage import AMONG, as_json


def all_companions(visible: Visible, images: Images) -> dict[str, list[str]]:
    """By a picture's path. Unlike `Visible.companions`, it has the lists that a folder shares, such as its album."""
    found = defaultdict(list)
    for stored in visible._db.column(f"SELECT companions FROM metadata WHERE image {AMONG}", as_json(images)):
        for companion in companions_of(stored):
            found[companion.owner].append(companion.path)
    return dict(found)
