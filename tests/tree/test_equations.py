"""The paper's equations and rules, on examples small enough to check by hand."""

from functools import partial

import numpy as np
import pytest

from pibe_mcp.sheets import mds
from pibe_mcp.tree import geometry, navigation
from pibe_mcp.tree.clusterers.kmeans import KMeans
from pibe_mcp.tree.distances import Metric, distance_named
from pibe_mcp.tree.navigation import Item
from pibe_mcp.tree.patch import Patch, Shape
from pibe_mcp.tree.space import VectorSpace
from pibe_mcp.tree.statistics import Statistics
from pibe_mcp.tree.tree import Misfit, Tree


def tree_of(points, shapes, distance="euclidean"):
    vectors = np.array([[0] * len(points[0]), *points])
    space = VectorSpace(lambda ids: vectors[ids], distance_named(distance), KMeans(8), floor=0)
    return Tree.empty(lambda _: space).apply(Patch(shapes))


def test_eq_1_is_a_weighted_euclidean_distance():
    # (4·3² + 1·8²)^½ = 10
    assert Metric(np.sqrt([4.0, 1.0])).between(np.array([4, 9]), np.array([1.0, 1.0])) == 10


def test_minkowski_of_order_1_sums_the_scaled_gaps():
    assert Metric(np.array([2.0, 1.0]), 1).between(np.array([4, 9]), np.array([1.0, 1.0])) == 14


def test_eq_2_weighs_each_axis_by_its_inverse_variance():
    statistics = Statistics.of(np.array([[0, 0], [2, 8]]))
    assert (statistics.size, statistics.sums.tolist(), statistics.squares.tolist()) == (2, [2, 8], [4, 64])
    # The variances are 1 and 16, so the weights are as 16 to 1, with a product of 1.
    assert statistics.weights(floor=0) == pytest.approx([4, 1 / 4])


def test_an_axis_without_variance_gets_a_finite_weight():
    # The variances 0 and 4 each gain half of their mean, 2: as 1 to 5.
    weights = Statistics.of(np.array([[3, 0], [3, 4]])).weights(floor=0.5)
    assert weights[0] / weights[1] == pytest.approx(5)


def test_eq_3_uses_the_clusters_own_weights():
    # The centroid is 0. Image 1 is nearest without weights, but y varies so much more that image 3 is with them.
    points = [[2, 0], [-2, 0], [0, 5], [0, -5], [0, 40], [0, -40]]
    assert geometry.representative(tree_of(points, {0: Shape(-1, (1, 2, 3, 4, 5, 6))}), 0) == 3


def test_a_tie_in_eq_3_goes_to_the_lowest_id():
    tree = tree_of([[7, 1], [0, 0], [3, 9]], {0: Shape(-1), 1: Shape(0, (2, 3)), 2: Shape(0, (1,))})
    assert geometry.representative(tree, 1) == 2


def test_a_huge_clusters_representative_is_among_its_most_central():
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 30, (300, 4))
    centres = centres[np.argsort(centres[:, 0])]
    points = np.rint(np.repeat(centres, 20, axis=0) + rng.normal(0, 4, (6_000, 4))).astype(int)
    shapes = {1 + group: Shape(0) for group in range(10)}
    shapes |= {11 + leaf: Shape(1 + leaf // 30, tuple(range(1 + 20 * leaf, 21 + 20 * leaf))) for leaf in range(300)}
    tree = tree_of(points, shapes)
    gaps = geometry.distances(tree, 0, np.arange(1, 6_001), geometry.statistics(tree, 0).centroid)
    assert gaps[geometry.representative(tree, 0) - 1] <= np.percentile(gaps, 1)


def test_the_quadratic_distance_follows_a_correlation_that_weights_cannot():
    points = [[t + wobble, t - wobble] for t in range(-20, 21) for wobble in (-1, 1)]
    shapes = {0: Shape(-1, tuple(range(1, len(points) + 1)))}
    gaps = {
        name: geometry.metric(tree_of(points, shapes, name), 0).between(np.array([[5, 5], [5, -5]]), np.zeros(2))
        for name in ("euclidean", "quadratic")
    }
    assert gaps["euclidean"][0] == pytest.approx(gaps["euclidean"][1])
    assert gaps["quadratic"][1] > 4 * gaps["quadratic"][0]


def test_a_horizontal_step_takes_8_and_8_and_4():
    shapes = {top: Shape(0) for top in range(1, 9)}
    shapes |= {10 * top + child: Shape(top, (8 * (top - 1) + child + 1,)) for top in range(1, 9) for child in range(8)}
    tree = tree_of([[100 * top + child] for top in range(1, 9) for child in range(8)], shapes)
    tiles, gaps = [Item("c", top) for top in range(1, 9)], [9, 9, 3, 1, 2, 9, 9, 9]
    found = navigation.horizontal(tree, tiles, gaps, 20, partial(navigation.below, tree))
    # Of cluster 3, the four that lie towards clusters 4 and 5.
    assert [item.id for item in found] == [*range(40, 48), *range(50, 58), 37, 36, 35, 34]


def test_a_pair_is_compared_by_the_weights_of_its_lowest_common_ancestor():
    points = [[0, 0], [2, 8], [50, 4]]
    tree = tree_of(points, {1: Shape(0, (1, 2)), 2: Shape(0, (3,))})
    gaps = navigation.dissimilarities(tree, [Item("i", image) for image in (1, 2, 3)], [1, 2, 3])
    # Within cluster 1 the weights are 4 and 1/4: (4·2² + 8²/4)^½.
    assert gaps[0, 1] == pytest.approx(32**0.5)
    assert gaps[0, 2] == pytest.approx(
        geometry.metric(tree, 0).between(np.array(points[0]), np.array(points[2], float))
    )
    assert gaps[0, 1] != pytest.approx(
        geometry.metric(tree, 0).between(np.array(points[0]), np.array(points[1], float))
    )


def test_mds_recovers_a_flat_arrangement_and_keeps_neighbours_adjacent():
    points = np.array([[x * 2.0, y] for y in range(3) for x in range(4)])
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    found = mds.positions(gaps)
    assert np.linalg.norm(found[:, None] - found, axis=2) == pytest.approx(gaps)
    assert mds.cells(found, 4, 3).tolist() == list(range(12))


@pytest.mark.parametrize(
    "shapes",
    [{1: None}, {1: Shape(2)}, {3: Shape(2, (2,))}, {3: Shape(99)}],
    ids=["orphan", "cycle", "mixed", "no parent"],
)
def test_a_patch_that_would_break_the_tree_is_refused(shapes):
    with pytest.raises(Misfit):
        tree_of([[1], [2]], {1: Shape(0), 2: Shape(1, (1,))}).apply(Patch(shapes))
