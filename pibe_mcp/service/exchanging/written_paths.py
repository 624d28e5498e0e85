"""From paths as people write them in a file to the images that they mean."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from pibe_mcp.collection.folder import command, resolved
from pibe_mcp.errors import PibeError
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
