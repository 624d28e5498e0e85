"""What every use case returns."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Reply:
    """Text for a reader, facts for programs (`_meta.pibe` over MCP), and a sheet's JPEG if there is one."""

    text: str
    facts: dict[str, Any] = field(default_factory=dict)
    jpeg: bytes | None = field(default=None, repr=False)
