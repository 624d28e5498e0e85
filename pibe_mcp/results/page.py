"""What only the page asks for. None of it is worded."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.status import ScanProgress


@dataclass(kw_only=True)
class OutlineRow(Cluster):
    image: str | None
    parent: str
    depth: int
    children: int


@dataclass(kw_only=True)
class Outline(Result):
    kind: Literal["outline"] = "outline"
    rows: list[OutlineRow]


@dataclass(kw_only=True)
class Jpegs(Result):
    kind: Literal["pictures"] = "pictures"
    # In base64, by ref.
    pictures: dict[str, str]


@dataclass(kw_only=True)
class Pulse(Result):
    kind: Literal["pulse"] = "pulse"
    scan: ScanProgress | None
