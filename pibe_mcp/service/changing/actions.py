"""The actions of `preview`. Each verb is a class with its own fields, which resolves to a step of the log."""

import asyncio
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from pibe_mcp import limits
from pibe_mcp.errors import PibeError
from pibe_mcp.log import steps
from pibe_mcp.service.arguments import Arguments, Filter, Name, Positive, Ref, Refs, Where
from pibe_mcp.service.changing import splitting
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.tree.albums import album_called, spelt
from pibe_mcp.tree.recluster import Contents

VERBS: dict[str, type["Verb"]] = {}
NO_CONDITION = (
    '`where` has no condition, and would select everything. Give one, without the empty keys, or say images=["c0"]'
)


class Verb(steps.Frozen):
    """Its fields are the ones of `Action` that it takes. `chosen` stands for the four that select images."""

    needs_images: ClassVar[bool] = False

    def __init_subclass__(cls, do: str) -> None:
        VERBS[do] = cls

    @classmethod
    def takes(cls) -> list[str]:
        """The names of its arguments, with ? after those that are optional."""
        names = []
        for name, field in cls.model_fields.items():
            if name == "chosen":
                names += ["images?", "except?", "where?", "top?"]
            else:
                names.append(name if field.is_required() else f"{name}?")
        return names

    async def resolve(self, resolver: Resolver) -> Plannable | None:
        """None if there turns out to be nothing to do, which does not spoil a batch."""
        raise NotImplementedError


class MoveImageVerb(Verb, do="move_image"):
    to: str
    chosen: Chosen
    take: bool = False
    needs_images = True

    async def resolve(self, resolver: Resolver) -> Plannable | None:
        to = await resolver.cluster(self.to)
        images = resolver.not_yet_in(to, await resolver.images(self.chosen, self.to, None if self.take else to))
        return steps.MoveImage(images=images, to=to) if images else None


class MoveClusterVerb(Verb, do="move_cluster"):
    cluster: str
    to: str

    async def resolve(self, resolver: Resolver) -> Plannable:
        return steps.MoveCluster(cluster=await resolver.cluster(self.cluster), to=await resolver.cluster(self.to))


class CreateVerb(Verb, do="create"):
    name: str
    under: str = ""
    chosen: Chosen
    take: bool = False

    async def resolve(self, resolver: Resolver) -> Plannable:
        under = await resolver.cluster(self.under)
        if not any(self.chosen):
            return steps.Create(name=self.name, images=[], to=under)
        if not (images := await resolver.images(self.chosen, self.name, None if self.take else under)):
            raise PibeError("The album would be empty.", resolver.planner.notes[-1], "no_change")
        return steps.Create(name=self.name, images=images, to=under)


class NestVerb(Verb, do="nest"):
    cluster: str
    under: str

    async def resolve(self, resolver: Resolver) -> Plannable:
        return steps.Nest(cluster=await resolver.cluster(self.cluster), to=await resolver.cluster(self.under))


class SplitVerb(Verb, do="split"):
    cluster: str
    by: str = "look"
    parts: int | None = None

    async def resolve(self, resolver: Resolver) -> Plannable:
        cluster, tree, visible = await resolver.cluster(self.cluster), resolver.tree, resolver.call.collection.visible
        if self.by == "look":
            return steps.Split(cluster=cluster, parts=self.parts or 2)
        if self.by == "folder" and self.parts:
            raise PibeError("A split by folder makes one part for each folder.", "Drop `parts`.", "bad_argument")
        loose = sorted(Contents.outside_albums(tree, cluster).loose)
        if self.by == "date":
            groups = await asyncio.to_thread(splitting.by_date, visible, loose, self.parts)
        else:
            groups = await asyncio.to_thread(splitting.by_folder, visible, loose)
        groups = [(tree.names.get(album_called(tree, name, cluster), name), images) for name, images in groups]
        return steps.Split(cluster=cluster, groups=list(groups))


class RenameVerb(Verb, do="rename"):
    cluster: str
    name: str

    async def resolve(self, resolver: Resolver) -> Plannable:
        return steps.Rename(cluster=await resolver.cluster(self.cluster), name=self.name)


class DissolveVerb(Verb, do="dissolve"):
    cluster: str

    async def resolve(self, resolver: Resolver) -> Plannable:
        return steps.Dissolve(cluster=await resolver.cluster(self.cluster))


class SetCoverVerb(Verb, do="set_cover"):
    cluster: str
    image: str

    async def resolve(self, resolver: Resolver) -> Plannable:
        return steps.SetCover(cluster=await resolver.cluster(self.cluster), images=[resolver.refs.image(self.image)])


class AddTagVerb(Verb, do="tag"):
    tag: str
    chosen: Chosen
    needs_images = True
    step: ClassVar[type[steps.Tagging]] = steps.AddTag

    async def resolve(self, resolver: Resolver) -> Plannable:
        return self.step(name=spelt(self.tag, resolver.tree.tags), images=await resolver.images(self.chosen, self.tag))


class RemoveTagVerb(AddTagVerb, do="untag"):
    step = steps.RemoveTag


class RevertVerb(Verb, do="revert"):
    event: str = ""
    session: str = ""
    to: str = ""

    def model_post_init(self, context: Any) -> None:
        if len([ref for ref in (self.event, self.session, self.to) if ref]) != 1:
            raise ValueError("revert takes one of `event`, `session` and `to`")

    async def resolve(self, resolver: Resolver) -> Plannable | None:
        if self.to:
            if resolver.planner.run.steps:
                message = "A return to an earlier point replaces all that comes before it."
                raise PibeError(message, "Put it first.", "bad_argument")
            return steps.Return(events=[await resolver.call.event(self.to)])
        if self.session:
            return await resolver.planner.revert_of(await resolver.events_of(self.session))
        return await resolver.planner.revert_of([await resolver.revertible(self.event)])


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
    event: Ref = ""
    session: Ref = ""

    @classmethod
    def without_blanks(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        meant = super().without_blanks(given)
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
    actions: list[Action] = Field(min_length=1, max_length=limits.ACTIONS)
    reason: str = Field("", max_length=limits.REASON, description="Why; kept in the history")

    @model_validator(mode="after")
    def _within_the_limit(self) -> Self:
        if sum(len(action.images) + len(action.except_) for action in self.actions) > limits.REFS:
            raise ValueError(f"a call may hold {limits.REFS:,} refs in all. Use a cluster or a sheet for many images")
        return self

    async def plan(self, resolver: Resolver) -> None:
        for number, action in enumerate(self.actions, 1):
            try:
                if step := await action.verb().resolve(resolver):
                    await resolver.planner.perform(step)
            except PibeError as error:
                if len(self.actions) == 1:
                    raise
                raise PibeError(f"Action {number} ({action.do}): {error.message}", error.hint, error.code) from error
