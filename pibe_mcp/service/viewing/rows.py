"""All that a change does, as rows that can be paged: albums, texts, and the images to which it does the same."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.results.auditing import AlbumChange, ImageGroup, TextChange
from pibe_mcp.service.viewing.legends import named
from pibe_mcp.tree import filing
from pibe_mcp.tree.annotations import images_among
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.patch import ROOT

ROWS = 40
ROW_IMAGES = 20


class ImageRow(NamedTuple):
    """A group that lacks its refs, which are made only for the page that is shown."""

    group: ImageGroup
    images: Ids


Row: TypeAlias = AlbumChange | TextChange | ImageRow


class Page(NamedTuple):
    albums: list[AlbumChange]
    texts: list[TextChange]
    groups: list[ImageGroup]

    @staticmethod
    def of(rows: list[Row]) -> "Page":
        groups = [row for row in rows if isinstance(row, ImageRow)]
        return Page(
            [row for row in rows if isinstance(row, AlbumChange)],
            [row for row in rows if isinstance(row, TextChange)],
            [replace(group, images=[f"i{image}" for image in images.tolist()]) for group, images in groups],
        )


def in_pages(rows: list[Row]) -> list[list[Row]]:
    return [rows[start : start + ROWS] for start in range(0, len(rows), ROWS)]


def in_rows(groups: Iterable[ImageRow], within: Ids | None = None) -> list[Row]:
    rows: list[Row] = []
    for group, images in groups:
        shown = np.sort(images) if within is None else np.intersect1d(images, within)
        rows += [ImageRow(group, shown[start : start + ROW_IMAGES]) for start in range(0, len(shown), ROW_IMAGES)]
    return rows


def image_groups(change: Change) -> Iterator[ImageRow]:
    before, after = change.before, change.after
    moved = np.union1d(change.refiled.images, as_ids(change.moved))
    was, became = before.albums_of(moved), after.albums_of(moved)
    order = np.lexsort((was, became))
    starts = np.flatnonzero(np.diff(was[order], prepend=-1) | np.diff(became[order], prepend=-1))
    for rows in np.split(order, starts)[1:]:
        source, target = int(was[rows[0]]), int(became[rows[0]])
        group = ImageGroup(what="moved")
        group.former_album = None if source == ROOT else named(before, source)
        group.album = None if target == ROOT else named(after, target)
        yield ImageRow(group, moved[rows])
    for tag, images in change.inverse.untagged.items():
        yield ImageRow(ImageGroup(what="tagged", tag=tag), as_ids(images))
    for tag, images in change.inverse.tagged.items():
        yield ImageRow(ImageGroup(what="untagged", tag=tag), as_ids(images))
    noted = [(kind, key) for kind, key in change.annotated() if after.annotations.get(kind, key)]
    yield ImageRow(ImageGroup(what="confirmed"), as_ids(int(k[1:]) for kind, k in noted if kind == filing.CONFIRMED))
    lifted = (
        key for kind, key in change.annotated() if kind == filing.CONFIRMED and not after.annotations.get(kind, key)
    )
    yield ImageRow(ImageGroup(what="unconfirmed"), as_ids(images_among(lifted)))
    held = filing.waiting_among(after, (key for kind, key in noted if kind == filing.UNSURE))
    yield ImageRow(ImageGroup(what="held"), as_ids(held))
