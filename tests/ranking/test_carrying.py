import numpy as np

from pibe_mcp.collection.meaning import unit
from pibe_mcp.learning.carrying import Carrier, spanning


def subjects(sizes, width, seed):
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return labels, unit(random.normal(size=(len(sizes), width))[labels] + random.normal(0, 0.1, (len(labels), width)))


def test_a_sample_reaches_the_small_subjects_and_carries_them_all():
    sizes = [1_000] + [10] * 15
    (labels, points), (_, vectors) = subjects(sizes, 32, 0), subjects(sizes, 64, 1)
    sample = spanning(points, 40)
    assert set(labels[sample]) == set(labels)
    carried = unit(Carrier(points[sample], vectors[sample])(points))
    assert (carried * vectors).sum(axis=1).min() > 0.9


def test_a_sample_of_copies_is_as_large_as_any_other():
    points = unit(np.eye(3)).repeat(20, axis=0)
    assert len(set(spanning(points, 25))) == 25 and spanning(points, 99).tolist() == list(range(60))
