"""The arguments of `duplicates`."""

from pydantic import Field

from pibe_mcp.service.arguments import Arguments, Positive, Ref


class Duplicates(Arguments):
    within: Ref | None = Field(None, description="A cluster")
    page: Positive = 1
