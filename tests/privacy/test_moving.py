"""Exclusions hold while folders, drives and collections move, and erase nothing that is public."""

import asyncio
import os
import shutil

import pytest

from pibe_mcp.cli.main import run
from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.privacy.test_exclusions import count, count_in_a_new_collection
from tests.state import state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio


async def shown(pibe):
    return len((await state(pibe)).images)


async def test_lifting_a_rule_in_one_library_leaves_the_same_rule_of_another(own, tmp_path):
    samples.library(tmp_path / "work", 6, first=100)
    await scan_inline(own, exclude=["/red"])
    async with Pibe.open(tmp_path / "other") as other:
        assert await count(other, folders=[tmp_path / "work"], exclude=["/red"], descriptor="color") == 5
        assert await count(other, forget=["/red"]) == 6
    assert await count(own) == 30


@pytest.mark.parametrize("rule", ["red/", "PATH", "*0.jpg", "an ignore file above"])
async def test_a_library_that_moves_to_another_disk_keeps_rules_that_are_not_its_own(own, photos, tmp_path, rule):
    if rule == "an ignore file above":
        (tmp_path / ".pibeignore").write_text("/photos/red/\n")
    else:
        async with Pibe.open(tmp_path / "other") as other:
            await scan_inline(other, [photos], exclude=[rule.replace("PATH", str(photos / "red"))], descriptor="color")
    left = await count(own)
    shutil.copytree(photos, tmp_path / "disk" / "new")
    shutil.rmtree(photos)
    assert await count(own, folders=[tmp_path / "disk" / "new"], forget=[str(photos)]) == left < 36


@pytest.mark.parametrize("leaves", ["nothing", "an empty folder"])
@pytest.mark.parametrize("how", ["a line", "an unreadable file", "a move"])
async def test_what_is_hidden_stays_so_when_its_drive_is_unplugged(own, photos, tmp_path, how, leaves):
    if how == "a move":
        (photos / ".pibeignore").write_text("vault/\n")
        (photos / "red").rename(photos / "vault")
    else:
        (photos / "red" / ".pibeignore").write_bytes(b"*\n" if how == "a line" else b"\xff")
    assert await shown(own) == 30
    photos.rename(tmp_path / "away")
    if leaves == "an empty folder":
        photos.mkdir()
    async with Pibe.open(own.collection.folder, read_only=True) as other:
        assert await shown(other) == await shown(own) == await count(own) == 30


async def test_an_unplugged_drive_with_an_excluded_backup_is_missing_and_not_erased(own, photos, tmp_path):
    shutil.copytree(photos, tmp_path / "home" / "Backup")
    samples.library(tmp_path / "home", 1, first=100)
    await scan_inline(own, [tmp_path / "home"], exclude=["Backup/"])
    photos.rename(tmp_path / "away")
    photos.mkdir()
    for _ in range(2):
        facts = (await scan_inline(own)).facts
        assert (facts["images"], facts["missing"]) == (37, 36)


async def test_a_photo_that_moves_to_an_excluded_folder_beside_the_collections_own_is_hidden(own, photos, tmp_path):
    await scan_inline(own, exclude=["blue/"])
    async with Pibe.open(tmp_path / "part") as part:
        assert await count(part, folders=[photos / "red"], descriptor="color") == 6
        (photos / "red" / "00000.jpg").rename(photos / "blue" / "moved.jpg")
        assert await shown(part) == await count(part) == 5


@pytest.mark.parametrize("rule", ["2020/Private", "2020/Private/*", "2020/Private/0.jpg", "*.jpeg"])
@pytest.mark.parametrize("renamed", ["2020/Private", "2020"])
async def test_a_rename_is_followed_although_the_files_were_changed_since(own, photos, rule, renamed):
    secret = samples.save(photos / "2020" / "Private" / ("0.jpeg" if "jpeg" in rule else "0.jpg"), samples.picture(500))
    assert await count(own, exclude=[rule]) == 36
    samples.save(secret, samples.picture(500), camera="Retagged")
    if "0.jpg" not in rule:
        samples.save(secret.with_stem("later"), samples.picture(501))
    (photos / renamed).rename((photos / renamed).with_name("renamed"))
    (photos / renamed).mkdir()
    assert await count(own) == 36


async def test_an_empty_excluded_folder_that_is_filled_and_moved_is_hidden(own, photos):
    (photos / "Private").mkdir()
    await scan_inline(own, exclude=["/Private"])
    samples.save(photos / "Private" / "0.jpg", samples.picture(500))
    (photos / "Private").rename(photos / "red" / "Mine")
    assert await count(own) == 36


@pytest.mark.parametrize("how", ["renamed", "copied and deleted"])
async def test_a_new_collection_on_a_library_that_moved_has_its_exclusions(own, photos, tmp_path, how):
    left = await count(own, exclude=["*0.jpg" if how == "renamed" else "red/"])
    if how == "renamed":
        photos.rename(tmp_path / "moved")
    else:
        shutil.copytree(photos, tmp_path / "moved")
        shutil.rmtree(photos)
    assert await count_in_a_new_collection(tmp_path, tmp_path / "moved") == left < 36


async def test_a_followed_rename_travels_with_a_backup(own, photos, tmp_path, monkeypatch):
    await scan_inline(own, exclude=["red/"])
    (photos / "red").rename(photos / "renamed")
    await scan_inline(own)
    await own.backup(tmp_path / "backup")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "another machine"))
    async with Pibe.open(tmp_path / "backup") as backup:
        assert await count(backup) == 30
        assert await count(backup, forget=["red/"]) == 36


async def test_removing_its_line_lifts_an_exclusion_that_followed_a_rename(own, photos):
    (photos / ".pibeignore").write_text("red/\n")
    await scan_inline(own)
    (photos / "red").rename(photos / "renamed")
    assert await count(own) == 30
    (photos / ".pibeignore").write_text("\n")
    assert await count(own) == 36


async def test_what_an_excluded_sidecar_said_is_hidden_at_once(own, photos):
    (photos / "red" / "00000.xmp").write_text(samples.SIDECAR)
    await scan_inline(own)
    assert "Ruins" in str((await state(own)).data)
    (photos / ".pibeignore").write_text("*.xmp\n")
    assert "Ruins" not in str((await state(own)).data)


@pytest.mark.parametrize("scans_between", [False, True])
async def test_a_deleted_photo_is_excluded_with_its_folder_under_the_new_name(own, photos, scans_between):
    (photos / "red" / "00000.jpg").unlink()
    await scan_inline(own)
    (photos / "red").rename(photos / "Private")
    if scans_between:
        await scan_inline(own)
    assert await count(own, exclude=["Private/"]) == 30


async def test_a_folder_inside_another_cannot_be_forgotten(own, photos):
    await scan_inline(own, [photos / "red"])
    with pytest.raises(PibeError, match="would hide nothing.*--exclude"):
        await scan_inline(own, forget=[str(photos / "red")])


async def test_a_repair_shows_no_picture_whose_file_it_does_not_find_in_sight(own, photos, tmp_path):
    reds = [int(ref[1:]) for ref in (await state(own)).in_folder("red")]
    folder = shutil.copytree(own.collection.folder, tmp_path / "copy")
    (photos / ".pibeignore").write_text("red/\n")
    os.truncate(folder / "catalog.sqlite", 0)
    command = ["scan", str(photos), "--repair", "--descriptor", "color", "--collection", str(folder)]
    assert await asyncio.to_thread(run, command) == 0
    async with Pibe.open(folder) as pibe:
        await pibe.call("status")
        assert not await asyncio.to_thread(pibe.collection.pictures.fetch, reds, 320)
