"""What a worker does with one file: decode it once, for all the analysers that are due. Dask runs the same code."""

import hashlib
import os
from dataclasses import dataclass
from typing import Any, NamedTuple

from pibe_mcp.analysers.analyser import Analyser, Subject
from pibe_mcp.catalog.files import File
from pibe_mcp.catalog.images import Content
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import thumbnails
from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.pool import Failed

Results = dict[str, Any]
"""By analyser's name: its result, or `Failed`."""


class Assignment(NamedTuple):
    path: str
    sidecar: str | None
    analysers: tuple[Analyser, ...]
    # Whether an embedded preview may stand in for the picture.
    stand_in: bool = False
    # The file as it was catalogued, which spares hashing it. If it has changed since, it is refused.
    known: File | None = None


@dataclass
class Reading:
    content: Content
    thumbnail: bytes
    results: Results


@dataclass
class Refused:
    """`kind` is "unreadable", "video" or "other". A `passing` cause may lift while the file stays the same."""

    kind: str
    reason: str
    passing: bool = False
    # Whether finding that out took a worker's life or memory.
    costly: bool = False

    @staticmethod
    def of(failure: "Refused | Failed") -> "Refused":
        return Refused("unreadable", failure.reason, True, True) if isinstance(failure, Failed) else failure


def _unreachable(error: OSError) -> Refused:
    return Refused("unreadable", f"the file cannot be read: {(error.strerror or 'input error').lower()}", passing=True)


def content_hash(path: str) -> str | Refused:
    try:
        with open(path, "rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return _unreachable(error)


def _known_hash(file: File) -> str | Refused:
    try:
        status = os.lstat(file.path)
    except OSError as error:
        return _unreachable(error)
    if file.hash and (status.st_size, status.st_mtime_ns) == (file.size, file.mtime):
        return file.hash
    return Refused("unreadable", "the file changed during the scan", passing=True)


def read(request: Assignment) -> Reading | Refused:
    from pibe_mcp.pictures.decode import NotAPicture, Unreadable, decode

    try:
        decoded = decode(request.path, thumbnails.SIDE, stand_in=request.stand_in)
    except NotAPicture as error:
        return Refused(error.kind, str(error))
    except Unreadable as error:
        memory, disk = isinstance(error.__cause__, MemoryError), bool(getattr(error.__cause__, "strerror", None))
        return Refused("unreadable", str(error), passing=memory or disk, costly=memory)
    if isinstance(found := _known_hash(request.known) if request.known else content_hash(request.path), Refused):
        return found
    small = thumbnails.shrink(decoded.image, thumbnails.SIDE)
    return Reading(
        Content(found, decoded.width, decoded.height, decoded.format, decoded.stand_in),
        thumbnails.encode_thumbnail(small),
        _analyse(request.analysers, Subject(decoded.image, small, decoded.metadata, request.sidecar)),
    )


def read_thumbnail(job: tuple[bytes, tuple[Analyser, ...]]) -> Results:
    """For a picture whose files are away."""
    jpeg, analysers = job
    try:
        image = thumbnails.opened(jpeg).convert("RGB")
    except OSError:
        return {}
    return _analyse(analysers, Subject(image, image, Metadata(), None))


def _analyse(analysers: tuple[Analyser, ...], subject: Subject) -> Results:
    results: Results = {}
    for analyser in analysers:
        try:
            results[analyser.name] = analyser.analyse(subject)
        except PibeError:
            raise
        except Exception as error:  # Its message could hold a path or a caption, which would outlast an exclusion.
            results[analyser.name] = Failed(f"it raised {type(error).__name__}")
    return results
