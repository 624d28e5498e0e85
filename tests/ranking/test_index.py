from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks import synthetic
from pibe_mcp.descriptors.projection import quantize
from pibe_mcp.ranking import Index, feedback, index, screen
from pibe_mcp.ranking.cut import is_absent
from pibe_mcp.ranking.features import Features


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    vectors, labels = synthetic.vectors(8000, 1)
    path = tmp_path_factory.mktemp("ranking") / "vectors.npy"
    np.save(path, vectors)
    return np.load(path, mmap_mode="r"), labels


def everything(vectors):
    return np.arange(len(vectors))


def marks(wanted, seen):
    return {"like": np.flatnonzero(seen & wanted), "unlike": np.flatnonzero(seen & ~wanted)}


def clear_groups(sizes):
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = rng.standard_normal((len(sizes), 256)).astype(np.float32)
    return quantize(centres[labels] + 0.7 * rng.standard_normal((len(labels), 256))), labels, centres


def test_a_picture_from_outside_finds_its_copy_first(collection):
    vectors, _ = collection
    ranking = Index(vectors).rank(everything(vectors), examples=vectors[[77]] * np.float32(0.01), depth=10)
    assert ranking.ids[0] == 77
    assert len(ranking.ids) == 10
    assert (np.diff(ranking.scores) <= 0).all()


def test_marks_find_more_than_paging_through_the_first_ranking(collection):
    vectors, labels = collection
    ranker, paged, taught = Index(vectors), 0, 0
    for example in range(8):
        wanted, seen = labels == labels[example], everything(vectors) == example
        paged += wanted[ranker.rank(everything(vectors), like=[example], depth=1 + 3 * 48).ids].sum()
        for _ in range(3):
            seen[ranker.rank(np.flatnonzero(~seen), **marks(wanted, seen), depth=48).ids] = True
        taught += wanted[seen].sum()
    assert taught > 1.05 * paged


def test_liked_candidates_lead_and_unliked_ones_come_last(collection):
    vectors, _ = collection
    ids = Index(vectors).rank(np.arange(100), like=[5, 9, 7, 4000], unlike=[7, 8, 5000], depth=100).ids
    assert (set(ids[:2]), set(ids[-2:])) == ({5, 9}, {7, 8})


def test_ties_go_to_the_lowest_id():
    vectors, _, centres = clear_groups([1] * 5)
    copies = np.tile(vectors, (1203, 1))
    ids = Index(copies).rank(everything(copies), text=centres[0], depth=1203).ids
    assert ids.tolist() == list(range(ids[0], len(copies), 5))


def test_the_cut_falls_where_a_distinct_subject_ends():
    vectors, labels, centres = clear_groups([70] + [20] * 60)
    ranker = Index(vectors)
    example = np.flatnonzero(labels == 0)[:1]
    for query in ({"text": centres[0]}, {"like": example}):
        ranking = ranker.rank(everything(vectors), **query, depth=100)
        assert ranking.cut == 70
        assert (labels[ranking.ids[:70]] == 0).all()


def test_a_ranking_that_fades_gradually_has_no_cut():
    rng = np.random.default_rng(0)
    vectors = quantize(rng.standard_normal((3000, 64)))
    ranker = Index(vectors)
    cuts = [ranker.rank(everything(vectors), text=text, depth=48).cut for text in rng.standard_normal((30, 64))]
    assert cuts.count(None) >= 28


def test_marks_around_the_cut_gather_a_subject_of_many_kinds():
    vectors, labels, centres = clear_groups([40] * 30)
    wanted, seen = labels < 10, np.zeros(len(labels), bool)
    ranker, text = Index(vectors), centres[:10].sum(axis=0) + centres[10]
    for _ in range(6):
        ranking = ranker.rank(everything(vectors), text=text, **marks(wanted, seen), depth=len(labels))
        seen[ranking.ids[max(0, (ranking.cut or 0) - 24) :][:48]] = True
    assert wanted[ranking.ids[: ranking.cut]].sum() >= 0.95 * max(ranking.cut, wanted.sum())


def test_thousands_of_marks_are_sampled(collection):
    vectors, labels = collection
    wanted = labels == np.bincount(labels).argmax()
    seen = everything(vectors) < 6000
    ids = Index(vectors).rank(np.flatnonzero(~seen), **marks(wanted, seen), depth=20).ids
    assert wanted[ids].mean() > 0.9


@pytest.mark.parametrize("direct", [0, 10**6], ids=["sketch", "full vectors"])
def test_screening_keeps_the_top_of_the_exact_ranking(collection, monkeypatch, direct):
    vectors, labels = collection
    query = marks(labels == labels[0], everything(vectors) < 200)
    exact = Index(vectors).rank(everything(vectors), **query, depth=len(vectors))
    monkeypatch.setattr(screen, "DIRECT", direct)
    monkeypatch.setattr(index, "MARGIN", 200)
    ranker = Index(vectors)
    with ThreadPoolExecutor(2) as pool:
        for screened in pool.map(lambda _: ranker.rank(everything(vectors), **query, depth=48), range(2)):
            assert screened.ids.tolist() == exact.ids[:48].tolist()


def test_histograms_are_ranked_too():
    rng = np.random.default_rng(0)
    labels = np.arange(6000) % 20
    palettes = rng.dirichlet(np.full(32, 0.3), 20)
    histograms = (rng.multinomial(100, palettes[labels]) * 300).astype(np.int16)
    ranker = Index(histograms)
    for query in ({"like": [3]}, {"like": [3, 23], "unlike": [4]}, {"examples": np.float32(palettes[[3]])}):
        assert (labels[ranker.rank(everything(histograms), **query, depth=200).ids] == 3).all()


@pytest.mark.parametrize("vectors", [np.ones((1, 2)), np.ones((40, 8)), np.zeros((40, 8)), np.eye(3)])
def test_degenerate_collections_still_rank_every_candidate(vectors):
    ranker, text = Index(vectors.astype(np.int8)), np.ones(vectors.shape[1], np.float32)
    for query in ({"text": text}, {"like": [0]}, {"unlike": [0]}, {"like": everything(vectors), "text": text}):
        ranking = ranker.rank(everything(vectors), **query, depth=99)
        assert sorted(ranking.ids) == list(range(len(vectors)))
        assert np.isfinite(ranking.scores).all()
        assert not len(ranker.rank(np.arange(0), **query, depth=99).ids)


def scenes():
    """Each image shows one of 20 subjects before one of 10 backgrounds, which fill more of it."""
    rng = np.random.default_rng(0)
    subjects, backgrounds = np.arange(1000) % 20, np.arange(1000) // 20 % 10
    looks = rng.standard_normal((30, 256)).astype(np.float32)
    vectors = looks[subjects] + 1.5 * looks[20 + backgrounds] + 0.7 * rng.standard_normal((1000, 256))
    return quantize(vectors), subjects, backgrounds, looks


def test_one_right_mark_neither_brings_in_its_background_nor_moves_the_cut():
    vectors, subjects, _, looks = scenes()
    ranker = Index(vectors)
    for subject in range(5):
        plain = ranker.rank(everything(vectors), text=looks[subject], depth=48)
        for mark in plain.ids[[0, 47]]:
            marked = ranker.rank(everything(vectors), text=looks[subject], like=[mark], depth=48)
            assert (subjects[marked.ids] == subject).all()
            assert marked.cut == plain.cut == 50


def test_a_mark_moves_the_images_that_resemble_it():
    vectors, subjects, backgrounds, looks = scenes()
    ranker, alike = Index(vectors), np.flatnonzero((subjects == 0) & (backgrounds == 3))
    for side, sign in (("like", -1), ("unlike", 1)):
        plain, marked = (
            ranker.rank(np.delete(everything(vectors), alike[0]), text=looks[0], **given, depth=1000).ids
            for given in ({}, {side: alike[:1]})
        )
        assert sign * (np.flatnonzero(np.isin(marked, alike)).sum() - np.flatnonzero(np.isin(plain, alike)).sum()) > 0


def test_a_second_example_or_one_unlike_does_not_collapse_the_cut():
    vectors, labels, _ = clear_groups([70] + [20] * 60)
    wanted, other = np.flatnonzero(labels == 0), np.flatnonzero(labels == 1)
    for query in ({"like": wanted[:2]}, {"like": wanted[:1], "unlike": other[:1]}):
        assert 70 <= Index(vectors).rank(everything(vectors), **query, depth=48).cut < 80


def test_the_cut_is_0_once_the_whole_subject_is_left_out():
    vectors, labels, _ = clear_groups([70] + [20] * 60)
    assert Index(vectors).rank(np.flatnonzero(labels != 0), like=np.flatnonzero(labels == 0), depth=48).cut == 0


def test_without_keeps_the_subject_even_if_its_words_name_it_too():
    vectors, subjects, backgrounds, looks = scenes()
    ranker = Index(vectors)
    for without in (looks[23], looks[23] + 2 * looks[0]):
        ids = ranker.rank(everything(vectors), text=looks[0], without=without, depth=45).ids
        assert (subjects[ids] == 0).all() and (backgrounds[ids] != 3).all()


def test_varied_takes_one_of_each_kind_and_stays_within_the_subject():
    vectors, subjects, backgrounds, looks = scenes()
    ranker = Index(vectors)
    ranking = ranker.rank(everything(vectors), text=looks[0], depth=1000)
    ids, cut = ranker.vary(ranking.ids, ranking.cut)
    assert ids[0] == ranking.ids[0] and sorted(ids) == list(range(1000))
    assert sorted(backgrounds[ids[:10]]) == list(range(10))
    assert cut >= 10 and (subjects[ids[:cut]] == 0).all()


def test_varied_passes_over_a_burst_even_if_the_cut_holds_nothing_else():
    vectors, _, _ = clear_groups([30] * 10)
    vectors[:6] = vectors[0]
    ids, cut = Index(vectors).vary(everything(vectors), 6)
    assert (ids[0], cut) == (0, 1) and set(ids[-5:]) == {1, 2, 3, 4, 5}


@pytest.mark.parametrize("total", [1, 30, 5_000, 1_000_000])
def test_absence_is_judged_alike_among_few_images_and_many(total):
    odds = np.sort(np.random.default_rng(0).normal(-14, 2, total))[::-1][:1000]
    assert is_absent(odds, total)
    odds[0] = -1
    assert not is_absent(odds, total)


def test_a_fair_match_counts_among_few_images_and_is_chance_among_many():
    odds = np.array([-5, *[-15] * 29], np.float32)
    assert not is_absent(odds, 30) and is_absent(odds, 5_000)


@pytest.mark.parametrize("width", [1, 37, 768])
@pytest.mark.parametrize("count", [0, 1, 6_000])
def test_exact_scores_are_cosines_and_the_same_for_equal_rows(width, count):
    rng = np.random.default_rng(0)
    vectors = rng.integers(-127, 128, (50, width), np.int8)
    vectors[7], direction = 0, rng.standard_normal(width).astype(np.float32)
    ids = rng.integers(50, size=count)
    cosines = vectors @ direction.astype(float) / np.linalg.norm(vectors, axis=1).clip(1)
    features = Features(vectors)
    assert np.allclose(features.scores(ids, direction), cosines[ids], rtol=0, atol=2e-6)
    assert np.array_equal(features.scores(ids, direction), features.scores(np.arange(50), direction)[ids])


@pytest.mark.parametrize("direct", [0, screen.DIRECT])
def test_screening_in_parts_gives_each_candidate_its_own_score(collection, direct, monkeypatch):
    vectors, _ = collection
    monkeypatch.setattr(screen, "DIRECT", direct)
    rough, direction = screen.Screen(Features(vectors)), vectors[5].astype(np.float32)
    whole = rough.scores(everything(vectors), direction)
    monkeypatch.setattr(screen, "PART_BYTES", 100_000)
    some = np.concatenate([np.arange(3, 2_000), np.arange(2_000, len(vectors), 7)])
    assert whole.argmax() == 5 and np.array_equal(rough.scores(some, direction), whole[some])


@pytest.mark.parametrize("count", [1, 100, 9_999])
@pytest.mark.parametrize("lead_of_the_sampled", [-100, 0, 100])
def test_the_best_are_found_however_misleading_the_sample_is(count, lead_of_the_sampled):
    scores = np.random.default_rng(0).standard_normal(10_000).round(2)
    scores[:: index.STRIDE] += lead_of_the_sampled
    assert np.array_equal(index._best(scores, count), np.flatnonzero(scores >= np.sort(scores)[-count]))


@pytest.mark.parametrize("cost", [30, -30])
def test_a_system_is_solved_whether_or_not_it_is_positive_definite(cost):
    points = np.random.default_rng(0).standard_normal((301, 40))
    system, wanted = points @ points.T + np.eye(301) / cost, np.arange(301.0)
    solution, diagonal = feedback._solve(system, wanted)
    assert np.allclose(system @ solution, wanted, atol=1e-7) and np.allclose(diagonal, np.linalg.inv(system).diagonal())
