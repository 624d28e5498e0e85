import subprocess
import sys

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from threadpoolctl import threadpool_limits

from benchmarks import synthetic
from benchmarks.tree_baseline import best_f1, clusters_of, recursive_kmeans
from pibe_mcp.descriptors.projection import Projection
from pibe_mcp.tree.clusterers import grid
from pibe_mcp.tree.clusterers.dendrogram import Dendrogram
from pibe_mcp.tree.clusterers.kmeans import KMeans, choose_k
from pibe_mcp.tree.clusterers.linkage import link
from pibe_mcp.tree.clusterers.ward import FAN_OUT, Ward
from tests.tree.lopsided import lopsided

each_clusterer = pytest.mark.parametrize("clusterer", [Ward(), KMeans(11)], ids=["ward", "kmeans"])


def blobs(sizes, width=32, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    points = 5 * rng.standard_normal((len(sizes), width))[labels] + rng.standard_normal((len(labels), width))
    return points.astype(np.float32), labels


def top_sizes(branch):
    return [len(as_lists(child)[-1]) for child in branch]


def checked_depth(branch, leaf_size, most=FAN_OUT * 3 // 2):
    if not isinstance(branch, list):
        assert branch.dtype == np.int64
        assert 1 <= len(branch) <= leaf_size
        return 0
    assert 2 <= len(branch) <= most
    return 1 + max(checked_depth(child, leaf_size, FAN_OUT) for child in branch)


def as_lists(branch):
    return [rows.tolist() for rows in clusters_of(branch)]


@pytest.fixture(scope="module")
def large():
    vectors, labels = synthetic.vectors(9000, 0)
    return Projection.fit(vectors).apply(vectors).astype(np.float32), labels


RNG = np.random.default_rng(0)
AWKWARD = {
    "identical": np.ones((700, 32)),
    "mostly identical": np.vstack([np.ones((600, 32)), RNG.random((9, 32))]),
    "doubling": 2.0 ** np.arange(-120, 120)[:, None] * np.ones(4),
    "a line": np.arange(700)[:, None] * np.ones(2),
    "equidistant": np.eye(150),
    "one far away": np.vstack([RNG.random((400, 8)), np.full((1, 8), 1e9)]),
    "tiny": RNG.random((200, 8)) * 1e-30,
    "huge": RNG.random((200, 8)) * 1e30,
}


@each_clusterer
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_points_each_land_in_one_leaf_of_a_shallow_tree(clusterer, name):
    points = AWKWARD[name].astype(np.float32)
    branch = clusterer.grow(points, 0)
    assert checked_depth(branch, clusterer.leaf_size) <= 10
    assert sorted(as_lists(branch)[-1]) == list(range(len(points)))


@each_clusterer
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("parts", [1, 2, 7, 1000])
def test_a_split_has_exactly_the_parts_asked_for(clusterer, name, parts):
    points = AWKWARD[name].astype(np.float32)
    groups = clusterer.split(points, parts, 0)
    assert len(groups) == min(parts, len(points))
    assert all(len(group) for group in groups)
    assert sorted(np.concatenate(groups)) == list(range(len(points)))


@each_clusterer
def test_a_cluster_divides_only_once_it_overflows(clusterer):
    points, _ = blobs([clusterer.leaf_size + 1])
    assert clusterer.grow(points[:-1], 0).tolist() == list(range(clusterer.leaf_size))
    assert len(clusterer.grow(points, 0)) >= 2
    assert isinstance(clusterer.grow(points, 0), list)


@each_clusterer
def test_identical_vectors_are_split_evenly(clusterer):
    points = np.ones((60, 32), np.float32)
    assert [len(part) for part in clusterer.split(points, 4, 0)] == [15] * 4
    assert np.ptp([len(leaf) for leaf in clusterer.grow(points, 0)]) <= 1


@each_clusterer
def test_a_split_follows_clear_groups(clusterer):
    points, labels = blobs([50, 20, 8])
    assert best_f1(clusterer.split(points, 3, 0), labels) == 1


def test_groups_of_very_uneven_size_each_become_a_cluster():
    points, labels = blobs([900, 300, 90, 40, 25, 14, 12, 12, 9])
    assert best_f1(clusters_of(Ward().grow(points, 0)), labels) == 1


@pytest.mark.parametrize("seed", range(3))
def test_what_is_less_distinct_does_not_fill_one_cluster_at_the_top(seed):
    points, labels = lopsided(seed)
    before, after = Ward(1).grow(points, 0), Ward().grow(points, 0)
    assert max(top_sizes(before)) > 0.4 * len(points)
    assert max(top_sizes(after)) <= 0.25 * len(points)
    assert best_f1(clusters_of(after), labels) >= best_f1(clusters_of(before), labels)
    lost = set(map(frozenset, as_lists(before))) - set(map(frozenset, as_lists(after)))
    assert lost and min(map(len, lost)) > 2 * Ward.leaf_size


def test_a_subject_of_nine_tenths_whose_images_are_alike_stays_whole_beside_the_others():
    points, _ = blobs([1800] + [20] * 10)
    assert sorted(top_sizes(Ward().grow(points, 0))) == [20] * 10 + [1800]


def test_a_varied_subject_of_nine_tenths_is_divided_and_takes_no_place_from_the_others():
    points, labels = blobs([60] * 30 + [50] * 4)
    points[labels >= 30] *= 3
    top = [np.array(as_lists(child)[-1]) for child in Ward().grow(points, 0)]
    assert max(map(len, top)) <= len(points) / 3
    assert [set(labels[rows]) for rows in top if labels[rows].max() >= 30 and len(rows) != 50] == []


def test_a_nodes_scatter_is_its_sum_of_squares():
    points, _ = blobs([100, 60, 30])
    points = np.vstack([points, points[:20]])
    tree, rounded = Dendrogram(points, np.random.default_rng(0)), grid.on_grid(points)
    for node in (tree.root, *tree.cut(tree.root, 6)):
        own = rounded[tree.rows(node)]
        assert tree.scatter(node) == pytest.approx(len(own) * own.var(axis=0).sum(), rel=1e-4)


def test_one_distant_point_does_not_blur_the_rest():
    points, labels = blobs([40] * 5)
    points[0] = 1e9
    assert best_f1(clusters_of(Ward().grow(points, 0)), labels) > 0.99


def test_cells_do_not_cut_through_groups():
    points, labels = blobs([2500, 1500] + [60] * 70)
    assert best_f1(clusters_of(Ward().grow(points, 0)), labels) > 0.99


def test_merge_costs_agree_with_scipy():
    points = grid.on_grid(blobs([100, 100, 50])[0])
    merges = link(points, np.ones(len(points), np.int64), np.random.default_rng(0))
    np.testing.assert_allclose(np.sort(merges.costs), linkage(points, "ward")[:, 2] ** 2 / 2, rtol=1e-4)


def test_distances_on_the_grid_are_exact():
    points = grid.on_grid(np.vstack([np.ones((1, 128)), -np.ones((1, 128)), RNG.random((50, 128)) - 0.5]))
    queries = grid.as_queries(points)
    whole = points.astype(np.int64)
    assert (queries @ grid.as_targets(queries).T == np.square(whole[:, None] - whole).sum(axis=2)).all()


def test_ward_beats_recursive_kmeans_on_overlapping_classes(large):
    points, labels = large
    with threadpool_limits(1):
        ours, theirs = Ward().grow(points, 0), recursive_kmeans(points)
    assert best_f1(clusters_of(ours), labels) > best_f1(clusters_of(theirs), labels)


@pytest.mark.parametrize(("clusterer", "count"), [(Ward(), 9000), (KMeans(11), 1200)], ids=["ward", "kmeans"])
def test_the_tree_is_the_same_on_one_thread_and_on_two(clusterer, count, large):
    trees = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            trees.append(as_lists(clusterer.grow(large[0][:count], 7)))
    assert trees[0] == trees[1]


def test_ward_needs_neither_scikit_learn_nor_scipy():
    script = (
        "import sys, numpy; from pibe_mcp.tree.clusterers.ward import Ward;"
        "Ward().grow(numpy.eye(25, dtype='f4'), 0); print({'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("k", [8, 10, 12])
def test_davies_bouldin_finds_the_number_of_groups(k):
    assert choose_k(blobs([30] * k)[0], 0) == k


def test_k_is_eleven_when_too_few_points_differ():
    assert choose_k(np.tile(np.eye(5, dtype=np.float32), (40, 1)), 0) == 11


def test_best_f1_averages_each_class_s_best_cluster():
    clusters = [np.array([0, 1]), np.array([2, 3, 4])]
    assert best_f1(clusters, np.array(["a", "a", "a", "b", "b"])) == pytest.approx((0.8 + 0.8) / 2)
