"""`search`: a ranking by text, examples and marks, or a cluster's spread or outliers."""

import asyncio
from collections.abc import Set
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pibe_mcp.arrays import Ids, as_ids, evenly
from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.log.lessons import lessons
from pibe_mcp.log.trail import Trail
from pibe_mcp.ranking import outliers, spread
from pibe_mcp.results.searching import Coverage, Searched
from pibe_mcp.service.arguments.searching import Search
from pibe_mcp.service.call import Call
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.showing import recall
from pibe_mcp.service.viewing import legends, rankings, tiling
from pibe_mcp.service.viewing.examples import describe_files, split_examples
from pibe_mcp.service.viewing.rankings import Found
from pibe_mcp.service.viewing.words import reader_of
from pibe_mcp.service.where import matching
from pibe_mcp.text import counted, folded, listed, quoted
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.geometry import per_node
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

DEPTH = 5_000
SPREAD_DEPTH = 500
# With only `without` to go by, a varied choice comes from the first quarter of the ranking.
AWAY = 4
# An album may hold mistakes, and three pandas among fifty dogs would teach "panda". Its least typical are not examples.
DOUBTED = 0.15


@dataclass
class Marks:
    like: Ids
    unlike: Ids
    files: list[str]
    # Albums given whole as examples. The search is for what else belongs in them.
    albums: list[int]


async def search(call: Call, args: Search) -> Searched:
    tiling.tiles_allowed(call.caller, args.limit)
    view = await call.view()
    if args.sheet:
        found = await asyncio.to_thread(_earlier, call.collection.trail, view.tree, args, args.sheet)
    else:
        found = await _find(call, view.tree, args)
    return await asyncio.to_thread(rankings.stretch, call, view, args, found)


def _earlier(trail: Trail, tree: Tree, args: Search, ref: str) -> Found:
    sheet, ranking = recall(trail, ref)
    if args.given - {"sheet", "start", "skim", "limit"} or sheet.hits is None or ranking is None:
        raise PibeError(
            "`sheet` shows another stretch of an earlier search, and takes `start`, `skim` and `limit` alone.",
            "To search anew, drop it.",
            "bad_argument",
        )
    is_left = tree.present(ranking)
    ranking, cut = ranking[is_left], sheet.cut and int(is_left[: sheet.cut].sum())
    # A sheet from the first release has no `query`.
    title = sheet.query or f"The ranking of {ref}"
    found = Found(title, ranking, sheet.searched or len(ranking), cut, sheet.deeper, moments=sheet.moments)
    return replace(found, estimated=sheet.estimated, by_album=sheet.by_album)


def _has_query(args: Search) -> bool:
    return bool(args.text or args.like or args.without)


def _check(args: Search) -> None:
    if args.order == "best" and not (_has_query(args) or args.varied):
        raise PibeError(
            "`text` is empty, and so is `like`.",
            "Say what to look for, such as “red boats”, or give examples. "
            "To filter without ranking, use `browse` with `where` and subtree=true.",
            "bad_argument",
        )
    if args.order != "best" and (_has_query(args) or args.unlike or (args.varied and args.order != "spread")):
        raise PibeError(
            f"order={args.order} takes `within`, `where` and `exclude`.",
            "Drop `order`, or drop `text`, `without`, `like`, `unlike` and `varied`.",
            "bad_argument",
        )
    if args.text and args.without and folded(args.text) == folded(args.without):
        raise PibeError(
            "`text` and `without` say the same.",
            "Put only the exception in `without`, as in text=“bridges”, without=“night”.",
            "bad_argument",
        )


async def _find(call: Call, tree: Tree, args: Search) -> Found:
    _check(args)
    refs = Refs(call, tree)
    scope = await refs.scope(args.within)
    within = scope.cluster
    marks, excluded = await _marks(refs, args, within), (await refs.images(args.exclude)).images
    dropped = np.concatenate([marks.unlike, excluded, *map(tree.members, marks.albums)])
    candidates = await asyncio.to_thread(lambda: _without(scope.narrowed(_sorted(tree, within)), dropped))
    if args.where:
        candidates = await matching(call, tree, args.where, candidates)

    settled: Set[int] = set()
    if args.order == "outliers":
        settled = (await lessons(call.collection.timeline, call.head.seq, tree)).settled

    def rank() -> Found:
        if _has_query(args):
            found = _by_likeness(call.collection, tree, args, candidates, marks)
        else:
            found = _by_order(tree, args, candidates, settled)
            found.by_album = args.order == "outliers"
        if scope.ref:
            found.title += f" in {scope.ref}"
        elif within != ROOT:
            found.title += f" in {legends.guessed(call.collection.meaning, tree, within).label}"
        if args.where:
            found.title += ", filtered"
        return found

    return await asyncio.to_thread(rank)


async def _marks(refs: Refs, args: Search, within: int) -> Marks:
    tree = refs.tree
    like_refs, files = await asyncio.to_thread(split_examples, refs.call.collection, tree, args.like)
    refs.call.named_files |= like_refs != args.like
    like, unlike = await refs.images(like_refs), await refs.images(args.unlike)
    # An image marked by itself outranks the sheet or cluster that it is in.
    unliked = np.setdiff1d(unlike.images, as_ids(like.singled - unlike.singled))
    liked = np.setdiff1d(like.images, unliked)
    if args.like and not (len(liked) or files or args.text):
        raise PibeError(
            "`like` holds no images, once `unlike` is taken out.", "Give at least one example.", "bad_argument"
        )
    others = sorted(like.albums.difference(tree.path(within)))
    albums = [album for album in others if np.isin(tree.members(album), like.images).all()]
    if albums:
        sample = liked[evenly(len(liked), 1_000)]
        order = await asyncio.to_thread(outliers, tree.space.vectors(sample).astype(np.float32))
        liked = np.union1d(sample[order[int(DOUBTED * len(order)) :]], np.intersect1d(liked, as_ids(like.singled)))
    return Marks(liked, unliked, files, albums)


@per_node
def _sorted(tree: Tree, cluster: int) -> Ids:
    return np.sort(tree.members(cluster))


def _without(images: Ids, dropped: Ids) -> Ids:
    places = images.searchsorted(dropped).clip(max=len(images) - 1)
    return np.delete(images, places[images[places] == dropped]) if len(images) and len(dropped) else images


def _title(tree: Tree, args: Search, marks: Marks) -> str:
    examples = listed([label(tree, album) for album in marks.albums], 3)
    examples = examples or counted(len(marks.like) + len(marks.files), "image")
    parts = [
        quoted(args.text, 60) if args.text else "",
        f"like {examples}" if args.like else "",
        f"unlike {len(marks.unlike):,}" if len(marks.unlike) else "",
        f"without {quoted(args.without, 40)}" if args.without else "",
        "varied" if args.varied else "",
    ]
    return f"Search {', '.join(filter(None, parts))}"


def _coverage(collection: Collection, tree: Tree, lacking: Ids) -> Coverage | None:
    """Images without a vector may be in the tree, or wait to enter it."""
    count, inside, outside = tree[ROOT].count, int(tree.present(lacking).sum()), 0
    if len(lacking) > inside + len(collection.guard.sight.images):
        outside = max(collection.visible.counts()[0] - count, 0)
    return Coverage(embedded=count - inside, images=count + outside) if inside or outside else None


def _by_likeness(collection: Collection, tree: Tree, args: Search, candidates: Ids, marks: Marks) -> Found:
    model, like, unlike = collection.spaces.recipe(tree.space_id).model, marks.like, marks.unlike
    reader = text = without = None
    if args.text or args.without:
        reader = reader_of(collection, model)
        model, text, without = reader.model, reader.direction(args.text), reader.direction(args.without)
    index, lacking = collection.meaning.index(model)
    if coverage := _coverage(collection, tree, lacking):
        candidates, like, unlike = (ids[np.isin(ids, lacking, invert=True)] for ids in (candidates, like, unlike))
        if args.like and text is None and not (len(like) or marks.files):
            raise PibeError(
                "Those examples have no vectors yet.", "Pick others; `status` says why, and what is next.", "no_model"
            )
    examples = describe_files(collection, model, marks.files) if marks.files else None
    found = Found(_title(tree, args, marks), candidates, len(candidates), 0, by_colour=not model, coverage=coverage)
    found.estimated = collection.count_provisional(tree) > 0
    if not len(candidates):
        return found
    depth = max(DEPTH, 2 * (args.start + args.limit))
    rank = partial(index.rank, candidates, text=text, without=without, like=like, unlike=unlike, examples=examples)
    ranking = rank(depth=depth)
    if ranking.cut and 2 * ranking.cut > depth < len(candidates):
        ranking = rank(depth=2 * ranking.cut)
    ids, cut = ranking.ids, ranking.cut
    # Whoever likes an image has seen the subject, whatever the model makes of the words.
    if reader and args.text and not args.like and reader.finds_nothing(args.text, index, ids, len(candidates)):
        # An estimated vector can hide a rare subject.
        cut = None if found.estimated else 0
    if cut and len(like) < 2:
        cut = rankings.without_strays(tree, ids, cut, ranking.moments)
    if args.varied and (args.text or args.like):
        ids, cut = index.vary(ids, cut)
    elif args.varied:
        # The very opposites of `without` are oddities, so the choice is spread over all that lie well away from it.
        away = max(len(ids) // AWAY, args.start - 1 + args.limit)
        ids = _spread(tree, args, np.sort(ids[:away]))
    if cut == 1 and ids[0] in like:
        cut = None
    return replace(found, ranking=ids, cut=cut, deeper=len(ids) < len(candidates), moments=ranking.moments)


def _by_order(tree: Tree, args: Search, candidates: Ids, settled: Set[int]) -> Found:
    """With nothing to be the best at, a varied choice is a spread."""
    order = candidates
    if len(candidates) and args.order == "outliers":
        order = _outliers_by_album(tree, candidates, settled)[:DEPTH]
    elif len(candidates):
        order = _spread(tree, args, candidates)
    title = "Varied" if args.varied else args.order.capitalize()
    return Found(title, order, len(candidates), deeper=len(order) < len(candidates))


def _spread(tree: Tree, args: Search, images: Ids) -> Ids:
    points = tree.space.vectors(images).astype(np.float32)
    return images[spread(points, min(args.start - 1 + args.limit, SPREAD_DEPTH))]


def _outliers_by_album(tree: Tree, candidates: Ids, settled: Set[int]) -> Ids:
    """Albums take turns. The images whose place the user has `settled` come last."""
    points = tree.space.vectors(candidates).astype(np.float32)
    albums, places = tree.albums_of(candidates), np.zeros(len(candidates), np.int64)
    by_album, is_settled = np.argsort(albums, kind="stable"), np.isin(candidates, as_ids(settled))
    for rows in np.split(by_album, np.flatnonzero(np.diff(albums[by_album])) + 1):
        ranked = rows[outliers(points[rows])]
        for some in (ranked[~is_settled[ranked]], ranked[is_settled[ranked]]):
            places[some] = np.arange(len(some))
    return candidates[np.lexsort((places, is_settled))]
