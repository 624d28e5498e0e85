"""Each tool's arguments. The MCP schemas and the command line's options are both made from these.

Those of `preview` are in `changing/actions.py`.
"""

import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from pibe_mcp import limits
from pibe_mcp.service.lenient import Arguments as Arguments
from pibe_mcp.text import UNPRINTABLE


def _name(text: str) -> str:
    if UNPRINTABLE.search(text):
        raise ValueError("must be one line of text, with no control characters")
    return unicodedata.normalize("NFC", text.strip())


def _text(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    return text


Ref = Annotated[str, Field(max_length=4_096), AfterValidator(_text)]
Refs = Annotated[list[Ref], Field(max_length=limits.REFS, fail_fast=True)]
Name = Annotated[str, Field(max_length=limits.NAME), AfterValidator(_name)]
Positive = Annotated[int, Field(ge=1, le=10**9)]
# A host may send 0 as text, which gets past the check for empty values.
Rating = Annotated[int, Field(ge=-1, le=5), AfterValidator(lambda stars: stars or None)]


class Where(Arguments):
    since: Ref | None = Field(None, description="Taken: 2019, 2019-07 or 2019-07-04")
    until: Ref | None = None
    folder: Ref | None = None
    file: Ref | None = Field(None, description="Part of the name, or a glob")
    camera: Ref | None = None
    tag: Ref | None = Field(None, description="Tag or keyword")
    rating: Rating | None = Field(None, description="At least")
    near: list[float] | None = Field(None, min_length=3, max_length=3, description="[latitude, longitude, km]")
    missing: bool | None = None
    in_album: bool | None = None
    added_after: Ref | None = Field(None, description="An event: new photos")

    @classmethod
    def without_blanks(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """False is a condition, unless it comes from a client that fills in every key and has no null to do it with."""
        meant = super().without_blanks(given)
        if meant.get("near") in ([0, 0, 0], (0, 0, 0)):
            del meant["near"]
        if all(given.get(name) is not None for name in cls.model_fields) and len(meant) < len(given):
            return {name: value for name, value in meant.items() if value is not False or name not in cls.model_fields}
        return meant


Filter = Annotated[Where, AfterValidator(lambda where: where if where.given else None)]


class Browse(Arguments):
    cluster: Ref | None = Field(None, description="Default c0, the root")
    subtree: bool = Field(False, description="Its images, nearest the representative first")
    limit: Positive | None = None
    page: Positive = 1
    sheet: Ref | None = Field(
        None, description="With point or between: a horizontal step. Alone: the tree pruned to its hits"
    )
    point: list[float] | None = Field(None, min_length=2, max_length=2, description="[x, y] in the sheet's pixels")
    between: Refs | None = Field(None, description="Refs of tiles")
    where: Filter | None = None
    preview: Ref | None = Field(None, description="See the tree as this preview leaves it")
    at: Ref | None = Field(None, description="See the tree after this event")

    @classmethod
    def without_blanks(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """[0, 0] is a sheet's corner only where a point can be meant."""
        meant = super().without_blanks(given)
        if meant.get("point") in ([0, 0], (0, 0)) and ("sheet" not in meant or "between" in meant):
            del meant["point"]
        return meant


class Look(Arguments):
    images: Refs = Field(min_length=1)
    coordinates: bool = Field(False, description="Include GPS")


class Search(Arguments):
    text: Ref | None = None
    like: Refs = Field(
        [], description="Examples: refs, or paths of scanned files. An album finds what else belongs in it"
    )
    unlike: Refs = Field([], description="Wrong results, to learn from")
    exclude: Refs = Field([], description="Leave out, e.g. sheets already seen")
    within: Ref | None = Field(None, description="A cluster")
    where: Filter | None = None
    order: Literal["best", "spread", "outliers"] = Field(
        "best", description="spread covers `within`; outliers finds misfits in it and its albums"
    )
    limit: Positive = 48
    start: Positive = Field(1, description="First rank to show")
    skim: bool = Field(False, description="Sample the whole ranking, to find where a large subject ends")
    sheet: Ref | None = Field(None, description="Show another stretch of this search's ranking")


class Duplicates(Arguments):
    within: Ref | None = Field(None, description="A cluster")
    page: Positive = 1


class Commit(Arguments):
    preview: Ref


class Undo(Arguments):
    event: Ref | None = Field(None, description="Name it, so that a retry is safe. Default: the latest")


class Mark(Arguments):
    name: Name
    event: Ref | None = Field(None, description="Default: now")


class History(Arguments):
    image: Ref | None = Field(None, description="Why is it where it is?")
    cluster: Ref | None = None
    session: Ref | None = None
    since: Ref | None = Field(None, description="An event, date or time (UTC)")
    until: Ref | None = None
    diff: Refs | None = Field(None, min_length=2, max_length=2, description="Two events to compare")
    page: Positive = 1


class Status(Arguments):
    pass


class Scan(Arguments):
    folders: Refs = Field([], description="Only the collection's own folders are allowed")
    rebuild: bool = Field(False, description="Also re-cluster everything; albums stay")


class Export(Arguments):
    format: Literal["copies", "links", "gallery", "csv", "json", "history_csv", "history_jsonl"]
    cluster: Ref | None = None
    where: Filter | None = Field(None, description="Not for json or history")
    at: Ref | None = Field(None, description="As of this event")
    to: Ref | None = Field(None, description="A new name in the export folder")
    coordinates: bool = Field(False, description="Include GPS in csv")
