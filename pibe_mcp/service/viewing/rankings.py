"""A ranking as a sheet: a stretch of it, the clusters that its hits fill, and where to cut."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.errors import PibeError
from pibe_mcp.results.searching import ClusterOfHits, Coverage, Searched
from pibe_mcp.service.arguments.searching import Search
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.showing import show
from pibe_mcp.service.viewing import legends
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.sheets.sheet import Tile
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

# A cluster is offered for moving whole when this share of it are hits.
CONCENTRATED, PARTLY = 0.8, 0.4
CLUSTERS_NAMED = 6


@dataclass
class Found:
    title: str
    ranking: Ids
    searched: int
    # 0 if nothing fits, and None if it is unclear where the subject ends.
    cut: int | None = None
    deeper: bool = False
    by_colour: bool = False
    coverage: Coverage | None = None
    # Whether it was made from provisional vectors.
    estimated: bool = False
    # Whether each image is judged against its own album.
    by_album: bool = False
    # For the videos that matched by another frame than their picture, that frame's time.
    moments: dict[int, int] = field(default_factory=dict)


def concentrations(tree: Tree, hits: Ids, share: float = CONCENTRATED) -> dict[int, int]:
    """The highest clusters that hits fill, the fullest first, with how many each holds."""
    held: Counter[int] = Counter()
    for leaf, count in Counter(tree.leaves_of(hits).tolist()).items():
        # A leaf with one hit can't fill anything, and most leaves are such, so skipping them saves time.
        if count > 1:
            held.update(dict.fromkeys(tree.path(leaf), count))
    found, pending = [], list(tree[ROOT].children)
    while pending:
        if held[cluster := pending.pop()] >= max(3, share * tree[cluster].count):
            found.append(cluster)
        elif held[cluster] >= 3:
            pending += tree[cluster].children
    wanted = set(hits.tolist())
    counts = {cluster: len(wanted.intersection(tree.members(cluster).tolist())) for cluster in sorted(found)}
    return dict(sorted(counts.items(), key=lambda pair: -pair[1]))


def without_strays(tree: Tree, ranking: Ids, cut: int, by_frame: Collection[int] = ()) -> int:
    """If the hits mostly fill clusters, move the cut up past last ranks that are the only hit in their leaf.

    A video that matched `by_frame` is no stray, since another frame gave it its leaf.
    """
    if sum(concentrations(tree, ranking[:cut]).values()) < CONCENTRATED * cut:
        return cut
    leaves = tree.leaves_of(ranking[:cut]).tolist()
    hits = Counter(leaves)
    while hits[leaf := leaves[cut - 1]] == 1 and tree[leaf].count > 3 and ranking[cut - 1] not in by_frame:
        cut -= 1
    return cut


def stretch(call: Call, view: View, args: Search, found: Found) -> Searched:
    tree, ranking, cut = view.tree, found.ranking, found.cut
    if args.start > max(len(ranking), 1):
        anew = ", or search anew with this one" if found.deeper else ""
        raise PibeError(f"This ranking ends at {len(ranking):,}.", f"Give a lower `start`{anew}.", "bad_argument")
    ranks = _ranks(args, len(ranking))
    ranked = {rank: int(ranking[rank - 1]) for rank in ranks}
    tiles = [Tile(f"i{i}", i, note=f"#{rank}", rank=rank, at=found.moments.get(i)) for rank, i in ranked.items()]
    if found.by_album:
        tiles = [replace(tile, album=tree.names.get(tree.album_of(tree.leaf_of(tile.image)), "")) for tile in tiles]
    sample = "a sample of " if args.skim else ""
    which = f"{sample}ranks {ranks[0]:,}–{ranks[-1]:,}" if ranks else "nothing"
    if ranks and cut == 0:
        which = f"nothing fits · the nearest, {which}"
    hits = len(ranks) if args.skim or not ranks else ranks[-1]
    if cut is not None:
        hits = min(hits, cut) if args.varied else cut
    sheet = arrange(f"{found.title} · {which}", [Section(tiles)], canvas=call.caller.canvas)
    sheet = replace(sheet, query=found.title, searched=found.searched, hits=hits, cut=cut, deeper=found.deeper)
    sheet = replace(sheet, moments=found.moments, estimated=found.estimated, by_album=found.by_album)
    shown = show(call, view, sheet, images=ranking)
    gathers = args.order == "best" and not args.varied
    # Without a cut, the tiles stand in for the hits. If they are most of what was searched, they fill any cluster.
    is_selective = cut is not None or 2 * hits <= found.searched
    filled = concentrations(tree, ranking[:hits]) if gathers and is_selective else {}
    legends.add_to_searched(call, tree, shown.tiles, filled)

    def fullest(counts: dict[int, int]) -> list[ClusterOfHits]:
        return [
            ClusterOfHits(**vars(legends.guessed(call.collection.meaning, tree, cluster)), hits=count)
            for cluster, count in list(counts.items())[:CLUSTERS_NAMED]
        ]

    return Searched(
        **vars(shown),
        order=args.order if args.order in ("spread", "outliers") else "best",
        cut=cut,
        ranked=found.searched,
        ranks=len(ranking),
        varied=args.varied,
        hits=hits,
        clusters=fullest(filled),
        partly_filled=fullest(_partly_filled(tree, ranking[:cut], filled)) if cut and gathers else [],
        by_colour=found.by_colour,
        outdated=True if args.sheet and found.estimated else None,
        coverage=found.coverage,
    )


def _partly_filled(tree: Tree, hits: Ids, filled: Collection[int]) -> dict[int, int]:
    rest = np.setdiff1d(hits, np.concatenate([hits[:0], *map(tree.members, filled)]))
    return concentrations(tree, rest, PARTLY)


def _ranks(args: Search, total: int) -> Sequence[int]:
    """A skim's ranks lie further and further apart, so that one sheet brackets a subject of any size."""
    count = min(args.limit, total - args.start + 1)
    spare = total - args.start + 1 - count if args.skim else 0
    return [args.start + place + round(offset) - 1 for place, offset in enumerate(np.geomspace(1, spare + 1, count))]
