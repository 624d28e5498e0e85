"""Fitting tiles into the room that the page has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from pibe_mcp import limits
from pibe_mcp.arrays import Floats, Ids
from pibe_mcp.sheets import mds
from pibe_mcp.sheets.sheet import Sheet, Tile

MARGIN = 16
PAGE = 96
# With no more columns than this, as on a phone, empty cells could fill the whole first screen.
FEW_COLUMNS = 2


class Style(NamedTuple):
    """Sizes in CSS pixels. `slack` is cells per tile: horizontal steps start in the empty ones."""

    narrowest: int
    widest: int
    gap: int
    aspect: float
    caption: int
    slack: float

    def height(self, width: float) -> int:
        return int(width * self.aspect) + self.caption


CLUSTERS = Style(narrowest=160, widest=340, gap=14, aspect=0.72, caption=32, slack=1.2)
IMAGES = Style(narrowest=132, widest=300, gap=6, aspect=1, caption=0, slack=1)


@dataclass(frozen=True)
class Canvas:
    """The page's viewport. `tile` is a tile's width, or 0 for the largest that fits. `zoom` spreads tiles apart."""

    width: Annotated[int, Field(ge=200, le=8_000)] = 1_200
    height: Annotated[int, Field(ge=100, le=8_000)] = 800
    tile: Annotated[int, Field(ge=0, le=2_000)] = 0
    zoom: Annotated[float, Field(ge=1, le=4)] = 1

    def page_size(self) -> int:
        """How many images to lay out at once: whole rows, so that a long list scrolls without seams."""
        columns = self._columns(IMAGES, PAGE)
        return min(columns * ceil(PAGE / columns), limits.PAGE_TILES)

    def place(self, title: str, tiles: Sequence[Tile], dissimilarities: Floats | None) -> Sheet:
        """Without dissimilarities, the tiles keep their order."""
        style = CLUSTERS if any(tile.is_cluster for tile in tiles) else IMAGES
        columns = self._columns(style, len(tiles))
        width = self._tile_width(style, columns)
        height = style.height(width)
        roomy = style is CLUSTERS and columns > FEW_COLUMNS
        rows, pitch = ceil(len(tiles) * (style.slack if roomy else 1) / columns), height + style.gap
        if roomy:
            # The empty space reaches to the bottom of the viewport, unless that would tear a few tiles far apart.
            room = self.height - 2 * MARGIN
            rows = max(rows, min(room // pitch, columns))
            pitch = min(max(pitch, room // rows), pitch + style.gap)
        zoom = 1 if dissimilarities is None else self.zoom
        columns, rows = round(columns * zoom), round(rows * zoom)
        if dissimilarities is None:
            cells = np.arange(len(tiles))
        elif not roomy and zoom == 1:
            cells = _packed(mds.positions(dissimilarities), columns)
        else:
            cells = mds.cells(mds.positions(dissimilarities), columns, rows)
        step = width + style.gap
        placed = [
            replace(tile, box=(MARGIN + int(cell % columns * step), cell // columns * pitch, int(width), height))
            for cell, tile in sorted(zip(cells.tolist(), tiles, strict=True), key=lambda pair: pair[0])
        ]
        return Sheet(title, round(columns * step) - style.gap + 2 * MARGIN, rows * pitch, placed)

    def _tile_width(self, style: Style, columns: int) -> float:
        return (self.width - 2 * MARGIN + style.gap) / columns - style.gap

    def _columns(self, style: Style, count: int) -> int:
        def across(width: int) -> int:
            return max(round((self.width - 2 * MARGIN + style.gap) / (max(width, 48) + style.gap)), 1)

        if self.tile:
            return across(self.tile)
        most = across(style.narrowest)
        for columns in range(across(style.widest), most):
            pitch = style.height(self._tile_width(style, columns)) + style.gap
            if count < PAGE and ceil(count * style.slack / columns) * pitch <= self.height - 2 * MARGIN:
                return columns
        # It scrolls anyway, so a wide viewport is spent on larger tiles.
        return min(most, max(across(style.narrowest * 5 // 4), 4))


def _packed(points: Floats, columns: int) -> Ids:
    """Cells with no holes between them: rows by the second axis, and each row in the order of the first."""
    rows = points[:, 1].argsort(kind="stable").argsort() // columns
    return np.lexsort((points[:, 0], rows)).argsort()
