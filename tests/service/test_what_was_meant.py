"""A table's hashes, filler values, and next steps that work."""

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.state import create, refs, state

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("original", ["renamed", "gone"])
async def test_an_exported_table_never_files_another_picture_under_an_old_name(own, photos, tmp_path, original):
    path = photos / "red" / "00000.jpg"
    await own.change(create("A", [(await state(own)).at(path)]))
    await own.call("export", format="csv", to=str(table := tmp_path / "table.csv"))
    path.rename(kept := (photos if original == "renamed" else tmp_path) / "kept.jpg")
    samples.save(path, samples.picture(88))
    async with Pibe.open(tmp_path / "other") as other:
        await other.scan(photos, descriptor="color")
        if original == "gone":
            with pytest.raises(PibeError, match=r"1 file whose content .*00000\.jpg"):
                await other.import_table(table)
        else:
            await other.call("commit", preview=(await other.import_table(table)).facts["preview"])
            now = await state(other)
            assert now.albums() == {"A": {now.at(kept)}}


async def test_status_offers_the_new_photos_only_if_there_are_some(own, photos):
    await own.change(create("A", ["i1"]))
    await own.scan(exclude=["red/"])
    assert "added_after" not in (await own.call("status")).text
    samples.library(photos, 6, first=102)
    await own.scan()
    assert (await own.call("status")).facts["added_after"] == "e2"


async def test_a_repeated_commit_names_a_way_back_that_works(own):
    await own.change(create("A", ["i1"]))
    assert "undo event=e2" in (await own.call("commit", preview="p1")).text
    await own.change(create("B", ["i2"]))
    assert 'back: preview {"do": "revert", "event": "e2"}' in (await own.call("commit", preview="p1")).text


async def test_zeros_and_blank_refs_are_not_given(own):
    root = refs(await own.call("browse"))
    assert refs(await own.call("browse", point=[0, 0], where={"near": [0, 0, 0]})) == root
    await own.change(create("A", ["i1", "", None]))
    assert (await state(own)).albums() == {"A": {"i1"}}
    with pytest.raises(PibeError, match="has no condition"):
        await own.change({"do": "create", "name": "B", "where": {"near": [0, 0, 0]}})
