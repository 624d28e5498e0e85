"""Checking a tool's arguments, and saying what is wrong with them."""

import difflib
from collections.abc import Mapping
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
        problems = [_problem(tool, error) for error in invalid.errors(include_url=False, include_input=False)[:4]]
        raise PibeError(f"{' '.join(problems)} Nothing was changed.") from None


def _problem(tool: Tool, error: Mapping[str, Any]) -> str:
    location = error["loc"]
    place = printable(
        "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")[:120]
    )
    if error["type"] == "extra_forbidden":
        model = (
            tool.arguments if len(location) == 1 else arguments.Where if location[-2] == "where" else arguments.Action
        )
        known = [name.rstrip("_") for name in model.model_fields]
        close = "".join(
            f" Did you mean `{name}`?" for name in difflib.get_close_matches(str(location[-1])[:50], known, 1)
        )
        return f"Unknown argument `{place}`.{close} " + (
            f"Use these: {', '.join(known)}." if known else f"{tool.name} takes none."
        )
    if error["type"] == "missing":
        return f"`{place}` is missing: add it."
    message = error["msg"].removeprefix("Value error, ").replace(" after validation", "")
    limit = " That is the limit: send less, or use a cluster, a sheet or several calls." * error["type"].endswith(
        "too_long"
    )
    return f"`{place}`: " * bool(place) + f"{message}.{limit}"
