"""A sheet that is put together from bands and caches is the one that would be drawn afresh."""

import io
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from pibe_mcp.pictures import thumbnails
from pibe_mcp.service.showing import recall
from pibe_mcp.sheets import bands, painter
from pibe_mcp.sheets.layout import HEADER
from pibe_mcp.sheets.painter import Painter
from pibe_mcp.sheets.recent import Recent
from tests import samples

pytestmark = pytest.mark.anyio


def pixels(jpeg):
    return np.asarray(Image.open(io.BytesIO(jpeg)))


async def sheet_of(pibe, **arguments):
    return recall(pibe.collection.trail, (await pibe.call("browse", **arguments)).facts["sheet"])[0]


def afresh(pibe, sheet, handle="s1"):
    return Painter(pibe.collection.pictures).paint(sheet, handle)


@pytest.fixture
def drawn(monkeypatch):
    """The refs of the tiles that are drawn."""
    refs, drawing = [], painter.Drawing
    monkeypatch.setattr(painter, "Drawing", lambda tile, *more: refs.append(tile.ref) or drawing(tile, *more))
    return refs


@pytest.mark.parametrize("platform", ["linux", "darwin"])
@pytest.mark.parametrize("size", [(640, 46), (641, 48), (33, 49), (200, 128), (200, 129), (333, 1_100)])
def test_bands_give_the_pixels_of_a_picture_encoded_whole(size, platform, monkeypatch):
    width, height = size
    image = Image.fromarray(np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8))
    with monkeypatch.context() as patch:
        patch.setattr(bands, "sys", SimpleNamespace(platform=platform))
        jpeg = bands.extended(bands.encode(image.crop((0, 0, width, min(48, height)))), bands.below(image, 48), height)
    assert np.array_equal(pixels(jpeg), pixels(thumbnails.encode(image, bands.QUALITY)))


async def test_a_second_visit_draws_no_tile_and_has_its_own_title(pibe, drawn, monkeypatch):
    monkeypatch.setattr(painter, "TILE_BYTES", 0)
    ours, sheets = Painter(pibe.collection.pictures), [await sheet_of(pibe, subtree=True, page=n) for n in (1, 2)]
    first = [ours.paint(sheet, "s1") for sheet in sheets]
    drawn.clear()
    again = ours.paint(renamed := replace(sheets[0], title="Another title"), "s22")
    assert not drawn and again != first[0]
    assert again == afresh(pibe, renamed, "s22")


async def test_whatever_else_differs_on_a_sheet_is_drawn(pibe, drawn):
    sheet = await sheet_of(pibe)
    one, two, *rest = sheet.tiles
    changes = [{"name": "Boats"}, {"count": 7}, {"mark": "new"}, {"members": two.members}, {"image": two.image}]
    others = [replace(sheet, tiles=[replace(one, **change), two, *rest]) for change in changes]
    others.append(replace(sheet, tiles=[replace(one, box=two.box), replace(two, box=one.box), *rest]))
    others += [replace(sheet, headings=[("Before", HEADER)]), replace(sheet, height=sheet.height + 20)]
    drawn.clear()
    jpegs = [pibe.collection.painter.paint(other, "s1") for other in others]
    assert drawn == [one.ref] * len(changes)
    assert jpegs == [afresh(pibe, other) for other in others]


async def test_a_kept_sheet_shows_no_picture_that_has_changed_or_is_excluded(own, photos):
    sheet = await sheet_of(own, subtree=True)
    jpegs = [own.collection.painter.paint(sheet, "s1")]

    async def check():
        await own.collection.current()
        jpeg = own.collection.painter.paint(sheet, "s1")
        assert jpeg == afresh(own, sheet) and jpeg not in jpegs
        jpegs.append(jpeg)

    # So slight a change that it stays the same image.
    samples.save(photos / "green" / "00002.jpg", samples.picture(2).point(lambda value: value * 0.9))
    await own.scan()
    await check()
    (photos / ".pibeignore").write_text("red/")
    await check()


async def test_a_sheet_that_lacked_a_picture_is_not_kept(own, photos):
    sheet, pictures = await sheet_of(own, subtree=True), own.collection.pictures
    whole, ours = afresh(own, sheet), Painter(pictures)
    image = own.collection.visible.image_at(str(photos / "red" / "00000.jpg"))
    pictures.cache.erase([pictures.stamps([image])[image][0]])
    (photos / "red").rename(photos / "away")
    assert ours.paint(sheet, "s1") != whole
    (photos / "away").rename(photos / "red")
    assert ours.paint(sheet, "s1") == whole


def test_a_cache_drops_what_was_used_longest_ago_to_stay_within_its_bytes():
    cache = Recent(10)
    for key in "aabc":
        cache.keep(key, key.upper(), 3)
    cache.get("a")
    cache.keep("d", "D", 4)
    assert [cache.get(key) for key in "abcd"] == ["A", None, "C", "D"]
    cache.keep("e", "E", 11)
    assert not any(map(cache.get, "abcde"))
