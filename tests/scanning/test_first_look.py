"""A large library gets a tree of subjects and search by text long before every picture is embedded."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest

from pibe_mcp.catalog.vectors import VectorFile
from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.models import Colours, Glimpse, registered
from tests.state import create, refs, state

pytestmark = pytest.mark.anyio
IMAGES = 192


class Counting:
    """Notes the files that it sees, and fails or is out of reach on demand."""

    is_available = True

    def __init__(self):
        self.seen, self.fails_on = [], None

    def analyse(self, subject):
        self.seen.append(subject.surroundings._path)
        if self.fails_on and self.fails_on(self.seen):
            raise ValueError
        return super().analyse(subject)

    def is_ready(self):
        return self.is_available

    def prepare(self, folder, progress):
        if not self.is_available:
            raise PibeError("The model could not be downloaded.", "Try again.", "no_model")


class Quick(Counting, Glimpse):
    pass


class Slow(Counting, Colours):
    scale, bias = 100.0, -70.0


class Stopped(Exception):
    pass


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr("pibe_mcp.scanning.batching.BATCH_FILES", 12)
    monkeypatch.setattr("pibe_mcp.scanning.attention.LOOK_SECONDS", 0)
    monkeypatch.setattr("pibe_mcp.scanning.completing.PAUSE_TIMES", 0)
    slow = Slow()
    slow.quick = Quick()
    with registered(slow), registered(slow.quick):
        yield slow


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    samples.library(folder := tmp_path_factory.mktemp("large"), IMAGES)
    return folder


@pytest.fixture
def photos(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "photos")


@pytest.fixture
async def pibe(tmp_path, model):
    async with Pibe.open(tmp_path / "collection") as opened:
        yield opened


@contextmanager
def stopping(pibe, stage, done):
    def progress(at, so_far, total):
        if at == stage and so_far >= done:
            raise Stopped

    usual, pibe.progress = pibe.progress, progress
    with pytest.raises(Stopped):
        yield
    pibe.progress = usual


async def scan_until(pibe, stage, done, *folders, **choices):
    with stopping(pibe, stage, done):
        await pibe.scan(*folders, **choices)


async def look(pibe, *folders, **choices):
    """Scans until every image has a vector, true or provisional."""
    await scan_until(pibe, "embedding pictures", 0, *folders, **choices)


async def provisional(pibe):
    return (await pibe.call("status")).facts.get("provisional", 0)


async def clusters(pibe):
    """Each cluster as the names of its files, which is alike for collections whose refs differ."""
    now = await state(pibe)
    return sorted(sorted(now.images[ref]["paths"][0] for ref in now.members(cluster)) for cluster in now.clusters)


@pytest.fixture
async def plain(photos, tmp_path, model):
    """The clusters that a scan without a first look ends with."""
    model.quick.is_available = False
    async with Pibe.open(tmp_path / "plain") as other:
        reply = await other.scan(photos)
        found = await clusters(other)
    assert "Problem" not in reply.text and len(model.seen) == IMAGES and not model.quick.seen
    model.quick.is_available, model.seen = True, []
    return found


async def test_search_names_and_sort_cover_everything_after_a_small_sample(pibe, photos, model):
    await look(pibe, photos)
    assert len(model.quick.seen) == IMAGES and len(model.seen) < IMAGES / 10
    left, now = IMAGES - len(model.seen), await state(pibe)
    for family in samples.FAMILIES:
        found = await pibe.call("search", text=family, limit=IMAGES // 6)
        assert set(refs(found)) == set(now.in_folder(family)) and "coverage" not in found.facts
    preview = await pibe.call("preview", actions=[{"do": "sort", "into": list(samples.FAMILIES), "all": True}])
    for reply in (found, preview, await pibe.call("browse"), await pibe.call("status")):
        assert reply.facts["provisional"] == left and f"Provisional: {left} images" in reply.text
    await pibe.call("commit", preview=preview.facts["preview"])
    albums = {family: set(now.in_folder(family)) for family in samples.FAMILIES}
    assert (await state(pibe)).albums() == albums

    done = await pibe.scan()
    assert "rovisional" not in done.text and "provisional" not in (await pibe.call("search", text="red")).facts
    assert (await state(pibe)).albums() == albums
    assert len(model.seen) == len(set(model.seen)) == len(model.quick.seen) == IMAGES
    assert (await pibe.verify(recompute=True)).facts["recomputed"]


async def test_a_subject_is_not_called_absent_while_vectors_are_provisional(pibe, photos):
    await look(pibe, photos)
    early = await pibe.call("search", text="pizza")
    assert early.facts["cut"] is None and "nothing fits" not in early.text.lower()
    await pibe.scan()
    assert "from the first look" in (await pibe.call("search", sheet=early.facts["sheet"], start=49)).text
    assert "Nothing fits, of 192 images" in (await pibe.call("search", text="pizza")).text


STOPS = [("taking a first look", 40), ("embedding a sample", 4), ("embedding pictures", 0), ("embedding pictures", 60)]


@pytest.mark.parametrize("stops", [[], STOPS])
async def test_it_ends_as_a_plain_scan_does_after_any_stop_and_repeats_no_work(pibe, photos, plain, model, stops):
    for stop in stops:
        await scan_until(pibe, *stop, photos)
    await pibe.scan(photos)
    assert await clusters(pibe) == plain
    assert len(model.seen) == len(model.quick.seen) == IMAGES
    head = (await state(pibe)).head
    await pibe.scan()
    assert (await state(pibe)).head == head and (await pibe.verify(recompute=True)).facts["recomputed"]


async def test_a_kill_while_estimates_are_written_loses_nothing(pibe, photos, plain, model, monkeypatch):
    put = VectorFile.put

    def half(file, ids, vectors):
        put(file, ids[:50], vectors[:50])
        if len(ids) > 50 and file.path.name.startswith("model"):
            raise Stopped
        put(file, ids, vectors)

    for _ in ("the first", "a renewal"):
        with monkeypatch.context() as patch, pytest.raises(Stopped):
            patch.setattr(VectorFile, "put", half)
            await pibe.scan(photos)
        await look(pibe)
        assert await provisional(pibe) == IMAGES - len(model.seen) > 150
    await pibe.scan()
    assert await clusters(pibe) == plain


async def test_estimates_improve_as_the_sample_grows_and_the_tree_stays(pibe, photos):
    def vectors():
        rows = pibe.collection.spaces.descriptors(pibe.collection.meaning.coming_model()).all()[1:].astype(float)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    await look(pibe, photos)
    first, head = vectors(), (await state(pibe)).head
    await scan_until(pibe, "embedding pictures", 100)
    later, rows = vectors(), pibe.collection.catalog.analyses.provisional(pibe.collection.meaning.coming_model()) - 1
    assert (await state(pibe)).head == head and await provisional(pibe) == len(rows) > 50
    await pibe.scan()
    assert (later * vectors())[rows].sum() > (first * vectors())[rows].sum()


async def test_what_was_just_found_is_embedded_first(pibe, photos, model):
    await look(pibe, photos)
    now, before = await state(pibe), len(model.seen)
    shown = refs(await pibe.call("browse", subtree=True, limit=12, where={"folder": str(photos / "pink")}))
    paths = {now.images[ref]["paths"][0] for ref in shown}.difference(model.seen)
    await scan_until(pibe, "embedding pictures", 12)
    assert paths and set(model.seen[before:][: len(paths)]) == paths


async def test_workers_that_lack_the_quick_model_do_not_stop_the_scan(pibe, photos, model):
    def lacking(subject):
        raise PibeError("The model could not be downloaded.", "Try again.", "no_model")

    model.quick.analyse = lacking
    reply = await pibe.scan(photos)
    assert reply.facts["model"] == "pixels+1" and "Problem" not in reply.text and len(model.seen) == IMAGES


async def test_a_small_library_or_an_addition_takes_no_first_look(pibe, photos, tmp_path, model):
    await pibe.scan(photos / "red")
    assert not model.quick.seen
    model.quick.is_available = False
    await pibe.scan(photos)
    model.quick.is_available = True
    samples.library(photos, 70, first=1_000)
    assert (await pibe.scan()).facts["images"] == IMAGES + 70 and not model.quick.seen


async def test_a_library_that_follows_a_trial_folder_gets_its_first_look_and_rules_wait(pibe, photos, plain, model):
    samples.library(trial := photos.with_name("trial"), 36, first=1_000)
    await pibe.scan(trial)
    reds = (await state(pibe)).in_folder("red")
    await pibe.change(create("Red", reds), {"do": "collect", "cluster": "Red"})
    await scan_until(pibe, "embedding a sample", 1, photos)
    assert (await pibe.call("search", text="red")).facts["coverage"] == {"embedded": 36, "images": IMAGES + 36}
    await look(pibe)
    now = await state(pibe)
    assert len(now.leaf) == IMAGES + 36 and await provisional(pibe) > 0.9 * IMAGES
    assert now.members("Red") == set(reds)
    model.is_available = False
    await pibe.scan()
    assert (await state(pibe)).members("Red") == set(reds) and await provisional(pibe)
    model.is_available = True
    await pibe.scan()
    assert (await state(pibe)).members("Red") == set(now.in_folder("red")) and not await provisional(pibe)


async def test_without_the_semantic_model_the_tree_of_subjects_serves_and_takes_new_photos(pibe, photos, model):
    model.is_available = False
    reply = await pibe.scan(photos)
    assert reply.facts["provisional"] == IMAGES and "not available" in reply.text and "glimpse" in reply.facts["model"]
    now = await state(pibe)
    assert set(refs(await pibe.call("search", like=now.in_folder("red")[:1], limit=32))) == set(now.in_folder("red"))
    await pibe.change(create("Red", now.in_folder("red")), {"do": "collect", "cluster": "Red"})
    new = samples.save(photos / "new.jpg", samples.picture(999, "red"))
    assert (await pibe.scan()).facts["images"] == IMAGES + 1
    assert len((await state(pibe)).members("Red")) == 32

    model.is_available = True
    assert "rovisional" not in (await pibe.scan()).text
    now = await state(pibe)
    assert now.at(new) in now.members("Red")


async def test_undo_and_revert_reach_across_the_changes_of_tree(pibe, photos):
    await scan_until(pibe, "embedding a sample", 4, photos)
    now = await state(pibe)
    first = (await pibe.change(create("Red", now.in_folder("red")))).facts["event"]
    await look(pibe)
    await pibe.change(create("Blue", now.in_folder("blue")))
    await pibe.scan()
    await pibe.call("undo")
    assert (await state(pibe)).albums() == {"Red": set(now.in_folder("red"))}
    await pibe.call("redo")
    await pibe.change({"do": "revert", "to": first})
    assert (await state(pibe)).albums().keys() == {"Red"} and not await provisional(pibe)
    assert (await pibe.verify(recompute=True)).facts["recomputed"]


async def test_a_switch_from_colour_is_one_event_that_can_be_undone(pibe, photos):
    await pibe.scan(photos, descriptor="color")
    await look(pibe, descriptor="semantic")
    status = await pibe.call("status")
    assert (status.facts["descriptor"], status.facts["head"], status.facts["undo"]) == ("semantic", "e2", "e2")
    await pibe.call("undo")
    assert (await pibe.scan()).facts["descriptor"] == "color" and not await provisional(pibe)
    assert "rovisional" not in (await pibe.scan(descriptor="semantic")).text


async def test_an_exclusion_erases_both_vectors_and_is_not_counted(pibe, photos):
    await look(pibe, photos)
    reds = np.array([int(ref[1:]) for ref in (await state(pibe)).in_folder("red")])
    before = await provisional(pibe)
    (photos / ".pibeignore").write_text("red/\n")
    assert before - len(reds) <= await provisional(pibe) < before - 20
    await scan_until(pibe, "embedding pictures", 60)
    spaces = pibe.collection.spaces
    assert len(spaces.models) == 3 and not any(spaces.descriptors(model).take(reds).any() for model in spaces.models)
    (photos / ".pibeignore").unlink()
    assert (await pibe.scan()).facts["images"] == IMAGES and not await provisional(pibe)


async def test_failures_and_missing_files_leave_nothing_provisional(pibe, photos, model):
    model.quick.fails_on = lambda seen: len(seen) == 7
    await look(pibe, photos)
    gone, broken = [str(path) for path in sorted(photos.rglob("*.jpg")) if str(path) not in model.seen][-2:]
    shutil.move(gone, photos.with_name("away.jpg"))
    model.fails_on = lambda seen: seen[-1] == broken
    reply = await pibe.scan()
    assert "rovisional" not in reply.text and "glimpse" not in reply.text and "analyse 1 image" in reply.text
    found = await pibe.call("search", text="yellow")
    assert found.facts["coverage"] == {"embedded": IMAGES - 1, "images": IMAGES}
    assert (await state(pibe)).at(gone) in refs(found)


async def test_vectors_that_were_lost_are_estimated_without_touching_the_tree(pibe, photos):
    await pibe.scan(photos)
    head = (await state(pibe)).head
    pibe.collection.spaces.descriptors(pibe.collection.meaning.coming_model()).path.unlink()
    await look(pibe)
    assert "coverage" not in (found := await pibe.call("search", text="red")).facts and found.facts["provisional"]
    await pibe.scan()
    assert (await state(pibe)).head == head and not await provisional(pibe)


async def test_a_replay_says_which_events_it_cannot_run_again_once_estimates_are_lost(pibe, photos):
    await pibe.scan(photos)
    before = await clusters(pibe)
    for path in (pibe.collection.folder / "vectors").glob("space-*"):
        path.unlink()
    await pibe.scan()
    assert await clusters(pibe) == before
    assert "first look's tree" in (await pibe.verify(recompute=True)).text


@pytest.mark.parametrize("trouble", ["the model fails", "its vectors are lost"])
async def test_the_provisional_tree_stays_while_most_images_cannot_be_embedded(pibe, photos, model, trouble):
    await look(pibe, photos)
    head = (await state(pibe)).head
    if trouble == "the model fails":
        model.fails_on = lambda seen: len(seen) > 30
    else:
        model.is_available = False
        pibe.collection.spaces.descriptors(pibe.collection.meaning.coming_model()).path.unlink()
    await pibe.scan()
    assert (await state(pibe)).head == head
    model.fails_on, model.is_available = None, True
    await pibe.scan()
    assert (await state(pibe)).head != head and not await provisional(pibe)


async def test_a_scan_that_keeps_being_interrupted_still_renews_its_estimates(pibe, photos):
    await look(pibe, photos)
    for _ in range(4):
        await scan_until(pibe, "embedding pictures", 1)
    assert pibe.collection.catalog.scan_state.load().estimated_from >= 22


async def test_a_folder_that_is_excluded_during_a_scan_is_not_read_again(pibe, photos, model):
    read_before = []

    def exclude(stage, done, total):
        if stage == "embedding pictures" and done and not read_before:
            read_before.extend(model.seen)
            (photos / ".pibeignore").write_text("yellow/\n")

    pibe.progress = exclude
    reply = await pibe.scan(photos)
    assert (reply.facts["images"], reply.facts["hidden"]) == (IMAGES - 32, 0)
    assert not any("yellow" in path for path in model.seen[len(read_before) :])
