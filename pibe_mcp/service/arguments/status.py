"""The arguments of `status` and `scan`."""

from pydantic import Field

from pibe_mcp.service.arguments import Arguments, Refs


class Status(Arguments):
    pass


class Scan(Arguments):
    folders: Refs = Field([], description="Only the collection's own folders are allowed")
    rebuild: bool = Field(False, description="Also re-cluster everything; albums stay")
