"""The words for `browse`."""

from collections.abc import Iterator

from pibe_mcp.presenter.common import standing_note
from pibe_mcp.presenter.sheets import heading
from pibe_mcp.results.browsing import Browsed
from pibe_mcp.results.sheets import ShownTile
from pibe_mcp.text import counted, joined, quoted

# The characters of a caption or a description on a tile's line. `look`, or `browse` of the album, has all of it.
SHORT = 100
KINDS = {
    "year": "Years",
    "month": "Months",
    "trip": "Trips",
    "occasion": "Occasions",
    "day": "Days",
    "country": "Countries",
    "region": "Regions",
    "town": "Towns",
    "person": "People",
    "other": "Also",
}


def browse(result: Browsed) -> Iterator[str]:
    yield heading(result)
    if result.about:
        what = "The user's standing note in this version" if result.cluster == "c0" else "Description"
        yield f"{what}: {quoted(result.about)}"
    if result.place and result.place.region:
        yield f"This is the town. For all around it, give place={quoted(result.place.region)}."
    yield from _groups(result) if result.by else _legend(result)
    if not result.path[0].count:
        yield "The collection has no images yet. `status` says whether a scan is running, and what it skipped."
    elif result.place and not result.place.label:
        yield "No image is in a town, region or country of that name. A district counts as its city. Try by=place."
    elif not result.tiles:
        yield "Nothing to show. Loosen `where`, or browse another cluster."
    else:
        yield _after_browsing(result)
    if result.standing_note:
        yield standing_note(result.standing_note)


def _legend(result: Browsed) -> Iterator[str]:
    """A line for each tile. What all have in common is said once, and in date order so is each day."""
    tiles = result.tiles
    subject, day = _shared([tile.subject for tile in tiles]), _shared([_day(tile) for tile in tiles])
    if subject or day:
        yield f"All: {joined(subject, day, by=' ')}"
    for tile in tiles:
        if result.order == "date" and (its_day := _day(tile) or "Undated") != day:
            day = its_day
            yield f"{day}:"
        yield _cluster(tile) if tile.is_cluster else _image(tile, with_subject=not subject, with_day=not day)


def _groups(result: Browsed) -> Iterator[str]:
    """A line for each kind."""
    for kind, words in KINDS.items():
        if tiles := [tile for tile in result.tiles if tile.section == kind]:
            groups = (f"{tile.ref} {quoted(tile.name or '', 120)} ({tile.count:,})" for tile in tiles)
            yield f"{words}: {'; '.join(groups)}"
    if result.lesser_occasions:
        yield f"The months hold these, and {counted(result.lesser_occasions, 'smaller occasion')}."
    if result.beyond_period:
        yield f"Occasions are whole, with {counted(result.beyond_period, 'image')} from outside the period."


def _shared(values: list[str | None]) -> str | None:
    return values[0] if len(values) > 2 and len(set(values)) == 1 else None


def _day(tile: ShownTile) -> str | None:
    return tile.taken and tile.taken[:10]


def _image(tile: ShownTile, *, with_subject: bool, with_day: bool) -> str:
    file, caption = tile.file and quoted(tile.file, 48), tile.caption and f"caption {quoted(tile.caption, SHORT)}"
    subject, day = with_subject and tile.subject, with_day and _day(tile)
    return joined(tile.ref, tile.note, subject, file, day, tile.missing and "missing", caption, by=" ")


def _cluster(tile: ShownTile) -> str:
    name = quoted(tile.name) if tile.name else tile.guess and f"{tile.guess}?"
    children = [f"{quoted(each.name) if each.name else f'{each.guess}?'} {each.count:,}" for each in tile.holds or ()]
    holds = children and "holds " + joined(*children, tile.holds_more and "more", by=" | ")
    count, about = tile.note or f"{tile.count:,}", tile.caption and f"about {quoted(tile.caption, SHORT)}"
    return joined(joined(tile.ref, f"({count})", name, about, by=" "), holds, tile.image and f"shows {tile.image}")


def _after_browsing(result: Browsed) -> str:
    steps = [f"page={result.page + 1} for more"] if result.page < result.pages else []
    if result.by:
        steps += ["browse cluster=REF", "search within=REF", "preview with images=[REF]"]
    elif any(tile.is_cluster for tile in result.tiles):
        keep = f" sheet={result.pruned_to}" if result.pruned_to else ""
        steps.append(f"browse cluster=REF{keep} (subtree=true for its images)")
        steps.append(f"browse sheet={result.sheet} between=[REF, REF]")
        if any(tile.guess and tile.holds for tile in result.tiles):
            steps.append("for exact counts by subject, preview sort with `into`, which shows what fits nowhere too")
    else:
        steps += ["look images=[REF]", "search like=[REF]"]
    return f"Next: {'; '.join(steps)}"
