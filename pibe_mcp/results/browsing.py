"""The result of `browse`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import OnCanvas


@dataclass(kw_only=True)
class Browsed(OnCanvas, Result):
    kind: Literal["browse"] = "browse"
    # A horizontal step has none.
    cluster: str | None = None
    path: list[Cluster]
    total: int
    page: int
    pages: int
    # Without one, the tiles are placed by likeness.
    order: Literal["date", "given"] | None = None
    # An album's description, on its first page. For the root: the standing note of this version, if today's is another.
    about: str | None = None
    # Today's, in a plain `browse` of the root.
    standing_note: str | None = None
    # The sheet whose images are the only ones shown.
    pruned_to: str | None = None
    # For the page, while the collection is empty.
    scan_command: str | None = None
