"""A model's folder in PIBE's cache: built once from the published files, and checked when it is read."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pibe_mcp.descriptors.sources import Source, obtain, sha256
from pibe_mcp.errors import PibeError
from pibe_mcp.progress import Progress


class Conversion(NamedTuple):
    source: Source
    convert: Callable[[Path], bytes]


@dataclass(frozen=True)
class ModelFolder:
    name: str
    # By the name of the file that each makes.
    conversions: Mapping[str, Conversion]

    def prepared(self) -> Path | None:
        """The folder if it has been built. Cheap: contents are checked by `prepare` and by `checked`."""
        paths = [self._home() / name for name in self.conversions]
        return self._home() if all(path.is_file() and _seal(path).is_file() for path in paths) else None

    def prepare(self, folder: Path | None, progress: Progress) -> Path:
        """Build whatever is missing or damaged, from the published files in `folder` or else from huggingface.co."""
        from filelock import FileLock

        home = self._home()
        try:
            if not all(_intact(home / name) for name in self.conversions):
                home.mkdir(parents=True, exist_ok=True)
                with FileLock(home / "lock"):
                    self._build(home, folder, progress)
        except OSError as error:
            raise PibeError(
                f"The model could not be prepared in {home} ({error}).",
                "It needs 300 MB and the right to write there; PIBE_MODEL_CACHE names another place.",
                "no_model",
            ) from error
        return home

    def _home(self) -> Path:
        from platformdirs import user_cache_path

        cache = os.environ.get("PIBE_MODEL_CACHE") or user_cache_path("pibe", appauthor=False)
        return Path(cache).absolute() / self.name

    def _build(self, home: Path, folder: Path | None, progress: Progress) -> None:
        # Another process may have done the work while this one waited for the lock.
        due = {name: conversion for name, conversion in self.conversions.items() if not _intact(home / name)}
        sources = dict.fromkeys(conversion.source for conversion in due.values())
        published = {source: obtain(source, folder, progress) for source in sources}
        for done, (name, conversion) in enumerate(due.items()):
            progress("Converting the model", done, len(due))
            _publish(conversion.convert(published[conversion.source]), home / name)
        progress("Converting the model", len(due), len(due))


def checked(path: Path) -> Path:
    """A built file, unless it is damaged: most damage would otherwise give wrong vectors and no error."""
    if _intact(path):
        return path
    # Without its seal the model no longer counts as prepared, so the next scan builds it again.
    _seal(path).unlink(missing_ok=True)
    raise PibeError(
        f"The model file {path} is missing or damaged.", "A scan builds it again; nothing is lost.", "no_model"
    )


def _seal(path: Path) -> Path:
    return path.with_suffix(".sha256")


def _intact(path: Path) -> bool:
    return path.is_file() and _seal(path).is_file() and _seal(path).read_bytes() == sha256(path).encode()


def _publish(content: bytes, path: Path) -> None:
    partial = path.with_name("partial")
    partial.write_bytes(content)
    digest = sha256(partial)
    partial.replace(path)
    partial.write_bytes(digest.encode())
    partial.replace(_seal(path))
