"""The words for `browse`."""

from collections.abc import Iterator

from pibe_mcp.presenter.sheets import heading
from pibe_mcp.results.browsing import Browsed
from pibe_mcp.results.sheets import ShownTile
from pibe_mcp.text import counted, joined, quoted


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
