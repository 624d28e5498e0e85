"""An export's images as its writers take them, each with the files that should hold it."""

import os
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.pictures import render
from pibe_mcp.collection.collection import Collection
from pibe_mcp.exchange.manifest import ExportedImage, Original
from pibe_mcp.exchange.sources import Sources, Unusable
from pibe_mcp.pictures.pool import LocalPool
from pibe_mcp.service.exchanging.state_json import CHUNK, tags_by_image
from pibe_mcp.tree.albums import album_names
from pibe_mcp.tree.tree import Tree


def items_of(collection: Collection, tree: Tree, cluster: int, images: Ids) -> Iterator[ExportedImage]:
    tags, ordered = tags_by_image(tree), np.sort(images).tolist()
    skip = len(album_names(tree, cluster)) - (cluster in tree.names)
    names_of = cache(lambda leaf: tuple(album_names(tree, leaf)))
    for start in range(0, len(ordered), CHUNK):
        some = ordered[start : start + CHUNK]
        files = _originals(collection, some)
        for record in collection.visible.records_without_files(some).values():
            leaf = tree.leaf_of(record.id)
            albums = names_of(leaf)
            plain, raws = tuple(files.get((record.id, False), ())), tuple(files.get((record.id, True), ()))
            yield ExportedImage(
                f"i{record.id}",
                plain or raws,
                albums[skip:],
                albums,
                f"c{leaf}",
                tuple(tags.get(record.id, ())),
                record.width,
                record.height,
                record.metadata,
                record.missing,
                record.hash,
                raws if plain else (),
            )


def _originals(collection: Collection, images: Sequence[int]) -> dict[tuple[int, bool], list[Original]]:
    """By image, and by whether they are RAW."""
    files = defaultdict(list)
    for image, raw, path, content, size, mtime in collection.visible.originals(images):
        files[image, raw].append(Original(os.fsdecode(path), content, size, mtime))
    return files


def with_true_path(item: ExportedImage, sources: Sources) -> ExportedImage:
    """For a manifest: no path that now holds another picture. One that is merely away, as on a drive, stays."""
    changed = len(sources.changed)
    try:
        usable = sources.first(item.files, sources.check_if_touched)
    except Unusable:
        others = tuple(file for file in item.files if file.path not in sources.changed[changed:])
        return replace(item, files=others, missing=not others)
    return item if usable is item.files[0] else replace(item, files=(usable,))


def pictures(
    collection: Collection, sources: Sources, items: Sequence[ExportedImage], side: int
) -> Generator[bytes | None, None, None]:
    """A JPEG for each item. Its thumbnail stands in where no file holds it any more."""

    def checked(item: ExportedImage) -> list[tuple[str, int, int]]:
        with suppress(Unusable, OSError):
            path = sources.first(item.files + item.raws, sources.check).path
            status = os.stat(path)
            return [(path, status.st_size, status.st_mtime_ns)]
        return []

    pool = LocalPool(timeout=40, background=False)
    try:
        for item, jpeg in zip(items, pool.map(partial(render, side), map(checked, items)), strict=True):
            image = int(item.id[1:])
            yield jpeg if isinstance(jpeg, bytes) else collection.pictures.small([image]).get(image)
    finally:
        pool.close()
