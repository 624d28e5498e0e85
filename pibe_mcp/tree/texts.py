"""The annotations that say what the user means: captions, descriptions and a tag's order."""

import json

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.tree.albums import caseless, spelt
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

CAPTION, ABOUT, ORDER = "caption", "about", "order"


def caption_of(tree: Tree, image: int, in_file: str | None) -> str | None:
    """The user's caption outranks the file's, also if it is empty."""
    given = tree.annotations.get(CAPTION, f"i{image}")
    return (in_file if given is None else given) or None


def about(tree: Tree, cluster: int) -> str | None:
    """An album's description. The root's is the user's standing note."""
    return tree.annotations.get(ABOUT, f"c{cluster}") if cluster == ROOT or cluster in tree.names else None


def order_key(tag: str) -> str:
    return f"#{caseless(tag)}"


def stored_order(tree: Tree, tag: str) -> Ids:
    """It keeps the images that have left the tag, so that an undo or a lifted exclusion puts them back in place."""
    return as_ids(json.loads(tree.annotations.get(ORDER, order_key(tag)) or "[]"))


def given_order(tree: Tree, tag: str) -> Ids | None:
    """A tag's images in the order that the user gave, if any. Those that were tagged since come last."""
    tag = tag if tag in tree.tags else spelt(tag, tree.tags)
    members, order = tree.tagged(tag), stored_order(tree, tag)
    order = order[np.isin(order, members)]
    return np.concatenate([order, np.setdiff1d(members, order)]) if len(order) else None
