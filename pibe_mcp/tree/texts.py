"""The annotations that say what the user means: captions, descriptions and a tag's order.

An order is written only by ordering. An image that is given the tag afterwards gets a turn, which is an annotation of
its own, so that each goes back by itself. Both outlast the tag on an image, and an undo puts that back in its place.
"""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.tree.albums import caseless, spelt, tag_spellings
from pibe_mcp.tree.annotations import Edits
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

CAPTION, ABOUT, ORDER = "caption", "about", "order"
# With a tag's caseless name after it, the kind of that tag's turns.
TURN = "turn/"


class StoredOrder(NamedTuple):
    images: list[int]
    # The last turn that any of the tag's images had then. One that has a later turn has lost its place.
    turn: int


def caption_of(tree: Tree, image: int, in_file: str | None) -> str | None:
    """The user's caption outranks the file's, also if it is empty."""
    given = tree.annotations.get(CAPTION, f"i{image}")
    return (in_file if given is None else given) or None


def about(tree: Tree, cluster: int) -> str | None:
    """An album's description. The root's is the user's standing note."""
    return tree.annotations.get(ABOUT, f"c{cluster}") if cluster == ROOT or cluster in tree.names else None


def order_key(tag: str) -> str:
    return f"#{caseless(tag)}"


def turn_kind(tag: str) -> str:
    return TURN + caseless(tag)


def is_turn(kind: str) -> bool:
    return kind.startswith(TURN)


def stored_order(tree: Tree, tag: str) -> StoredOrder | None:
    text = tree.annotations.get(ORDER, order_key(tag))
    return StoredOrder(*json.loads(text)) if text else None


def order_text(tree: Tree, tag: str, images: Sequence[int], earlier: Ids) -> str:
    """What to store for an order that is given now, to a tag that had the `earlier` images."""
    last = _turns(tree, tag, [*images, *earlier.tolist()]).max(initial=0)
    return json.dumps(StoredOrder(list(images), int(last)))


def next_turn(tree: Tree, tag: str) -> int | None:
    """None for a tag with no stored order, whose images take no turns."""
    if (order := stored_order(tree, tag)) is None:
        return None
    return 1 + max([order.turn, *map(int, tree.annotations.of_kind(turn_kind(tag)).values())])


def given_order(tree: Tree, tag: str) -> Ids | None:
    """A tag's images in the order that the user gave, if any. Those that were tagged since follow by their turns."""
    tag = tag if tag in tree.tags else spelt(tag, tree.tags)
    return _in_order(tree, tag, tree.tagged(tag))


def edits_to_show(before: Tree, after: Tree, edits: Edits) -> Edits:
    """The edits between two trees as a user sees them. Turns show only as an order in which images change places."""
    shown = {kind: changes for kind, changes in edits.items() if not is_turn(kind)}
    for tag in (kind.removeprefix(TURN) for kind in edits if is_turn(kind)):
        old, new = (tree.tagged(tag_spellings(tree).get(tag, tag)) for tree in (before, after))
        was, became = (_in_order(tree, tag, np.intersect1d(old, new)) for tree in (before, after))
        if not np.array_equal([] if was is None else was, [] if became is None else became):
            key = order_key(tag)
            shown[ORDER] = {key: after.annotations.get(ORDER, key), **shown.get(ORDER, {})}
    if ORDER in shown:
        # A stored order does not show while none of its images has the tag.
        orders = {key: (shown_order(before, key), shown_order(after, key)) for key in shown[ORDER]}
        shown[ORDER] = {key: new for key, (old, new) in orders.items() if old or new}
    return shown


def shown_order(tree: Tree, key: str) -> str | None:
    tag = tag_spellings(tree).get(key[1:])
    return tree.annotations.get(ORDER, key) if tag and given_order(tree, tag) is not None else None


def _in_order(tree: Tree, tag: str, members: Ids) -> Ids | None:
    if (order := stored_order(tree, tag)) is None:
        return None
    placed = as_ids(order.images)
    placed = placed[np.isin(placed, members) & (_turns(tree, tag, order.images) <= order.turn)]
    if not len(placed):
        return None
    late = np.setdiff1d(members, placed)
    return np.concatenate([placed, late[np.argsort(_turns(tree, tag, late.tolist()), kind="stable")]])


def _turns(tree: Tree, tag: str, images: Iterable[int]) -> Ids:
    """0 for an image that has none."""
    turns = tree.annotations.of_kind(turn_kind(tag))
    return as_ids(int(turns.get(f"i{image}", 0)) for image in images)
