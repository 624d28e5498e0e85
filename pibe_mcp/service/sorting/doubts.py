"""What the preview of a sort shows: each album's count, and the images about which it is least sure."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pibe_mcp.arrays import Ids, as_ids, evenly
from pibe_mcp.collection.meaning import Meaning
from pibe_mcp.log.events import Doubts
from pibe_mcp.results.sorting import SortedAlbum, SortReport
from pibe_mcp.service.sorting.suggestions import suggesting_tile
from pibe_mcp.service.viewing.legends import named
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.sheets.sheet import Sheet
from pibe_mcp.text import counted
from pibe_mcp.tree.albums import album_names, album_path
from pibe_mcp.tree.tree import Tree

TILES = 48
LEAST_SURE = 2
# What fits nowhere is described by so many subjects, which are guessed from so many of its images.
SUBJECTS, STRAYS = 8, 256


def shown_doubts(before: Tree, after: Tree, doubts: Doubts, moved: Ids, title: str) -> tuple[Sheet, Ids, SortReport]:
    """The sheet, the ranking that it begins, and the counts."""
    images, suggested = as_ids(doubts.images), as_ids(doubts.suggested)
    kept = after.present(images) & np.isin(suggested, as_ids(after.names))
    images, suggested = images[kept], suggested[kept]
    is_filed = after.albums_of(images) == suggested
    filed, unsure = np.flatnonzero(is_filed).tolist(), np.flatnonzero(~is_filed).tolist()
    by_album = defaultdict(list)
    for place in filed:
        by_album[int(suggested[place])].append(place)
    unsure = unsure[: max(TILES // 2, TILES - len(filed))]
    room = TILES - len(unsure)
    # If there is room, every album shows at least one.
    firsts = [places[0] for places in by_album.values()] if 2 * len(by_album) <= room else []
    filed = list(dict.fromkeys([*firsts, *filed]))[:room]
    for places in (filed, unsure):
        places.sort(key=lambda place: suggested[place])
    order = as_ids(dict.fromkeys([*filed, *unsure, *range(np.count_nonzero(kept[: doubts.doubtful]))]))
    tiles = [
        suggesting_tile(after, int(images[place]), int(suggested[place]), rank)
        for rank, place in enumerate([*filed, *unsure], 1)
    ]
    unsure_in = Counter(doubts.unsure[image] for image in _present(after, doubts.unsure).tolist())
    left_out = unsure_in.total()
    sections = [
        Section(
            [replace(tile, section="filed", mark="moved") for tile in tiles[: len(filed)]], "Filed: the least sure"
        ),
        Section(
            [replace(tile, section="unsure") for tile in tiles[len(filed) :]],
            f"Left out: {len(unsure):,} of {counted(left_out, 'unsure image')}, each with its likely album",
        ),
    ]
    sheet = arrange(title, sections, widest=300)
    sheet = replace(sheet, query="A sort's doubts", hits=len(order), suggested=suggested[order].tolist())
    moved = moved[after.present(moved)]
    homes = after.albums_of(moved)
    arrivals = Counter(homes[before.albums_of(moved) != homes].tolist())
    albums = [
        SortedAlbum(
            **vars(named(after, album)),
            path="/".join(album_names(after, album)),
            filed=arrivals[album],
            unsure=unsure_in[album],
            least_sure=[f"i{images[place]}" for place in by_album[album][:LEAST_SURE]],
        )
        for album in doubts.albums
        if album in after.names
    ]
    above = [c for album in doubts.albums if album in after.names for c in album_path(after, album)[:-1]]
    report = SortReport(
        albums=albums,
        headings={"/".join(album_names(after, heading)): after[heading].count for heading in dict.fromkeys(above)},
        filed=sum(album.filed for album in albums),
        unsure=left_out,
        nowhere=len(_present(after, doubts.nowhere)),
        remaining=len(order) - len(tiles),
    )
    return sheet, images[order], report


def _present(tree: Tree, images: Iterable[int]) -> Ids:
    """Some may have been excluded since the sort."""
    ids = as_ids(images)
    return ids[tree.present(ids)]


def subjects_of_strays(meaning: Meaning, tree: Tree, doubts: Doubts) -> dict[str, str]:
    """Which albums a sort lacks: the commonest guesses at what fits nowhere, each with an example."""
    strays = _present(tree, doubts.nowhere)
    guesses = meaning.subjects(tree, strays[evenly(len(strays), STRAYS)].tolist())
    examples = {subject: f"i{image}" for image, subject in guesses.items()}
    return {subject: examples[subject] for subject, _ in Counter(guesses.values()).most_common(SUBJECTS)}
