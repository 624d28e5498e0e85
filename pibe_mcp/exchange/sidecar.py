"""XMP sidecars that carry albums, tags and captions to other photo programs."""

from contextlib import suppress

from pibe_mcp.exchange.manifest import ExportedImage
from pibe_mcp.exchange.packet import Packet
from pibe_mcp.pictures.dates import Source
from pibe_mcp.pictures.metadata import plain_text
from pibe_mcp.pictures.opening import Malformed
from pibe_mcp.pictures.sidecars.takeout_json import read_photo
from pibe_mcp.pictures.xmp import CAPTION_REMOVED, DATE_IN_NAME

# Each program's property, its kind of list, its separator, and a look-alike for when a name holds the separator.
_HIERARCHIES = (("lr:hierarchicalSubject", "Bag", "|", "¦"), ("digiKam:TagsList", "Seq", "/", "∕"))
# As `DateTimeOriginal`, such a date would pass for a camera's from then on.
_GUESSES = (Source.NAME, Source.CONTAINER_CREATED, Source.SIDECAR_CREATED, Source.MODIFIED)


def packet(item: ExportedImage, existing: bytes | None = None) -> bytes:
    """An existing sidecar with what PIBE knows added, or a new one. It adds no coordinates. Raises `Malformed`."""
    metadata, xmp = item.metadata, Packet(existing)
    if metadata.taken and metadata.dated_by not in _GUESSES:
        xmp.add("exif:DateTimeOriginal", metadata.taken + (metadata.offset or ""))
    elif metadata.taken and metadata.dated_by == Source.NAME:
        # The exported file may have another copy's name, or a number before its own.
        for field in ("xmp:CreateDate", DATE_IN_NAME):
            xmp.add(field, metadata.taken + (metadata.offset or ""))
    if metadata.rating is not None:
        xmp.add("xmp:Rating", str(metadata.rating))
    _add_caption(xmp, item)
    _add_keywords(xmp, item)
    xmp.add_items("Iptc4xmpExt:PersonInImage", "Bag", metadata.people)
    return xmp.written()


def _add_caption(xmp: Packet, item: ExportedImage) -> None:
    """One that a file or its sidecar holds is left there, since the catalog has it on one line, and perhaps cut."""
    if item.caption != item.metadata.caption:
        text = item.caption or ""
        if not text:
            xmp.add(CAPTION_REMOVED, "True")
    elif not item.caption or xmp.has("dc:description") or not (text := _takeout_caption(item)):
        return
    xmp.set_text("dc:description", "\n".join(map(plain_text, text.splitlines())))


def _takeout_caption(item: ExportedImage) -> str:
    """In full, if the caption came from there. Other programs don't read those files."""
    for path in (path for paths in item.companions.values() for path in paths if path.lower().endswith(".json")):
        with suppress(Malformed):
            if (photo := read_photo(path)) and photo.metadata().caption == item.caption:
                return photo.description
    return ""


def _add_keywords(xmp: Packet, item: ExportedImage) -> None:
    """A sidecar's keywords replace the embedded ones in most programs, so those are repeated after albums and tags."""
    albums, tags, own = (
        tuple(filter(None, map(plain_text, names))) for names in (item.albums, item.tags, item.metadata.keywords)
    )
    xmp.add_items("dc:subject", "Bag", (*albums, *tags, *own))
    hierarchy = item.metadata.hierarchy
    levels = {*albums, *(level for path in hierarchy for level in path)}
    paths = [albums] if albums else []
    paths += [(tag,) for tag in tags if tag not in albums]
    paths += hierarchy
    paths += [(word,) for word in own if word not in levels]
    for name, kind, separator, look_alike in _HIERARCHIES:
        joined = (separator.join(part.replace(separator, look_alike) for part in path) for path in paths)
        xmp.add_items(name, kind, joined)
