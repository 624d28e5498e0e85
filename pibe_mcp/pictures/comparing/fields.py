"""Every field of a file's embedded metadata, known to PIBE or not, less those that saving a picture writes anew.

What is listed here is what may be lost. So a field that nobody thought of keeps its file.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from numbers import Real
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.ImageFile import ImageFile
from PIL.IptcImagePlugin import getiptcinfo
from PIL.PngImagePlugin import PngImageFile

from pibe_mcp.pictures.decode import gif_blocks
from pibe_mcp.pictures.xmp import NAMESPACES

# By a name for the user, the facts of that kind. No name is taken from a file, since a cache keeps them.
Fields = dict[str, frozenset[object]]
Facts = Iterator[tuple[str, object]]

TIME, CAMERA, PLACE, NOTES = "a capture time", "a camera's name", "a place", "the camera's own notes"
_TAGS = {tag.value: tag.name for tag in Base}
_AUTHOR, _FOREIGN = "an author or a comment", "another program's data"
_NAMES: dict[int, str] = {
    Base.DateTimeOriginal: TIME,
    Base.OffsetTimeOriginal: "a time zone",
    Base.Model: CAMERA,
    Base.Rating: "a rating",
    Base.Artist: _AUTHOR,
    Base.Copyright: _AUTHOR,
    Base.UserComment: _AUTHOR,
}
# How the pixels are stored, and when and by what. XMP has these under the same names.
_OF_THE_SAVING = re.compile(
    r"(Exif)?Image(Width|Length|Height)|Pixel[XY]Dimension|(New)?SubfileType|BitsPerSample|Compress.*|Photometric.*"
    r"|(Strip|Tile|YCbCr|JPEG|Jpeg).*|RowsPerStrip|Samples?(PerPixel|Format)|ExtraSamples|PlanarConfiguration|Predictor"
    r"|FillOrder|Color(Map|Space|Mode)|ReferenceBlackWhite|ComponentsConfiguration|Orientation|[XY]Resolution"
    r"|ResolutionUnit|(Exif|Flash[Pp]ix)Version|GPSVersionID|(InterColor|ICC)Profile|format|.*Digest"
    r"|(Processing)?Software|CreatorTool|DateTime|OffsetTime|Sub[Ss]ecTime|ModifyDate|MetadataDate"
)
# Those that say something without a position.
_OTHER_GPS = (
    *(GPS.GPSAreaInformation, GPS.GPSDestLatitude, GPS.GPSDestLongitude, GPS.GPSDateStamp, GPS.GPSAltitude),
    *(GPS.GPSImgDirection, GPS.GPSDestBearing, GPS.GPSDestDistance, GPS.GPSSpeed, GPS.GPSTrack),
)
# A comment should start with the name of its encoding.
_ENCODINGS = (b"ASCII\0\0\0", b"UNICODE\0", b"JIS\0\0\0\0\0")
_PADDING, _OFFSET_SCHEMA = 0xEA1C, 0xEA1D  # Windows adds them.
# Blocks that are read on their own, and room that was left for more.
_NO_FIELDS = {IFD.Exif, IFD.GPSInfo, IFD.Interop, Base.XMLPacket, Base.IPTCNAA, _PADDING, _OFFSET_SCHEMA}
_STANDARD = {NAMESPACES[prefix] for prefix in ("dc", "xmp", "exif", "tiff", "photoshop")}
# The ids that each saving gives a file, and the list of those savings.
_HISTORY = "http://ns.adobe.com/xap/1.0/mm/"
_RDF = NAMESPACES["rdf"]
# The versions of the records, the file's format, the character set, and the name and version of the program.
_IPTC_OF_THE_SAVING = ((1, 0), (1, 20), (1, 22), (1, 90), (2, 0), (2, 65), (2, 70))
_PHOTOSHOP_PATHS = range(2_000, 2_998)
# A caption, the mark of a copyright, and the address of its notice.
_PHOTOSHOP_TEXTS = (1_008, 1_034, 1_035)
# The segments of a JPEG that are read on their own, or only say how it is encoded.
_READ_ONCE = (b"Exif\0", b"http://ns.adobe.com/xap/1.0/\0")
_KNOWN_SEGMENTS = (*_READ_ONCE, b"JFIF\0", b"JFXX\0", b"ICC_PROFILE\0", b"MPF\0", b"Photoshop 3.0\0", b"Adobe")
# A GIF's timing, its looping and ImageMagick's gamma.
_KNOWN_EXTENSIONS = (b"\xf9", b"\xff\x0bNETSCAPE2.0", b"\xff\x0bANIMEXTS1.0", b"\xff\x0bImageMagick")
# The whole of a comment in which an encoder names itself.
_ENCODER = re.compile(
    rb"CREATOR: gd-jpeg v[\d.]+ \(using IJG JPEG v\d+\), (quality = \d+|default quality)|Lavc[\d.]+"
    rb"|Optimized by JPEGmini [\w.]+( Internal)? 0x\w+|Created with (The )?GIMP( on a Mac)?"
)
_TECHNICAL_TEXT = re.compile(
    r"(date|icc|jpeg|png|xml):.*|tiff:(alpha|endian|photometric|rows-per-strip|software|timestamp)"
    r"|raw profile type (exif|icc)|software",
    re.I,
)


def of_file(file: ImageFile) -> Fields:
    """Raises whatever a reader does at a broken block."""
    # A PNG's later chunks are known only once its text has been asked for.
    own = list(_in_png(file)) if isinstance(file, PngImageFile) else []
    if file.format == "GIF":
        own += _in_gif(file)
    return _gathered(*_in_exif(file.getexif()), *_in_xmp(file.info.get("xmp")), *_in_other_blocks(file), *own)


def of_blocks(exif: bytes | None, xmp: bytes | None) -> Fields:
    tags = Image.Exif()
    tags.load(exif or b"")
    return _gathered(*_in_exif(tags), *_in_xmp(xmp))


def _gathered(*facts: tuple[str, object]) -> Fields:
    found = defaultdict(set)
    for name, fact in facts:
        found[name].add(fact)
    return {name: frozenset(each) for name, each in found.items()}


def _in_exif(exif: Image.Exif) -> Facts:
    gps = exif.get_ifd(IFD.GPSInfo)
    # A receiver without a fix fills its fields all the same.
    has_fix = any(_plain(gps.get(tag)) not in ((), (0, 0, 0)) for tag in (GPS.GPSLatitude, GPS.GPSLongitude))
    if has_fix:
        yield from ((PLACE, (tag, _plain(value))) for tag, value in gps.items() if tag != GPS.GPSVersionID)
    else:
        yield from ((f"the EXIF field {tag.name}", said) for tag in _OTHER_GPS if any(said := _plain(gps.get(tag))))
    for tag, value in [*exif.items(), *exif.get_ifd(IFD.Exif).items(), *exif.get_ifd(IFD.IFD1).items()]:
        if tag == Base.MakerNote:
            # It holds offsets, which change whenever a program moves it.
            yield NOTES, True
        elif tag not in _NO_FIELDS and not _OF_THE_SAVING.fullmatch(_TAGS.get(tag, "")):
            has_encoding = tag == Base.UserComment and isinstance(value, bytes) and value.startswith(_ENCODINGS)
            if plain := _plain(value[8:] if has_encoding else value):
                yield _NAMES.get(tag) or f"the EXIF field {_TAGS.get(tag, tag)}", (tag, plain)


def _plain(value: object) -> tuple[object, ...]:
    """Writers differ in types, padding and fractions. Empty if it is blank."""
    if isinstance(value, tuple | list):
        return tuple(part for each in value for part in _plain(each))
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    if isinstance(value, str):
        return (text,) if (text := value.strip("\0 ")) else ()
    # 0/0 stands for unknown, and is not equal to itself.
    return (round(float(value), 6),) if isinstance(value, Real) and float(value) == float(value) else ()


def _in_xmp(packet: bytes | None) -> Facts:
    if packet:
        root = fromstring(packet.strip(b"\0 \t\r\n"), forbid_dtd=True)
        yield from (("XMP fields", fact) for rdf in root.iter(f"{{{_RDF}}}RDF") for fact in _leaves(rdf, ()))


def _leaves(element: Element, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    """Each value with the properties that lead to it, whether they are written as attributes or as elements.

    An item of a list is one value, so that a face's name stays with its area.
    """
    if text := (element.text or "").strip():
        yield path, text
    for name, value in element.items():
        if value and (below := _below(path, name)):
            yield below, value
    for child in element:
        if child.tag == f"{{{_RDF}}}li":
            if item := frozenset(_leaves(child, path)):
                yield path, item
        elif (below := _below(path, child.tag)) is not None:
            yield from _leaves(child, below)


def _below(path: tuple[str, ...], name: str) -> tuple[str, ...] | None:
    """None for what is of the saving. RDF's own names add nothing to a path."""
    namespace, _, local = name.removeprefix("{").rpartition("}")
    if namespace == _RDF:
        return None if local in ("about", "parseType") else path
    if namespace == _HISTORY and local not in ("PreservedFileName", "Versions"):
        return None
    if namespace in _STANDARD and _OF_THE_SAVING.fullmatch(local):
        return None
    return (*path, name)


def _in_png(file: PngImageFile) -> Facts:
    texts = [pair for pair in file.text.items() if not _TECHNICAL_TEXT.fullmatch(pair[0])]
    yield from (("text", pair) for pair in texts if not _repeats(file.getexif(), *pair))
    # Pillow takes it for XMP only in one of the three kinds of text chunk.
    if "xmp" not in file.info:
        yield from _in_xmp(file.text.get("XML:com.adobe.xmp", "").encode("latin-1"))


def _repeats(exif: Image.Exif, key: str, text: str) -> bool:
    """ImageMagick writes each EXIF field as text too, some under names of its own."""
    if not (exif and key.startswith("exif:")):
        return False
    if of_gps := GPS.__members__.get(key.removeprefix("exif:")):
        return of_gps in exif.get_ifd(IFD.GPSInfo)
    if (tag := Base.__members__.get(key.removeprefix("exif:"))) is None or _OF_THE_SAVING.fullmatch(tag.name):
        return True
    value = exif.get(tag, exif.get_ifd(IFD.Exif).get(tag))
    return _plain(value) == _plain(text) if isinstance(value, str) else value is not None


def _in_gif(file: ImageFile) -> Facts:
    with open(file.filename, "rb") as gif:
        for extension in gif_blocks.extensions(gif):
            if extension.startswith(gif_blocks.XMP):
                yield from _in_xmp(gif_blocks.packet_in(extension))
            elif extension.startswith(gif_blocks.COMMENT):
                yield from _in_comment(gif_blocks.data_in(extension[1:]))
            elif not extension.startswith(_KNOWN_EXTENSIONS):
                yield _FOREIGN, extension


def _in_comment(data: bytes) -> Facts:
    if (text := data.strip(b"\0 \n")) and not _ENCODER.fullmatch(text):
        yield "a comment", data


def _in_other_blocks(file: ImageFile) -> Facts:
    for dataset, values in (getiptcinfo(file) or {}).items():
        if dataset not in _IPTC_OF_THE_SAVING:
            yield from (("IPTC fields", (dataset, value)) for value in _plain(values))
    for resource, data in file.info.get("photoshop", {}).items():
        if resource in _PHOTOSHOP_PATHS:
            yield "a drawn path", data
        elif resource in _PHOTOSHOP_TEXTS and data.strip(b"\0"):
            yield _AUTHOR, data
    segments = getattr(file, "applist", ())
    # Pillow reads only one of each.
    for start in _READ_ONCE:
        if len(alike := {data for _, data in segments if data.startswith(start)}) > 1:
            yield from ((_FOREIGN, data) for data in alike)
    for marker, data in segments:
        if marker == "COM":
            yield from _in_comment(data)
        elif not data.startswith(_KNOWN_SEGMENTS):
            yield _FOREIGN, data
