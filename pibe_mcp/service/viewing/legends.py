"""What a result says about its clusters and tiles, beyond what the sheet draws."""

import os
from collections.abc import Collection, Sequence

from pibe_mcp import clock
from pibe_mcp.catalog.records import Record
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.collection.meaning import Meaning
from pibe_mcp.results.common import Cluster
from pibe_mcp.results.sheets import ShownTile
from pibe_mcp.service.call import Call
from pibe_mcp.text import joined, printable
from pibe_mcp.tree import texts
from pibe_mcp.tree.tree import Tree

CONTENTS = 8


def named(tree: Tree, cluster: int, guess: str | None = None) -> Cluster:
    return Cluster(ref=f"c{cluster}", name=tree.names.get(cluster), guess=guess, count=tree[cluster].count)


def guessed(meaning: Meaning, tree: Tree, cluster: int) -> Cluster:
    return named(tree, cluster, meaning.guess(tree, cluster))


def path_to(meaning: Meaning, tree: Tree, cluster: int) -> list[Cluster]:
    return [guessed(meaning, tree, above) for above in tree.path(cluster)]


def id_of(ref: str) -> int:
    return int(ref[1:])


def add_to_browsed(call: Call, tree: Tree, tiles: Sequence[ShownTile]) -> None:
    visible, meaning = call.collection.visible, call.collection.meaning
    if call.caller.canvas:
        _add_for_page(visible, tree, tiles)
        return
    images = [id_of(tile.ref) for tile in tiles if not tile.is_cluster]
    records, subjects = visible.records(images), meaning.subjects(tree, images)
    for tile in tiles:
        if tile.is_cluster:
            tile.caption = texts.about(tree, id_of(tile.ref))
            if not (tile.name or tile.guess):
                _add_contents(meaning, tree, tile)
        elif record := records.get(id_of(tile.ref)):
            tile.subject, tile.file = subjects.get(record.id), _file(record)
            tile.taken, tile.missing = record.metadata.taken, record.missing or None
            tile.caption = texts.caption_of(tree, record.id, record.metadata.caption)
            if tile.duration is not None:
                tile.note = joined(tile.note, f"video {clock.length(tile.duration)}", by=" ")


def add_contents(call: Call, tree: Tree, tiles: Sequence[ShownTile]) -> None:
    """What is inside each unnamed cluster, so that one sheet is enough to plan albums from."""
    for tile in tiles:
        if tile.is_cluster and tile.guess:
            _add_contents(call.collection.meaning, tree, tile)
            # "race cars" that holds "race cars" and "race cars 2" says nothing new.
            if all(child.guess and child.guess.rstrip(" 0123456789") in tile.guess for child in tile.holds or ()):
                tile.holds = tile.holds_more = None


def add_to_searched(call: Call, tree: Tree, tiles: Sequence[ShownTile], filled: Collection[int]) -> None:
    """An image's home is its album, else the cluster of hits that it is in, else its leaf."""
    if call.caller.canvas:
        _add_for_page(call.collection.visible, tree, tiles)
        return
    images = [id_of(tile.ref) for tile in tiles]
    subjects = call.collection.meaning.subjects(tree, images)
    for tile, image in zip(tiles, images, strict=True):
        leaf = tree.leaf_of(image)
        home = tree.album_of(leaf) or next((cluster for cluster in tree.path(leaf) if cluster in filled), leaf)
        # The guess is at a video's own picture, which its tile may not show.
        tile.subject, tile.home = subjects.get(image) if tile.at is None else None, named(tree, home)


def _add_for_page(visible: Visible, tree: Tree, tiles: Sequence[ShownTile]) -> None:
    """The paper's cluster details: a tile's parent, and the file that it shows. The page has no legend to fill."""
    records = visible.records(id_of(tile.image) for tile in tiles if tile.image)
    for tile in tiles:
        number = id_of(tile.ref)
        tile.parent = f"c{tree[number].shape.parent if tile.is_cluster else tree.leaf_of(number)}"
        if tile.image and (record := records.get(id_of(tile.image))):
            tile.file = _file(record)


def _file(record: Record) -> str | None:
    return printable(os.path.basename(record.paths[0])) if record.paths else None


def _add_contents(meaning: Meaning, tree: Tree, tile: ShownTile) -> None:
    children = sorted(tree[id_of(tile.ref)].children, key=lambda child: -tree[child].count)
    known = [child for child in children if child in tree.names or meaning.guess(tree, child)][:CONTENTS]
    if known:
        tile.holds, tile.holds_more = [guessed(meaning, tree, child) for child in known], len(known) < len(children)
