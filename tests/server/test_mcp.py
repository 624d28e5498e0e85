import asyncio
import base64
import json
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp_types import Implementation

from pibe_mcp.server.server import build
from pibe_mcp.service.api import Pibe
from tests.shared import DATA, needs_data

pytestmark = pytest.mark.anyio
GENERATIONS = pytest.mark.parametrize("mode", ["auto", "legacy"])


async def facts(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.meta["pibe"]


async def main_job(photos, collection, mode):
    """Scan, browse, preview a move, commit, restart, find the change, undo it. Returns how many images there were."""
    arguments = ["-m", "pibe_mcp", "serve", str(photos), "--collection", str(collection), "--descriptor", "color"]
    server = StdioServerParameters(command=sys.executable, args=arguments)
    async with asyncio.timeout(240), Client(server, mode=mode) as client:
        assert (await facts(client, "status"))["scanning"]
        while (status := await facts(client, "status"))["scanning"]:
            await asyncio.sleep(0.1)
        source, target = (await facts(client, "browse"))["tiles"][:2]
        preview = await facts(
            client, "preview", actions=[{"do": "move_cluster", "cluster": source["ref"], "to": target["ref"]}]
        )
        event = (await facts(client, "commit", preview=preview["preview"]))["event"]
    async with Client(server, mode=mode) as client:
        counts = {tile["ref"]: tile["count"] for tile in (await facts(client, "browse"))["tiles"]}
        assert source["ref"] not in counts and counts[target["ref"]] == source["count"] + target["count"]
        assert (await facts(client, "undo", event=event))["digest"] == status["digest"]
    return status["images"]


@GENERATIONS
async def test_the_main_job_over_stdio(photos, tmp_path, mode):
    assert await main_job(photos, tmp_path / "collection", mode) == 36


@needs_data("caltech")
async def test_the_main_job_on_real_photos(tmp_path):
    assert await main_job(DATA / "caltech", tmp_path / "collection", "auto") > 4_600


@GENERATIONS
async def test_a_sheet_is_text_and_a_jpeg_and_events_name_the_client(pibe, mode):
    async with Client(
        build(pibe.collection), mode=mode, client_info=Implementation(name="Sorter", version="1")
    ) as client:
        result = await client.call_tool("browse", {"cluster": None})
        text, image = result.content
        assert result.structured_content is None and text.text.startswith("s1 · c0 · 180 images")
        assert image.mime_type == "image/jpeg" and base64.b64decode(image.data)[:2] == b"\xff\xd8"
        for name in ("One", "Two"):
            preview = await facts(client, "preview", actions=json.dumps([{"do": "create", "name": name}]))
            await facts(client, "commit", preview=preview["preview"])
        two, one, _ = (await facts(client, "history"))["events"]
        assert (one["who"], one["via"], one["session"]) == ("Sorter", "mcp", two["session"])
        assert "preview" in client.instructions


@GENERATIONS
async def test_a_misspelt_argument_is_an_error_and_does_not_run(pibe, mode):
    await pibe.change({"do": "create", "name": "Kept"})
    async with Client(build(pibe.collection), mode=mode) as client:
        result = await client.call_tool("undo", {"dry_run": True})
        assert result.is_error and "Unknown argument `dry_run`" in result.content[0].text
        assert (await facts(client, "status"))["head"] == "e2"


async def test_the_listing_is_small_and_its_annotations_are_true(pibe):
    async with Client(build(pibe.collection)) as client:
        tools = (await client.list_tools()).tools
        # The limit is 4,000 tokens. GPT-2's tokenizer takes 4.05 characters of this JSON a token.
        assert (
            len(tools) <= 14 and sum(len(t.model_dump_json(by_alias=True, exclude_none=True)) for t in tools) < 15_500
        )
        needed = {
            "look": {"images": ["i1"]},
            "search": {"like": ["i1"]},
            "preview": {"actions": [{"do": "create", "name": "X"}]},
        }
        readers = [tool.name for tool in tools if tool.annotations.read_only_hint]
        assert {(await facts(client, name, **needed.get(name, {})))["head"] for name in readers} == {"e1"}
        assert set(readers).isdisjoint({"commit", "undo", "redo", "mark", "scan", "export"})


async def test_a_read_only_server_offers_no_way_to_write(collection):
    async with Pibe.open(collection, read_only=True) as pibe, Client(build(pibe.collection)) as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == {
            "browse",
            "look",
            "search",
            "duplicates",
            "history",
            "status",
        }
        assert "read-only" in (await client.call_tool("export", {"format": "csv"})).content[0].text


async def test_the_scan_tool_picks_up_new_files(own, photos):
    (photos / "broken.jpg").write_bytes(b"not a picture")
    async with asyncio.timeout(90), Client(build(own.collection)) as client:
        status = await facts(client, "scan", folders=[str(photos / "red")])
        # As a program that was written for the first release does it.
        while status["scanning"]:
            status = await facts(client, "status")
    assert [entry["path"] for entry in status["skipped"]] == [str(photos / "broken.jpg")]


async def test_prompts_and_resources(pibe):
    async with Client(build(pibe.collection)) as client:
        assert "{sharks}" in (await client.get_prompt("make_album", {"subject": "{sharks}"})).messages[0].content.text
        assert base64.b64decode((await client.read_resource("pibe://image/i1")).contents[0].blob)[:2] == b"\xff\xd8"
        assert "Scanned: 180 new images" in (await client.read_resource("pibe://history")).contents[0].text
        for uri in ("pibe://image/i9999", "pibe://image/../../etc/passwd", "pibe://history/i9999"):
            with pytest.raises(MCPError):
                await client.read_resource(uri)
