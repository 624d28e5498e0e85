"""The tree as an indented list, opened where the page asks, and single clusters of it."""

import asyncio
from collections.abc import Set

from pydantic import Field

from pibe_mcp import limits
from pibe_mcp.collection.meaning import Meaning
from pibe_mcp.results.page import ClustersFound, Outline, OutlineRow
from pibe_mcp.service.asks import ClusterRef, InVersion
from pibe_mcp.service.call import Call
from pibe_mcp.service.viewing.legends import guessed, id_of
from pibe_mcp.tree.geometry import representative
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


class OutlineWanted(InVersion):
    open: list[ClusterRef] = Field([], max_length=limits.REFS)


class ClustersWanted(InVersion):
    clusters: list[ClusterRef] = Field([], max_length=limits.REFS)


async def outline(call: Call, args: OutlineWanted) -> Outline:
    tree, opened = (await call.view(args.at, args.preview)).tree, set(map(id_of, args.open))
    return Outline(rows=await asyncio.to_thread(_rows, call.collection.meaning, tree, opened))


async def clusters(call: Call, args: ClustersWanted) -> ClustersFound:
    tree, meaning = (await call.view(args.at, args.preview)).tree, call.collection.meaning
    found = [cluster for cluster in map(id_of, args.clusters) if tree.find(cluster)]
    return await asyncio.to_thread(lambda: ClustersFound(clusters=[guessed(meaning, tree, each) for each in found]))


def _rows(meaning: Meaning, tree: Tree, opened: Set[int]) -> list[OutlineRow]:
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
