"""What a worker does with one file: decode it once, for all the analysers that are due. Dask runs the same code."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from PIL import Image

from pibe_mcp.analysers.analyser import Analyser, FileSubject, Filmed, Model, Subject
from pibe_mcp.catalog.files import LEFT_OUT, LIVE, File
from pibe_mcp.catalog.images import Content
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import hashes, thumbnails
from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.pool import Failed
from pibe_mcp.pictures.scenes import other_scenes
from pibe_mcp.pictures.sidecars.beside import Beside
from pibe_mcp.pictures.sidecars.reading import Surroundings

Results = dict[str, Any]
"""By analyser's name: its result, or `Failed`."""


class Assignment(NamedTuple):
    path: str
    beside: Beside | None
    analysers: tuple[Analyser, ...]
    # Whether an embedded preview may stand in for the picture.
    stand_in: bool = False
    # The file as it was catalogued, which spares hashing it. If it has changed since, it is refused.
    known: File | None = None


@dataclass
class Analysed:
    results: Results
    # The capture time inside the file.
    shot: str | None


@dataclass
class Reading(Analysed):
    content: Content
    thumbnail: bytes
    # The thumbnails of a video's frames, by time; and the paths of the videos that are part of a picture.
    frames: dict[int, bytes]
    live_clips: tuple[str, ...]


@dataclass
class Refused:
    """`kind` is as in the table of files. A `passing` cause may lift while the file stays the same."""

    kind: str
    reason: str
    passing: bool = False
    # Whether finding that out took a worker's life or memory.
    costly: bool = False

    @staticmethod
    def of(failure: "Refused | Failed") -> "Refused":
        return Refused("unreadable", failure.reason, True, True) if isinstance(failure, Failed) else failure


LIVE_CLIP = Refused(LIVE, "the file is a Live Photo's video")


def _unreachable(error: OSError) -> Refused:
    return Refused("unreadable", f"the file cannot be read: {(error.strerror or 'input error').lower()}", passing=True)


def _hash(path: str, *, sampled: bool) -> str | Refused:
    try:
        return hashes.hash_of(path, sampled=sampled)
    except OSError as error:
        return _unreachable(error)


def whole_hash(path: str) -> str | Refused:
    return _hash(path, sampled=False)


def content_hash(path: str) -> str | Refused:
    with suppress(OSError):
        if os.path.getsize(path) > hashes.SAMPLED_ABOVE:
            from pibe_mcp.pictures.decode import holds_video

            return _hash(path, sampled=holds_video(path))
    return whole_hash(path)


def recognise(job: tuple[str, Beside | None]) -> tuple[str | Refused, bool]:
    """A file's hash, and whether its export has it out of sight."""
    return content_hash(job[0]), bool(Surroundings(*job).left_out)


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

    surroundings = Surroundings(request.path, request.beside)
    # One that is in the collection already stays, since it may be in an album.
    if not request.known and surroundings.left_out:
        return Refused(LEFT_OUT, surroundings.left_out)
    if not request.known and surroundings.is_live_clip:
        return LIVE_CLIP
    try:
        decoded = decode(request.path, thumbnails.SIDE, stand_in=request.stand_in)
    except NotAPicture as error:
        return Refused("other", str(error))
    except Unreadable as error:
        memory = isinstance(error.__cause__, MemoryError)
        return Refused("unreadable", str(error), passing=memory or _is_the_disks(error), costly=memory)
    if isinstance(found := _known_hash(request.known) if request.known else content_hash(request.path), Refused):
        return found

    def subject(image: Image.Image) -> Subject:
        return Subject(decoded.metadata, surroundings, image, thumbnails.shrink(image, thumbnails.SIDE))

    picture, frames = subject(decoded.image), {time: subject(frame) for time, frame in decoded.frames.items()}
    results = _analyse(request.analysers, picture)
    if decoded.video:
        others = {time: frames[time] for time in other_scenes(decoded.frames, decoded.video.poster)}
        results |= _with_frames(request.analysers, results, others)
    return Reading(
        results,
        decoded.metadata.shot,
        Content(found, decoded.width, decoded.height, decoded.format, decoded.stand_in, decoded.video),
        thumbnails.encode_thumbnail(picture.small),
        {time: thumbnails.encode_thumbnail(frame.small) for time, frame in frames.items()},
        () if request.known else surroundings.live_clips,
    )


def _with_frames(analysers: tuple[Analyser, ...], results: Results, frames: dict[int, Subject]) -> Results:
    """The models' results for a video, given those for its picture."""
    models = tuple(each for each in analysers if isinstance(each, Model) and not isinstance(results[each.name], Failed))
    filmed = {model.name: Filmed(results[model.name], {}) for model in models}
    for time, frame in frames.items():
        for name, vector in _analyse(models, frame).items():
            if not isinstance(vector, Failed):
                filmed[name].frames[time] = vector
    return filmed


def read_again(request: Assignment) -> Analysed | Refused:
    """A known file. Its pixels are decoded only if an analyser needs them."""
    from pibe_mcp.pictures.decode import Unreadable, read_metadata

    if not request.known or not all(analyser.per_file for analyser in request.analysers):
        return read(request)
    if isinstance(changed := _known_hash(request.known), Refused):
        return changed
    try:
        metadata = read_metadata(request.path)
    except Unreadable as error:
        # It was a picture when it was decoded, and has not changed. So it stays one, and is tried again.
        return Refused("unreadable", str(error), passing=True, costly=not _is_the_disks(error))
    subject = FileSubject(metadata, Surroundings(request.path, request.beside))
    return Analysed(_analyse(request.analysers, subject), metadata.shot)


def _is_the_disks(error: Exception) -> bool:
    return bool(getattr(error.__cause__, "strerror", None))


def read_thumbnail(job: tuple[bytes, tuple[Analyser, ...]]) -> Results:
    """For a first look, and for a picture whose files are away."""
    jpeg, analysers = job
    try:
        image = thumbnails.opened(jpeg).convert("RGB")
    except OSError:
        return {}
    return _analyse(analysers, Subject(Metadata(), Surroundings(""), image, image))


def _analyse(analysers: tuple[Analyser, ...], subject: Any) -> Results:
    """A `FileSubject` will do if all are `per_file`."""
    results: Results = {}
    for analyser in analysers:
        try:
            results[analyser.name] = analyser.analyse(subject)
        except PibeError:
            raise
        except Exception as error:  # Its message could hold a path or a caption, which would outlast an exclusion.
            results[analyser.name] = Failed(f"it raised {type(error).__name__}")
    return results
