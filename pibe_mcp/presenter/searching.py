"""The words for `search`."""

from collections.abc import Iterator

from pibe_mcp.presenter.sheets import heading
from pibe_mcp.results.searching import ClusterOfHits, Searched
from pibe_mcp.text import joined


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
