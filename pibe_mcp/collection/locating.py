"""Which collection a command means, and whether serving it shows only the folders that were named."""

import os
import re
from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path

from pibe_mcp.collection import folder as layout
from pibe_mcp.collection.folder import inside, resolved
from pibe_mcp.errors import PibeError
from pibe_mcp.text import listed, printable, quoted

# Each collection's roots; None where they can't be read.
Known = dict[Path, list[str] | None]


def locate(named: str | None, folders: Sequence[str], notify: Callable[[str], None], *, serving: bool) -> Path:
    """`--collection`, else PIBE_COLLECTION, else one in the data folders.

    For `serving`, a collection that holds anything besides the folders does not count.
    """
    if named := named or os.environ.get("PIBE_COLLECTION"):
        return Path(resolved(named))
    known = {path: _roots_or_none(path) for path in layout.collections()}
    place = _for_folders(known, list(map(resolved, folders)), serving) if folders else _only_one(known)
    if known and place not in known:
        notify(f"These folders get a collection of their own. For one of these, pass --collection DIR:{_list(known)}")
    if layout.belongs_to_an_app(place):
        notify(
            f"{place} is in another app's private folder, and would be removed with that app. "
            f"Stop PIBE, and move it into {layout.data_folders()[0] / layout.COLLECTIONS}."
        )
    return place


def check_shows_only(place: Path, roots: Sequence[str], folders: Sequence[str]) -> None:
    """Refuse to serve folders from a collection that would show others with them."""
    if others := uncovered(roots, list(map(resolved, folders))):
        raise PibeError(
            f"The collection {place} also holds {listed(list(map(quoted, others)), 20)}, which would be shown too.",
            "To show it all, name no folder, or every one. To show only what you named, leave out --collection "
            "and PIBE_COLLECTION, and it gets a collection of its own.",
            "private",
        )


def uncovered(paths: Sequence[str], folders: Sequence[str]) -> list[str]:
    """The paths that are in none of the folders."""
    return [path for path in paths if path not in folders and not any(inside(path, folder) for folder in folders)]


def _only_one(known: Known) -> Path:
    if len(known) > 1:
        raise PibeError("There are several collections.", f"Pick one with --collection DIR:{_list(known)}", "ambiguous")
    if not known:
        raise PibeError(
            "There is no collection yet.", "Make one with `pibe scan FOLDER`, or try `pibe demo`.", "not_found"
        )
    return next(iter(known))


def _for_folders(known: Known, wanted: Sequence[str], serving: bool) -> Path:
    holding = {path: roots for path, roots in known.items() if roots and not uncovered(wanted, roots)}
    for path, roots in holding.items():
        if not uncovered(roots, wanted):
            return path
    if holding and not serving:
        return min(holding, key=lambda path: (not set(wanted) <= set(holding[path]), len(holding[path])))
    return _named_after(known, wanted)


def _named_after(known: Known, wanted: Sequence[str]) -> Path:
    """The name follows from the folders, so two servers that start together make one collection."""
    wanted = list(dict.fromkeys(wanted))
    digest = sha256(os.fsencode("\0".join(sorted(wanted)))).hexdigest()[:8]
    for path, roots in known.items():
        # One that can't be read is then reported. A new one in its place would seem to have lost the albums.
        if not roots and re.search(f"-{digest}(-[0-9]+)?$", path.name):
            return path
    stem = re.sub("[^A-Za-z0-9]+", "_", os.path.basename(min(wanted)))[:40] + "-" + digest
    home = layout.data_folders()[0] / layout.COLLECTIONS
    paths = (home / (f"{stem}-{number}" if number else stem) for number in count())
    return next(path for path in paths if path not in known)


def _list(known: Known) -> str:
    lines = []
    for path, roots in known.items():
        holds = "it can't be read" if roots is None else ", ".join(map(quoted, roots)) or "no folders"
        lines.append(f"\n  {printable(str(path))}: {holds}")
    return "".join(lines)


def _roots_or_none(folder: Path) -> list[str] | None:
    """One damaged collection does not keep the others from being found."""
    try:
        return layout.roots_of(folder)
    except PibeError:
        return None
