"""The whole state as one JSON document, written a piece at a time."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.records import Record
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.collection.collection import Collection
from pibe_mcp.service.call import View
from pibe_mcp.tree.geometry import representative
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

CHUNK = 5_000


def records_of(visible: Visible, images: Ids) -> Iterator[Record]:
    ordered = np.sort(images).tolist()
    for start in range(0, len(ordered), CHUNK):
        yield from visible.records(ordered[start : start + CHUNK]).values()


def tags_by_image(tree: Tree) -> dict[int, list[str]]:
    tags = defaultdict(list)
    for name in sorted(tree.tags):
        for image in tree.tagged(name).tolist():
            tags[image].append(name)
    return tags


def write(collection: Collection, view: View, cluster: int, stream: TextIO) -> None:
    visible, tree, tags = collection.visible, view.tree, tags_by_image(view.tree)
    clusters = (
        {
            "id": f"c{node.id}",
            "parent": None if node.id == ROOT else f"c{node.shape.parent}",
            "name": node.shape.name,
            "count": node.count,
            "representative": f"i{representative(tree, node.id)}" if node.count else None,
            "images": [f"i{image}" for image in node.shape.images],
        }
        for node in tree.walk(cluster)
    )
    images = (
        {
            "id": f"i{record.id}",
            "paths": record.paths,
            "width": record.width,
            "height": record.height,
            "taken": record.metadata.taken,
            "missing": record.missing,
            "tags": tags.get(record.id, []),
            "offset": record.metadata.offset,
            "camera": record.metadata.camera,
            "rating": record.metadata.rating,
            "keywords": record.metadata.keywords,
        }
        for record in records_of(visible, tree.members(cluster))
    )
    stream.write(f'{{"head": "e{view.event}", "digest": "{tree.digest}"')
    _array(stream, "clusters", clusters)
    _array(stream, "images", images)
    for key, pairs in (
        ("skipped", visible.skipped()),
        ("passed_over", collection.guard.shown_report().passed_examples),
    ):
        _array(stream, key, ({"path": path, "reason": reason} for path, reason in pairs))
    stream.write("}\n")


def _array(stream: TextIO, key: str, values: Iterable[Any]) -> None:
    stream.write(f',\n"{key}": [')
    stream.writelines(f"{',' if index else ''}\n{json.dumps(value)}" for index, value in enumerate(values))
    stream.write("]")
