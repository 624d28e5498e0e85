"""What is excluded stays so: in other collections, through renames, and when a rule can't be read."""

import asyncio
import json
import os
import shutil
import threading

import numpy as np
import pytest
from mcp import Client

from pibe_mcp.cli.main import run
from pibe_mcp.collection import folder as layout
from pibe_mcp.errors import PibeError
from pibe_mcp.exchange import copies
from pibe_mcp.scanning.choices import Choices, choose
from pibe_mcp.scanning.watching import kept_current
from pibe_mcp.server.server import build
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.state import create, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio


async def count(pibe, **choices):
    return (await scan_inline(pibe, **choices)).facts["images"]


async def count_in_a_new_collection(tmp_path, *folders):
    async with Pibe.open(tmp_path / f"new {len(os.listdir(tmp_path))}") as pibe:
        return await count(pibe, folders=folders, descriptor="color")


@pytest.mark.parametrize("rule", ["Private/", "PATH"])
async def test_an_exclusion_holds_in_every_collection_until_any_of_them_lifts_it(own, photos, tmp_path, rule):
    samples.library(photos / "red" / "Private", 4, first=100)
    samples.library(tmp_path / "Downloads", 2, first=200)
    rule = rule.replace("PATH", str(photos / "red" / "Private"))
    assert await count(own, exclude=[rule]) == 36
    assert await count_in_a_new_collection(tmp_path, photos / "red") == 6
    assert await count_in_a_new_collection(tmp_path, photos, tmp_path / "Downloads") == 38
    assert await count_in_a_new_collection(tmp_path, photos / "red" / "Private") == 0
    await own.backup(tmp_path / "backup")
    async with Pibe.open(tmp_path / "part") as part:
        assert await count(part, folders=[photos / "red"], descriptor="color") == 6
        assert await count(part, forget=[rule]) == 10
    # The backup still has the rule, and must not bring it back.
    async with Pibe.open(tmp_path / "backup") as backup:
        await backup.call("status")
    assert await count(own) == 40


def test_a_client_with_a_bare_environment_has_the_same_exclusions(photos, tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
        assert run(["scan", str(photos), "--descriptor", "color", "--exclude", "red/"]) == 0
    capsys.readouterr()
    assert run(["scan", str(photos), "--descriptor", "color", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["images"] == 30


@pytest.mark.parametrize("rule", ["path", "pattern", "ignore file", "files"])
@pytest.mark.parametrize("renamed", ["parent", "itself", "root"])
async def test_an_excluded_folder_stays_so_when_it_or_a_parent_is_renamed(photos, tmp_path, rule, renamed):
    private = photos / "2020" / "Private"
    samples.library(private, 4, first=100)
    rules = {"path": [str(private)], "pattern": ["2020/Private/"], "ignore file": [], "files": ["2020/Private/*/*.jpg"]}
    if rule == "ignore file":
        (photos / ".pibeignore").write_text("/2020/Private\n")
    async with Pibe.open(tmp_path / "collection") as pibe:
        assert await count(pibe, folders=[photos], exclude=rules[rule], descriptor="color") == 36
        moved = {"parent": private.parent, "itself": private, "root": photos}[renamed]
        for name in ("once", "twice"):
            old, moved = moved, moved.rename(moved.with_name(name))
            choices = {"folders": [moved], "forget": [str(old)]} if renamed == "root" else {}
            status = await scan_inline(pibe, **choices)
            assert (status.facts["images"], status.facts["doubts"]) == (36, 0)
        root = moved if renamed == "root" else photos
        assert await count_in_a_new_collection(tmp_path, root) == 36
        if (rule, renamed) == ("path", "root"):
            assert await count(pibe, forget=[str(root / "2020" / "Private")]) == 40
        elif rules[rule]:
            assert await count(pibe, forget=rules[rule]) == 40


async def test_a_renamed_folder_keeps_out_what_is_added_and_can_be_shown_by_its_new_name(own, photos):
    await scan_inline(own, exclude=["red/"])
    renamed = (photos / "red").rename(photos / "[z-a] secret")
    samples.save(renamed / "new.jpg", samples.picture(500))
    status = await scan_inline(own)
    assert (status.facts["images"], status.facts["unmatched_rules"]) == (30, 0)
    assert await count(own, forget=[str(renamed)]) == 37


async def test_a_photo_that_is_moved_out_of_an_excluded_folder_is_shown(own, photos):
    await scan_inline(own, exclude=["red/"])
    (photos / "red" / "00000.jpg").rename(photos / "shown.jpg")
    assert await count(own) == 31


async def test_deleting_an_excluded_folder_hides_neither_its_copies_nor_a_new_folder(own, photos):
    shutil.copytree(photos / "red", photos / "Private")
    await scan_inline(own, exclude=["Private/"])
    shutil.rmtree(photos / "Private")
    samples.library(photos / "Holiday", 2, first=100)
    status = await scan_inline(own)
    assert (status.facts["images"], status.facts["doubts"]) == (38, 0)


@pytest.mark.parametrize("answer", ["exclude", "forget"])
async def test_a_folder_that_may_be_an_excluded_one_from_another_disk_is_hidden_until_the_user_says(
    own, photos, answer
):
    await scan_inline(own, exclude=["red/"])
    shutil.copytree(photos / "red", photos / "copied")
    shutil.rmtree(photos / "red")
    status = await scan_inline(own)
    assert status.facts["images"] == 30 and "copied" in status.text and "--forget" in status.text
    status = await scan_inline(own, **{answer: [str(photos / "copied")]})
    assert (status.facts["images"], status.facts["doubts"]) == (30 if answer == "exclude" else 36, 0)


async def test_an_unreadable_ignore_file_hides_says_why_and_erases_nothing(own, photos, tmp_path):
    paths = [image["paths"][0] for image in (await state(own)).images.values()]
    np.save(tmp_path / "v.npy", np.random.default_rng(0).normal(size=(len(paths), 8)))
    (tmp_path / "paths.txt").write_text("\n".join(paths))
    await own.import_vectors(tmp_path / "v.npy", tmp_path / "paths.txt")
    await own.change(create("Album", ["i1", "i36"]))
    before, ranking = await state(own), (await own.call("search", like=["i1"])).facts["tiles"]
    (photos / ".pibeignore").write_bytes("Café/\n".encode("cp1252"))
    status = await scan_inline(own)
    assert status.facts["images"] == 0 and "is not UTF-8" in status.text and str(photos) in status.text
    (photos / ".pibeignore").write_text("Café/\n", encoding="utf-8")
    assert (await state(own)).data == before.data
    await scan_inline(own)
    assert (await state(own)).data == before.data
    assert (await own.call("search", like=["i1"])).facts["tiles"] == ranking


async def test_a_change_made_while_pictures_are_hidden_counts_only_those_in_sight_and_loses_none(own, photos):
    now = await state(own)
    reds, blues = now.in_folder("red"), now.in_folder("blue")
    await own.change(create("Album", [*reds, *blues]), create("Other", []), {"do": "tag", "tag": "t", "images": reds})
    (photos / "red" / ".pibeignore").write_bytes(b"\xff")
    assert "6 images" in (await own.change({"do": "move_cluster", "cluster": "Album", "to": "Other"})).text
    assert await count(own) == 30
    (photos / "red" / ".pibeignore").unlink()
    await scan_inline(own)
    now = await state(own)
    assert now.albums() == {"Other": {*reds, *blues}} and all(now.images[red]["tags"] == ["t"] for red in reds)
    await own.verify(recompute=True)


async def test_an_unreadable_register_shows_nothing_and_its_next_step_works(own):
    await scan_inline(own, exclude=["red/"])
    layout.register_path().write_text("{")
    with pytest.raises(PibeError, match="can't tell what you have excluded.*delete it"):
        await own.call("browse")
    layout.register_path().unlink()
    assert await count(own) == 30


async def test_a_forgotten_folder_is_erased_but_what_is_also_elsewhere_stays(own, photos, tmp_path):
    extra = tmp_path / "extra"
    samples.library(extra, 3, first=100)
    shutil.copyfile(photos / "red" / "00000.jpg", extra / "copy.jpg")
    await scan_inline(own, [extra])
    await own.change(create("Album", ["c0"]))
    assert await count(own, forget=[str(extra)]) == 36
    assert b"extra" not in (own.collection.folder / "catalog.sqlite").read_bytes()
    await scan_inline(own, [extra])
    assert len((await state(own)).members("Album")) == 39


@pytest.mark.parametrize("typed", ["Privat/", "privte", "2021/Private", "PHOTOS/Private"])
async def test_a_mistyped_exclusion_is_refused_before_anything_is_scanned(photos, tmp_path, typed):
    samples.library(photos / "2020" / "Private", 2, first=100)
    async with Pibe.open(tmp_path / "collection") as pibe:
        with pytest.raises(PibeError, match="matches nothing. Did you mean.*2020/Private"):
            await scan_inline(pibe, [photos], exclude=[typed.replace("PHOTOS", str(photos))], descriptor="color")
        assert not pibe.collection.settings.roots


async def test_a_rule_that_matches_nothing_is_reported_and_named_only_to_the_user(own, photos):
    (photos / ".pibeignore").write_text("Diary/\nblue/\n!keep\n")
    status = await scan_inline(own, exclude=["*.png", "red/", "red/00000.jpg"])
    (line,) = (line for line in status.text.splitlines() if "match nothing" in line)
    assert "*.png" in line and "Diary/" in line and status.facts["unmatched_rules"] == 2
    async with Client(build(own.collection)) as client:
        text = (await client.call_tool("status", {})).content[0].text
    assert "match nothing: 2" in text and "Diary" not in text


async def test_scan_does_not_tell_whether_a_private_name_exists(own, photos):
    await scan_inline(own, exclude=["red/"])
    async with Client(build(own.collection)) as client:
        answers = {
            (await client.call_tool("scan", {"folders": [str(photos / name)]})).content[0].text
            for name in ("red", "red/00000.jpg", "red/absent.jpg", "absent")
        }
    assert len(answers) == 1


async def test_a_server_for_one_folder_stops_answering_when_its_collection_gains_another(own, photos, tmp_path):
    own.collection.served = [str(photos)]
    samples.library(tmp_path / "Family", 2, first=100)
    async with Pibe.open(own.collection.folder) as other:
        await scan_inline(other, [tmp_path / "Family"])
    with pytest.raises(PibeError, match="holds other folders") as refusal:
        await own.call("browse")
    assert "Family" not in str(refusal.value)


async def test_a_jobs_result_is_not_repeated_after_an_exclusion(own, monkeypatch):
    red = (await state(own)).in_folder("red")[0]
    async with asyncio.timeout(60), Client(build(own.collection)) as client:
        with monkeypatch.context() as patch:
            patch.setattr("pibe_mcp.service.dispatch.PATIENCE_SECONDS", 0)
            assert "job" in (await client.call_tool("look", {"images": [red]})).meta["pibe"]
        await own.collection.jobs.recent[0].task
        assert "00000.jpg" in (await client.call_tool("status", {})).content[0].text
        choose(own.collection, Choices(exclude=["red/"]))
        text = (await client.call_tool("status", {})).content[0].text
    assert "00000.jpg" not in text and "Job j1 (look) is done" in text


@pytest.mark.parametrize("cause", ["an exclusion", "a cancellation"])
async def test_a_running_export_is_stopped_and_leaves_nothing(own, monkeypatch, cause):
    began, write = threading.Event(), copies.write

    def endless(*arguments, progress, **options):
        write(*arguments, progress=progress, **options)
        began.set()
        while not threading.Event().wait(0.01):
            progress(1, 2)

    monkeypatch.setattr(copies, "write", endless)
    async with asyncio.timeout(60), Client(build(own.collection)) as client:
        export = asyncio.create_task(client.call_tool("export", {"format": "copies"}))
        await asyncio.to_thread(began.wait)
        if cause == "an exclusion":
            choose(own.collection, Choices(exclude=["red/"]))
            assert "excluded while this ran" in (await export).content[0].text
        else:
            export.cancel()
            while "(export) was cancelled" not in (await client.call_tool("status", {})).content[0].text:
                await asyncio.sleep(0.01)
    assert not list((own.collection.folder / "exports").iterdir())


async def test_a_scan_of_very_deep_folders_with_an_exclusion_and_a_deleted_photo(own, photos):
    deep = photos
    for _ in range(1_200):
        (deep := deep / "d").mkdir()
    try:
        samples.picture(500).save(deep / "deep.jpg")
        assert await count(own, exclude=["red/"]) == 31
        (deep / "deep.jpg").unlink()
        assert (await scan_inline(own)).facts["missing"] == 1
        assert await count(own, exclude=["/d"]) == 30
    finally:
        # Python's own ways of deleting a tree are recursive.
        while deep != photos:
            shutil.rmtree(deep)
            deep = deep.parent


async def test_one_rule_may_be_given_as_a_text(own):
    assert await count(own, exclude="red/") == 30


async def test_a_running_server_erases_what_another_collection_excludes(own, photos, tmp_path):
    async def settled(**wanted):
        while not (await own.call("status")).facts.items() >= {"scanning": False, **wanted}.items():
            await asyncio.sleep(0.05)

    async with asyncio.timeout(90), kept_current(own.collection):
        await settled(images=36)
        async with Pibe.open(tmp_path / "other") as other:
            await scan_inline(other, [photos], exclude=["red/"], descriptor="color")
        await settled(images=30, hidden=0)


async def test_a_preview_that_took_a_name_from_an_excluded_folder_is_neither_shown_nor_committed(own, photos):
    (photos / "Secret").mkdir()
    shutil.copy(photos / "red" / "00000.jpg", photos / "Secret")
    await scan_inline(own)
    preview = (await own.import_folders()).facts["preview"]
    assert "Secret" in (await own.call("browse", preview=preview)).text
    (photos / ".pibeignore").write_text("Secret/\n")
    for refusal in ("exclusions have changed", "it has expired"):
        for tool in ("browse", "preview", "commit"):
            with pytest.raises(PibeError, match=refusal):
                await own.call(tool, preview=preview)
        await scan_inline(own)
