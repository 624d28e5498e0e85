"""A collection's folder: what is in it, how one is made, and where a user's collections are."""

import os
import platform
import re
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from platformdirs import user_data_path

from pibe_mcp import migrations, storage
from pibe_mcp.analysers import registry
from pibe_mcp.catalog import schema
from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.documents import Settings
from pibe_mcp.errors import PibeError
from pibe_mcp.log import store
from pibe_mcp.shell import command_line

MARKER = ".pibe-collection"
LOG, CATALOG, TRAIL, VECTORS, CACHE = "log.sqlite", "catalog.sqlite", "trail.sqlite", "vectors", "cache"
EXPORTS = "exports"
COLLECTIONS = "collections"
CREATE_LOCK, SCAN_LOCK, SCAN_LOG = ".create.lock", ".scan.lock", "scan.log"
HAD_FOLDERS = ".had-folders"
# A folder that belongs to a snap, a flatpak or an MSIX package, and goes when that app is removed.
_APP_FOLDER = re.compile(
    r"/(?:(?:snap|\.snap/data)/[^/]+/(?:x?[0-9]+|current|common)|\.var/app/[^/]+|Packages/[^/]+/LocalCache)(?=/|$)"
)


def is_collection(folder: Path) -> bool:
    """A folder that can't be read is an error, since it may well be one."""
    with storage.explained(folder):
        try:
            os.stat(folder / MARKER)
        except (FileNotFoundError, NotADirectoryError):
            return False
    return True


def check_free(folder: Path) -> None:
    """Refuse a place where a collection can't be made."""
    with storage.explained(folder):
        names = os.listdir(folder) if os.path.lexists(folder) else []
    if LOG not in names and any(not name.startswith((".", LOG, CATALOG)) for name in names):
        raise PibeError(
            f"{folder} holds other files, and PIBE owns a collection's folder.", "Name a new or empty one.", "exists"
        )


def create(folder: Path) -> None:
    """The marker is written last, so a folder without it holds no events yet."""
    from filelock import FileLock

    check_free(folder)
    with storage.explained(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / CREATE_LOCK):
            storage.create(folder / LOG, store.SCHEMA)
            create_catalog(folder)
            (folder / MARKER).touch()


def has_catalog(folder: Path) -> bool:
    return (folder / CATALOG).exists() and (folder / CATALOG).stat().st_size > 0


def create_catalog(folder: Path) -> None:
    """One that is there already is left alone."""
    if not has_catalog(folder):
        partial = folder / f"{CATALOG}.partial"
        storage.create(partial, schema.SCHEMA, schema.FORMAT)
        with closing(Catalog(partial, folder / VECTORS, writable=True)) as catalog, catalog.transaction():
            for analyser in sorted(registry.always_run(), key=lambda analyser: analyser.name != "color"):
                registry.install(catalog, analyser)
        for journal in folder.glob(f"{CATALOG}*-journal"):
            journal.unlink()
        partial.replace(folder / CATALOG)


def written_at(folder: Path) -> list[int]:
    return [(folder / name).stat().st_mtime_ns for name in (LOG, CATALOG)]


def command(collection: Path, *words: str) -> str:
    """A `pibe` command for a message, which reaches this collection wherever it is typed."""
    return command_line(["pibe", *words, "--collection", str(collection)])


def without_catalog(collection: Path) -> str:
    """The next step when the catalog is lost."""
    return (
        f"{storage.RESTORE} Without one, take {CATALOG} out of the folder if it is there, and run "
        f"`{command(collection, 'scan', 'FOLDER', '--repair')}`, which finds the pictures again and keeps all albums."
    )


def resolved(path: str | os.PathLike[str]) -> str:
    return os.path.realpath(os.path.expanduser(path))


def spelled_inside(path: str, folder: str) -> bool:
    """By their text alone. For loops over many paths that were made from the folder's own."""
    return Path(path).is_relative_to(folder)


def inside(path: str, folder: str) -> bool:
    """Whether a path is a folder or below it, however either is spelled. It asks the disk; see `below`."""
    return below(path, folder) is not None


def below(path: str, folder: str) -> Path | None:
    """The way from a folder down to a path, or None if the path is elsewhere. Neither has to exist.

    Case, Unicode forms, links and mounts give one folder many names, so the parts that exist are compared by identity.
    """
    if spelled_inside(path, folder):
        return Path(path).relative_to(folder)
    if not (os.path.isabs(path) and os.path.isabs(folder)) or "\0" in path:
        return None
    target, top = Path(os.path.realpath(path)), Path(os.path.realpath(folder))
    for existing in (top, *top.parents):
        if identity := _identity(existing):
            for ancestor in (target, *target.parents):
                spelled = ancestor / top.relative_to(existing)
                if _identity(ancestor) == identity and target.is_relative_to(spelled):
                    return target.relative_to(spelled)
            break
    return target.relative_to(top) if target.is_relative_to(top) else None


def respelled(path: str, roots: Iterable[str]) -> str:
    """A path as the root that holds it is spelled, so that no folder gets into a collection under two names."""
    roots = list(roots)
    if not any(spelled_inside(path, root) for root in roots):
        for root in roots:
            if (way := below(path, root)) is not None:
                return str(root / way)
    return path


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    # Some network drives number every file 0.
    return (status.st_dev, status.st_ino) if status.st_ino else None


def settings_of(folder: Path) -> Settings:
    """Of a collection in any format, without opening it."""
    with storage.explained(folder / CATALOG):
        return migrations.settings_of(folder / CATALOG)


def roots_of(folder: Path) -> list[str]:
    return settings_of(folder).roots


def has_had_folders(folder: Path) -> bool:
    """Whether a collection has folders, or had some that were forgotten since."""
    if not is_collection(folder):
        return False
    # Vectors are written by the first scan that finds a picture, and a backup has them too.
    return (folder / HAD_FOLDERS).exists() or any((folder / VECTORS).glob("*")) or bool(roots_of(folder))


def belongs_to_an_app(path: Path) -> bool:
    return bool(_APP_FOLDER.search(path.as_posix()))


def _default_data_folder() -> Path:
    """The one that no variable but HOME moves. On Windows it is outside AppData; see `data_folders`."""
    if platform.system() == "Windows":
        return Path.home() / ".pibe"
    return _real_home() / ("Library/Application Support" if platform.system() == "Darwin" else ".local/share") / "pibe"


def _real_home() -> Path:
    """A snap may set HOME to a folder of its own in the real one."""
    return Path(_APP_FOLDER.split(Path.home().as_posix())[0] or "/")


def register_path() -> Path:
    """Where the user's exclusions are. A client starts PIBE with a bare environment, and must find them too."""
    return _default_data_folder() / "exclusions.json"


def data_folders() -> list[Path]:
    """Where this user's collections are. New ones go to the first, which no app's removal takes with it.

    The others need not exist. They are where PIBE's data goes, or went, in another environment.
    """
    given = user_data_path("pibe", appauthor=False)
    if platform.system() == "Windows":
        # Windows sends what a packaged app's children write under AppData to that app's own cache.
        packaged = sorted(given.parent.glob("Packages/*/LocalCache/Local/pibe"))
        return [_default_data_folder(), given, *packaged]
    home, default = _real_home(), _default_data_folder()
    # A flatpak replaces XDG_DATA_HOME, and passes the user's own under this name.
    outside = Path(os.environ.get("HOST_XDG_DATA_HOME", "")) / "pibe"
    lasting = [path for path in (given, outside, default) if path.is_absolute() and not belongs_to_an_app(path)]
    patterns = ("snap/*/current/.local/share/pibe", "snap/*/common/.local/share/pibe", ".var/app/*/data/pibe")
    packaged = [path for pattern in patterns for path in sorted(home.glob(pattern))]
    return list(dict.fromkeys([*lasting, *packaged, given]))


def collections() -> list[Path]:
    """Every collection in the data folders, once. One that can't be read is listed too."""
    found: dict[object, Path] = {}
    for home in (folder / COLLECTIONS for folder in data_folders()):
        with storage.explained(home):
            try:
                names = sorted(os.listdir(home))
            except (FileNotFoundError, NotADirectoryError):
                continue
        for path in (home / name for name in names):
            try:
                if is_collection(path):
                    found.setdefault(_identity(path / MARKER) or path, path)
            except PibeError:
                found[path] = path
    return list(found.values())
