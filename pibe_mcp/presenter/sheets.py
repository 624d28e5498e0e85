"""A sheet in words, for hosts that drop pictures."""

from collections.abc import Iterator

from pibe_mcp.results.sheets import ComparedSection, Shown, ShownTile
from pibe_mcp.text import joined, listed, quoted


def heading(shown: Shown) -> str:
    return f"{shown.sheet} · {shown.title}"


def comparison(sections: list[ComparedSection]) -> Iterator[str]:
    for section in sections:
        yield f"{section.title}: {_tiles(section.tiles)}"
        if section.others:
            yield f"Also after: {listed([f'{other.label} [{other.count:,}]' for other in section.others], 30)}"


def _tiles(tiles: list[ShownTile]) -> str:
    """Images that fare alike stand together, so that an album is named once."""
    by_fate: dict[str, list[str]] = {}
    for tile in tiles:
        by_fate.setdefault(_fate(tile), []).append(_compared(tile))
    return "; ".join(joined(fate, ", ".join(some), by=" ") for fate, some in by_fate.items())


def _fate(tile: ShownTile) -> str:
    if tile.stays:
        return "(staying)"
    return f"(to {tile.home.label})" if tile.home else ""


def _compared(tile: ShownTile) -> str:
    if tile.is_cluster:
        name = quoted(tile.name) if tile.name else tile.guess and f"({tile.guess}?)"
        return joined(tile.ref, name, f"[{tile.note or f'{tile.count:,}'}]", by=" ")
    return joined(tile.ref, tile.note, tile.subject, by=" ")
