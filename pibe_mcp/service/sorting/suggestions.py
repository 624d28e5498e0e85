"""Sheets of images that each come with an album: the misfiled, the unsure, and a sort's doubts."""

import asyncio
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.log.lessons import lessons
from pibe_mcp.results.sheets import ShownTile
from pibe_mcp.results.sorting import Suggested, SuggestedGroup
from pibe_mcp.service.arguments.searching import Search
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.showing import show
from pibe_mcp.service.sorting import misfiled
from pibe_mcp.service.viewing.legends import id_of, named
from pibe_mcp.service.where import matching
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.sheets.sheet import Sheet, Tile
from pibe_mcp.tree import filing
from pibe_mcp.tree.geometry import per_node
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

# How many suggestions a sheet's ranking keeps.
DEPTH = 5_000
TITLES = {"misfiled": "Probably misfiled", "unsure": "Waiting for review"}


def with_vectors(collection: Collection, tree: Tree) -> Ids:
    """The tree's images, sorted, without those that were placed with no vector."""
    model = collection.spaces.recipe(tree.space_id).model
    return np.setdiff1d(tree.members(), collection.visible.lacking(model))


async def suggest(call: Call, args: Search) -> Suggested:
    """`search` with the order `misfiled` or `unsure`."""
    if extra := args.given - {"order", "within", "where", "exclude", "limit", "start"}:
        raise PibeError(
            f"order={args.order} takes `within`, `where` and `exclude`.", f"Drop `{min(extra)}`.", "bad_argument"
        )
    view = await call.view()
    tree, refs = view.tree, Refs(call, view.tree)
    images, albums = await (_misfiled(call, tree) if args.order == "misfiled" else _unsure(tree))
    scope = await refs.scope(args.within)
    wanted = scope.narrowed(np.setdiff1d(images, (await refs.images(args.exclude)).images))
    if (within := scope.cluster) != ROOT:
        # What waits for an album is not in it yet.
        bound_for_it = [within in tree.path(album) for album in albums.tolist()] if args.order == "unsure" else False
        wanted = np.intersect1d(wanted, images[np.isin(images, tree.members(within)) | bound_for_it])
    if args.where:
        wanted = await matching(call, tree, args.where, wanted)
    kept = np.isin(images, wanted)
    return await asyncio.to_thread(_stretch, call, view, args, TITLES[args.order], images[kept], albums[kept])


async def suggest_more(call: Call, args: Search, sheet: Sheet, ranking: Ids) -> Suggested:
    """Another stretch of an earlier sheet's suggestions, in the tree that it showed."""
    view = await call.view_of(sheet.head, sheet.preview)
    kept = view.tree.present(ranking)
    settled = (await lessons(call.collection.timeline, call.head.seq, call.head.tree)).settled
    albums = as_ids(sheet.suggested)[kept]
    return await asyncio.to_thread(_stretch, call, view, args, sheet.query, ranking[kept], albums, settled)


async def _misfiled(call: Call, tree: Tree) -> tuple[Ids, Ids]:
    @per_node
    def suspects(tree: Tree, _: int) -> misfiled.Suspects | None:
        return misfiled.suspects(tree, with_vectors(call.collection, tree))

    if (found := await asyncio.to_thread(suspects, tree, ROOT)) is None:
        raise PibeError(
            f"Finding what is misfiled needs two albums with at least {misfiled.SMALLEST} images each.",
            "Make albums with `sort`, or use order=outliers on the one that there is.",
            "not_found",
        )
    found = misfiled.still_open(found, await lessons(call.collection.timeline, call.head.seq, tree))
    return found.images, found.albums


async def _unsure(tree: Tree) -> tuple[Ids, Ids]:
    waiting = await asyncio.to_thread(filing.waiting, tree)
    images = sorted(waiting, key=lambda image: (waiting[image], image))
    return as_ids(images), as_ids(waiting[image] for image in images)


def suggesting_tile(tree: Tree, image: int, album: int, rank: int) -> Tile:
    home = tree.album_of(tree.leaf_of(image))
    name = None if home == album else tree.names.get(home)
    return Tile(f"i{image}", image, name=name, to=album, to_name=tree.names[album], rank=rank)


def _stretch(
    call: Call, view: View, args: Search, title: str, images: Ids, albums: Ids, settled: Set[int] = frozenset()
) -> Suggested:
    """Images that are `settled` since they were ranked keep their ranks, and get no tiles."""
    tree, first = view.tree, args.start - 1
    if first >= max(len(images), 1):
        raise PibeError(f"There are only {len(images):,}.", "Give a lower `start`.", "bad_argument")
    pairs = list(zip(tree.albums_of(images).tolist(), albums.tolist(), strict=True))
    places = range(first, min(first + args.limit, len(images)))
    undecided = [place for place in places if images[place] not in settled]
    on_sheet, in_all = Counter(pairs[place] for place in undecided), Counter(pairs)
    numbers = {pair: number for number, (pair, _) in enumerate(on_sheet.most_common(), 1)}
    tiles = [
        replace(suggesting_tile(tree, int(images[place]), int(albums[place]), place + 1), group=numbers[pairs[place]])
        for place in sorted(undecided, key=lambda place: numbers[pairs[place]])
    ]
    which = f"{places[0] + 1:,}–{places[-1] + 1:,} of {len(images):,}" if places else "none"
    sheet = arrange(f"{title} · {which}", [Section(tiles)], canvas=call.caller.canvas, widest=300)
    depth = max(DEPTH, places.stop)
    sheet = replace(sheet, query=title, hits=len(images), suggested=albums[:depth].tolist(), deeper=len(images) > depth)
    shown = show(call, view, sheet, images=images[:depth])
    groups = [
        SuggestedGroup(
            ref=f"{shown.sheet}.{number}",
            home=named(tree, home) if home != ROOT else None,
            to=named(tree, to),
            images=[tile.ref for tile in tiles if tile.group == number],
            in_all=in_all[home, to],
        )
        for (home, to), number in numbers.items()
    ]
    add_subjects(call, tree, shown.tiles)
    return Suggested(
        **vars(shown),
        order="misfiled" if title == TITLES["misfiled"] else "unsure",
        groups=groups,
        ranked=len(images),
        remaining=len(images) - places.stop if places else 0,
        preview=None if view.preview is None else f"p{view.preview}",
    )


def add_subjects(call: Call, tree: Tree, tiles: Sequence[ShownTile]) -> None:
    subjects = call.collection.meaning.subjects(tree, [id_of(tile.ref) for tile in tiles])
    for tile in tiles:
        tile.subject = subjects.get(id_of(tile.ref))
