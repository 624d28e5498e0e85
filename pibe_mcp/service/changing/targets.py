"""The albums that a sort fills: those that it names, made if need be, or else the existing ones."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field, model_validator

from pibe_mcp import limits
from pibe_mcp.errors import PibeError
from pibe_mcp.log import annotating, steps
from pibe_mcp.service.arguments import Arguments, Line, Prose
from pibe_mcp.service.call import number_of
from pibe_mcp.service.changing.resolving import Resolver
from pibe_mcp.service.refs import albums_called
from pibe_mcp.text import quoted, tidied
from pibe_mcp.tree import texts
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.albums import album_called
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


class Target(Arguments):
    name: Line = Field(description="/ nests")
    about: Prose = Field("", description="What its pictures show")

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given


async def named_albums(resolver: Resolver, targets: Sequence[Target], under: int) -> list[int]:
    albums: list[int] = []
    for target in targets:
        if len(target.about) > limits.ABOUT:
            raise PibeError(
                f"The `about` of {quoted(target.name, 60)} has {len(target.about):,} characters, "
                f"and a sort takes {limits.ABOUT}.",
                "Say only what the pictures show, as in “boats, harbours and lighthouses”.",
                "limit",
            )
        if (album := await _found_or_made(resolver, target.name, under, albums)) in albums:
            raise PibeError(f"`into` names {label(resolver.tree, album)} twice.", "Drop one.", "bad_argument")
        if target.about and target.about != texts.about(resolver.tree, album):
            await resolver.planner.perform(annotating.Describe(cluster=album, text=target.about))
        albums.append(album)
    return albums


async def _found_or_made(resolver: Resolver, name: str, under: int, listed_before: Sequence[int]) -> int:
    """A name means the album at that path, else the only one of that name, else a new one."""
    tree = resolver.tree
    if number_of(name, "c") is not None:
        if (cluster := await resolver.cluster(name)) not in tree.names:
            raise PibeError(f"{name} is not an album.", "Name it first with rename, or give a name.", "bad_argument")
        return cluster
    if album := album_called(tree, name, under):
        return album
    if not (parts := [part for part in map(tidied, name.split("/")) if part]):
        raise PibeError(f"{quoted(name)} is not a name.", "Write it as in “Animals/Horses”.", "bad_argument")
    elsewhere = [album for album in albums_called(tree, name) if under in tree.path(album)[:-1]]
    if len(elsewhere) == 1 and elsewhere[0] not in listed_before:
        return elsewhere[0]
    album = under
    for part in parts:
        if len(part) > limits.NAME:
            raise PibeError(f"An album's name may have {limits.NAME} characters.", "Shorten it.", "limit")
        heading = album
        if not (album := album_called(resolver.tree, part, heading)):
            album = (await resolver.planner.perform(steps.Create(name=part, images=[], to=heading)))["cluster"]
    return album


def existing_albums(tree: Tree, under: int, *, reads_words: bool) -> list[int]:
    """Those below `under` that images can be judged for. A heading with no images of its own only holds albums."""
    below = [album for album in sorted(tree.names) if under in tree.path(album)[:-1]]
    headings = {tree.album_of(tree[album].shape.parent) for album in below}
    filled = set(tree.albums_of(tree.members(under)).tolist())
    albums = [album for album in below if album in filled or (reads_words and album not in headings)]
    if not albums:
        where = "" if under == ROOT else f" in {label(tree, under)}"
        hint = 'Name some, as in into=[{"name": "Animals/Horses"}, {"name": "Coast", "about": "beaches, cliffs"}].'
        raise PibeError(f"There are no albums{where} to learn from.", hint, "not_found")
    if len(albums) > limits.ALBUMS:
        message = f"There are {len(albums):,} albums, and a sort takes up to {limits.ALBUMS}."
        raise PibeError(message, "List some in `into`, or name a heading in `under`.", "limit")
    return albums
