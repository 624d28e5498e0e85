"""Damage, full disks and limits: each heals or gets a clear error."""

import asyncio
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests.state import create, state

pytestmark = pytest.mark.anyio
FIXTURES = Path(__file__).parents[2] / "fixtures"
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")


@pytest.fixture
async def head(collection):
    """Five events and a snapshot, in a collection that is closed again."""
    async with Pibe.open(collection) as pibe:
        for number in range(1, 5):
            await pibe.change(create(f"Album {number}", [f"i{number}"]), reason="tidy")
        await pibe.collection.timeline.snapshot()
        return (await pibe.verify()).facts


def tamper(collection, script):
    with closing(sqlite3.connect(collection / "log.sqlite")) as db:
        db.executescript(f"DROP TRIGGER no_update; DROP TRIGGER no_delete; {script}")


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        ("UPDATE events SET header = replace(header, 'tidy', 'lies') WHERE seq >= 3", "e3 was altered"),
        ("UPDATE events SET outcome = replace(outcome, 'Album', 'Other') WHERE seq = 5", "e5 was altered"),
        ("DELETE FROM events WHERE seq = 2", "e2 was removed"),
        (
            "UPDATE events SET seq = -seq WHERE seq IN (3, 4); UPDATE events SET seq = 7 + seq WHERE seq < 0",
            "e3 is out of order",
        ),
        ("DELETE FROM mentions WHERE ref = 'i2' AND seq = 3", "e3 concerns was altered"),
    ],
)
async def test_verify_names_the_first_event_that_was_tampered_with(collection, head, script, finding):
    tamper(collection, script)
    async with Pibe.open(collection) as pibe:
        with pytest.raises(PibeError, match=finding):
            await pibe.verify()


async def test_only_a_noted_hash_shows_that_the_end_was_cut_off(collection, head):
    tamper(collection, "DELETE FROM events WHERE seq = 5")
    async with Pibe.open(collection) as pibe:
        assert (await pibe.verify()).facts["head"] == "e4"
        with pytest.raises(PibeError, match="cut off"):
            await pibe.verify(head["hash"])


async def test_recompute_names_the_first_event_that_comes_out_differently(collection, head, monkeypatch):
    monkeypatch.setattr("pibe_mcp.tree.clusterers.ward.Ward.grow", lambda _, points, seed: np.arange(len(points)))
    async with Pibe.open(collection) as pibe:
        await pibe.verify()
        with pytest.raises(PibeError, match="e1 is the first event"):
            await pibe.verify(recompute=True)


async def test_a_collection_opens_without_clustering_photos_or_caches(own, photos, monkeypatch):
    await own.scan(preset="paper")
    first, second = (await state(own)).children("c0")[:2]
    digest = (await own.change({"do": "move_cluster", "cluster": first, "to": second})).facts["digest"]
    shutil.rmtree(photos)
    shutil.rmtree(own.collection.folder / "cache")
    for method in (
        "sklearn.cluster.KMeans.fit",
        "pibe_mcp.tree.clusterers.kmeans.KMeans.grow",
        "pibe_mcp.tree.clusterers.ward.Ward.grow",
    ):
        monkeypatch.setattr(method, lambda *_, **__: pytest.fail("clustered"))
    async with Pibe.open(own.collection.folder) as pibe:
        assert (await state(pibe)).digest == digest and (await pibe.call("browse")).jpeg


@pytest.mark.parametrize("name", ["cache/snapshots/5.npz", "cache/thumbnails.sqlite", "trail.sqlite", "cache"])
@pytest.mark.parametrize("damage", ["garbled", "one bit", "deleted"])
async def test_a_damaged_or_deleted_cache_heals(collection, head, name, damage):
    async def root_sheet():
        async with Pibe.open(collection) as pibe:
            reply = await pibe.call("browse")
            assert (await state(pibe)).digest == head["digest"]
            return reply.facts["tiles"], len(reply.jpeg) // 2_000

    tiles, weight = await root_sheet()
    for path in [p for p in (collection / name).rglob("*") if p.is_file() and p.stat().st_size] or [collection / name]:
        data = bytearray(path.read_bytes())
        data[len(data) // 3 if path.suffix == ".npz" else 0] ^= 1
        path.unlink() if damage == "deleted" else path.write_bytes(data if damage == "one bit" else data[::-1])
    assert await root_sheet() == (tiles, pytest.approx(weight, abs=1))


@pytest.mark.parametrize("damage", ["garbled", "emptied", "altered", "newer"])
async def test_a_damaged_or_newer_log_is_refused_and_never_overwritten(collection, head, template, damage):
    log = collection / "log.sqlite"
    shutil.rmtree(collection / "cache")
    if damage in ("garbled", "emptied"):
        log.write_bytes(log.read_bytes()[::-1] * (damage == "garbled"))
    else:
        tamper(
            collection,
            "PRAGMA user_version = 2" if damage == "newer" else "UPDATE events SET intent = '{}' WHERE seq = 3",
        )
    data = log.read_bytes()
    with pytest.raises(PibeError, match="Upgrade pibe-mcp" if damage == "newer" else "damaged.*backup"):
        async with Pibe.open(collection) as pibe:
            await pibe.scan(template / "photos")
    assert log.read_bytes() == data


@pytest.mark.parametrize("how", ["flag", "permissions"])
async def test_a_read_only_collection_can_be_browsed_and_nothing_is_written(collection, head, monkeypatch, how):
    def on_disk():
        return {path: path.read_bytes() for path in collection.rglob("*") if path.is_file()}

    files = on_disk()
    if how == "permissions":
        # The superuser may write anywhere, so the answer that others get is given here.
        monkeypatch.setattr(os, "access", lambda *_: False)
    async with Pibe.open(collection, read_only=how == "flag") as pibe:
        sheet = (await pibe.call("browse")).facts["sheet"]
        assert (await pibe.call("browse", sheet=sheet, point=[99, 99])).jpeg
        for tool, arguments in (
            ("preview", {"actions": [create("X", ["i9"])]}),
            ("undo", {}),
            ("scan", {}),
            ("mark", {"name": "x"}),
        ):
            with pytest.raises(PibeError, match="read-only"):
                await pibe.call(tool, **arguments)
    assert on_disk() == files


def limited(collection, limits, code):
    """Run code against `pibe` in a process with resource limits."""
    program = (
        "import asyncio, resource\nfrom pibe_mcp.service.api import Pibe\nfrom pibe_mcp.errors import PibeError\n"
        f"async def main():\n async with Pibe.open({str(collection)!r}) as pibe:\n  await pibe.call('status')\n"
        f"  for name, limit in {limits!r}.items(): resource.setrlimit(getattr(resource, name), (limit, limit))\n"
        f"  try: {code}\n  except PibeError as error: print(error)\n"
        "  print((await pibe.call('browse')).facts['head'])\nasyncio.run(main())"
    )
    done = subprocess.run(
        [sys.executable, "-c", program],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@posix
async def test_when_no_file_can_grow_a_write_fails_cleanly_and_browsing_goes_on(collection, head):
    output = await asyncio.to_thread(
        limited, collection, {"RLIMIT_FSIZE": 0}, f"await pibe.change({create('X', ['c0'])!r})"
    )
    assert "free space" in output and output.endswith("e5\n")
    async with Pibe.open(collection) as pibe:
        assert (await pibe.verify()).facts == head
        await pibe.change(create("X", ["c0"]))


async def test_a_full_disk_is_named_and_the_commit_can_be_retried(pibe):
    preview = (await pibe.call("preview", actions=[create("X", ["c0"])], reason="r" * 2_000)).facts["preview"]
    writer = pibe.collection.store._writer
    await writer.execute_fetchall("PRAGMA max_page_count = 1")
    with pytest.raises(PibeError, match="is full. Nothing was lost"):
        await pibe.call("commit", preview=preview)
    await writer.execute_fetchall("PRAGMA max_page_count = 1000000")
    assert (await pibe.call("commit", preview=preview)).facts["event"] == "e2"
    await pibe.verify()


@posix
@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ("[{'do': 'dissolve', 'cluster': 'c1'}] * 2_000_000", "at most 200 items"),
        ("[{'do': 'create', 'name': 'X', 'images': ['i1'] * 5_000_000}]", "at most 10000 items"),
        ("[{'do': 'create', 'name': 'X', 'images': ['c0'] * 10_000}] * 200", "10,000 refs"),
        ("[{'do': 'create', 'name': 'x' * 50_000_000}]", "at most 120 characters"),
        (
            "[{'do': 'create', 'name': f'n{i}', 'under': f'n{i - 1}' if i else 'c0'} for i in range(200)]",
            "more than 64 deep",
        ),
    ],
    ids=["actions", "refs", "refs in all", "name", "depth"],
)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(collection, actions, message):
    output = limited(
        collection, {"RLIMIT_DATA": 600 * 2**20, "RLIMIT_CPU": 12}, f"await pibe.call('preview', actions={actions})"
    )
    assert message in output and output.endswith("e1\n")


@pytest.mark.parametrize("stored", sorted(FIXTURES.glob("format-*")), ids=lambda path: path.name)
async def test_every_released_format_opens_to_the_same_digests(stored, tmp_path):
    expected = json.loads((stored / "expected.json").read_text(encoding="utf-8"))
    async with Pibe.open(shutil.copytree(stored / "collection", tmp_path / "copy")) as pibe:
        assert (await pibe.verify()).facts["hash"] == expected["hash"]
        assert {event: (await state(pibe, at=event)).digest for event in expected["digests"]} == expected["digests"]
        assert (await state(pibe)).has_all_of(expected["state"])
        assert (await pibe.call("undo")).facts["digest"] == expected["after_undo"]
