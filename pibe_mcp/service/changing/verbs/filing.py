"""The verbs by which albums learn: `sort`, `confirm` and `collect`."""

import asyncio

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.collection.where import Where
from pibe_mcp.errors import PibeError
from pibe_mcp.log import filing
from pibe_mcp.service.changing import targets
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.service.changing.sorting import Sort
from pibe_mcp.service.changing.verbs import Verb
from pibe_mcp.service.sorting.words import text_model
from pibe_mcp.service.where import matching
from pibe_mcp.text import counted, quoted
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

# An album needs so many images to learn from.
FEWEST = 3
# An album is what a condition selects if they agree on this share of their images.
AGREEING = 0.9


class SortVerb(Verb, do="sort"):
    into: list[targets.Target] | None = None
    under: str = ""
    chosen: Chosen
    take: bool = False
    all: bool = False

    async def resolve(self, resolver: Resolver) -> None:
        under, collection = await resolver.cluster(self.under), resolver.call.collection
        if not resolver.tree[ROOT].count:
            raise PibeError(
                "The collection has no images yet.", "`status` says whether a scan is running.", "not_found"
            )
        images = await self._selected(resolver, under)
        if self.into:
            albums = await targets.named_albums(resolver, self.into, under)
        else:
            reads_words = await asyncio.to_thread(text_model, collection, resolver.tree) is not None
            albums = await asyncio.to_thread(targets.existing_albums, resolver.tree, under, reads_words=reads_words)
        # To name an album as the source is to point at its images, unless it is also sorted into.
        named = await resolver.refs.images(self.chosen.images)
        sources = {under, *named.albums} - {ROOT, *albums}
        pointed_at = {*named.singled, *images[np.isin(resolver.tree.albums_of(images), as_ids(sources))].tolist()}
        await Sort(resolver, albums, self.all).plan(images, pointed_at)

    async def _selected(self, resolver: Resolver, under: int) -> Ids:
        if self.chosen.images or self.chosen.where or self.take:
            chosen = self.chosen._replace(images=self.chosen.images or [f"c{under}"])
            return as_ids(await resolver.images(chosen, "the sort", None if self.take else under))
        images = await asyncio.to_thread(_own_images, resolver.tree, under)
        images = np.setdiff1d(images, (await resolver.refs.images(self.chosen.except_)).images)
        if not len(images):
            hint = "To sort again what is filed, add take=true. `search order=misfiled` finds mistakes."
            raise PibeError("No image is left to sort: each is in an album.", hint, "no_change")
        return images


class ConfirmVerb(Verb, do="confirm"):
    chosen: Chosen
    needs_images = True

    async def resolve(self, resolver: Resolver) -> Plannable:
        return filing.Confirm(images=await resolver.images(self.chosen, "confirm"))


class CollectVerb(Verb, do="collect"):
    cluster: str
    where: Where | None = None
    all: bool = False
    off: bool = False

    async def resolve(self, resolver: Resolver) -> Plannable:
        album, tree, where = await resolver.cluster(self.cluster), resolver.tree, self.where
        if self.off and (where or self.all):
            raise PibeError("`off` stops the album collecting.", "Drop `where` and `all`.", "bad_argument")
        if self.off or album not in tree.names:
            return filing.Collect(cluster=album)
        if where and where.added_after:
            raise PibeError("A rule takes only new photos anyway.", "Drop `added_after`.", "bad_argument")
        if self.all and not where:
            raise PibeError("`all` takes every new photo that meets `where`.", "Give a `where`.", "bad_argument")
        own = await asyncio.to_thread(_own_images, tree, album)
        learns = not where or not await self._condition_is_enough(resolver, album, where, own)
        if learns:
            hint = "Fill it first, with sort or move_image. Or give a `where`, and all=true."
            await asyncio.to_thread(check_can_learn, tree, album, hint)
        if where and learns:
            note = "It takes new photos that meet `where` and look like its own. For all that meet it, add all=true."
        else:
            note = (
                f"It takes {'new photos that look like its own' if learns else 'every new photo that meets `where`'}."
            )
        resolver.planner.notes.append(
            f"{quoted(tree.names[album])}: {note} Photos that are here already stay as they are."
        )
        conditions = where.model_dump(exclude_defaults=True) if where else {}
        return filing.Collect(cluster=album, where=conditions, learns=learns)

    async def _condition_is_enough(self, resolver: Resolver, album: int, where: Where, own: Ids) -> bool:
        """It is if the album holds just what it selects, or too little to learn from."""
        tree = resolver.tree
        candidates = np.union1d(own, await asyncio.to_thread(_own_images, tree, ROOT))
        # This also refuses a condition that can't be read.
        selected = await matching(resolver.call, tree, where, candidates)
        agree = len(np.intersect1d(selected, own)) >= AGREEING * len(np.union1d(selected, own))
        return self.all or len(own) < FEWEST or agree


def check_can_learn(tree: Tree, album: int, hint: str) -> None:
    if (count := len(_own_images(tree, album))) < FEWEST:
        message = f"{label(tree, album)} has {counted(count, 'image')} of its own, and needs {FEWEST} to learn from."
        raise PibeError(message, hint, "not_allowed")


def _own_images(tree: Tree, cluster: int) -> Ids:
    """Those below a cluster that are in no album inside it."""
    members = tree.members(cluster)
    return members[np.flatnonzero(tree.albums_of(members) == tree.album_of(cluster))]
