"""A space keeps the clusterer that it was made with, and siblings' suggested names differ."""

import os
import subprocess
import sys

import numpy as np
import pytest

from pibe_mcp.service.api import Pibe
from tests import samples
from tests.collection.test_migrations import release  # noqa: F401
from tests.models import Pixels, registered
from tests.state import create, state
from tests.tree.lopsided import lopsided

pytestmark = pytest.mark.anyio
WRITE = """
import asyncio, pathlib
from pibe_mcp.service.api import Pibe

async def main(folder):
    async with Pibe.open(folder / "collection") as pibe:
        await pibe.scan(folder / "photos", descriptor="color")
        await pibe.import_vectors(folder / "vectors.npy", folder / "paths.txt")

asyncio.run(main(pathlib.Path.cwd()))
"""


def largest_at_the_top(now):
    return max(now.children("c0"), key=lambda ref: now.clusters[ref]["count"])


def largest_share(now):
    return now.clusters[largest_at_the_top(now)]["count"] / len(now.leaf)


async def test_a_released_collection_keeps_its_rule_until_it_is_rebuilt(release, tmp_path):  # noqa: F811
    vectors, _ = lopsided()
    paths = samples.library(tmp_path / "photos", len(vectors))
    np.save(tmp_path / "vectors.npy", vectors)
    (tmp_path / "paths.txt").write_text("\n".join(map(str, paths)))
    subprocess.run(
        [sys.executable, "-c", WRITE], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(release)}, check=True
    )
    async with Pibe.open(tmp_path / "collection") as pibe:
        before = await state(pibe)
        assert largest_share(before) > 0.4
        target = largest_at_the_top(before)
        source = next(ref for ref in before.children("c0") if ref != target)
        await pibe.change({"do": "move_cluster", "cluster": source, "to": target})
        moved = await state(pibe)

        await pibe.scan(rebuild=True)
        assert largest_share(await state(pibe)) < 0.3
        await pibe.call("undo")
        assert (await state(pibe)).digest == moved.digest
        await pibe.verify(recompute=True)


class Monotonous(Pixels):
    def name_groups(self, groups):
        return ["dogs"] * len(groups)


class BySize(Pixels):
    def name_groups(self, groups):
        return [f"{len(group)} dogs" for group in groups]


@pytest.mark.parametrize(("model", "has_news"), [(BySize(), True), (Monotonous(), False)])
async def test_the_root_says_what_its_clusters_hold_unless_that_is_nothing_new(tmp_path, model, has_news):
    samples.library(tmp_path / "photos", 180)
    with registered(model):
        async with Pibe.open(tmp_path / "collection") as pibe:
            await pibe.scan(tmp_path / "photos")
            inside = (await pibe.call("browse", cluster=largest_at_the_top(await state(pibe)))).facts["tiles"]
            root = (await pibe.call("browse")).text
            assert {f" {tile['guess']}? {tile['count']} " in root for tile in inside} == {has_news}
            assert " holds " not in (await pibe.call("browse", where={"kind": "photo"})).text


async def test_namesakes_are_numbered_on_two_levels_and_have_no_name_below(tmp_path):
    async def guesses(cluster):
        tiles = (await pibe.call("browse", cluster=cluster)).facts["tiles"]
        return {tile["ref"]: tile.get("guess") for tile in tiles if not tile.get("name")}

    def numbered(first, count):
        return {f"dogs {number}".removesuffix(" 1") for number in range(first, first + count)}

    samples.library(tmp_path / "photos", 180)
    with registered(Monotonous()):
        async with Pibe.open(tmp_path / "collection") as pibe:
            await pibe.scan(tmp_path / "photos")
            top = await guesses("c0")
            assert set(top.values()) == numbered(1, len(top))
            parent = largest_at_the_top(await state(pibe))
            second = await guesses(parent)
            assert len(second) > 1 and set(second.values()) == numbered(1, len(second))

            await pibe.change(create("Dogs", []), {"do": "nest", "cluster": parent, "under": "Dogs"})
            assert set((await guesses("c0")).values()) == numbered(2, len(top) - 1)
            assert await guesses(parent) == dict.fromkeys(second)
