"""The server's ways into a collection besides the assistant's tools: the App, resources and completion."""

import json
import shlex
import threading

import pytest
from mcp import Client, MCPError
from mcp_types import Implementation, PromptReference

from pibe_mcp.errors import PibeError
from pibe_mcp.log.trail import Trail
from pibe_mcp.server.server import build
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.page import answer
from pibe_mcp.service.tools import TOOLS
from tests.state import create
from tests.web.serving import APPS

pytestmark = pytest.mark.anyio


async def test_the_app_reads_through_a_tool_that_cannot_write(pibe):
    async with Client(build(pibe.collection), extensions=APPS) as client:
        hints = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
        assert (hints["page"], hints["page_write"]) == (True, False)
        preview = await client.call_tool("page", {"ask": "preview", "arguments": {"actions": [create("A", ["i1"])]}})
        commit = {"preview": json.loads(preview.content[0].text)["preview"]}
        for name in (name for name, tool in TOOLS.items() if tool.writes):
            refusal = await client.call_tool("page", {"ask": name, "arguments": commit})
            assert refusal.is_error and "only reads" in refusal.content[0].text
        assert json.loads((await client.call_tool("page", {"ask": "pulse"})).content[0].text)["head"] == "e1"
        assert not (await client.call_tool("page_write", {"ask": "commit", "arguments": commit})).is_error


async def test_a_read_only_server_has_no_writing_tool_for_the_app(collection):
    async with Pibe.open(collection, read_only=True) as pibe, Client(build(pibe.collection), extensions=APPS) as client:
        assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)


async def test_a_clients_name_stays_on_one_line_of_the_history(pibe):
    info = Implementation(name="Sorter\ne9 forged\r\u2028\x85x", version="1")
    async with Client(build(pibe.collection), client_info=info, extensions=APPS) as client:
        await client.call_tool("mark", {"name": "One"})
        await client.call_tool("page_write", {"ask": "mark", "arguments": {"name": "Two"}})
    lines = [line for line in (await pibe.call("history")).text.splitlines() if "forged" in line]
    assert len(lines) == 2 and all("Sorter" in line for line in lines)


async def test_nothing_is_shown_by_a_collection_that_refuses_to_begin_a_call(pibe, monkeypatch):
    def refuse(*_):
        raise PibeError("Not now.")

    monkeypatch.setattr(Trail, "session", refuse)
    async with Client(build(pibe.collection), extensions=APPS) as client:
        for uri in ("image/i1", "thumbnail/i1", "history", "status"):
            with pytest.raises(MCPError, match="Not now"):
                await client.read_resource(f"pibe://{uri}")
        with pytest.raises(MCPError, match="Not now"):
            await client.complete(PromptReference(name="make_album"), {"name": "subject", "value": ""})
        for ask, arguments in (("pictures", {"images": ["i1"]}), ("pulse", {}), ("outline", {}), ("browse", {})):
            result = await client.call_tool("page", {"ask": ask, "arguments": arguments})
            assert result.is_error and result.content[0].text == "Not now."


async def test_an_earlier_sheet_is_read_off_the_event_loop(pibe, monkeypatch):
    search, root = [(await pibe.call("search", like=["i1"])).facts["sheet"], (await pibe.call("browse")).facts["sheet"]]
    threads, read = [], Trail.sheet
    monkeypatch.setattr(Trail, "sheet", lambda *given: threads.append(threading.current_thread()) or read(*given))
    await pibe.call("search", sheet=search, start=49)
    await pibe.call("browse", sheet=root, point=[9, 9])
    await answer(pibe.collection, "the page", "a view", {"ask": "browse", "arguments": {"sheet": root}})
    assert len(threads) >= 3 and threading.current_thread() not in threads


async def test_an_empty_page_says_how_to_scan_into_its_own_collection(tmp_path):
    async with Pibe.open(tmp_path / "a new one") as pibe:
        view = await answer(pibe.collection, "the page", "a view", {"ask": "browse"})
    assert shlex.split(view["scan_command"]) == ["pibe", "scan", "FOLDER", "--collection", str(tmp_path / "a new one")]
