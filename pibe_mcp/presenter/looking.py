"""The words for `look`."""

from collections.abc import Iterator

from pibe_mcp.presenter.sheets import heading
from pibe_mcp.results.common import way
from pibe_mcp.results.looking import ImageDetails, Looked
from pibe_mcp.text import joined, listed, quoted


def look(result: Looked) -> Iterator[str]:
    yield heading(result)
    yield from map(_details, result.details)
    yield "Next: search like=[REF] finds more; history image=REF says why it is where it is."


def _details(image: ImageDetails) -> str:
    location = image.location
    return joined(
        f"{image.ref} {image.width}×{image.height} {image.format}",
        image.guess,
        f"taken {image.taken}{image.offset or ''}" if image.taken else "date unknown",
        image.camera and f"camera {quoted(image.camera)}",
        image.rating is not None and f"rating {image.rating}",
        image.keywords and f"keywords {listed(list(map(quoted, image.keywords)), 20)}",
        image.tags and f"tags {listed(list(map(quoted, image.tags)), 20)}",
        f"at {location[0]:.5f}, {location[1]:.5f}" if location else image.has_location and "has a location",
        f"in {way(image.path)}",
        ("missing, last at " if image.missing else "") + listed(list(map(quoted, image.paths)), 4),
    )
