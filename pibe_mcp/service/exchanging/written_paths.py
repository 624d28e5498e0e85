"""From paths as people write them in a file to the images that they mean."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from pibe_mcp.collection.folder import command, resolved
from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.table_in import TableRow
from pibe_mcp.service.call import Call
from pibe_mcp.text import counted, folded, listed, quoted


def catalogued(call: Call) -> dict[str, int]:
    return {os.fsdecode(path): image for image, path in call.collection.visible.paths()}


def images_at(call: Call, source: Path, written: Mapping[str, str]) -> list[int]:
    """The image for each path, by where it stands in the file. A relative path starts beside the file or at a root."""
    exact, bases = catalogued(call), [str(source.resolve().parent), *call.collection.settings.roots, os.getcwd()]
    by_folded_path: dict[str, set[int]] = defaultdict(set)
    found: list[int] = []
    unknown: list[str] = []

    for place, text in written.items():
        forms = (
            [os.path.normpath(os.path.join(base, form)) for form in {text, text.replace("\\", "/")} for base in bases]
            if text not in exact
            else [text]
        )
        images = {exact[path] for path in forms if path in exact}
        if not images and "\0" not in text:
            if not by_folded_path:
                for path, image in exact.items():
                    by_folded_path[folded(path)].add(image)
            images = {
                image
                for path in (*forms, resolved(text))
                for image in by_folded_path.get(folded(os.path.realpath(path)), ())
            }
        if len(images) > 1:
            raise PibeError(
                f"{source}, {place}: {quoted(text)} could be several pictures.",
                "Write its full path. Nothing was imported.",
                "ambiguous",
            )
        found += images
        if not images:
            unknown.append(f"{place} {quoted(text, 120)}")
    if unknown:
        raise PibeError(
            f"{source} names {counted(len(unknown), 'path')} that this collection does not hold: {listed(unknown, 5)}. "
            "Nothing was imported.",
            f"Correct or remove them, or add their folder with `{command(call.collection.folder, 'scan', 'FOLDER')}`.",
            "not_found",
        )
    return found


def images_of_rows(call: Call, source: Path, rows: Sequence[TableRow]) -> tuple[list[int], list[str]]:
    """The image for each row, and notes. A hash goes before a path, which may have been given to another picture."""
    visible, notes = call.collection.visible, []
    matches = {row.line: visible.with_contents([row.sha256]) for row in rows if row.sha256}
    images = {line: found[0] for line, found in matches.items() if len(found) == 1}
    others = [row for row in rows if row.line not in images]
    by_path = images_at(call, source, {f"line {row.line}": row.path for row in others})
    images.update(zip((row.line for row in others), by_path, strict=True))
    if changed := [_place(row) for row in others if row.sha256 and images[row.line] not in matches[row.line]]:
        raise PibeError(
            f"{source} names {counted(len(changed), 'file')} whose content is not what its sha256 column says: "
            f"{listed(changed, 5)}. Nothing was imported.",
            "Remove those rows, or empty their sha256 cells to take the files as they are now.",
            "bad_file",
        )
    if reused := [
        _place(row) for row in rows if row.sha256 and visible.image_at(row.path) not in (None, images[row.line])
    ]:
        notes.append(f"Matched by sha256, as another picture has the path now: {listed(reused, 5)}.")
    return [images[row.line] for row in rows], notes


def _place(row: TableRow) -> str:
    return f"line {row.line} {quoted(row.path, 120)}"
