"""A sheet in words, one short line a tile, for hosts that drop pictures. The page draws its own, and gets none."""

from collections.abc import Collection, Sequence

from pibe_mcp.service.call import Call
from pibe_mcp.sheets.sheet import Tile
from pibe_mcp.text import counted, file_name, joined, quoted
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.tree import Tree

CONTENTS = 8


def described(call: Call, tree: Tree, cluster: int) -> str:
    guess = call.collection.meaning.guess(tree, cluster)
    return f"c{cluster} ({guess}?)" if guess else label(tree, cluster)


def way_to(call: Call, tree: Tree, cluster: int) -> str:
    return " › ".join(described(call, tree, above) for above in tree.path(cluster))


def of_browsing(call: Call, tree: Tree, tiles: Sequence[Tile]) -> list[str]:
    if call.caller.canvas:
        return []
    images = [tile.image for tile in tiles if not tile.is_cluster]
    records, subjects = call.collection.visible.records(images), call.collection.meaning.subjects(tree, images)
    lines = []
    for tile in tiles:
        words = ""
        if tile.is_cluster:
            count = f"{tile.note} images" if tile.note else counted(tile.count, "image")
            words = joined(count, _name(call, tree, tile), tile.image and f"shows i{tile.image}")
        elif record := records.get(tile.image):
            name, day = record.paths and file_name(record.paths[0]), (record.metadata.taken or "")[:10]
            words = joined(subjects.get(tile.image), name, day, record.missing and "missing")
        lines.append(f"{tile.ref} {words}")
    return lines


def of_results(call: Call, tree: Tree, tiles: Sequence[Tile], filled: Collection[int]) -> list[str]:
    """An image's line names its album, else the cluster of hits that it is in, else its leaf."""
    if call.caller.canvas:
        return []
    subjects, lines = call.collection.meaning.subjects(tree, [tile.image for tile in tiles]), []
    for tile in tiles:
        leaf = tree.leaf_of(tile.image)
        home = tree.album_of(leaf) or next((cluster for cluster in tree.path(leaf) if cluster in filled), leaf)
        lines.append(joined(tile.ref, tile.note, subjects.get(tile.image), f"in {label(tree, home)}", by=" "))
    return lines


def _name(call: Call, tree: Tree, tile: Tile) -> str:
    """A mixed cluster has no name of its own, so its line gives its children's, the largest first."""
    if tile.name:
        return f"album {quoted(tile.name)}"
    if tile.guess:
        return f"{tile.guess}?"
    children, names = sorted(tree[int(tile.ref[1:])].children, key=lambda child: -tree[child].count), []
    for child in children:
        if child in tree.names:
            names.append(quoted(tree.names[child]))
        elif guess := call.collection.meaning.guess(tree, child):
            names.append(f"{guess}?")
    more = min(len(names), CONTENTS) < len(children)
    return "holds " + joined(*names[:CONTENTS], more and "more", by=" | ") if names else ""
