"""Events, as the log stores them. docs/storage.md describes the format.

A stored event leaves out its defaults, so every default in this file is part of the format, and none may change.
"""

# ruff: noqa: RUF012 (pydantic copies a mutable default)
from collections.abc import Collection
from functools import cache
from hashlib import sha256
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from pibe_mcp.log import annotating, filing, settling  # noqa: F401 (they define steps)
from pibe_mcp.log.steps import STEPS, Frozen, PartStep, Step
from pibe_mcp.storage import FORMAT
from pibe_mcp.tree.patch import Patch

Kind = Literal["change", "scan", "rebuild", "undo", "redo", "mark"]
BY_USERS: tuple[Kind, ...] = ("change", "undo", "redo")
BY_SCANS: tuple[Kind, ...] = ("scan", "rebuild")
PATCH = TypeAdapter(Patch)
# What a field means when a stored step or anchor lacks it. The defaults of the classes in `steps` play no part.
STEP_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("cluster", "to", "parts", "space"), 0),
    **{field: [] for field in ("images", "hashes", "groups", "events", "heirs", "sureness")},
    "name": "",
    "text": "",
    "asked": False,
    "exact": False,
    "together": False,
    "bulk": False,
    "learns": False,
    "left": {},
    "where": {},
    "anchors": {},
}
ANCHOR_DEFAULTS = {"names": [], "named": False, "albums": []}


def upcast(stored: Any) -> Step:
    """The step that any version of PIBE has stored or exported. Older ones stored fields that a step had no use for."""
    if isinstance(stored, Step):
        return stored
    try:
        kind = STEPS[stored["do"]]
        defaults, unused = _fields_of(kind)
        fields = defaults | {name: value for name, value in stored.items() if name not in unused}
        if anchors := fields.get("anchors"):
            fields["anchors"] = {cluster: ANCHOR_DEFAULTS | anchor for cluster, anchor in anchors.items()}
    except (KeyError, TypeError, AttributeError):
        raise ValueError("not a step that this version of PIBE knows") from None
    return kind.model_validate(fields)


@cache
def _fields_of(kind: type[Step]) -> tuple[dict[str, Any], set[str]]:
    """The stored defaults of its fields, and the stored fields that it does not have."""
    unused = {"do", *STEP_DEFAULTS} - kind.model_fields.keys()
    return {name: value for name, value in STEP_DEFAULTS.items() if name not in unused}, unused


def stored_form(step: Step) -> dict[str, Any]:
    fields = {"do": step.do, **step.model_dump()}
    fields["anchors"] = {c: _without(ANCHOR_DEFAULTS, anchor) for c, anchor in fields.get("anchors", {}).items()}
    return _without(STEP_DEFAULTS, fields)


def _without(defaults: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in defaults or value != defaults[name]}


class Intent(Frozen):
    steps: list[Annotated[Step, PlainValidator(upcast), PlainSerializer(stored_form)]] = []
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
    via: Literal["mcp", "cli", "page", "python", "scan", "rule"]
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


class EventText(NamedTuple):
    """An event as text, which is what its hash covers."""

    seq: int
    hash: str
    header: str
    intent: str
    outcome: str
    inverse: str

    @staticmethod
    def chained(previous: str, header: Header, intent: Intent, outcome: Patch, inverse: Patch) -> "EventText":
        patches = (PATCH.dump_json(patch, exclude_defaults=True).decode() for patch in (outcome, inverse))
        texts = header.model_dump_json(exclude_none=True), intent.model_dump_json(exclude_defaults=True), *patches
        row = EventText(header.seq, "", *texts)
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


class Doubts(Frozen):
    """What the last sort of a preview was not sure of."""

    # Its number among the actions, and the albums that it sorted into.
    action: int
    albums: list[int]
    # The least sure first, filed or not, each with its likely album.
    images: list[int]
    suggested: list[int]
    # How many of those, from the first, are in any real doubt.
    doubtful: int
    # Every unsure image that it left out, with its likely album, and the others that it left out.
    unsure: dict[int, int]
    nowhere: list[int]

    def without(self, images: Collection[int]) -> "Doubts":
        """A later action has decided on these."""
        decided = set(images)
        places = [place for place, image in enumerate(self.images) if image not in decided]
        return self.replace(
            images=[self.images[place] for place in places],
            suggested=[self.suggested[place] for place in places],
            doubtful=sum(place < self.doubtful for place in places),
            unsure={image: album for image, album in self.unsure.items() if image not in decided},
            nowhere=[image for image in self.nowhere if image not in decided],
        )


class Cut(Frozen):
    """A use of `top`: the number of its action, the album or tag that it was for, and the images around it, by rank."""

    action: int
    purpose: str
    top: int
    around: dict[int, int]


class AskedRevert(Frozen):
    """What an action asked to take back. Which of the events are left to it depends on the actions before it."""

    events: list[int]
    scope: PartStep | None = None


class Proposal(Frozen):
    """A change that has been worked out but not appended. A stored one is a preview."""

    intent: Intent
    outcome: Patch
    read: list[int]
    summary: str
    reason: str = ""
    # The rest lets a preview be shown again and amended: how many steps each action came to, and its notes.
    action_sizes: list[int] = []
    action_notes: list[list[str]] = []
    # Those of the notes that follow from the steps. An amended preview makes them anew.
    step_notes: list[str] = []
    # The notes on the whole, such as what a revert leaves.
    closing_notes: list[str] = []
    # By the number of the action.
    reverts: dict[int, AskedRevert] = {}
    doubts: Doubts | None = None
    cuts: list[Cut] = []
    # If it took names from files, folders or places: what was out of sight then. See `Sight.mark`.
    sight: str | None = None
