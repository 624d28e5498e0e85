"""Events, as the log stores them. docs/storage.md describes the format."""

from hashlib import sha256
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel, ConfigDict, TypeAdapter

from pibe_mcp.storage import FORMAT
from pibe_mcp.tree.patch import Patch

Kind = Literal["change", "scan", "rebuild", "undo", "redo", "mark"]
UserDo = Literal[
    "move_image", "move_cluster", "create", "nest", "split", "rename", "dissolve", "set_cover", "tag", "untag", "revert"
]
BY_USERS: tuple[Kind, ...] = ("change", "undo", "redo")
BY_SCANS: tuple[Kind, ...] = ("scan", "rebuild")
GOING_BACK = ("revert", "return")
USER_STEPS = {*get_args(UserDo), "return"}
PATCH = TypeAdapter(Patch)


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Anchor(Frozen):
    """A cluster by its content: the albums from the root down to it, its size, and members.

    The members are a sample, except that an unnamed cluster which a step moves or names lists all that it holds loose.
    """

    names: list[str] = []
    named: bool = False
    count: int
    images: list[int]


class Step(Frozen):
    """One action with everything resolved to ids. `return`, `add`, `forget`, `edit` and `rebuild` are PIBE's own."""

    do: UserDo | Literal["return", "add", "forget", "edit", "rebuild"]
    cluster: int = 0
    to: int = 0
    images: list[int] = []
    hashes: list[str] = []
    name: str = ""
    parts: int = 0
    groups: list[tuple[str | None, list[int]]] = []
    events: list[int] = []
    # The vector space that a `rebuild` or a `return` ends in.
    space: int = 0
    # On a `rebuild`: a person or their assistant asked for it.
    asked: bool = False
    # On a `revert` or `return`. Those that the first release stored lack it, and run again by its rules.
    exact: bool = False
    # The albums that the step removed, each with the album that takes its excluded images. A `revert` has one such map
    # for each of its events, the latest first.
    heirs: list[dict[int, int]] = []
    anchors: dict[int, Anchor] = {}


class Intent(Frozen):
    steps: list[Step] = []
    # The event after which the steps ran, and the first cluster id that they could use.
    base: int = 0
    first_id: int = 0
    seed: int = 0
    # The images that the user moved, to another album or cluster, as opposed to those that re-clustering did.
    moved: list[int] = []
    # The hash of the event in another collection that this one replays.
    source: str = ""


class Author(Frozen):
    name: str
    via: Literal["mcp", "cli", "page", "python", "scan"]
    session: str


class Header(Frozen):
    format: int = FORMAT
    seq: int
    kind: Kind
    time: str
    author: Author
    summary: str
    reason: str = ""
    preview: int | None = None
    # What an undo, redo or mark is about, and a mark's name.
    target: int | None = None
    name: str | None = None
    digest: str


class Row(NamedTuple):
    """An event as text, which is what its hash covers."""

    seq: int
    hash: str
    header: str
    intent: str
    outcome: str
    inverse: str

    @staticmethod
    def chained(previous: str, header: Header, intent: Intent, outcome: Patch, inverse: Patch) -> "Row":
        patches = (PATCH.dump_json(patch, exclude_defaults=True).decode() for patch in (outcome, inverse))
        texts = header.model_dump_json(exclude_none=True), intent.model_dump_json(exclude_defaults=True), *patches
        row = Row(header.seq, "", *texts)
        return row._replace(hash=row.hash_after(previous))

    def hash_after(self, previous: str) -> str:
        parts = previous, self.seq, self.header, self.intent, self.outcome, self.inverse
        return sha256("\n".join(map(str, parts)).encode()).hexdigest()

    def parsed_header(self) -> Header:
        return Header.model_validate_json(self.header)

    def parsed_intent(self) -> Intent:
        return Intent.model_validate_json(self.intent)

    def parsed_outcome(self) -> Patch:
        return PATCH.validate_json(self.outcome)

    def parsed_inverse(self) -> Patch:
        return PATCH.validate_json(self.inverse)


class Proposal(Frozen):
    """A change that has been worked out but not appended. A stored one is a preview."""

    intent: Intent
    outcome: Patch
    read: list[int]
    summary: str
    reason: str = ""
