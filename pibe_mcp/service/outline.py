"""The tree as an indented list, opened where the page asks."""

from collections.abc import Set

from pibe_mcp.collection.meaning import Meaning
from pibe_mcp.results.page import OutlineRow
from pibe_mcp.service.viewing.legends import guessed
from pibe_mcp.tree.geometry import representative
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


def rows(meaning: Meaning, tree: Tree, opened: Set[int]) -> list[OutlineRow]:
    """In reading order, without the root. Albums come first, by name, and then the largest clusters."""

    def order(cluster: int) -> tuple[bool, str, int]:
        return cluster not in tree.names, tree.names.get(cluster, "").casefold(), -tree[cluster].count

    def under(parent: int, depth: int) -> list[OutlineRow]:
        found = []
        for cluster in sorted(tree[parent].children, key=order):
            node = tree[cluster]
            found.append(
                OutlineRow(
                    **vars(guessed(meaning, tree, cluster)),
                    image=f"i{representative(tree, cluster)}" if node.count else None,
                    parent=f"c{parent}",
                    depth=depth,
                    children=len(node.children),
                )
            )
            if cluster in opened:
                found += under(cluster, depth + 1)
        return found

    return under(ROOT, 0)
