"""The work on one picture's copies grows no faster than their number."""

import os
import shutil

import pytest

from pibe_mcp.exchange.manifest import Original
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.viewing.lookalikes.exact import _beside_a_jpeg
from tests import samples
from tests.scanning.libraries import jpeg
from tests.state import state
from tests.stress.inline import scan_inline
from tests.work import grown_over

pytestmark = pytest.mark.anyio
FEW, MANY = 15, 120
SHOT = "2021-06-10T12:00:00"


def write_copies(photos, count, content):
    """Each copy is in a folder of its own, and has a sidecar and a time of its own."""
    for number in range(count):
        (folder := photos / "all" / str(number)).mkdir(parents=True, exist_ok=True)
        (folder / "a.json").write_text("{}")
        (folder / "a.jpg").write_bytes(content)
        os.utime(folder / "a.jpg", (number, number))


async def test_copies_are_scanned_moved_edited_and_put_out_of_sight_in_linear_work(meter, tmp_path):
    async def life(count):
        photos, works = tmp_path / f"photos-{count}", {}

        async def scan(what, paths):
            with meter.counting() as works[what]:
                await scan_inline(pibe, [photos], descriptor="color", exclude=["private/"])
            assert sum(len(image["paths"]) for image in (await state(pibe)).images.values()) == paths

        (photos / "private").mkdir(parents=True)
        samples.save(photos / "other.jpg", samples.picture(5))
        write_copies(photos, count, jpeg(count))
        async with Pibe.open(tmp_path / f"collection-{count}") as pibe:
            await scan("first", count + 1)
            write_copies(photos, count, jpeg(count, SHOT))
            await scan("edited", count + 1)
            (photos / "all").rename(photos / "moved")
            await scan("moved", count + 1)
            (photos / "moved").rename(tmp_path / "away")
            await scan("gone", count + 1)
            (tmp_path / "away").rename(photos / "moved")
            await scan("back", count + 1)
            # Copies with other times are known only by their hashes.
            shutil.copytree(photos / "moved", photos / "private" / "all", copy_function=shutil.copyfile)
            shutil.rmtree(photos / "moved")
            await scan("out of sight", 1)
        return works

    assert not grown_over(MANY / FEW, await life(FEW), await life(MANY))


def test_the_raws_that_lie_beside_their_jpegs_are_found_in_linear_work(meter):
    def finding(count):
        paths = [os.path.join(str(number), name) for number in range(count) for name in ("a.jpg", "a.dng")]
        with meter.counting() as work:
            twins = _beside_a_jpeg([(path.endswith("dng"), Original(path, "", 1, 1)) for path in paths])
        assert twins == set(paths[1::2])
        return {"finding": work}

    assert not grown_over(MANY / FEW, finding(FEW), finding(MANY))
