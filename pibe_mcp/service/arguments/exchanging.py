"""The arguments of `export`."""

from typing import Literal

from pydantic import Field

from pibe_mcp.collection.where import Filter
from pibe_mcp.service.arguments import Arguments, Ref


class Export(Arguments):
    format: Literal[
        "copies", "links", "gallery", "csv", "json", "history_csv", "history_jsonl", "removable", "removable_csv"
    ]
    cluster: Ref | None = None
    where: Filter | None = Field(None, description="For copies, links, gallery and csv")
    at: Ref | None = Field(None, description="As of this event")
    to: Ref | None = Field(None, description="A new name in the export folder")
    coordinates: bool = Field(False, description="Include GPS in csv")
