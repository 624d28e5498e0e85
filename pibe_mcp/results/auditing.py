"""The results of `history`, `pibe verify` and `pibe replay`."""

from dataclasses import dataclass, field
from typing import Literal

from pibe_mcp.log.events import Kind
from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import ComparedSection, Shown


@dataclass(kw_only=True)
class Flow:
    """So many images that came from an album, or went to it. Without `album`, that is no album."""

    album: Cluster | None = None
    count: int


@dataclass(kw_only=True)
class AlbumChange:
    album: Cluster
    state: Literal["new", "gone", "changed"]
    former_name: str | None = None
    new_heading: Cluster | None = None
    new_cover: bool = False
    # These count the albums inside it too, and the flows do not. A diff of the whole collection has no flows.
    gained: int = 0
    lost: int = 0
    came_from: list[Flow] = field(default_factory=list)
    went_to: list[Flow] = field(default_factory=list)
    # Whether all that differs is the unnamed clusters in it.
    rearranged: bool = False
    # In an album's history: how many of its images were confirmed there, and how many no longer are.
    confirmed: int | None = None
    unconfirmed: int | None = None


@dataclass(kw_only=True)
class TextChange:
    """An image's caption, an album's description or rule, or a tag's order. The root's is the standing note."""

    what: Literal["caption", "description", "rule", "order"]
    state: Literal["new", "gone", "changed"]
    image: str | None = None
    album: Cluster | None = None
    tag: str | None = None
    text: str | None = None
    former: str | None = None
    images: list[str] | None = None


@dataclass(kw_only=True)
class Effect:
    """One thing that an event did to an image. `nested` and `named` happened to a cluster that it is in."""

    what: Literal[
        "moved",
        "filed",
        "regrouped",
        "added",
        "excluded",
        "nested",
        "named",
        "cover",
        "edited",
        "tagged",
        "untagged",
        "ordered",
        "captioned",
        "uncaptioned",
        "confirmed",
        "unconfirmed",
        "held",
    ]
    cluster: str | None = None
    # The leaf that it left for `cluster`.
    source: str | None = None
    # The albums of those two, as they were called then. For `held`, the album that it likely belongs in.
    album: Cluster | None = None
    former_album: Cluster | None = None
    tag: str | None = None
    text: str | None = None
    # What filed it, and how sure that was, in per cent. A rule's condition has no such figure.
    by: Literal["sort", "rule"] | None = None
    sureness: int | None = None


@dataclass(kw_only=True)
class PartTaken:
    """An event that took back what another did to one album. Without `album`, it was to some images."""

    event: str
    album: str | None = None
    name: str | None = None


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
    # The event that took it back in another way: a revert or a return, or an undo or redo of one.
    reverted_by: str | None = None
    parts_reverted: list[PartTaken] | None = None
    names: list[str]
    # Only in the history of an image.
    effects: list[Effect] | None = None
    # Only in the history of an album.
    albums: list[AlbumChange] | None = None
    texts: list[TextChange] | None = None
    # Only in those two.
    reverts: list[str] | None = None
    returns_to: str | None = None


@dataclass(kw_only=True)
class Placing:
    event: str
    who: str
    via: str
    reason: str
    # If a sort or a rule decided.
    filed: Effect | None = None


@dataclass(kw_only=True)
class Provenance:
    image: str
    path: list[Cluster]
    # The last choice that placed it. None if PIBE placed it automatically.
    placed_by: Placing | None


@dataclass(kw_only=True)
class AlbumSubject:
    """An album by its latest name. It has no count if it is gone."""

    ref: str
    name: str
    count: int | None = None


@dataclass(kw_only=True)
class EventsListed(Result):
    kind: Literal["history"] = "history"
    events: list[HistoryEvent]
    total: int
    page: int
    pages: int
    provenance: Provenance | None = None
    album: AlbumSubject | None = None
    # The listed event that the caller most likely wants to take back from the album.
    suggested: str | None = None


@dataclass(kw_only=True)
class ImageGroup:
    """Some images to which an event did the same. A move without an album is from or to no album."""

    what: Literal["moved", "tagged", "untagged", "confirmed", "unconfirmed", "held", "added"]
    album: Cluster | None = None
    former_album: Cluster | None = None
    tag: str | None = None
    images: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class EventOpened(Result):
    kind: Literal["event"] = "event"
    opened: HistoryEvent
    # What the three lists are narrowed to. The tally is of the whole event.
    cluster: str | None = None
    tally: str
    albums: list[AlbumChange]
    texts: list[TextChange]
    groups: list[ImageGroup]
    page: int
    pages: int


@dataclass(kw_only=True)
class Session:
    session: str
    who: str
    via: str
    began: str
    ended: str
    first: str
    last: str
    events: int
    taken_back: int
    # What its latest `tallied` events changed.
    tally: str
    tallied: int
    is_callers: bool


@dataclass(kw_only=True)
class SessionsListed(Result):
    kind: Literal["sessions"] = "sessions"
    sessions: list[Session]
    total: int
    page: int
    pages: int


@dataclass(kw_only=True)
class Compared(Shown, Result):
    kind: Literal["diff"] = "diff"
    first: str
    second: str
    earlier: str
    within: Cluster | None = None
    added: int
    removed: int
    moved: int
    changed_album: int
    clusters_touched: int
    albums: list[AlbumChange]
    texts: list[TextChange]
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
    # Set if the events on a first look's tree could not be run again.
    estimates_lost: bool | None = None
    # The event that has the noted hash.
    noted: str | None = None


@dataclass(kw_only=True)
class Replayed(Result):
    kind: Literal["replay"] = "replay"
    carried: int
    changes: int
    report: list[str]
