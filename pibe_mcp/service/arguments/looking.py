"""The arguments of `look`."""

from pydantic import Field

from pibe_mcp.service.arguments import Arguments, Refs


class Look(Arguments):
    images: Refs = Field(min_length=1)
    coordinates: bool = Field(False, description="Include GPS")
