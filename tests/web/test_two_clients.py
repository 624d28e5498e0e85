"""Two MCP clients of one name, on one `pibe serve --http`."""

import pytest

from tests.state import create

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_plain_undo_never_takes_back_the_other_clients_change(server, mode):
    async with server.client(mode=mode) as one, server.client(mode=mode) as two:
        preview = (await two.call_tool("preview", {"actions": [create(mode, [])]})).meta["pibe"]["preview"]
        event = (await two.call_tool("commit", {"preview": preview})).meta["pibe"]["event"]
        refusal = await one.call_tool("undo", {})
        assert refusal.is_error and f"call undo event={event}" in refusal.content[0].text
        assert not (await two.call_tool("undo", {"event": event})).is_error
