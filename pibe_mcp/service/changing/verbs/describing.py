"""The verb that gives an image a caption, or an album a description."""

import asyncio
from typing import Any

from pibe_mcp.log import annotating
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Resolver
from pibe_mcp.service.changing.verbs import Verb
from pibe_mcp.tree import texts
from pibe_mcp.tree.actions import label


class DescribeVerb(Verb, do="describe"):
    cluster: str = ""
    image: str = ""
    text: str = ""

    def model_post_init(self, context: Any) -> None:
        if bool(self.cluster) == bool(self.image):
            raise ValueError("describe takes one of `cluster` and `image`. For the standing note, say cluster=c0")

    async def resolve(self, resolver: Resolver) -> Plannable | None:
        return await (self._caption(resolver) if self.image else self._description(resolver))

    async def _caption(self, resolver: Resolver) -> Plannable | None:
        image = resolver.refs.image(self.image)
        records = await asyncio.to_thread(resolver.call.collection.visible.records_without_files, [image])
        in_file = records[image].metadata.caption if image in records else None
        if not self.text and not texts.caption_of(resolver.tree, image, in_file):
            resolver.planner.notes.append(f"i{image} has no caption to remove. To give it one, add `text`.")
            return None
        # The trail must not keep the caption of an image that is excluded later.
        resolver.call.named_files = True
        return annotating.Caption(images=[image], text=self.text)

    async def _description(self, resolver: Resolver) -> Plannable | None:
        cluster = await resolver.cluster(self.cluster)
        old, name = texts.about(resolver.tree, cluster), label(resolver.tree, cluster)
        if not (self.text or old):
            resolver.planner.notes.append(f"{name} has no description to remove. To give it one, add `text`.")
            return None
        return annotating.Describe(cluster=cluster, text=self.text)
