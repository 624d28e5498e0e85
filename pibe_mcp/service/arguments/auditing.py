"""The arguments of `history`."""

from typing import Self

from pydantic import Field, model_validator

from pibe_mcp.service.arguments import Arguments, Positive, Ref, Refs


class History(Arguments):
    image: Ref | None = Field(None, description="Why is it where it is?")
    cluster: Ref | None = Field(None, description="What was done to this album")
    event: Ref | None = Field(None, description="Open one in full")
    sessions: bool = Field(False, description="List sessions")
    session: Ref | None = None
    since: Ref | None = Field(None, description="An event, date or time (UTC)")
    until: Ref | None = None
    diff: Refs | None = Field(None, min_length=2, max_length=2, description="Two events to compare")
    page: Positive = 1

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for name in ("diff", "event"):
            if name in self.given and (others := sorted(self.given - {name, "cluster", "page"})):
                raise ValueError(f"`{name}` takes no filter but `cluster`. Drop `{others[0]}`")
        return self
