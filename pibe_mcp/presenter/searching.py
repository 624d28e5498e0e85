"""The words for `search`."""

from collections.abc import Iterator

from pibe_mcp import clock
from pibe_mcp.presenter.sheets import heading
from pibe_mcp.results.searching import ClusterOfHits, Searched
from pibe_mcp.results.sheets import ShownTile
from pibe_mcp.text import counted, joined

# A longer run would make the reader count too far to find an image's rank.
RUN = 10


def search(result: Searched) -> Iterator[str]:
    yield heading(result)
    if result.by_colour:
        yield "Ranked by colour alone: this tree is not semantic."
    if coverage := result.coverage:
        yield f"Only {coverage.embedded:,} of {coverage.images:,} images are embedded so far. Only those were searched."
    if result.outdated:
        yield "This ranking is from the first look. A new search gives a better one."
    if result.order == "outliers" and result.ranked:
        yield "Each image is judged against its own album. The first need not be wrong."
    yield from _legend(result.tiles)
    if result.clusters:
        yield f"Clusters that the top {result.hits:,} fill, to move whole: {_shares(result.clusters)}."
    if result.partly_filled:
        yield (
            f"The cut takes only a part of these clusters: {_shares(result.partly_filled)}. "
            "Check the ranks around the cut: it may take look-alikes, or stop short."
        )
    yield _after_searching(result)


def _legend(tiles: list[ShownTile]) -> Iterator[str]:
    """A line for each album, with its images grouped by the guess at what they show."""
    albums: dict[str, dict[str | None, list[ShownTile]]] = {}
    for tile in tiles:
        album = tile.home.label if tile.home and tile.home.name else "no album"
        albums.setdefault(album, {}).setdefault(tile.subject, []).append(tile)
    for album, subjects in albums.items():
        unguessed = _ranks(subjects.pop(None, []))
        groups = [f"{subject} {_ranks(alike)}" for subject, alike in subjects.items()]
        if unguessed:
            groups.append(f"no guess {unguessed}" if groups else unguessed)
        yield f"In {album}: {'; '.join(groups)}"


def _ranks(tiles: list[ShownTile]) -> str:
    return ", ".join(map(_run, _runs(tiles)))


def _runs(tiles: list[ShownTile]) -> list[list[ShownTile]]:
    runs: list[list[ShownTile]] = []
    previous = None
    for tile in tiles:
        if previous is None or tile.rank != previous + 1 or len(runs[-1]) == RUN:
            runs.append([])
        runs[-1].append(tile)
        previous = tile.rank
    return runs


def _run(tiles: list[ShownTile]) -> str:
    """As in "#4–6 i20 i7 i31"."""
    last = f"–{tiles[-1].rank}" if len(tiles) > 1 else ""
    return f"#{tiles[0].rank}{last} {' '.join(map(_ref, tiles))}"


def _ref(tile: ShownTile) -> str:
    if tile.duration is None:
        return tile.ref
    at = tile.at is not None and f"at {clock.position(tile.at, tile.duration)}"
    return f"{tile.ref} ({joined(f'video {clock.length(tile.duration)}', at, by=', ')})"


def _shares(clusters: list[ClusterOfHits]) -> str:
    return "; ".join(f"{cluster.label}, {cluster.hits:,} of its {cluster.count:,}" for cluster in clusters)


def _after_searching(result: Searched) -> str:
    if not result.ranked:
        return "No image is left to rank. Loosen `within`, `where` or `exclude`."
    if result.order != "best":
        return "Next: look images=[REF] enlarges; preview move_image takes an image out (to=c0) or elsewhere."
    if result.cut == 0:
        return joined(
            f"Nothing fits, of {counted(result.ranked, 'image')} searched. These are only the nearest.",
            "If one is right after all, search again with it in like.",
            result.varied and "For a choice of any subject, give varied alone.",
            by=" ",
        )
    if result.varied:
        lead, top = "Each is the best that resembles none before it.", str(result.hits)
        if result.cut == result.hits:
            lead += f" Those after #{result.cut} may not fit."
    elif result.cut:
        lead, top = f"Suggested cut: the top {result.cut:,}.", str(result.cut)
    else:
        lead, top = "No clear cut. skim=true shows where a large subject ends.", "RANK"
    take = ", and take=true for those in albums" if any(tile.home and tile.home.name for tile in result.tiles) else ""
    return (
        f"{lead} To keep: preview create or move_image with images=[{result.sheet}], top={top}, except=[wrong refs]"
        f"{take}. To refine: like and unlike."
    )
