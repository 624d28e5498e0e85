"""Opening a collection: making it, migrating it, and wiring its parts together."""

import asyncio
import os
import shutil
import sqlite3
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path

from pibe_mcp import migrations, storage
from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.pictures import Pictures
from pibe_mcp.catalog.schema import FORMAT
from pibe_mcp.catalog.visible import Hidden, Visible
from pibe_mcp.collection import folder as layout
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.meaning import Meaning
from pibe_mcp.collection.scanner import Scanner
from pibe_mcp.collection.soundness import Soundness
from pibe_mcp.collection.spaces import Spaces
from pibe_mcp.errors import PibeError
from pibe_mcp.log.snapshots import Snapshots
from pibe_mcp.log.stacks import Stacks
from pibe_mcp.log.store import Store
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.log.trail import Trail
from pibe_mcp.pictures.thumbnails import Thumbnails
from pibe_mcp.privacy.guard import Guard
from pibe_mcp.privacy.register import Register
from pibe_mcp.sheets.painter import Painter

DATABASES = (layout.LOG, layout.CATALOG)
SCAN_WAIT_SECONDS = 5


@asynccontextmanager
async def open_collection(
    path: str | os.PathLike[str], *, create: bool = False, read_only: bool = False, repair: bool = False
) -> AsyncIterator[Collection]:
    """With `repair`, a catalog that is missing is begun anew."""
    folder = Path(layout.resolved(path))
    async with AsyncExitStack() as stack:
        with storage.explained(folder):
            _check_present(folder, create=create, read_only=read_only, repair=repair)
            writable = not read_only and all(os.access(folder / name, os.W_OK) for name in ("", *DATABASES))
            home = folder
            if not await asyncio.to_thread(_is_ready, folder):
                if writable:
                    await asyncio.to_thread(_migrate, folder)
                else:
                    home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pibe-")))
                    await asyncio.to_thread(_work_on_a_copy, folder, home)
        store = await stack.enter_async_context(Store.open(home / layout.LOG, writable=writable))
        with storage.explained(folder / layout.CATALOG):
            catalog = stack.enter_context(
                closing(Catalog(home / layout.CATALOG, folder / layout.VECTORS, writable=writable))
            )
            visible = stack.enter_context(closing(Visible(home / layout.CATALOG)))
            visible.hide(Hidden())
            spaces = Spaces(catalog)
            spaces.refresh()
        thumbnails = Thumbnails(folder / layout.CACHE / "thumbnails.sqlite", writable=writable)
        pictures = stack.enter_context(closing(Pictures(visible, thumbnails)))
        collection = Collection(
            folder=folder,
            writable=writable,
            catalog=catalog,
            visible=visible,
            guard=Guard(catalog, visible, await asyncio.to_thread(_register), str(folder)),
            soundness=Soundness(folder, store, catalog, spaces, writable=writable),
            spaces=spaces,
            timeline=Timeline(store, Snapshots(folder / layout.CACHE / "snapshots", spaces, writable=writable)),
            trail=stack.enter_context(closing(Trail(folder / layout.TRAIL, writable=writable))),
            pictures=pictures,
            painter=Painter(pictures),
            meaning=Meaning(visible, spaces),
            scanner=Scanner(folder),
            stacks=Stacks(lambda space: spaces.model_of(space).name),
            copied_at=None if home == folder else layout.written_at(folder),
        )
        for ending in (collection.timeline.close, store.drain, collection.jobs.close, collection.scanner.close):
            stack.push_async_callback(ending)
        yield collection


def _check_present(folder: Path, *, create: bool, read_only: bool, repair: bool) -> None:
    if not layout.is_collection(folder):
        if read_only or not (create or (folder / layout.LOG).exists()):
            raise PibeError(
                f"There is no collection at {folder}.",
                f"Make one with `{layout.command(folder, 'scan', 'FOLDER')}`.",
                "not_found",
            )
        layout.create(folder)
    if not (folder / layout.LOG).exists():
        raise PibeError(f"{folder / layout.LOG} is missing.", storage.RESTORE, "damaged")
    if not layout.has_catalog(folder):
        if not repair:
            raise PibeError(
                f"{folder / layout.CATALOG} is missing or empty.", layout.without_catalog(folder), "damaged"
            )
        layout.create_catalog(folder)


def _is_ready(folder: Path) -> bool:
    """Not if it has an older format, or if a crash left a journal that can't be played back here."""
    try:
        with closing(sqlite3.connect(**storage.options(folder / layout.LOG))) as log:
            log.execute("PRAGMA user_version")
    except sqlite3.OperationalError:
        return False
    except sqlite3.DatabaseError:
        # Opening the log says what is wrong with it.
        pass
    with storage.explained(folder / layout.CATALOG):
        try:
            return migrations.format_of(folder / layout.CATALOG) == FORMAT
        except sqlite3.OperationalError:
            return False
        except sqlite3.DatabaseError as error:
            raise PibeError(
                f"{folder / layout.CATALOG} is damaged ({error}).", layout.without_catalog(folder), "damaged"
            ) from error


def _migrate(folder: Path) -> None:
    from filelock import FileLock, Timeout

    catalog = folder / layout.CATALOG
    with FileLock(folder / layout.CREATE_LOCK):
        if migrations.format_of(catalog) < FORMAT:
            try:
                with FileLock(folder / layout.SCAN_LOCK, timeout=SCAN_WAIT_SECONDS):
                    migrations.back_up(catalog)
                    migrations.migrate(catalog, folder / layout.VECTORS)
            except Timeout:
                raise PibeError(
                    f"An older PIBE is scanning {folder}, so it can't be brought up to date.",
                    "Stop that one, or restart the client that runs it, and try again. The scan will resume.",
                    "stopped",
                ) from None


def _work_on_a_copy(folder: Path, home: Path) -> None:
    """For a collection that may not be written. The copy is recovered and migrated in its place."""
    copied_at = None
    while copied_at != (now := layout.written_at(folder)):
        copied_at = now
        for name in DATABASES:
            shutil.copyfile(folder / name, home / name)
            with suppress(FileNotFoundError):
                shutil.copyfile(folder / f"{name}-journal", home / f"{name}-journal")
    migrations.migrate(home / layout.CATALOG, folder / layout.VECTORS)


def _register() -> Register:
    """With the exclusions of the user's other collections, since an earlier release kept them only there."""
    register = Register(layout.register_path())
    for other in layout.collections():
        with suppress(PibeError):
            settings = layout.settings_of(other)
            register.learn(settings.roots, settings.excludes)
    return register
