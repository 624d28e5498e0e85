"""A collection's folder: what is in it, how one is made, and which one a command means."""

import os
import re
from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from pibe_mcp import storage
from pibe_mcp.errors import PibeError
from pibe_mcp.log import store
from pibe_mcp.pictures import catalog
from pibe_mcp.service import settings
from pibe_mcp.text import quoted

MARKER = ".pibe-collection"
LOG, CATALOG, TRAIL, VECTORS, CACHE = "log.sqlite", "catalog.sqlite", "trail.sqlite", "vectors", "cache"
EXPORTS = "exports"


def is_collection(folder: Path) -> bool:
    return (folder / MARKER).exists()


def create(folder: Path) -> None:
    """The marker is written last, so a folder without it holds no events yet."""
    from filelock import FileLock

    with storage.explained(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        foreign = [name for name in os.listdir(folder) if not name.startswith((".", LOG, CATALOG))]
        if foreign and not (folder / LOG).exists():
            raise PibeError(
                f"{folder} holds other files, and PIBE owns a collection's folder. Name a new or empty one."
            )
        with FileLock(folder / ".create.lock"):
            storage.create(folder / LOG, store.SCHEMA)
            storage.create(folder / CATALOG, catalog.SCHEMA)
            (folder / MARKER).touch()


def inside(path: str, folder: str) -> bool:
    return Path(path).is_relative_to(folder)


def resolved(path: str | os.PathLike[str]) -> str:
    return os.path.realpath(os.path.expanduser(path))


def roots_of(folder: Path) -> list[str]:
    opened = catalog.Catalog(folder / CATALOG, writable=os.access(folder, os.W_OK))
    try:
        return settings.load(opened).roots
    finally:
        opened.close()


def data_folders() -> list[Path]:
    """Where this user's collections are. New ones go to the first."""
    return [user_data_path("pibe", appauthor=False)]


def locate(named: str | None, folders: Sequence[str], notify: Callable[[str], None], *, exact: bool) -> Path:
    """`--collection`, else PIBE_COLLECTION, else one in the platform's data folder.

    With `exact`, a collection that merely has the folders inside a root does not count: serving one subfolder must not
    show its siblings.
    """
    if named := named or os.environ.get("PIBE_COLLECTION"):
        return Path(resolved(named))
    home = data_folders()[0] / "collections"
    known = {found.parent: _roots_or_none(found.parent) for found in sorted(home.glob(f"*/{MARKER}"))}
    listing = "".join(f"\n  {path}: {', '.join(map(quoted, roots))}" for path, roots in known.items())
    if not folders:
        if len(known) == 1:
            return next(iter(known))
        if known:
            raise PibeError(f"There are several collections. Pick one with --collection DIR:{listing}")
        raise PibeError("There is no collection yet. Make one with `pibe scan FOLDER`, or try `pibe demo`.")
    wanted = [resolved(folder) for folder in folders]
    holding = [path for path, roots in known.items() if set(wanted) <= set(roots)]
    if not holding and not exact:
        holding = [path for path, roots in known.items() if all(any(inside(w, r) for r in roots) for w in wanted)]
    if holding:
        return min(holding, key=lambda path: len(known[path]))
    if known:
        notify(f"Making a new collection. To add to one of these instead, pass --collection DIR:{listing}")
    # The name follows from the folders, so two servers that start together make one collection.
    stem = re.sub("[^A-Za-z0-9]+", "_", os.path.basename(wanted[0]))[:40]
    stem += "-" + sha256(os.fsencode("\0".join(sorted(wanted)))).hexdigest()[:8]
    paths = (home / (f"{stem}-{number}" if number else stem) for number in count())
    return next(path for path in paths if not known.get(path))


def _roots_or_none(folder: Path) -> list[str]:
    """One damaged collection does not keep the others from being found."""
    try:
        return roots_of(folder)
    except PibeError:
        return []
