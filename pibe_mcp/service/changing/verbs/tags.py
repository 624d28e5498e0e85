"""The verbs that tag images, and give a tag an order."""

from typing import ClassVar

from pibe_mcp.errors import PibeError
from pibe_mcp.log import annotating, steps
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.service.changing.verbs import Verb
from pibe_mcp.tree.albums import spelt


class AddTagVerb(Verb, do="tag"):
    tag: str
    chosen: Chosen
    needs_images = True
    step: ClassVar[type[steps.Tagging]] = steps.AddTag

    async def resolve(self, resolver: Resolver) -> Plannable:
        return self.step(name=spelt(self.tag, resolver.tree.tags), images=await resolver.images(self.chosen, self.tag))


class RemoveTagVerb(AddTagVerb, do="untag"):
    step = steps.RemoveTag


class OrderVerb(Verb, do="order"):
    tag: str
    images: list[str]

    async def resolve(self, resolver: Resolver) -> Plannable:
        tag, images = spelt(self.tag, resolver.tree.tags), await resolver.refs.in_order(self.images)
        if not images:
            raise PibeError("That selects no images.", "Name the tag's images, in their order.", "not_found")
        members = set(resolver.tree.tagged(tag).tolist())
        if gained := sorted(set(images) - members):
            await resolver.planner.perform(steps.AddTag(name=tag, images=gained))
        if lost := sorted(members - set(images)):
            await resolver.planner.perform(steps.RemoveTag(name=tag, images=lost))
        return annotating.Order(name=tag, images=images)
