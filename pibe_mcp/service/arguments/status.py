"""The arguments of `status` and `scan`."""

from typing import Literal

from pydantic import Field

from pibe_mcp.service.arguments import Arguments, Positive, Refs


class Status(Arguments):
    show: Literal["summary", "albums", "tags", "skipped"] = "summary"
    page: Positive = 1


class Scan(Arguments):
    folders: Refs = Field([], description="Only the collection's own folders are allowed")
    rebuild: bool = Field(False, description="Also re-cluster everything; albums stay")
