"""The verb that gives an image a caption, or an album a description."""

from typing import Any

from pibe_mcp.log import annotating
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Resolver
from pibe_mcp.service.changing.verbs import Verb


class DescribeVerb(Verb, do="describe"):
    cluster: str = ""
    image: str = ""
    text: str = ""

    def model_post_init(self, context: Any) -> None:
        if bool(self.cluster) == bool(self.image):
            raise ValueError("describe takes one of `cluster` and `image`. For the standing note, say cluster=c0")

    async def resolve(self, resolver: Resolver) -> Plannable:
        if self.image:
            return annotating.Caption(images=[resolver.refs.image(self.image)], text=self.text)
        return annotating.Describe(cluster=await resolver.cluster(self.cluster), text=self.text)
