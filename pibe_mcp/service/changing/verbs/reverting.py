"""The verb that goes back."""

from typing import Any

from pibe_mcp.errors import PibeError
from pibe_mcp.log import steps
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Resolver
from pibe_mcp.service.changing.verbs import Verb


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
