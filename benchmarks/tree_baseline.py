"""The baseline for building a tree, and the measures that compare two trees.

python -m benchmarks.tree_baseline 100000                     synthetic vectors
python -m benchmarks.tree_baseline COLLECTION... [--vary]     scanned collections, taken together

A photo's label is its innermost folder. An .npz file of `vectors` and `labels` can stand for a collection.
"""

import argparse
import asyncio
import io
import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest import mock

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

from benchmarks import synthetic
from pibe_mcp.descriptors.projection import Projection, quantize
from pibe_mcp.service.api import Pibe
from pibe_mcp.tree.clusterers import Branch, Points, Rows
from pibe_mcp.tree.clusterers.ward import Ward

SETTINGS = {
    "descriptors.projection.DIMENSIONS": (64, 192),
    "descriptors.projection.WHITENING": (0, 0.25),
    "descriptors.projection.NEIGHBOURS": (1, 8),
    "tree.clusterers.dendrogram.KEEP_WHOLE": (0.4, 0.8),
    "tree.clusterers.ward.PER_CHILD": ((30, 6), (120, 6)),
    "tree.clusterers.ward.FAN_OUT": (12, 20),
    "tree.clusterers.linkage.EXACT": (800, 6000),
}


def recursive_kmeans(points: Points) -> Branch:
    """Plain scikit-learn: leaves of at most 24, and n/12 children, from 2 to 12."""

    def branch(rows: Rows) -> Branch:
        if len(rows) <= 24:
            return rows
        labels = KMeans(min(12, len(rows) // 12), n_init=1, random_state=0).fit_predict(points[rows])
        parts = [rows[labels == label] for label in np.unique(labels)]
        return [branch(part) for part in (parts if len(parts) > 1 else np.array_split(rows, 2))]

    return branch(np.arange(len(points)))


def clusters_of(branch: Branch) -> Iterator[Rows]:
    """The rows of every cluster of a hierarchy, the root last."""
    if not isinstance(branch, list):
        yield branch
        return
    children = []
    for child in branch:
        *below, rows = clusters_of(child)
        yield from below
        yield rows
        children.append(rows)
    yield np.concatenate(children)


def best_f1(clusters: Iterable[Rows], labels: NDArray[np.generic]) -> float:
    """For each class, the best F1 of any one cluster; the mean over classes."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    best = np.zeros(len(sizes))
    for rows in clusters:
        present, hits = np.unique(classes[rows], return_counts=True)
        best[present] = np.maximum(best[present], 2 * hits / (len(rows) + sizes[present]))
    return float(best.mean())


async def labelled(source: Path) -> tuple[NDArray[np.int8], NDArray[np.str_]]:
    """The full vectors of a collection or an .npz file, and their labels."""
    if source.suffix == ".npz":
        arrays = np.load(source)
        return quantize(arrays["vectors"]), arrays["labels"]
    async with Pibe.open(source, read_only=True) as pibe:
        await pibe.write(state := io.StringIO(), format="json")
        paths = {int(image["id"][1:]): image["paths"][0] for image in json.loads(state.getvalue())["images"]}
        spaces, tree = pibe.collection.spaces, pibe.collection.timeline.head.tree
        vectors = spaces.descriptors(spaces.recipe(tree.space_id).model).take(np.array(sorted(paths)))
    return vectors.astype(np.int8), np.array([Path(paths[image]).parent.name for image in sorted(paths)])


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the default clusterer with recursive k-means.")
    parser.add_argument("sources", nargs="+", help="a number of synthetic vectors, or semantic collections")
    parser.add_argument("--vary", action="store_true", help="also change each setting in turn")
    args = parser.parse_args()
    if args.sources[0].isdigit():
        vectors, labels = synthetic.vectors(int(args.sources[0]), 0)
    else:
        sets = [asyncio.run(labelled(Path(source))) for source in args.sources]
        vectors, labels = (np.concatenate(column) for column in zip(*sets, strict=True))

    def report(name: str, ours: bool = True) -> None:
        points = Projection.fit(vectors).apply(vectors).astype(np.float32)
        start = time.process_time()
        tree = Ward().grow(points, 0) if ours else recursive_kmeans(points)
        print(f"{name}: {time.process_time() - start:.2f} s of CPU, best F1 {best_f1(clusters_of(tree), labels):.3f}")

    report("Ward")
    report("recursive k-means", ours=False)
    for setting, values in SETTINGS.items() if args.vary else ():
        for value in values:
            with mock.patch(f"pibe_mcp.{setting}", value):
                report(f"{setting} = {value}")


if __name__ == "__main__":
    main()
