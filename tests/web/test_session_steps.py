import io
import json

import pytest
from PIL import Image

from pibe_mcp.service.recorded import sheet_of
from pibe_mcp.sheets.layout import HEADER
from tests.web.asking import ask

pytestmark = pytest.mark.anyio


async def played(pibe):
    """Every step of the page's own session."""
    session = (await ask(pibe, "status"))["session"]
    steps = (await ask(pibe, "session_step", session=session))["steps"]
    return [await ask(pibe, "session_step", session=session, step=step + 1) for step in range(steps)]


async def test_a_session_that_only_looked_is_listed_and_its_long_lists_are_told(pibe):
    await ask(pibe, "search", like=[f"i{number}" for number in range(1, 40)])
    await ask(pibe, "history")
    (listed,) = [each for each in (await ask(pibe, "session_list"))["sessions"] if each["who"] == "the page"]
    assert listed["changes"] == 0
    (step,) = await played(pibe)
    assert step["asked"]["has_examples"]


async def test_a_played_session_shows_nothing_that_was_excluded_since(own, photos):
    red = {tile["ref"] for tile in (await ask(own, "browse", subtree=True, where={"folder": "red"}))["tiles"]}
    await ask(own, "browse")
    await ask(own, "browse", subtree=True)
    await ask(own, "preview", actions=[{"do": "split", "cluster": "c0", "by": "folder"}])

    async def shown():
        text = json.dumps(await played(own))
        return {word for word in (*red, "red") if f'"{word}"' in text}

    assert await shown() == {*red, "red"}
    (photos / ".pibeignore").write_text("red/\n")
    assert not await shown()
    await own.scan()
    assert not await shown()
    assert len((await played(own))[2]["seen"]["tiles"]) == 30


async def test_the_tiles_of_a_pages_sheet_leave_its_title_free(pibe):
    await ask(pibe, "browse", subtree=True, limit=8)
    (entry,) = pibe.collection.trail.calls((await ask(pibe, "status"))["session"])
    sheet = sheet_of(pibe.collection, entry)
    image = Image.open(io.BytesIO(pibe.collection.painter.paint(sheet, "s1")))
    assert image.height == sheet.height + HEADER
    # The title is short, so the right of its strip is plain.
    darkest, lightest = image.convert("L").crop((image.width * 3 // 4, 0, image.width, HEADER - 8)).getextrema()
    assert lightest - darkest < 8
