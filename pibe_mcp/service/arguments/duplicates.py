"""The arguments of `duplicates`."""

from pydantic import Field

from pibe_mcp.service.arguments import Arguments, Positive, Ref


class Duplicates(Arguments):
    within: Ref | None = Field(None, description="A cluster")
    between: list[Ref] = Field([], min_length=2, max_length=2, description="Two folders: what they share")
    all: bool = Field(False, description="Also settled and dismissed")
    page: Positive = 1
