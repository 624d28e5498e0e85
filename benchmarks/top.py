"""The top two levels of scanned collections, through MCP: their balance, their names, and the tree's best F1.

    python -m benchmarks.top COLLECTION... [--show]

A photo's label is its innermost folder. If a LABELS.csv lies beside the photos, its themes and keywords are used.
"""

import argparse
import asyncio
import csv
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from benchmarks.common import Table, exported, served
from benchmarks.tree_baseline import best_f1

# Commoner keywords, such as "sky", are no subject, and are often left out.
KEYWORD_PHOTOS = range(30, 151)


def members_of(state):
    """Each cluster's images, as rows of the state's list."""
    row = {image["id"]: number for number, image in enumerate(state["images"])}
    members = defaultdict(list)
    for cluster in reversed(state["clusters"]):
        members[cluster["id"]] += [row[image] for image in cluster["images"]]
        members[cluster["parent"]] += members[cluster["id"]]
    return [np.array(members[cluster["id"]]) for cluster in state["clusters"]]


def keyword_f1(clusters, keywords):
    """Best F1 for classes that overlap."""
    uses = Counter(word for own in keywords for word in own)
    carried = np.array([[word in own for word in uses if uses[word] in KEYWORD_PHOTOS] for own in keywords])
    sizes = carried.sum(axis=0)
    return np.max([2 * carried[rows].sum(axis=0) / (len(rows) + sizes) for rows in clusters], axis=0).mean()


def scores(state):
    paths, clusters = [Path(image["paths"][0]) for image in state["images"]], members_of(state)
    if not (listing := paths[0].with_name("LABELS.csv")).exists():
        return f"{best_f1(clusters, np.array([path.parent.name for path in paths])):.4f}"
    labels = {row["file"]: row for row in csv.DictReader(listing.read_text(encoding="utf-8").splitlines())}
    themes = best_f1(clusters, np.array([labels[path.name]["theme"] for path in paths]))
    keywords = keyword_f1(clusters, [labels[path.name]["keywords"].split() for path in paths])
    return f"{themes:.4f} (themes), {keywords:.4f} (keywords)"


async def levels(collection):
    """The top tiles, each with the clusters among its own."""
    async with served(collection) as call:
        return [
            (tile, [own for own in (await call("browse", cluster=tile["ref"]))["tiles"] if own["ref"][0] == "c"])
            for tile in (await call("browse"))["tiles"]
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="list the names too")
    options = parser.parse_args()
    columns = "set", "top clusters", "the largest", "images under a named one", "named on level 2", "best F1"
    table, listed = Table("The top of the tree", *columns), []
    for collection in options.collections:
        top = asyncio.run(levels(collection))
        counts = np.array([tile["count"] for tile, _ in top])
        named = ["guess" in tile for tile, _ in top]
        second = ["guess" in tile for _, tiles in top for tile in tiles]
        table.row(
            collection.name,
            len(top),
            f"{counts.max() / counts.sum():.0%}",
            f"{counts[named].sum() / counts.sum():.0%}",
            f"{sum(second)} of {len(second)}",
            scores(exported(collection)),
        )
        listed += [
            f"{collection.name} {tile['ref']} {tile.get('guess')}: {' | '.join(own.get('guess', '-') for own in tiles)}"
            for tile, tiles in top
        ]
    if options.show:
        print("", *listed, sep="\n")


if __name__ == "__main__":
    main()
