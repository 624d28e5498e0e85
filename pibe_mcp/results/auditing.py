"""The results of `history`, `pibe verify` and `pibe replay`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.log.events import Kind
from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import ComparedSection, Shown


@dataclass(kw_only=True)
class Effect:
    """One thing that an event did to an image. `nested` and `named` happened to a cluster that it is in."""

    what: Literal["moved", "regrouped", "added", "excluded", "nested", "named", "cover", "edited", "tagged", "untagged"]
    cluster: str | None = None
    # The leaf that it left for `cluster`.
    source: str | None = None
    tag: str | None = None


@dataclass(kw_only=True)
class HistoryEvent:
    event: str
    kind: Kind
    time: str
    who: str
    via: str
    session: str
    summary: str
    reason: str
    target: str | None
    name: str | None
    digest: str
    undone: bool
    undone_by: str | None = None
    names: list[str]
    # Only in the history of an image.
    effects: list[Effect] | None = None


@dataclass(kw_only=True)
class Placing:
    event: str
    who: str
    reason: str


@dataclass(kw_only=True)
class Provenance:
    image: str
    path: list[Cluster]
    # The last choice that placed it. None if PIBE placed it automatically.
    placed_by: Placing | None


@dataclass(kw_only=True)
class EventsListed(Result):
    kind: Literal["history"] = "history"
    events: list[HistoryEvent]
    total: int
    page: int
    pages: int
    provenance: Provenance | None = None


@dataclass(kw_only=True)
class AlbumChange:
    album: Cluster
    state: Literal["new", "gone", "changed"]
    former_name: str | None = None
    new_heading: Cluster | None = None
    new_cover: bool = False
    gained: int = 0
    lost: int = 0


@dataclass(kw_only=True)
class Compared(Shown, Result):
    kind: Literal["diff"] = "diff"
    first: str
    second: str
    earlier: str
    added: int
    removed: int
    moved: int
    changed_album: int
    clusters_touched: int
    albums: list[AlbumChange]
    tags_added: dict[str, int]
    tags_removed: dict[str, int]
    sections: list[ComparedSection]


@dataclass(kw_only=True)
class Verified(Result):
    kind: Literal["verify"] = "verify"
    hash: str
    digest: str
    events: int
    recomputed: bool
    # The event that has the noted hash.
    noted: str | None = None


@dataclass(kw_only=True)
class Replayed(Result):
    kind: Literal["replay"] = "replay"
    carried: int
    changes: int
    report: list[str]
