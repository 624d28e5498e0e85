"""Progress notifications, as a real client gets them."""

import asyncio
import sys
from itertools import pairwise

import pytest
from mcp import Client, StdioServerParameters

from pibe_mcp.server.server import build
from pibe_mcp.service import status
from tests import samples
from tests.web.serving import served

pytestmark = pytest.mark.anyio


async def followed(client, tool, **arguments):
    """The facts of a call, and the messages of its notifications."""
    heard = []

    async def listen(progress, total, message):
        heard.append((progress, total, message))

    result = await client.call_tool(tool, arguments, progress_callback=listen)
    assert not result.is_error, result.content[0].text
    assert all(earlier[0] < later[0] for earlier, later in pairwise(heard))
    assert all(total is None or progress <= total for progress, total, _ in heard)
    return result.meta["pibe"], [message for *_, message in heard]


async def test_over_stdio_a_scan_is_followed_to_its_end_and_so_is_an_export(own, photos):
    samples.library(photos, 3, first=100)
    # However slow the machine is, the tool waits.
    start = "import pibe_mcp.service.scan as s; s.WAIT_SECONDS = 600; from pibe_mcp.cli.main import main; main()"
    arguments = ["-c", start, "serve", "--collection", str(own.collection.folder)]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments), mode="legacy") as client:
        scan, messages = await followed(client, "scan")
        assert (scan["outcome"], scan["found"]["new"], scan["images"]) == ("finished", 3, 39) and messages
        _, messages = await followed(client, "export", format="copies")
        assert any(message.endswith(" of 39") for message in messages)


async def test_over_http_both_generations_are_notified(collection):
    with served(collection) as server:
        for mode in ("auto", "legacy"):
            async with server.client(mode=mode) as client:
                _, messages = await followed(client, "export", format="copies")
                assert any(message.endswith(" of 180") for message in messages)


async def test_a_long_call_that_counts_nothing_still_shows_that_it_is_alive(pibe, monkeypatch):
    heard, quick = [], status.status

    async def listen(progress, total, message):
        heard.append((total, message))

    async def slow(*arguments):
        while len(heard) < 3:
            await asyncio.sleep(0.01)
        return await quick(*arguments)

    monkeypatch.setattr(status, "status", slow)
    monkeypatch.setattr("pibe_mcp.server.progress.EVERY_SECONDS", 0.01)
    async with asyncio.timeout(60), Client(build(pibe.collection)) as client:
        assert not (await client.call_tool("status", {}, progress_callback=listen)).is_error
    assert set(heard) == {(None, "working")}


async def test_a_call_that_is_cancelled_as_it_ends_does_not_end_the_server(pibe, monkeypatch):
    reply, began, may_end = await pibe.call("status"), asyncio.Event(), asyncio.Event()

    async def held(*_):
        began.set()
        await may_end.wait()
        return reply

    monkeypatch.setattr("pibe_mcp.server.server.reply_to", held)
    async with asyncio.timeout(60), Client(build(pibe.collection), mode="legacy") as client:
        # The cancellation is on its way for some turns of the loop. The call ends in each of them.
        for turns in range(30):
            began.clear()
            may_end.clear()
            call = asyncio.create_task(client.call_tool("status", {}))
            await began.wait()
            call.cancel()
            for _ in range(turns):
                await asyncio.sleep(0)
            may_end.set()
            await asyncio.wait([call])
            assert not (await client.call_tool("status", {})).is_error
