"""The verbs that tag images, and give a tag an order."""

import asyncio

from pibe_mcp import limits
from pibe_mcp.catalog.dates import by_date
from pibe_mcp.errors import PibeError
from pibe_mcp.log import annotating, steps
from pibe_mcp.service.call import number_of
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.service.changing.verbs import Verb
from pibe_mcp.tree.albums import spelt


class AddTagVerb(Verb, do="tag"):
    tag: str
    chosen: Chosen
    needs_images = True

    async def resolve(self, resolver: Resolver) -> Plannable:
        tag, images = spelt(self.tag, resolver.tree.tags), await resolver.images(self.chosen, self.tag)
        return steps.AddTag(name=tag, images=images)


class RemoveTagVerb(Verb, do="untag"):
    tag: str
    chosen: Chosen
    needs_images = True

    async def resolve(self, resolver: Resolver) -> Plannable:
        tag, images = spelt(self.tag, resolver.tree.tags), await resolver.images(self.chosen, self.tag)
        return steps.RemoveTag(name=tag, images=images)


class OrderVerb(Verb, do="order"):
    tag: str
    images: list[str]

    async def resolve(self, resolver: Resolver) -> Plannable:
        tag, images = spelt(self.tag, resolver.tree.tags), await self._in_order(resolver)
        if not images:
            raise PibeError("That selects no images.", "Name the tag's images, in their order.", "not_found")
        await resolver.planner.give_tag_just(tag, images)
        return annotating.Order(name=tag, images=images)

    async def _in_order(self, resolver: Resolver) -> list[int]:
        """Each image at its first place. A sheet gives its images as it shows them, and a cluster by date."""
        refs, images = resolver.refs, dict[int, None]()
        for ref in dict.fromkeys(self.images):
            # Only a cluster's selection has albums.
            if number_of(ref, "i") is None and (cluster := await refs.images([ref])).albums:
                some = (await asyncio.to_thread(by_date, resolver.call.collection.visible, cluster.images))[0].tolist()
            else:
                some = await refs.in_order([ref])
            images |= dict.fromkeys(some)
            if len(images) > limits.REFS:
                message = f"An order holds at most {limits.REFS:,} images, and this one has more."
                raise PibeError(message, "Name fewer, or use tag and then browse with order=date.", "limit")
        return list(images)
