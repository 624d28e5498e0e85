"""The arguments of `commit`, `undo`, `redo` and `mark`."""

from pydantic import Field

from pibe_mcp.service.arguments import Arguments, Name, Ref


class Commit(Arguments):
    preview: Ref


class Undo(Arguments):
    event: Ref | None = Field(None, description="Name it, so that a retry is safe. Default: the latest")


class Mark(Arguments):
    name: Name
    event: Ref | None = Field(None, description="Default: now")
