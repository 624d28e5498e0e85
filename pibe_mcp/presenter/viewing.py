"""The words for `browse`, `search`, `look` and `duplicates`."""

from collections.abc import Iterator

from pibe_mcp.presenter.sheets import heading
from pibe_mcp.results.common import way
from pibe_mcp.results.sheets import ShownTile
from pibe_mcp.results.viewing import (
    DUPLICATE_KINDS,
    Browsed,
    ClusterOfHits,
    DuplicatesFound,
    ImageDetails,
    Looked,
    Searched,
)
from pibe_mcp.text import counted, joined, listed, quoted


def browse(result: Browsed) -> Iterator[str]:
    yield heading(result)
    for tile in result.tiles:
        yield f"{tile.ref} {_cluster(tile) if tile.is_cluster else _image(tile)}"
    if not result.path[0].count:
        yield "The collection has no images yet. `status` says whether a scan is running, and what it skipped."
    elif not result.tiles:
        yield "Nothing to show. Loosen `where`, or browse another cluster."
    else:
        yield _after_browsing(result)


def _image(tile: ShownTile) -> str:
    name, day = tile.file and quoted(tile.file, 48), (tile.taken or "")[:10]
    return joined(tile.subject, name, day, tile.missing and "missing")


def _cluster(tile: ShownTile) -> str:
    name = tile.guess and f"{tile.guess}?"
    if tile.name:
        name = f"album {quoted(tile.name)}"
    elif tile.holds:
        children = (quoted(child.name) if child.name else f"{child.guess}?" for child in tile.holds)
        name = "holds " + joined(*children, tile.holds_more and "more", by=" | ")
    count = f"{tile.note} images" if tile.note else counted(tile.count, "image")
    return joined(count, name, tile.image and f"shows {tile.image}")


def _after_browsing(result: Browsed) -> str:
    steps = [f"page={result.page + 1} for more"] if result.page < result.pages else []
    if any(tile.is_cluster for tile in result.tiles):
        keep = f" and sheet={result.pruned_to}" if result.pruned_to else ""
        steps.append(f"browse cluster=REF{keep} opens a tile (subtree=true lists its images)")
        steps.append(f"browse sheet={result.sheet} between=[REF, REF] shows what lies between tiles")
    else:
        steps += ["look images=[REF] enlarges", "search like=[REF] finds more"]
    guesses = " A name with ? is a guess." if any(tile.guess for tile in result.tiles) else ""
    return f"Next: {'; '.join(steps)}; preview makes a change.{guesses}"


def search(result: Searched) -> Iterator[str]:
    yield heading(result)
    if result.by_colour:
        yield "Ranked by colour alone: this tree is not semantic."
    if coverage := result.coverage:
        yield f"Only {coverage.embedded:,} of {coverage.images:,} images are embedded so far. Only those were searched."
    if result.order == "outliers" and result.ranked:
        yield "Each image is judged against its own album, and albums take turns. The first need not be wrong."
    for tile in result.tiles:
        yield joined(tile.ref, tile.note, tile.subject, tile.home and f"in {tile.home.label}", by=" ")
    if result.clusters:
        yield f"Clusters that the top {result.hits:,} fill, to move whole: {_shares(result.clusters)}."
    if result.partly_filled:
        yield (
            f"The cut runs through {_shares(result.partly_filled)}. "
            "These may be look-alikes: check, and mark or except them."
        )
    yield _after_searching(result)


def _shares(clusters: list[ClusterOfHits]) -> str:
    return "; ".join(f"{cluster.label} {cluster.hits:,} of {cluster.count:,}" for cluster in clusters)


def _after_searching(result: Searched) -> str:
    if not result.ranked:
        return "No image is left to rank. Loosen `within`, `where` or `exclude`."
    if result.order != "best":
        return "Next: look images=[REF] enlarges; preview move_image takes an image out (to=c0) or elsewhere."
    lead = "No clear cut. skim=true shows where a large subject ends."
    if result.cut:
        lead = f"Suggested cut: the top {result.cut:,}."
    return (
        f"{lead} To keep results, preview create or move_image with images=[{result.sheet}], "
        f"top={result.cut or 'RANK'} and except=[wrong refs]; the preview shows both sides of the cut. "
        "To refine, search again with like and unlike."
    )


def look(result: Looked) -> Iterator[str]:
    yield heading(result)
    yield from map(_details, result.details)
    yield "Next: search like=[REF] finds more; history image=REF says why it is where it is."


def _details(image: ImageDetails) -> str:
    location = image.location
    return joined(
        f"{image.ref} {image.width}×{image.height} {image.format}",
        image.guess,
        f"taken {image.taken}{image.offset or ''}" if image.taken else "date unknown",
        image.camera and f"camera {quoted(image.camera)}",
        image.rating is not None and f"rating {image.rating}",
        image.keywords and f"keywords {listed(list(map(quoted, image.keywords)), 20)}",
        image.tags and f"tags {listed(list(map(quoted, image.tags)), 20)}",
        f"at {location[0]:.5f}, {location[1]:.5f}" if location else image.has_location and "has a location",
        f"in {way(image.path)}",
        ("missing, last at " if image.missing else "") + listed(list(map(quoted, image.paths)), 4),
    )


def duplicates(result: DuplicatesFound) -> Iterator[str]:
    yield heading(result)
    for group in result.groups:
        files = zip(group.images, group.sizes, group.paths, group.albums, strict=True)
        best, *others = (
            joined(f"{ref} {width}×{height} {quoted(path, 90)}", album and f"in {album.label}", by=" ")
            for ref, (width, height), path, album in files
        )
        kind = DUPLICATE_KINDS[group.kind]
        yield f"Group {group.group}, {kind}: best {best} ({group.reason}); also {listed(others, 12)}"
    if result.total:
        more = f"page={result.page + 1} for more; " if result.page < result.pages else ""
        yield f"Next: {more}look compares; preview tag marks the extras. PIBE never deletes a file."
    else:
        yield "None found."
