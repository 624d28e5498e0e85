"""The words for `look`."""

from collections.abc import Iterator

from pibe_mcp import clock
from pibe_mcp.pictures.dates import Source
from pibe_mcp.presenter.sheets import heading
from pibe_mcp.results.common import way
from pibe_mcp.results.looking import ImageDetails, Looked, VideoDetails
from pibe_mcp.text import joined, listed, quoted

_SOURCES: dict[str, str] = {
    Source.SIDECAR: "its XMP sidecar",
    Source.EXIF: "EXIF",
    Source.CONTAINER: "the video",
    Source.XMP: "XMP",
    Source.IPTC: "IPTC",
    Source.DIGITISED: "when it was digitised",
    Source.TAKEOUT: "Google Takeout",
    Source.ICLOUD: "iCloud's Photo Details",
    Source.NAME: "the file name",
    Source.CONTAINER_CREATED: "when the video's file was written",
    Source.SIDECAR_CREATED: "its sidecar's creation date, so it may be older",
    Source.MODIFIED: "its ModifyDate, so it may be older",
}


def look(result: Looked) -> Iterator[str]:
    yield heading(result)
    yield from map(_details, result.details)
    yield "Next: search like=[REF] finds more; history image=REF says why it is where it is."


def _details(image: ImageDetails) -> str:
    location = image.location
    return joined(
        f"{image.ref} {image.width}×{image.height} {image.format}",
        _video(image.video) if image.video else image.kind == "screenshot" and "screenshot",
        image.guess,
        _date(image),
        image.camera and f"camera {quoted(image.camera)}",
        image.rating is not None and f"rating {image.rating}",
        image.favourite and "favourite",
        image.caption and f"caption {quoted(image.caption)}",
        _names("people", image.people),
        _names("keywords", image.keywords),
        _names("tags", image.tags),
        _names("its export has it in", image.source_albums),
        image.left_out,
        image.place and f"place {quoted(image.place.label)}",
        location and f"at {location[0]:.5f}, {location[1]:.5f}",
        f"in {way(image.path)}",
        ("missing, last at " if image.missing else "") + listed(list(map(quoted, image.paths)), 4),
    )


def _video(video: VideoDetails) -> str:
    times = ", ".join(clock.position(time, video.duration) for time in video.frames)
    gaps = video.partial and "(others were out of reach: the file is damaged, or too costly to read)"
    return joined(f"{video.codec} video of {clock.length(video.duration)}, with frames at {times}", gaps, by=" ")


def _date(image: ImageDetails) -> str:
    if not image.taken:
        return "date unknown"
    source = image.dated_by and f"(from {_SOURCES[image.dated_by]})"
    return joined(f"taken {image.taken}{image.offset or ''}", source, by=" ")


def _names(label: str, names: list[str]) -> str | None:
    return f"{label} {listed(list(map(quoted, names)), 20)}" if names else None
