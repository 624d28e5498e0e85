"""Rulings on groups, through all that can happen to a log and a library."""

import io
import json
import shutil
from unittest.mock import patch

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import near_duplicates
from pibe_mcp.service.api import Pibe
from tests.duplicates.libraries import copy, dismiss, groups, removable, scanned, settle, smaller, view, write
from tests.state import create, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
EXACT, RESIZED = (
    ("exact", {"a.jpg": "best", "a copy.jpg": "extra"}),
    ("resized", {"b.jpg": "best", "b small.jpg": "extra"}),
)


@pytest.fixture
async def sheet(pibe, lib):
    """Its first group is of exact copies, and its second of resized ones."""
    copy(write(lib / "keepsakes" / "a.jpg", view(1)), lib / "spares" / "a copy.jpg")
    smaller(write(lib / "keepsakes" / "b.jpg", view(2)), lib / "spares" / "b small.jpg")
    assert await scanned(pibe, lib) == [EXACT, RESIZED]
    return (await pibe.call("duplicates")).facts["sheet"]


async def test_a_move_does_not_make_the_fingerprints_be_searched_again_and_a_new_copy_does(pibe, lib, sheet):
    with patch.object(near_duplicates, "candidates", wraps=near_duplicates.candidates) as searches:
        await pibe.change(create("Keepsakes", ["i1"]))
        assert await groups(pibe) == [EXACT, RESIZED] and searches.call_count == 0
        smaller(lib / "keepsakes" / "b.jpg", lib / "b again.jpg", quality=50)
        assert (await scanned(pibe, lib))[1] == ("resized", RESIZED[1] | {"b again.jpg": "extra"})
        assert searches.call_count == 1


async def names(pibe):
    return [path.name for path in (await removable(pibe))[0]]


@pytest.mark.parametrize(("rule", "listed"), [(settle, ["a copy.jpg", "b small.jpg"]), (dismiss, [])])
async def test_a_ruling_outlasts_rescans_rebuilds_and_restarts_and_the_log_holds_no_path(
    pibe, lib, sheet, rule, listed
):
    assert await names(pibe) == []
    await pibe.change(rule(sheet))
    write(lib / "new.jpg", view(3))
    await scan_inline(pibe, rebuild=True)
    shutil.rmtree(pibe.collection.folder / "cache")
    async with Pibe.open(pibe.collection.folder) as again:
        assert await groups(again) == [] and await names(again) == listed
        facts = (await again.call("duplicates", all=True)).facts
        assert [group["decision"] for group in facts["groups"]] == ["settled" if listed else "dismissed"] * 2
        assert facts["settled"] + facts["dismissed"] == 2 and facts["extras"] == len(listed)
        await again.verify(recompute=True)
    log = (pibe.collection.folder / "log.sqlite").read_bytes()
    assert not any(word in log for word in (b"keepsakes", b"spares", b".jpg"))


@pytest.mark.parametrize("rule", [settle, dismiss])
async def test_a_copy_that_arrives_later_is_offered_and_not_listed(pibe, lib, sheet, rule):
    await pibe.change(rule(sheet))
    before = await names(pibe)
    copy(lib / "keepsakes" / "a.jpg", lib / "a again.jpg")
    smaller(lib / "keepsakes" / "b.jpg", lib / "b again.jpg", quality=50)
    found = await scanned(pibe, lib)
    assert found == [(kind, roles | {f"{next(iter(roles))[0]} again.jpg": "extra"}) for kind, roles in (EXACT, RESIZED)]
    assert await names(pibe) == before


async def test_so_is_one_that_arrives_after_the_extras_were_removed(pibe, lib, sheet):
    await pibe.change(settle(sheet))
    for path in (await removable(pibe))[0]:
        path.unlink()
    assert await removable(pibe) == ([], []) and await scanned(pibe, lib, all=True) == []
    shutil.copy2(lib / "keepsakes" / "a.jpg", lib / "a again.jpg")
    assert await scanned(pibe, lib) == [("exact", {"a.jpg": "best", "a again.jpg": "extra"})]
    assert await names(pibe) == []


async def test_a_group_that_grew_after_its_sheet_was_shown_stays_open(pibe, lib, sheet):
    copy(lib / "keepsakes" / "a.jpg", lib / "a again.jpg")
    await scanned(pibe, lib)
    preview = await pibe.call("preview", actions=[settle(sheet)])
    assert preview.facts["summary"] == "Settled 1 group of duplicates" and f"{sheet}.1" in preview.text


async def test_one_group_is_ruled_on_by_its_ref_or_an_image_and_bulk_rulings_spare_it(pibe, lib, sheet):
    await pibe.change(dismiss(f"{sheet}.1"))
    assert await groups(pibe) == [RESIZED]
    await pibe.change(settle(sheet))
    assert await names(pibe) == ["b small.jpg"]
    with pytest.raises(PibeError, match="no open group"):
        await pibe.change(settle("c0"))
    await pibe.change(settle(f"{sheet}.1"), dismiss((await state(pibe)).at(lib / "keepsakes" / "b.jpg")))
    assert await names(pibe) == ["a copy.jpg"]


async def test_except_and_where_narrow_a_ruling(pibe, lib, sheet):
    original = (await state(pibe)).at(lib / "keepsakes" / "b.jpg")
    for fields in ({"except": [f"{sheet}.2"]}, {"except": [original]}, {"where": {"file": "a copy"}}):
        event = (await pibe.change(settle(sheet, **fields))).facts["event"]
        assert await groups(pibe) == [RESIZED]
        await pibe.call("undo", event=event)


async def test_the_user_picks_the_one_to_keep_by_image_file_or_folder(pibe, lib, sheet):
    small = (await state(pibe)).at(lib / "spares" / "b small.jpg")
    await pibe.change({"do": "settle", "image": small}, settle(f"{sheet}.1", text=str(lib / "spares" / "a copy.jpg")))
    assert await names(pibe) == ["a.jpg", "b.jpg"]
    await pibe.change(settle(f"{sheet}.1", f"{sheet}.2", text="keepsakes"))
    assert await names(pibe) == ["a copy.jpg", "b small.jpg"]
    await pibe.change(settle(f"{sheet}.1", text="spares"))
    copy(lib / "keepsakes" / "a.jpg", lib / "1.jpg")
    assert (await scanned(pibe, lib))[0][1] == {"a copy.jpg": "best", "a.jpg": "extra", "1.jpg": "extra"}


async def test_bad_rulings_are_refused(pibe, lib, sheet):
    small = (await state(pibe)).at(lib / "spares" / "b small.jpg")
    for action, message in [
        ({"do": "settle"}, "needs `images`"),
        ({"do": "dismiss"}, "needs `images`"),
        (settle(f"{sheet}.3"), "no group 3"),
        (settle(f"{sheet}.1", image=small), "can't be the one to keep"),
        (settle(sheet, text="nowhere"), "can't be the one to keep"),
        (dismiss(sheet, image=small), "does not belong"),
    ]:
        with pytest.raises(PibeError, match=message):
            await pibe.change(action)
    assert await groups(pibe) == [EXACT, RESIZED]


async def test_a_ruling_is_undone_redone_and_reverted_and_a_rival_preview_goes_stale(pibe, sheet):
    rival = (await pibe.call("preview", actions=[dismiss(sheet)])).facts["preview"]
    event = (await pibe.change(settle(sheet))).facts["event"]
    with pytest.raises(PibeError, match="stale"):
        await pibe.call("commit", preview=rival)
    await pibe.call("undo")
    assert await groups(pibe) == [EXACT, RESIZED] and await names(pibe) == []
    await pibe.call("redo")
    await pibe.change(create("Later", ["i1"]), dismiss(f"{sheet}.1"))
    await pibe.change({"do": "revert", "event": event})
    assert await groups(pibe) == [RESIZED] and await names(pibe) == []
    await pibe.verify(recompute=True)


async def test_a_replay_carries_rulings_to_a_library_with_other_names_and_ids(pibe, lib, sheet, tmp_path):
    await pibe.change(settle(f"{sheet}.1"), settle(f"{sheet}.2", text="spares"))
    await pibe.call("export", format="history_jsonl", to=str(tmp_path / "log.jsonl"))
    for number, path in enumerate(sorted(lib.rglob("*.jpg"), reverse=True)):
        copy(path, tmp_path / "there" / f"{number} {path.name}")
    async with Pibe.open(tmp_path / "other") as other:
        assert len(await scanned(other, tmp_path / "there")) == 2
        assert (await other.replay(tmp_path / "log.jsonl")).facts["report"] == []
        assert await groups(other) == [] and await names(other) == ["1 a copy.jpg", "2 b.jpg"]


async def test_a_ruling_is_hidden_with_an_excluded_image_and_holds_again_when_that_returns(pibe, lib, sheet):
    keeper = (await state(pibe)).at(lib / "keepsakes" / "b.jpg")
    await pibe.change(settle(sheet))
    (lib / ".pibeignore").write_text("keepsakes/\n")
    for _ in range(2):
        assert await groups(pibe, all=True) == [] and await names(pibe) == []
        await pibe.write(history := io.StringIO(), format="history_jsonl")
        (line,) = (line for line in map(json.loads, history.getvalue().splitlines()) if line["kind"] == "change")
        assert keeper[1:] not in line["images"] and [g["topic"] for g in line["intent"]["steps"][0]["ruled"]] == [
            "exact"
        ]
        await scan_inline(pibe)
    (lib / ".pibeignore").unlink()
    assert await scanned(pibe, lib) == [] and await names(pibe) == ["a copy.jpg", "b small.jpg"]


async def test_a_groups_ref_stands_for_its_extras_and_never_for_an_original(pibe, lib, sheet):
    assert "Don't tag" in (await pibe.call("duplicates")).text
    await pibe.change(
        {"do": "tag", "tag": "extra", "images": [f"{sheet}.2"]}, {"do": "tag", "tag": "x", "images": [sheet]}
    )
    with pytest.raises(PibeError):
        await pibe.change({"do": "tag", "tag": "extra", "images": [f"{sheet}.1"]})
    tagged = [image["paths"] for image in (await state(pibe)).images.values() if image["tags"]]
    assert tagged == [[str(lib / "spares" / "b small.jpg")]]


async def test_a_tally_tells_a_ruling_from_its_end(pibe, sheet):
    settled = (await pibe.change(settle(sheet))).facts["event"]
    undone = (await pibe.call("undo")).facts["event"]
    first, second = [(await pibe.call("history", event=event)).text for event in (settled, undone)]
    assert "opened again" not in first and "duplicates opened again" in second
