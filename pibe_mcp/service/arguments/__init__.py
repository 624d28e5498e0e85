"""The kinds of argument. Each family of tools has its own in a module here, and `preview` in `changing/actions.py`.

The MCP schemas and the command line's options are both made from them.
"""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, Field

from pibe_mcp import limits
from pibe_mcp.lenient import Arguments as Arguments
from pibe_mcp.lenient import Ref as Ref
from pibe_mcp.text import UNPRINTABLE


def _name(text: str) -> str:
    if UNPRINTABLE.search(text):
        raise ValueError("must be one line of text, with no control characters")
    return unicodedata.normalize("NFC", text.strip())


def _prose(text: str) -> str:
    lines = text.strip().replace("\t", " ").splitlines()
    if any(map(UNPRINTABLE.search, lines)):
        raise ValueError("must be plain text, with no control characters")
    return unicodedata.normalize("NFC", "\n".join(lines))


Refs = Annotated[list[Ref], Field(max_length=limits.REFS, fail_fast=True)]
Name = Annotated[str, Field(max_length=limits.NAME), AfterValidator(_name)]
Line = Annotated[str, Field(max_length=4_096), AfterValidator(_name)]
Positive = Annotated[int, Field(ge=1, le=10**9)]
Prose = Annotated[str, Field(max_length=limits.TEXT), AfterValidator(_prose)]
