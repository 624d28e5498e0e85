"""The page as an MCP App. Only a client that says it can show Apps hears of any of this."""

import json
from collections.abc import Mapping
from typing import Any

import mcp_types as types
from mcp.server.apps import APP_MIME_TYPE

from pibe_mcp.collection.collection import Collection
from pibe_mcp.server import assets
from pibe_mcp.service.call import Caller
from pibe_mcp.service.checking import stated
from pibe_mcp.service.tools import TOOLS, WRITING

URI = "ui://pibe/page.html"
# Hosts go by a tool's annotations to ask for approval, and the view polls. So its reads and writes are two tools.
READ, WRITE = "page", "page_write"
ARGUMENTS = "pibe/arguments"
SHOWN_FOR = ("browse", "search", "duplicates", "preview")
META = {"ui": {"prefersBorder": True}}
RESOURCE = types.Resource(
    uri=URI, name="page", description="The tree, to see and drag", mime_type=APP_MIME_TYPE, _meta=META
)


def tools(*, writable: bool) -> list[types.Tool]:
    return [_tool(READ), _tool(WRITE)] if writable else [_tool(READ)]


def _tool(name: str) -> types.Tool:
    return types.Tool(
        name=name,
        description="For PIBE's own view.",
        input_schema={
            "type": "object",
            "properties": {"ask": {"type": "string"}, "arguments": {"type": "object"}, "canvas": {"type": "object"}},
            "required": ["ask"],
        },
        annotations=types.ToolAnnotations(read_only_hint=name == READ, destructive_hint=False, open_world_hint=False),
        _meta={"ui": {"resourceUri": URI, "visibility": ["app"]}},
    )


def with_view(listed: types.Tool) -> types.Tool:
    return listed.model_copy(update={"meta": {"ui": {"resourceUri": URI}}}) if listed.name in SHOWN_FOR else listed


def contents() -> types.TextResourceContents:
    return types.TextResourceContents(uri=URI, mime_type=APP_MIME_TYPE, text=assets.app(*WRITING), _meta=META)


def with_arguments(result: types.CallToolResult, tool: str, given: Mapping[str, Any]) -> types.CallToolResult:
    """The view opens on what the assistant asked for."""
    if tool not in SHOWN_FOR or tool == "preview":
        return result
    return result.model_copy(update={"meta": {**(result.meta or {}), ARGUMENTS: stated(TOOLS[tool], given)}})


async def call(collection: Collection, caller: Caller, tool: str, given: Mapping[str, Any]) -> types.CallToolResult:
    """The person acts here, not the assistant, so the history gives them a name and a session of their own."""
    # Imported on first use, so that a server whose host shows no view starts without it.
    from pibe_mcp.service.page import answer

    facts = await answer(collection, f"the page in {caller.name}", f"{caller.key} page", given, may_write=tool == WRITE)
    return types.CallToolResult(content=[types.TextContent(text=json.dumps(facts))])
