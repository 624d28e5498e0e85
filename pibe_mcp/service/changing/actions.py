"""The actions of `preview`. Each names a verb, and has the fields of that verb."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from pibe_mcp import limits
from pibe_mcp.collection.where import Filter, Where
from pibe_mcp.errors import PibeError
from pibe_mcp.service.arguments import Arguments, Name, Positive, Prose, Ref, Refs
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.service.changing.targets import Target
from pibe_mcp.service.changing.verbs import Verb, all_verbs

VERBS = all_verbs()
NO_CONDITION = (
    '`where` has no condition, and would select everything. Give one, without the empty keys, or say images=["c0"]'
)


# The published schema: one flat object with the fields of all verbs, since many clients can't fill in a union.
class Action(Arguments):
    do: Literal[tuple(VERBS)]  # type: ignore[valid-type]
    images: Refs = Field([], description="Images, clusters or sheets")
    except_: Refs = Field([], alias="except")
    where: Filter | None = None
    top: Positive | None = Field(None, description="A search sheet in images stands for its ranking down to here")
    take: bool = Field(False, description="Also take images that are in other albums")
    cluster: Ref = ""
    to: Ref = ""
    under: Ref = ""
    name: Name = ""
    by: Literal["look", "date", "folder"] = "look"
    parts: int | None = Field(None, ge=2, le=limits.PARTS)
    image: Ref = ""
    tag: Name = ""
    text: Prose = ""
    into: list[Target] | None = Field(None, max_length=limits.ALBUMS)
    all: bool = False
    off: bool = False
    event: Ref = ""
    session: Ref = ""

    @classmethod
    def without_blanks(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        meant = super().without_blanks(given)
        if isinstance(into := meant.get("into"), list):
            meant["into"] = [each for each in into if not isinstance(each, dict) or Target.without_blanks(each)] or None
        where = meant.get("where")
        # Whoever picks a condition and names no images means to select by it, and would get a heading for an album.
        picked = isinstance(where, dict) and where.keys() < Where.model_fields.keys() and "images" not in given
        if meant.get("do") == "create" and picked and not Where.without_blanks(meant["where"]):
            raise ValueError(f"{NO_CONDITION}. For an empty album, drop `where`")
        return meant

    @model_validator(mode="after")
    def _fits_its_verb(self) -> Self:
        fields, given = VERBS[self.do].takes(), self.given - {"do"}
        takes = f"{self.do} takes {', '.join(fields)} (? is optional)"
        if extra := sorted(given - {name.rstrip("?") for name in fields}):
            raise ValueError(f"`{extra[0]}` does not belong here: {takes}")
        if lacking := [name for name in fields if "?" not in name and name not in given]:
            raise ValueError(f"`{lacking[0]}` is missing: {takes}")
        if self.verb().needs_images and not given & {"images", "where"}:
            blank = "where" in self.model_fields_set
            raise ValueError(NO_CONDITION if blank else f"{self.do} needs `images` or `where`")
        return self

    def verb(self) -> Verb:
        verb, values = VERBS[self.do], dict(self, chosen=Chosen(self.images, self.except_, self.where, self.top))
        return verb.model_construct(None, **{name: values[name] for name in verb.model_fields})


class Preview(Arguments):
    actions: list[Action] = Field([], max_length=limits.ACTIONS)
    reason: str = Field("", max_length=limits.REASON, description="Why; kept in the history")
    preview: Ref | None = Field(None, description="Amend this one: actions are added to it. Alone: show it again")
    drop: list[Positive] = Field([], max_length=limits.ACTIONS, description="Its actions to leave out, from 1")
    page: Positive = 1

    @classmethod
    def without_blanks(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        meant = super().without_blanks(given)
        if meant.get("drop") == [0]:
            del meant["drop"]
        return meant

    @model_validator(mode="after")
    def _within_the_limit(self) -> Self:
        if not self.preview and (self.drop or self.page > 1):
            raise ValueError("`drop` and `page` need `preview`, the ref of an open preview")
        if not self.preview and not self.actions:
            raise ValueError("`actions` is missing or empty: give it a value")
        if sum(len(action.images) + len(action.except_) for action in self.actions) > limits.REFS:
            raise ValueError(f"a call may hold {limits.REFS:,} refs in all. Use a cluster or a sheet for many images")
        return self

    async def plan(self, resolver: Resolver) -> None:
        for number, action in enumerate(self.actions, 1):
            try:
                if step := await action.verb().resolve(resolver):
                    await resolver.planner.perform(step)
                resolver.planner.end_action()
            except PibeError as error:
                if len(self.actions) == 1:
                    raise
                raise PibeError(f"Action {number} ({action.do}): {error.message}", error.hint, error.code) from error
