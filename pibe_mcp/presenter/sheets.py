"""A sheet in words, for hosts that drop pictures."""

from collections.abc import Iterator

from pibe_mcp.results.sheets import ComparedSection, Shown, ShownTile
from pibe_mcp.text import joined, listed, quoted


def heading(shown: Shown) -> str:
    return f"{shown.sheet} · {shown.title}"


def comparison(sections: list[ComparedSection]) -> Iterator[str]:
    for section in sections:
        yield f"{section.title}: {', '.join(map(_compared, section.tiles))}"
        if section.others:
            yield f"Also after: {listed([f'{other.label} [{other.count:,}]' for other in section.others], 30)}"


def _compared(tile: ShownTile) -> str:
    if tile.is_cluster:
        name = quoted(tile.name) if tile.name else tile.guess and f"({tile.guess}?)"
        return joined(tile.ref, name, f"[{tile.note or f'{tile.count:,}'}]", by=" ")
    fate = "(stays)" if tile.stays else tile.home and f"(to {tile.home.label})"
    return joined(tile.ref, tile.note, tile.subject, fate, by=" ")
