"""The verb that goes back."""

from typing import Any

from pibe_mcp.errors import PibeError
from pibe_mcp.log import steps
from pibe_mcp.service.changing import partial
from pibe_mcp.service.changing.former_albums import album_ever
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.service.changing.verbs import Verb
from pibe_mcp.tree.patch import ROOT


class RevertVerb(Verb, do="revert"):
    event: str = ""
    session: str = ""
    to: str = ""
    cluster: str = ""
    chosen: Chosen

    def model_post_init(self, context: Any) -> None:
        if len([ref for ref in (self.event, self.session, self.to) if ref]) != 1:
            raise ValueError("revert takes one of `event`, `session` and `to`. `history` lists them")
        if self.cluster and any(self.chosen):
            raise ValueError("revert takes `cluster` or a selection of images, not both. Use two actions")
        if any(self.chosen) and not (self.chosen.images or self.chosen.where):
            raise ValueError('`except` and `top` need `images` or `where`. For all images, say images=["c0"]')

    async def resolve(self, resolver: Resolver) -> Plannable | None:
        scope = await self._scope(resolver)
        if self.to and scope:
            return scope.as_return(await resolver.call.event(self.to))
        if self.to:
            if resolver.planner.run.steps:
                message = "A return to an earlier point replaces all that comes before it."
                raise PibeError(message, "Put it first.", "bad_argument")
            return steps.Return(events=[await resolver.call.event(self.to)])
        events = await resolver.events_of(self.session) if self.session else [await resolver.revertible(self.event)]
        return await resolver.planner.revert_of(events, scope)

    async def _scope(self, resolver: Resolver) -> steps.PartStep | None:
        if any(self.chosen):
            return partial.on_images(await resolver.images(self.chosen, "the revert"))
        if not self.cluster:
            return None
        if found := await album_ever(resolver.refs, self.cluster):
            return partial.on_album(found)
        if (cluster := await resolver.cluster(self.cluster)) == ROOT:
            raise PibeError("c0 is the whole collection, and not an album.", "Drop `cluster`.", "bad_argument")
        hint = f'For the images that are in it, say images=["c{cluster}"] instead.'
        raise PibeError(f"c{cluster} is not an album, and never was one.", hint, "bad_argument")
