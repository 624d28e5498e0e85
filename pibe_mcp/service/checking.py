"""Checking a tool's arguments, and saying what is wrong with them."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from pibe_mcp.errors import PibeError
from pibe_mcp.service import arguments
from pibe_mcp.service.tools import Tool
from pibe_mcp.text import printable


def checked(tool: Tool, given: Mapping[str, Any]) -> arguments.Arguments:
    try:
        return tool.arguments.model_validate(given)
    except ValidationError as invalid:
        problems = [_problem(tool, error) for error in invalid.errors(include_url=False)[:4]]
        raise PibeError(" ".join(problems), "Correct that, and call again.", "bad_argument") from None


def stated(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments as they were understood: checked, decoded, and without the empty ones."""
    return checked(tool, given).model_dump(exclude_unset=True, exclude_none=True, by_alias=True)


def _model_at(location: Sequence[object]) -> str:
    """The model that the last key of a nested place should belong to."""
    if location[-2] == "where":
        return "Where"
    return "Target" if location[-3] == "into" else "Action"


def _problem(tool: Tool, error: Mapping[str, Any]) -> str:
    location = error["loc"]
    place = printable(
        "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")[:120]
    )
    if error["type"] == "extra_forbidden":
        schema = tool.arguments.model_json_schema()
        if len(location) > 1:
            schema = schema["$defs"][_model_at(location)]
        if not (known := list(schema["properties"])):
            return f"Unknown argument `{place}`. {tool.name} takes none."
        close = difflib.get_close_matches(str(location[-1])[:50], known, 1)
        guess = f" Did you mean `{close[0]}`?" if close else ""
        return f"Unknown argument `{place}`.{guess} Use these: {', '.join(known)}."
    if error["type"] == "missing":
        return f"`{place}` is missing or empty: give it a value."
    message = error["msg"].removeprefix("Value error, ").replace(" after validation", "")
    if error["type"] == "string_type" and type(error["input"]) in (int, float):
        message = (
            "this is a number, and text is needed. A ref starts with its letter, as on the tile: "
            '"i345" for an image, "c12" for a cluster. A name or a date goes in quotes'
        )
    elif error["type"] in ("too_short", "too_long") and location[-1] in ("point", "near", "diff"):
        (wanted,) = (error["ctx"][key] for key in ("min_length", "max_length") if key in error["ctx"])
        message = f"it takes exactly {wanted} values"
    elif error["type"].endswith("too_long"):
        message += ". That is the limit: send less, or use a cluster, a sheet or several calls"
    return f"`{place}`: {message}." if place else f"{message}."
