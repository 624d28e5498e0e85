"""The arguments of `history`."""

from pydantic import Field

from pibe_mcp.service.arguments import Arguments, Positive, Ref, Refs


class History(Arguments):
    image: Ref | None = Field(None, description="Why is it where it is?")
    cluster: Ref | None = None
    session: Ref | None = None
    since: Ref | None = Field(None, description="An event, date or time (UTC)")
    until: Ref | None = None
    diff: Refs | None = Field(None, min_length=2, max_length=2, description="Two events to compare")
    page: Positive = 1
