"""The whole state as one JSON document, written a piece at a time."""

import json
from collections.abc import Iterable
from typing import Any, TextIO

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.service.call import View
from pibe_mcp.service.exchanging.facts import Facts, in_chunks, places_of
from pibe_mcp.tree.filing import rule_of
from pibe_mcp.tree.geometry import representative
from pibe_mcp.tree.node import Node
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.texts import about, given_order
from pibe_mcp.tree.tree import Tree


def write(collection: Collection, view: View, cluster: int, images: Ids, stream: TextIO) -> None:
    """`images` are the cluster's."""
    visible, tree = collection.visible, view.tree
    stream.write(f'{{"head": "e{view.event}", "digest": "{tree.digest}"')
    _array(stream, "clusters", (_cluster(tree, node) for node in tree.walk(cluster)))
    places, chunks = places_of(visible, images), in_chunks(tree, images, visible.records)
    _array(stream, "images", (_image(facts, places.get(facts.record.id)) for chunk in chunks for facts in chunk))
    for key, pairs in (
        ("skipped", visible.skipped()),
        ("passed_over", collection.guard.shown_report().passed_examples),
    ):
        _array(stream, key, ({"path": path, "reason": reason} for path, reason in pairs))
    stream.write(f',\n"orders": {json.dumps(_orders(tree, images))}}}\n')


def _cluster(tree: Tree, node: Node) -> dict[str, Any]:
    rule = rule_of(tree, node.id)
    return {
        "id": f"c{node.id}",
        "parent": None if node.id == ROOT else f"c{node.shape.parent}",
        "name": node.shape.name,
        "count": node.count,
        "representative": f"i{representative(tree, node.id)}" if node.count else None,
        "images": [f"i{image}" for image in node.shape.images],
        "about": about(tree, node.id) or None,
        "rule": {"where": rule.where, "learns": rule.learns} if rule else None,
    }


def _image(facts: Facts, place: str | None) -> dict[str, Any]:
    record, metadata = facts.record, facts.record.metadata
    return {
        "id": f"i{record.id}",
        "paths": record.paths,
        "width": record.width,
        "height": record.height,
        "taken": metadata.taken,
        "missing": record.missing,
        "tags": facts.tags,
        "offset": metadata.offset,
        "camera": metadata.camera,
        "rating": metadata.rating,
        "keywords": metadata.keywords,
        "caption": facts.caption,
        "people": metadata.people,
        "place": place,
        "kind": record.kind,
    }


def _orders(tree: Tree, images: Ids) -> dict[str, list[str]]:
    """Those of the images that each tag with an order has."""
    orders = {}
    for tag in sorted(tree.tags):
        order = given_order(tree, tag)
        if order is not None and (among := order[np.isin(order, images)].tolist()):
            orders[tag] = [f"i{image}" for image in among]
    return orders


def _array(stream: TextIO, key: str, values: Iterable[Any]) -> None:
    stream.write(f',\n"{key}": [')
    stream.writelines(f"{',' if index else ''}\n{json.dumps(value)}" for index, value in enumerate(values))
    stream.write("]")
