"""The search index follows what another process writes, and is as right as a fresh one."""

import numpy as np
import pytest

from benchmarks import synthetic
from pibe_mcp.catalog.analyses import Registration
from pibe_mcp.catalog.circumstances import circumstances
from pibe_mcp.catalog.dates import by_date
from pibe_mcp.ranking import Index, index, screen
from pibe_mcp.ranking.features import Features
from pibe_mcp.service.api import Pibe
from tests import samples

pytestmark = pytest.mark.anyio

STORED = 2_000
VECTORS = synthetic.vectors(2_600, 1)[0][:, :192]


class Model:
    """A model's vectors, written through one open collection and searched through another."""

    def __init__(self, writer, reader):
        self.catalog, self.reader = writer.collection.catalog, reader.collection
        self.id = self.catalog.analyses.register(Registration(-1, "other", "1", VECTORS.shape[1]))
        self.file = writer.collection.spaces.descriptors(self.id)
        self.write(np.arange(1, STORED), VECTORS[1:STORED])

    def write(self, ids, vectors):
        self.file.write(ids := np.asarray(ids), vectors)
        self.catalog.analyses.note_results(self.id, "1", ids, final=True)

    def index(self):
        return self.reader.meaning.index(self.id)[0]

    def lacking(self):
        return self.reader.meaning.index(self.id)[1].tolist()

    def best(self, vector, ranker=None):
        """Most candidates are only screened, so a row with a stale sketch is not found."""
        everything, example = np.arange(1, len(self.file.all())), np.float32(vector[None])
        return (ranker or self.index()).rank(everything, examples=example, depth=5)


@pytest.fixture
async def model(pibe, collection, monkeypatch):
    monkeypatch.setattr(screen, "DIRECT", 0)
    monkeypatch.setattr(index, "MARGIN", 40)
    async with Pibe.open(collection) as writer:
        model = Model(writer, pibe)
        model.best(VECTORS[1])
        yield model


@pytest.fixture
def samplings(model, monkeypatch):
    """One entry for each time that the norm or the sketches' axes are learnt."""
    counts, sample = [], Features.sample
    monkeypatch.setattr(Features, "sample", lambda self, count: counts.append(count) or sample(self, count))
    model.index().vary(np.arange(1, 9), None)
    counts.clear()
    return counts


async def test_rows_that_are_added_or_rewritten_are_found_and_nothing_is_learnt_anew(model, samplings):
    for batch, rows in enumerate([[7, 900, 1_500], [2_000, 2_001, 2_002], [3, 2_001, 2_900]]):
        vectors = VECTORS[STORED + 3 * batch :][:3]
        model.write(rows, vectors)
        assert [model.best(vector).ids[0] for vector in vectors] == rows
        model.index().vary(np.arange(1, 9), None)
    assert not samplings
    fresh = Index(model.file.all())
    for vector in VECTORS[[7, 900, 44, STORED + 4]]:
        assert model.best(vector).ids.tolist() == model.best(vector, fresh).ids.tolist()


async def test_small_batches_add_up_to_a_renewal_that_gives_what_a_fresh_index_does(model, samplings):
    renewed = []
    for start in (100, 190, 280):
        model.write(np.arange(start, start + 90), -VECTORS[start : start + 90])
        model.best(VECTORS[1])
        renewed.append(bool(samplings))
    assert renewed == [False, False, True]
    query = {"candidates": np.arange(1, STORED), "like": [101, 102], "unlike": [5], "depth": 50}
    assert np.array_equal(model.index().rank(**query).scores, Index(model.file.all()).rank(**query).scores)


async def test_an_erased_row_lacks_a_vector_and_has_no_more_say(model):
    rows = np.arange(1, 21)
    assert model.best(VECTORS[9]).ids[0] == 9 and model.lacking() == []
    model.file.announce(rows)
    model.index()
    model.file.clear(rows)
    assert model.lacking() == rows.tolist() and 9 not in model.best(VECTORS[9]).ids
    query = {"candidates": np.arange(21, STORED), "like": [101, 102], "unlike": [50], "depth": 5}
    followed, fresh = (ranker.rank(**query).scores for ranker in (model.index(), Index(model.file.all())))
    assert np.array_equal(followed[2:], fresh[2:])


@pytest.mark.parametrize("opened_meanwhile", [False, True])
async def test_a_row_that_is_being_written_counts_as_it_was_until_it_is_sealed(model, collection, opened_meanwhile):
    first, again = rows = np.array([5, 6])
    model.catalog.analyses.note_lost(model.id, rows[:1])
    model.file.clear(rows[:1])
    model.index()
    model.file.announce(rows)
    async with Pibe.open(collection) as other:
        if opened_meanwhile:
            model.reader = other.collection
        assert model.lacking() == [first]
        model.best(VECTORS[1])
        model.file.put(rows, VECTORS[-2:])
        model.file.seal(rows, VECTORS[-2:])
        assert model.lacking() == [] and [model.best(vector).ids[0] for vector in VECTORS[-2:]] == [first, again]


async def test_a_video_s_frames_are_followed_whether_or_not_its_picture_changes(model):
    def moments():
        return [model.best(vector).moments.get(8) for vector in VECTORS[-2:]]

    model.catalog.analyses.save_frames(model.id, 8, {1_000: VECTORS[-2], 2_000: -VECTORS[-1]})
    assert moments()[0] == 1_000
    model.catalog.analyses.save_frames(model.id, 8, {1_000: -VECTORS[-2], 2_000: VECTORS[-1]})
    model.write([8], VECTORS[-3:-2])
    assert moments() == [None, 2_000]
    model.catalog.analyses.save_frames(model.id, 8, {})
    assert moments() == [None, None]


def test_a_file_with_a_few_rows_here_and_there_gives_a_full_sample():
    vectors = np.zeros_like(VECTORS)
    vectors[::20] = VECTORS[::20]
    ids, _ = Features(vectors).sample(100)
    assert len(ids) == 100 and not (ids % 20).any()


async def test_dates_are_kept_while_vectors_are_written_and_follow_the_files(own, photos, monkeypatch):
    monkeypatch.setattr("pibe_mcp.catalog.dates.FEW", 0)
    collection, images = own.collection, np.arange(1, 37)
    await collection.current()
    known, order = circumstances(collection.visible), by_date(collection.visible, images)[0]
    file = collection.spaces.descriptors(0)
    file.write(images, file.take(images))
    await collection.current()
    assert circumstances(collection.visible) is known

    (path,) = collection.visible.records([int(order[0])])[order[0]].paths
    samples.save(path, samples.picture(0), taken="2030-01-01T00:00:00")
    await own.scan()
    assert by_date(collection.visible, images)[0][-1] == order[0]
    (photos / ".pibeignore").write_text("red/")
    await collection.current()
    assert np.count_nonzero(circumstances(collection.visible).seconds) == 30
