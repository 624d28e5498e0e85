"""An export's images as its writers take them, each with the files that should hold it."""

import os
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial

from pibe_mcp.arrays import Ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.exchange.manifest import CHANGED, ExportedImage, Original
from pibe_mcp.exchange.sources import Sources, Unusable
from pibe_mcp.pictures.pool import LocalPool
from pibe_mcp.pictures.rendering import StampedPath, render
from pibe_mcp.service.exchanging.facts import in_chunks, places_of
from pibe_mcp.tree.albums import album_names
from pibe_mcp.tree.texts import about
from pibe_mcp.tree.tree import Tree


@dataclass(frozen=True)
class Selection:
    """What is exported. The images are in the export's order."""

    tree: Tree
    cluster: int
    images: Ids
    # The tag whose order this is, if any, and each image's place in it.
    tag: str | None = None
    positions: Mapping[int, int] = field(default_factory=dict)
    # Whether a file is in the folder that the filter names. Without one, all are.
    in_folder: Callable[[str], bool] = lambda path: True

    @property
    def title(self) -> str:
        return self.tag or self.tree.names.get(self.cluster, "Photos")

    def folders(self, cluster: int) -> tuple[str, ...]:
        """The albums from the exported cluster down to this one. An order would not survive being split into them."""
        if self.tag:
            return ()
        above = len(album_names(self.tree, self.cluster)) - (self.cluster in self.tree.names)
        return tuple(album_names(self.tree, cluster)[above:])

    def descriptions(self) -> dict[tuple[str, ...], str]:
        """By the albums' folders. The root's is a note to assistants, and not for whoever gets an export."""
        inside = (album for album in self.tree.names if self.cluster in self.tree.path(album))
        return {
            folders: text for album in inside if (text := about(self.tree, album)) and (folders := self.folders(album))
        }


def items_of(collection: Collection, selection: Selection, *, with_places: bool = False) -> Iterator[ExportedImage]:
    tree, places = selection.tree, places_of(collection.visible, selection.images) if with_places else {}
    album_of = cache(tree.album_of)
    names_of = cache(lambda album: (selection.folders(album), tuple(album_names(tree, album))))
    for chunk in in_chunks(tree, selection.images, collection.visible.records_without_files):
        files = _originals(collection, [facts.record.id for facts in chunk], selection.in_folder)
        for record, tags, caption in chunk:
            leaf = tree.leaf_of(record.id)
            folders, albums = names_of(album_of(leaf))
            plain, raws = tuple(files.get((record.id, False), ())), tuple(files.get((record.id, True), ()))
            yield ExportedImage(
                f"i{record.id}",
                plain or raws,
                folders,
                albums,
                f"c{leaf}",
                tags,
                record.width,
                record.height,
                record.metadata,
                record.missing,
                record.hash,
                raws if plain else (),
                position=selection.positions.get(record.id),
                caption=caption,
                place=places.get(record.id),
                kind=record.kind,
                video=record.video,
            )


def _originals(
    collection: Collection, images: Sequence[int], comes_first: Callable[[str], bool]
) -> dict[tuple[int, bool], list[Original]]:
    """By image, and by whether they are RAW."""
    files = defaultdict(list)
    for image, raw, path, content, size, mtime in collection.visible.originals(images):
        files[image, raw].append(Original(os.fsdecode(path), content, size, mtime))
    for copies in files.values():
        if len(copies) > 1:
            copies.sort(key=lambda copy: not comes_first(copy.path))
    return files


def with_true_paths(item: ExportedImage, sources: Sources, wanted: Callable[[str], bool]) -> ExportedImage:
    """For a manifest: the `wanted` paths, and none that now holds another picture.

    A file that is merely away, as on a drive, is listed only while the image has none that is there.
    """
    files = (*item.files, *item.raws)
    there, away = [], []
    for file in files:
        if wanted(file.path):
            try:
                sources.check_if_touched(file)
                there.append(file)
            except Unusable as error:
                if error.args[0] != CHANGED:
                    away.append(file)
    listed = there or away
    return item if len(listed) == len(files) else replace(item, files=tuple(listed), raws=(), missing=not listed)


def pictures(
    collection: Collection, sources: Sources, items: Sequence[ExportedImage], side: int
) -> Generator[bytes | None, None, None]:
    """A JPEG for each item. Its thumbnail stands in where no file holds it any more."""

    def checked(item: ExportedImage) -> list[StampedPath]:
        with suppress(Unusable, OSError):
            path = sources.first(item.files + item.raws, sources.check).path
            status = os.stat(path)
            return [(path, status.st_size, status.st_mtime_ns)]
        return []

    jobs = ((checked(item), item.video.poster if item.video else None) for item in items)
    pool = LocalPool(timeout=40, background=False)
    try:
        for item, jpeg in zip(items, pool.map(partial(render, side), jobs), strict=True):
            yield jpeg if isinstance(jpeg, bytes) else collection.pictures.small([item.number]).get(item.number)
    finally:
        pool.close()
