"""An export is whole or absent: it is written under a passing name, and gets its own at the end."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.litter import EXPORT_MARKER
from pibe_mcp.text import quoted

PREFIX = ".pibe-unfinished-"


@dataclass
class Unfinished:
    """`path` is where to write a file or a folder, and afterwards where it ended up."""

    path: Path


@contextmanager
def drafted(destination: Path, *, numbered: bool = False) -> Iterator[Unfinished]:
    """Nothing is overwritten. With `numbered`, a name that is taken gets a number; otherwise it is refused."""
    draft = Unfinished(passing := destination.with_name(PREFIX + secrets.token_hex(6)))
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.path = _publish(passing, destination, numbered)
    except OSError as error:
        raise PibeError(
            f"{destination} could not be written: {error.strerror}. Nothing was exported.",
            "Export again to a folder that can be written, on a disk that has room.",
            "disk",
        ) from error
    finally:
        shutil.rmtree(passing, ignore_errors=True)
        with suppress(OSError):
            passing.unlink()


def mark_as_export(folder: Path) -> None:
    """The mark is inside the folder, so it holds wherever that is moved, and for every collection."""
    text = "PIBE exported this folder. While this file is here, it scans the folder only if you name it.\n"
    (folder / EXPORT_MARKER).write_text(text, "utf-8")


def _publish(passing: Path, destination: Path, numbered: bool) -> Path:
    path, numbers = destination, count(2)
    while True:
        try:
            _rename_to_new(passing, path)
        except FileExistsError:
            if not numbered:
                raise already_exists(path) from None
            path = destination.with_stem(f"{destination.stem}-{next(numbers)}")
        else:
            return path


def already_exists(path: Path) -> PibeError:
    return PibeError(f"{quoted(str(path))} already exists, and PIBE never overwrites.", "Pick a new name.", "exists")


def _rename_to_new(source: Path, target: Path) -> None:
    """Only Windows refuses to rename over something. Elsewhere the name is first claimed by creating it."""
    if sys.platform == "win32":
        os.rename(source, target)
        return
    is_folder = source.is_dir()
    if is_folder:
        target.mkdir()
    else:
        target.touch(exist_ok=False)
    try:
        os.rename(source, target)
    except OSError:
        (target.rmdir if is_folder else target.unlink)()
        raise
