"""The verbs that make and reshape albums and clusters."""

import asyncio

from pibe_mcp.errors import PibeError
from pibe_mcp.log import steps
from pibe_mcp.service.changing import splitting
from pibe_mcp.service.changing.accepting import accept
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.service.changing.verbs import Verb
from pibe_mcp.tree.albums import album_called
from pibe_mcp.tree.recluster import Contents


class MoveImageVerb(Verb, do="move_image"):
    to: str = ""
    chosen: Chosen
    take: bool = False
    needs_images = True

    async def resolve(self, resolver: Resolver) -> Plannable | None:
        if not self.to:
            await accept(resolver, self.chosen)
            return None
        to = await resolver.cluster(self.to)
        images = resolver.not_yet_in(to, await resolver.images(self.chosen, self.to, None if self.take else to))
        return steps.MoveImage(images=images, to=to, bulk=self.chosen.is_bulk()) if images else None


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
        return steps.Create(name=self.name, images=images, to=under, bulk=self.chosen.is_bulk())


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
        # The parts are named for places or folders.
        resolver.planner.takes_names = True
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
