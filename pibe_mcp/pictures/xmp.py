"""Reads an XMP packet, from inside a picture or from a sidecar."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from pibe_mcp.pictures.dates import Source, date_of
from pibe_mcp.pictures.metadata import (
    MAX_KEYWORDS,
    MAX_TEXT,
    MAX_XMP_BYTES,
    Metadata,
    camera_of,
    caption_among,
    degrees_of,
    names_of,
    overlay,
    people_of,
    place_of,
    plain_text,
    rating_of,
    without_internal_tags,
)
from pibe_mcp.pictures.names import PICTURE_NAME, RAW_NAME, VIDEO_NAME
from pibe_mcp.pictures.opening import Malformed, content_of
from pibe_mcp.pictures.screenshots import is_marked_so

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "pibe": "urn:pibe:xmp:1.0/",
}
# An empty description alone can't say so, since some programs write one into every sidecar.
CAPTION_REMOVED = "pibe:CaptionRemoved"
# A date from the name that an exported file had. Any standard field would be trusted more than a name is, or less.
DATE_IN_NAME = "pibe:DateInName"
_ONLY_READ = {
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "acdsee-rs": "http://ns.acdsee.com/regions/",
}
_RDF = f"{{{NAMESPACES['rdf']}}}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# Writers differ on the final slash.
_PREFIXES = {"{" + uri.rstrip("/"): prefix for prefix, uri in (NAMESPACES | _ONLY_READ).items()}
# Each program's list of keywords with their parents, and its separator.
_HIERARCHIES = (
    ("lr:hierarchicalSubject", "|"),
    ("mediapro:CatalogSets", "|"),
    ("digiKam:TagsList", "/"),
    ("MicrosoftPhoto:LastKeywordXMP", "/"),
)
_DEEPEST = 16
# Each kind of region: the field with its name, and the field that says whether it is a face.
_REGIONS = (("mwg-rs:Name", "mwg-rs:Type"), ("acdsee-rs:Name", "acdsee-rs:Type"), ("MPReg:PersonDisplayName", ""))
_ROOT = re.compile(rb"<((?:[\w.-]+:)?(?:xmpmeta|xapmeta|RDF))[\s>]")
_NUMBER = r"-?\d{1,3}(?:\.\d+)?"
# 33,51.6S as the standard has it; -33.86; 33/1 51/1 36/1; 33 deg 51' 36" S
_COORDINATE = re.compile(r"""([-+\d][\d.,/ °'"deg]{0,99}?) *(N|S|E|W|North|South|East|West)?""", re.ASCII | re.I)
_FRACTION = re.compile(r"(-?\d+(?:\.\d+)?)(?:/([1-9]\d*))?", re.ASCII)

Properties = dict[str, list[str]]


class _Packet:
    def __init__(self, packet: bytes) -> None:
        if b"\0" not in packet[:4]:  # In UTF-16 a NUL is half of a character.
            packet = _without_leftovers(packet.strip(b"\0 \t\r\n"))
        try:
            root = fromstring(packet, forbid_dtd=True)
        except (ParseError, ValueError, LookupError) as error:
            raise Malformed("is not well-formed XML, or has a DTD") from error
        self._descriptions = [description for rdf in root.iter(f"{_RDF}RDF") for description in rdf]
        self._found = {name: values for each in self._descriptions for name, values in _properties(each).items()}

    def all(self, name: str) -> list[str]:
        return self._found.get(name, [])

    def first(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def metadata(self, captured: Source, created: Source) -> Metadata:
        """Without ModifyDate, which in a sidecar is the sidecar's own."""
        latitude, longitude = place_of(self._degrees("exif:GPSLatitude"), self._degrees("exif:GPSLongitude"))
        paths, stars = self._keyword_paths(), self.first("xmp:Rating")
        return Metadata(
            camera=camera_of(self.first("tiff:Make"), self.first("tiff:Model")),
            latitude=latitude,
            longitude=longitude,
            keywords=names_of([*self.all("dc:subject"), *(path[-1] for path in paths)]),
            hierarchy=tuple(path for path in paths if len(path) > 1),
            rating=rating_of(float(stars)) if re.fullmatch(_NUMBER, stars) else None,
            caption=caption_among(*self.all("dc:description"), *self.all("photoshop:Headline"), *self.all("dc:title")),
            people=people_of([*self._faces(), *self.all("Iptc4xmpExt:PersonInImage"), *self.all("mediapro:People")]),
            screenshot=is_marked_so(self.first("exif:UserComment"), self.first("xmp:CreatorTool")),
        ).dated(
            date_of(self.first("exif:DateTimeOriginal"), captured),
            date_of(self.first("photoshop:DateCreated"), captured),
            date_of(self.first("Iptc4xmpCore:DateCreated"), captured),
            date_of(self.first("exif:DateTimeDigitized"), created),
            date_of(self.first("xmp:CreateDate"), created),
            date_of(self.first(DATE_IN_NAME), Source.NAME),
        )

    def _degrees(self, name: str) -> float | None:
        """Apple's programs put the hemisphere in a field of its own, which the standard does not have."""
        if not (match := _COORDINATE.fullmatch(self.first(name))):
            return None
        parts = [float(number) / int(divisor or 1) for number, divisor in _FRACTION.findall(match[1])]
        if not 1 <= len(parts) <= 3 or any(part > 60 for part in parts[1:]):
            return None
        return degrees_of(parts, match[2] or "", self.first(f"{name}Ref"))

    def _keyword_paths(self) -> list[tuple[str, ...]]:
        """Most programs write several of the lists. A name may hold a slash, so those with bars are believed first."""
        paths: dict[str, tuple[str, ...]] = {}
        for name, separator in _HIERARCHIES:
            for text in self.all(name)[:MAX_KEYWORDS]:
                parts = (plain_text(part)[:MAX_TEXT] for part in text.split(separator, _DEEPEST))
                if path := tuple(filter(None, parts)):
                    paths.setdefault("/".join(path), path)
        return list(paths.values())[:MAX_KEYWORDS]

    def _faces(self) -> Iterator[str]:
        for description in self._descriptions:
            for region in description.iterfind(f"*//{_RDF}li"):
                fields = _properties(region)
                for nested in region.iterfind(f"{_RDF}Description"):
                    fields |= _properties(nested)
                for name, kind in _REGIONS:
                    if fields.get(kind, ["Face"])[0].lower() == "face":
                        yield from fields.get(name, ())


def _without_leftovers(packet: bytes) -> bytes:
    """A program that writes a shorter packet over a longer one may leave the old one's end."""
    if root := _ROOT.search(packet):
        kept, closing, _ = packet.partition(b"</" + root[1] + b">")
        return kept + closing
    return packet


def _properties(description: Element) -> Properties:
    """Its own, as attributes or elements. Nested ones describe regions and other files."""
    pairs = [(name, [value]) for name, value in description.items()]
    pairs += [(child.tag, [item.text or "" for item in _items(child)]) for child in description]
    found = {}
    for name, values in pairs:
        namespace, _, local = name.partition("}")
        if prefix := _PREFIXES.get(namespace.rstrip("/")):
            found[f"{prefix}:{local}"] = [value.strip() for value in values]
    return found


def _items(element: Element) -> list[Element]:
    """Of a text in several languages, the default comes first."""
    return sorted(element.findall(f"*/{_RDF}li"), key=lambda item: item.get(_LANGUAGE) != "x-default") or [element]


def read_xmp(data: bytes) -> Metadata:
    """From inside a picture. A packet that is broken, oversized or declares entities says nothing."""
    if len(data) > MAX_XMP_BYTES:
        return Metadata()
    try:
        packet = _Packet(data)
    except Malformed:
        return Metadata()
    modified = date_of(packet.first("xmp:ModifyDate"), Source.MODIFIED)
    return packet.metadata(Source.XMP, Source.DIGITISED).dated(modified)


def with_sidecar(metadata: Metadata, sidecar: str, namesakes: Sequence[str] = ()) -> Metadata | None:
    """A picture's `metadata` with whatever an XMP sidecar says instead, or None if the sidecar is another file's.

    For a sidecar that is named by a stem alone, `namesakes` are the pictures with that stem, this one first.
    Raises `Malformed`.
    """
    packet = _Packet(content_of(sidecar, MAX_XMP_BYTES))
    said = without_internal_tags(packet.metadata(Source.SIDECAR, Source.SIDECAR_CREATED))
    if namesakes and not _is_for(packet, said, metadata, namesakes):
        return None
    if _has_lost_its_signs(said, metadata):
        said = replace(said, latitude=None, longitude=None)
    if packet.first(CAPTION_REMOVED) and not packet.first("dc:description"):
        return replace(overlay(metadata, said), caption=None)
    return overlay(metadata, said)


def _is_for(packet: _Packet, said: Metadata, own: Metadata, namesakes: Sequence[str]) -> bool:
    (name, *others), shot = namesakes, own.shot
    if shot and shot == said.taken:
        return True
    if named := packet.first("photoshop:SidecarForExtension") or packet.first("crs:RawFileName"):
        return _extension(named) == _extension(name)
    if VIDEO_NAME.search(name) and any(map(PICTURE_NAME.search, others)):
        return own.taken is not None and own.taken == said.taken
    # Lightroom and Bridge write such sidecars for RAW files alone.
    if RAW_NAME.search(name) or not others:
        return True
    return not any(map(RAW_NAME.search, others)) and not (shot and said.dated_by == Source.SIDECAR)


def _extension(name: str) -> str:
    return name.rpartition(".")[2].lower().replace("jpeg", "jpg").replace("tiff", "tif")


def _has_lost_its_signs(said: Metadata, own: Metadata) -> bool:
    """Some of Apple's programs copy a place without its hemispheres."""
    pairs = ((said.latitude, own.latitude), (said.longitude, own.longitude))
    negative = any(degrees is not None and degrees < 0 for _, degrees in pairs)
    return negative and all(copy is not None and abs(copy - abs(degrees or 0)) < 1e-3 for copy, degrees in pairs)
