"""What the page asks for to list sessions and play them."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import ShownTile


@dataclass(kw_only=True)
class Playable:
    session: str
    who: str
    began: str
    # One that only looked has no changes and no tally.
    changes: int = 0
    tally: str = ""


@dataclass(kw_only=True)
class PlayablesListed(Result):
    kind: Literal["session_list"] = "session_list"
    sessions: list[Playable]
    total: int
    pages: int


@dataclass(kw_only=True)
class Asked:
    """A call's arguments, as far as a person is told of them. All are empty if the trail has lost them."""

    tool: str
    failed: bool
    cluster: Cluster | None = None
    where: dict[str, Any] = field(default_factory=dict)
    text: str | None = None
    reason: str | None = None
    # The `do` of each action of a preview.
    verbs: list[str] = field(default_factory=list)
    order: str | None = None
    by: str | None = None
    subtree: bool = False
    sideways: bool = False
    has_examples: bool = False
    # Whether it asked for a further page or stretch.
    further: bool = False


@dataclass(kw_only=True)
class SeenSheet:
    size: tuple[int, int]
    tiles: list[ShownTile]
    at: str
    preview: str | None = None


@dataclass(kw_only=True)
class SessionStep(Result):
    """A step is a call, with `asked`, or a change, with `event`."""

    kind: Literal["session_step"] = "session_step"
    who: str
    step: int
    steps: int
    time: str
    asked: Asked | None = None
    seen: SeenSheet | None = None
    event: str | None = None
