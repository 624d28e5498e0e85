"""An analyser is one class. Scanning, resuming, retrying, versions and erasing come with it."""

import numpy as np
import pytest

from pibe_mcp.analysers.analyser import TableAnalyser
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import decode
from pibe_mcp.pictures.pool import LocalPool
from pibe_mcp.scanning.deciding import Build, Situation, next_build
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.models import Pixels, registered
from tests.state import create, refs, state

pytestmark = pytest.mark.anyio


class Lightness(TableAnalyser):
    name = "lightness"
    columns = "level REAL NOT NULL, by TEXT NOT NULL"
    # The tests' own: how many pictures it has seen, and what it raises at which.
    seen, faults = 0, None

    def analyse(self, subject):
        self.seen += 1
        if fault := (self.faults or {}).get(self.seen):
            raise fault
        return float(np.mean(subject.small.convert("L"))), self.version


@pytest.fixture
def lightness(monkeypatch):
    monkeypatch.setattr("pibe_mcp.scanning.batching.BATCH_FILES", 1)
    with registered(Lightness()) as analyser:
        yield analyser


async def results(pibe):
    await pibe.call("status")
    return pibe.collection.visible.results("lightness", range(100))


async def test_a_new_analyser_is_scanned_resumed_retried_versioned_and_erased(own, photos, lightness):
    head = (await state(own)).head
    lightness.faults = {3: ValueError(str(photos)), 11: PibeError("the power failed")}
    with pytest.raises(PibeError, match="power"):
        await own.scan()
    assert len(await results(own)) == 9
    assert "lightness has yet to analyse 1 image: it raised ValueError" in (await own.call("status")).text

    assert "lightness" not in (await own.scan()).text
    assert len(await results(own)) == 36 and lightness.seen == 11 + 27
    await own.scan()
    assert lightness.seen == 38 and (await state(own)).head == head

    lightness.version, lightness.faults = "2", {38 + 5: PibeError("the power failed")}
    with pytest.raises(PibeError, match="power"):
        await own.scan()
    assert sorted(by for _, by in (await results(own)).values()) == ["1"] * 32 + ["2"] * 4
    await own.scan()
    assert {by for _, by in (await results(own)).values()} == {"2"}

    reds = {int(ref[1:]) for ref in (await state(own)).in_folder("red")}
    (photos / ".pibeignore").write_text("red/\n")
    assert (await results(own)).keys() == set(range(1, 37)) - reds
    await own.scan()
    assert not any(own.collection.catalog.analyses.row("lightness", image) for image in reds)
    log = (own.collection.folder / "scan.log").read_text()
    assert "lightness failed on i3" in log and "Stopped by PibeError" in log and str(photos) not in log


async def test_a_picture_is_decoded_once_for_all_that_are_due(photos, tmp_path, lightness, monkeypatch):
    decoded, real = [], decode.decode
    async with Pibe.open(tmp_path / "collection") as pibe:
        with registered(Pixels()):
            await pibe.scan(photos)
            monkeypatch.setattr(decode, "decode", lambda path, *a, **k: decoded.append(path) or real(path, *a, **k))
            new = samples.library(photos, 3, first=100)
            assert (await pibe.scan()).facts["images"] == 39
    assert sorted(decoded) == sorted(map(str, new)) and lightness.seen == 39


async def test_a_new_analyser_runs_in_worker_processes_too(own, lightness, monkeypatch):
    monkeypatch.setattr("pibe_mcp.service.api._pool", lambda _: LocalPool(background=False))
    await own.scan()
    assert len(await results(own)) == 36 and lightness.seen == 0


class Mirrored(Pixels):
    """Its vectors can't be compared with those of `Pixels`."""

    name, rank = "mirrored", 2

    def vector(self, image):
        return -super().vector(image)[::-1]


@pytest.mark.parametrize("change", ["a new version", "another model"])
async def test_search_works_throughout_a_change_of_model_and_new_photos_do_not_wait(
    photos, tmp_path, monkeypatch, change
):
    monkeypatch.setattr("pibe_mcp.scanning.batching.BATCH_FILES", 1)
    newer = Mirrored() if change == "another model" else Pixels()
    newer.version, analyse, budget = "2", newer.analyse, iter(())

    def limited(subject):
        if next(budget, None) is None:
            raise PibeError("enough for now")
        return analyse(subject)

    newer.analyse = limited
    async with Pibe.open(tmp_path / "collection") as pibe:
        with registered(Pixels()):
            await pibe.scan(photos)
            await pibe.change(create("Album", ["i1", "i2"]))
            with registered(newer):
                for scans in range(1, 9):
                    samples.library(photos, 1, first=96 + 6 * scans)
                    budget = iter(range(10))
                    try:
                        status = await pibe.scan()
                    except PibeError:
                        status = None
                    reds = (await state(pibe)).in_folder("red")
                    found = await pibe.call("search", text="red", limit=len(reds))
                    assert len(reds) == 6 + scans and set(refs(found)) == set(reds) and "Only" not in found.text
                    if status:
                        break
                assert scans > 3 and status.facts["model"] == f"{newer.name}+2"
                assert (await state(pibe)).albums() == {"Album": {"i1", "i2"}}
                assert (await pibe.call("undo")).facts["moved"] == 2
                await pibe.verify(recompute=True)


@pytest.mark.parametrize("model_comes", ["with the rebuild", "after the undo"])
async def test_undoing_a_rebuild_that_was_asked_for_while_the_model_was_awaited_keeps_the_model(
    photos, tmp_path, model_comes
):
    def unavailable(*_):
        raise PibeError("The network is down.")

    async with Pibe.open(tmp_path / "collection") as pibe:
        with registered(Pixels()) as model:
            model.prepare = unavailable
            assert (await pibe.scan(photos)).facts["descriptor"] == "color"
            if model_comes == "with the rebuild":
                del model.prepare
            await pibe.scan(distance="minkowski")
            await pibe.call("undo")
            vars(model).pop("prepare", None)
            assert (await pibe.scan()).facts["descriptor"] == "semantic"
            assert pibe.collection.settings.distance == "euclidean"


COLOR, MODEL = 0, 3


@pytest.mark.parametrize(
    ("situation", "build"),
    [
        (Situation(None, 50, 0, first=True), Build(COLOR)),
        (Situation(COLOR, 50, 32, first=True), Build(COLOR)),
        (Situation(COLOR, 50, 50, first=True), None),
        (Situation(COLOR, 50, 50, first=True, wanted=COLOR, misplaced=True), Build(COLOR)),
        (Situation(COLOR, 60, 50, wanted=COLOR), None),
        (Situation(COLOR, 50, 50, wanted=MODEL, may_switch=True), Build(MODEL)),
        (Situation(COLOR, 50, 50, wanted=None, may_switch=True), None),
        (Situation(MODEL, 50, 50, wanted=COLOR), None),
        (Situation(MODEL, 50, 50, wanted=COLOR, asked=True, model_asked=True), Build(COLOR, asked=True)),
        (Situation(COLOR, 50, 50, wanted=MODEL, may_switch=True, asked=True), Build(COLOR, asked=True)),
        (Situation(COLOR, 50, 50, wanted=None, asked=True), Build(COLOR, asked=True)),
        (Situation(MODEL, 1_049, 50, wanted=MODEL), None),
        (Situation(MODEL, 1_050, 50, wanted=MODEL), Build(MODEL)),
        (Situation(MODEL, 9_999, 1_000, wanted=MODEL), None),
        (Situation(MODEL, 1_050, 50), None),
        (Situation(MODEL, 50, 50, wanted=MODEL, misplaced=True), Build(MODEL)),
    ],
)
def test_when_a_scan_builds_the_tree_anew(situation, build):
    assert next_build(situation) == build
