"""From any result to its lines, its facts and the reply that holds both."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any

from pibe_mcp.presenter.common import standing_note
from pibe_mcp.results.common import Refusal, Result
from pibe_mcp.text import counted


@dataclass
class Reply:
    """Text for a reader, facts for programs (`_meta.pibe` over MCP), and a sheet's JPEG if there is one."""

    text: str
    facts: dict[str, Any] = field(default_factory=dict)
    jpeg: bytes | None = field(default=None, repr=False)
    result: Result | None = field(default=None, repr=False)


def present(result: Result) -> Reply:
    return Reply(text_of(result), facts_of(result), getattr(result, "jpeg", None), result)


def with_standing_note(reply: Reply, note: str) -> Reply:
    if "standing_note" in reply.facts:
        return reply
    return replace(reply, text=f"{reply.text}\n{standing_note(note)}", facts={**reply.facts, "standing_note": note})


def text_of(result: Result) -> str:
    lines = list(_lines(result))
    if result.in_place:
        lines.append(f"`place` stands for all of {result.in_place}.")
    if result.undated:
        left_out = counted(result.undated, "image")
        lines.append(f'The date filter left out {left_out} with no date. where={{"undated": true}} shows them.')
    if result.provisional:
        lines.append(
            f"Provisional: {counted(result.provisional, 'image')} had only a first look so far. "
            "Until the scan is done, a rare subject may be missed or misplaced."
        )
    return "\n".join(lines)


def headline_of(result: Result) -> str:
    """Every wording begins with a line that can stand alone."""
    return next(_lines(result), "")


def _lines(result: Result) -> Iterator[str]:
    # Imported on first use, so that a command pays only for its own family.
    family = import_module(f"pibe_mcp.presenter.{type(result).__module__.rpartition('.')[2]}")
    lines: Iterator[str] = getattr(family, result.kind)(result)
    return lines


def facts_of(result: Result | Refusal) -> dict[str, Any]:
    facts: dict[str, Any] = _plain(result)
    return facts


def _plain(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [_plain(part) for part in value]
    if (layout := _layout(value.__class__)) is None:
        return value
    values = vars(value)
    return {key: _plain(values[name]) for name, key, always in layout if always or values[name] is not None}


@cache
def _layout(kind: type) -> list[tuple[str, str, bool]] | None:
    """For each field of a dataclass: its name, its key, and whether it is sent even when it is None."""
    if not is_dataclass(kind):
        return None
    sent = (each for each in fields(kind) if not each.metadata.get("exclude"))
    return [(each.name, each.metadata.get("alias", each.name), each.default is not None) for each in sent]
