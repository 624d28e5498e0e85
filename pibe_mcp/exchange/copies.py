"""Exports a folder tree of copies or symbolic links, with XMP sidecars on request."""

import errno
import itertools
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from pibe_mcp.exchange import sidecar
from pibe_mcp.exchange.destination import Names, split_name
from pibe_mcp.exchange.manifest import MISSING, ExportedImage, ItemProgress, Original, Written
from pibe_mcp.exchange.sources import Sources, Unusable


def write(
    items: Sequence[ExportedImage],
    destination: Path,
    sources: Sources,
    *,
    links: bool,
    sidecars: bool,
    progress: ItemProgress,
) -> Written:
    """Creates `destination` and fills it. An original that is gone, unreadable or changed costs only itself."""
    destination.mkdir()
    names, count = Names(destination), 0
    left_out: list[tuple[str, str]] = []
    for done, (item, prefix) in enumerate(zip(items, _prefixes(items), strict=True), 1):
        try:
            placed, problems = _export(item, prefix, names, sources, links, sidecars)
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            placed, problems = False, ["its albums' names make too long a path"]
        count += placed
        left_out += [(item.id, problem) for problem in problems]
        progress(done, len(items))
    return Written(count, left_out)


def _prefixes(items: Sequence[ExportedImage]) -> list[str]:
    """Numbers of one width, so that the names sort in the order. Items that have no place in it are counted on."""
    last = max((item.position or 0 for item in items), default=0)
    if not last:
        return [""] * len(items)
    following = itertools.count(last + 1)
    numbers = [item.position or next(following) for item in items]
    width = max(2, len(str(max(numbers))))
    return [f"{number:0{width}} " for number in numbers]


def _export(
    item: ExportedImage, prefix: str, names: Names, sources: Sources, links: bool, sidecars: bool
) -> tuple[bool, list[str]]:
    """Places a picture and its RAW under one stem. Returns whether either is there, and why any is not."""
    if not item.files:
        return False, [MISSING]
    folder = names.folder(item.folders)
    wanted, extension = split_name(item.files[0].path)
    kinds = {extension: item.files}
    if item.raws:
        ending = split_name(item.raws[0].path)[1]
        kinds[f".2{ending}" if ending.lower() == extension.lower() else ending] = item.raws
    stem = names.stem(folder, prefix + wanted, [*kinds, *(sidecar.endings(kinds) if sidecars else ())])

    placed, problems = [], []
    for ending, copies in kinds.items():
        try:
            sources.first(copies, partial(_link if links else _copy, sources, folder / (stem + ending)))
            placed.append(ending)
        except Unusable as error:
            problems.append(f"its {ending} file: {error}" if item.raws else str(error))
    if sidecars and placed:
        packet = sidecar.packet(item)
        for ending in sidecar.endings(placed):
            with (folder / (stem + ending)).open("xb") as file:
                file.write(packet)
    return bool(placed), problems


def _copy(sources: Sources, target: Path, original: Original) -> None:
    """The bytes that are checked are the bytes that are written, whatever happens to the original meanwhile."""
    try:
        with target.open("xb") as copy:
            copy.writelines(sources.chunks(original))
    except Unusable:
        target.unlink()
        raise
    with suppress(FileNotFoundError):
        times = os.stat(original.path)
        os.utime(target, ns=(times.st_atime_ns, times.st_mtime_ns))


def _link(sources: Sources, target: Path, original: Original) -> None:
    sources.check(original)
    target.symlink_to(original.path)
