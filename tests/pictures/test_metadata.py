import json
import shutil
import struct
import subprocess
from dataclasses import replace
from io import BytesIO

import pillow_heif
import pillow_jxl  # noqa: F401 (lets Pillow write the format)
import pytest
from PIL import Image, PngImagePlugin

from pibe_mcp.pictures.dates import Source
from pibe_mcp.pictures.decode import decode, raw, read_metadata
from pibe_mcp.pictures.metadata import MAX_KEYWORDS, MAX_TEXT, MAX_XMP_BYTES, Metadata
from pibe_mcp.pictures.opening import Malformed
from pibe_mcp.pictures.xmp import with_sidecar
from tests.pictures.samples import bag, box, card, dng, encoded, exif, iptc, text, tiff, with_iptc, xmp

pillow_heif.register_heif_opener()

MAIN = {271: text("NIKON CORPORATION"), 272: text("NIKON D3100")}
PHOTO = {0x9003: text("2019:07:04 18:02:11"), 0x9011: text("+02:00")}
GPS = {1: text("S"), 2: ("R", [(33, 1), (51, 1), (36, 1)]), 3: text("W"), 4: ("R", [(70, 1), (30, 1), (0, 1)])}
TAGS = MAIN | {0x8769: PHOTO, 0x8825: GPS}
RECORDED = Metadata("2019-07-04T18:02:11", "+02:00", "NIKON D3100", -33.86, -70.5, shot="2019-07-04T18:02:11")


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Each file is also read without its pixels, which must give the same."""

    def read(data):
        (tmp_path / "a").write_bytes(data)
        found = decode(str(tmp_path / "a"), 256).metadata
        with monkeypatch.context() as patch:
            patch.delattr("pibe_mcp.pictures.decode._decode")
            assert read_metadata(str(tmp_path / "a")) == found
        return found

    return read


@pytest.fixture
def beside(tmp_path):
    def beside(packet, metadata=RECORDED):
        (tmp_path / "a.xmp").write_bytes(packet)
        return with_sidecar(metadata, str(tmp_path / "a.xmp"))

    return beside


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF", "JXL"])
def test_time_camera_and_place_come_from_exif(read, format):
    assert read(encoded(card(), format, exif=exif(TAGS))) == RECORDED


def test_a_jpeg_xl_s_compressed_metadata_is_read(read):
    data = encoded(card(), "JXL", exif=exif(MAIN), xmp=xmp(bag("dc:subject", "sea")), compress_metadata=True)
    assert read(data) == Metadata(camera="NIKON D3100", keywords=("sea",))


def test_exif_is_found_in_a_png_s_hexadecimal_text(read):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Raw profile type exif", f"\nexif\n  1\n{exif(TAGS).hex(chr(10), 36)}\n")
    assert read(encoded(card(), "PNG", pnginfo=chunks)) == RECORDED


def test_a_dng_gives_its_exif_and_xmp(read):
    found = read(dng(card(), card(12, 8), TAGS | {700: ("B", xmp(attributes='xap:Rating="4"'))}))
    assert found == replace(RECORDED, rating=4)


@pytest.mark.parametrize(
    "header",
    [
        tiff(TAGS, magic=b"IIRO"),
        tiff(TAGS, magic=b"IIU\0"),
        b"FUJIFILMCCD-RAW ".ljust(84) + struct.pack(">I", 88) + encoded(card(), exif=exif(TAGS)),
        box(b"ftyp", b"crx ") + box(b"CMT1", tiff(MAIN)) + box(b"CMT2", tiff(PHOTO)) + box(b"CMT4", tiff(GPS)),
    ],
    ids=["ORF", "RW2", "RAF", "CR3"],
)
def test_exif_is_found_where_each_camera_maker_keeps_it(header):
    assert raw.read_metadata(BytesIO(header)) == RECORDED


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "HEIF", "AVIF"])
def test_keywords_and_rating_come_from_embedded_xmp(read, format):
    packet = xmp(bag("dc:subject", "Été", "sea") + bag("lr:hierarchicalSubject", "Places|sea", "Places|Nice"))
    found = read(encoded(card(), format, xmp=packet.replace(b"<dc:s", b"<xap:Rating>5</xap:Rating><dc:s") + b"\0"))
    assert (found.keywords, found.rating) == (("Été", "sea", "Nice"), 5)
    assert found.hierarchy == (("Places", "sea"), ("Places", "Nice"))


def test_windows_keywords_and_stars_are_read(read):
    tags = {0x9C9E: ("B", "cat;Zoë\0".encode("utf-16-le")), 0x4746: ("H", [3])}
    assert read(encoded(card(), exif=exif(tags))) == Metadata(keywords=("cat", "Zoë"), rating=3)


def test_a_drone_s_firmware_is_no_keyword_or_caption(read):
    tags = {271: text("DJI"), 0x9C9E: ("B", "N\0".encode("utf-16-le")), 0x9C9C: ("B", "0.9.1\0".encode("utf-16-le"))}
    assert read(encoded(card(), exif=exif(tags))) == Metadata(camera="DJI")


@pytest.mark.parametrize("date", ["0000:00:00 00:00:00", "    :  :     :  :  ", "2019:02:30 10:00:00", "1970:01:01"])
def test_an_edit_date_serves_only_where_there_is_no_other(read, date):
    tags = {306: text("2021:01:01 10:00:00"), 0x8769: PHOTO | {0x9003: text(date)}}
    found = read(encoded(card(), exif=exif(tags)))
    assert (found, found.dated_by) == (Metadata("2021-01-01T10:00:00"), Source.MODIFIED)


@pytest.mark.parametrize("degrees", [(0, 1), (0, 0), (5, 0), (400, 1)])
def test_a_receiver_without_a_fix_gives_no_place(read, degrees):
    value = ("R", [degrees, (0, 1), (0, 1)])
    assert read(encoded(card(), exif=exif({0x8825: GPS | {2: value, 4: value}}))) == Metadata()


def test_text_is_valid_bounded_and_free_of_controls(read, beside):
    camera = read(encoded(Image.new("L", (8, 8)), exif=exif({272: ("s", b"A\x1b[2J\n\xff" + b"x" * 900)}))).camera
    assert camera.startswith("A [2J \ufffd")
    assert len(camera) == MAX_TEXT
    assert len(beside(xmp(bag("dc:subject", *range(5000)))).keywords) == MAX_KEYWORDS


def test_a_sidecar_wins_where_it_speaks(beside):
    said = 'exif:DateTimeOriginal="2001-02-03T04:05" xap:Rating="-1"'
    said += ' exif:GPSLatitude="48,30.0N" exif:GPSLongitude="2,15,0W"'
    found = beside(xmp(bag("dc:subject", "new"), said))
    assert found == Metadata("2001-02-03T04:05:00", None, "NIKON D3100", 48.5, -2.25, ("new",), -1, shot=RECORDED.shot)


def test_a_sidecar_s_bare_date_keeps_the_time_of_that_day(beside):
    assert beside(xmp(attributes='exif:DateTimeOriginal="2019-07-04"')) == RECORDED


def test_a_sidecar_in_utf_16_is_read(beside):
    assert beside((xmp(attributes='xap:Rating="2"').decode() + "\n").encode("utf-16")).rating == 2


@pytest.mark.parametrize(
    "packet",
    [
        b"",
        xmp(bag("dc:subject", "a"))[:-9],
        b'<?xml version="1.0" encoding="nonsense"?>' + xmp(bag("dc:subject", "a")),
        b'<!DOCTYPE x [<!ENTITY e "expanded">]>' + xmp(bag("dc:subject", "&e;")),
        xmp(bag("dc:subject", "a")) + b" " * MAX_XMP_BYTES,
    ],
    ids=["empty", "cut off", "unknown encoding", "entities", "huge"],
)
def test_a_bad_sidecar_is_refused_and_the_same_inside_a_picture_says_nothing(beside, read, packet):
    with pytest.raises(Malformed):
        beside(packet)
    assert read(encoded(card(), "WEBP", xmp=packet)) == Metadata()


def test_a_sidecar_s_nonsense_changes_nothing(beside):
    assert beside(xmp(attributes='xap:Rating="nan" exif:GPSLatitude="north" exif:DateTimeOriginal="soon"')) == RECORDED


def test_a_sidecar_that_has_gone_is_refused(tmp_path):
    with pytest.raises(Malformed, match="cannot be read"):
        with_sidecar(RECORDED, str(tmp_path / "gone.xmp"))


@pytest.mark.parametrize(
    "said",
    [
        'exif:GPSLatitude="12.5" exif:GPSLatitudeRef="S" exif:GPSLongitude="45.25" exif:GPSLongitudeRef="W"',
        'exif:GPSLatitude="12,30.0N" exif:GPSLatitudeRef="S" exif:GPSLongitude="45,15E" exif:GPSLongitudeRef="West"',
        'exif:GPSLatitude="-12.5" exif:GPSLatitudeRef="S" exif:GPSLongitude="-45,15"',
        'exif:GPSLatitude="12/1 300/10 0/1 s" exif:GPSLongitude="45 deg 15\' 0.00&quot; W"',
    ],
)
def test_the_hemisphere_is_found_wherever_a_program_puts_it(read, beside, said):
    for found in (beside(xmp(attributes=said)), read(encoded(card(), xmp=xmp(attributes=said)))):
        assert (found.latitude, found.longitude) == (-12.5, -45.25)


def test_a_sidecar_that_repeats_the_place_without_its_hemispheres_does_not_move_it(beside):
    assert beside(xmp(attributes='exif:GPSLatitude="33,51.6N" exif:GPSLongitude="70.5"')) == RECORDED


def test_a_sidecar_s_own_dates_never_beat_a_capture_date(beside):
    packet = xmp(attributes='xap:CreateDate="2024-08-10T21:43:21" xap:ModifyDate="2024-09-01T00:00:00"')
    assert beside(packet) == RECORDED
    assert beside(packet, Metadata()).date == ("2024-08-10T21:43:21", None, Source.SIDECAR_CREATED)
    assert beside(xmp(attributes='xap:ModifyDate="2024-09-01T00:00:00"'), Metadata()) == Metadata()


@pytest.mark.parametrize("typed", ["1975", "1975-06", "1975-06-14", "1975-06-14T12:00:00"])
def test_a_date_that_was_typed_beats_the_scanner_s(read, typed):
    scanner = exif({0x8769: {0x9004: text("2021:03:01 09:00:00")}})
    assert read(encoded(card(), exif=scanner, xmp=xmp(attributes=f'ps:DateCreated="{typed}"'))).taken == typed


IPTC = iptc((25, b"quay"), (25, b"caf\xe9"), (120, "Mølle".encode()), (55, b"20040517"), (60, b"081500-0330"))


def hexadecimal(name, data):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text(f"Raw profile type {name}", f"\n{name}\n  1\n{data.hex()}\n", zip=True)
    return chunks


@pytest.mark.parametrize(
    "data",
    [
        with_iptc(encoded(card()), IPTC),
        with_iptc(encoded(card()), IPTC + b"\x1c\x02\x19\x7f\xffcut off"),
        encoded(card(), "PNG", pnginfo=hexadecimal("iptc", IPTC)),
        dng(card(), card(12, 8), {271: text(""), 272: text(""), 33723: ("u", IPTC)}),
    ],
    ids=["JPEG", "cut off", "PNG", "DNG"],
)
def test_iptc_gives_keywords_a_caption_and_a_date(read, data):
    found = read(data)
    assert (found.keywords, found.caption) == (("quay", "café"), "Mølle")
    assert found.date == ("2004-05-17T08:15:00", "-03:30", Source.IPTC)


def test_a_png_s_metadata_is_read_after_its_pixels_and_without_an_old_packet_s_end(read):
    chunks = PngImagePlugin.PngInfo()
    packet = xmp(bag("dc:subject", "slide"), 'exif:DateTimeOriginal="1991-04-02T09:10:11"') + b"<?xpacket?>q></rdf:Seq>"
    chunks.add_itxt("XML:com.adobe.xmp", packet.decode())
    png = encoded(card(), "PNG", pnginfo=chunks)
    start, pixels = png.index(b"iTXt") - 4, png.index(b"IDAT") - 4
    found = read(png[:start] + png[pixels:-12] + png[start:pixels] + png[-12:])
    assert (found.taken, found.keywords) == ("1991-04-02T09:10:11", ("slide",))


@pytest.mark.parametrize("created", ["2022:01:21 15:41:14", "Fri, 21 Jan 2022 15:41:14 +0100"])
def test_a_png_s_creation_time_is_a_date(read, created):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Creation Time", created)
    assert read(encoded(card(), "PNG", pnginfo=chunks)).taken == "2022-01-21T15:41:14"


def test_only_faces_give_people(read):
    regions = (
        '<rdf:li><rdf:Description rs:Name="Ada Byron" rs:Type="Face"/></rdf:li>'
        '<rdf:li rdf:parseType="Resource"><rs:Name>Zoë</rs:Name><rs:Type>Face</rs:Type></rdf:li>'
        '<rdf:li rs:Name="Unknown" rs:Type="Face"/><rdf:li rs:Name="AF point" rs:Type="Focus"/>'
    )
    body = (
        f'<rs:Regions rdf:parseType="Resource"><rs:RegionList><rdf:Bag>{regions}</rdf:Bag></rs:RegionList></rs:Regions>'
    )
    found = read(encoded(card(), xmp=xmp(body + bag("ext:PersonInImage", "Zoë", "Bo"))))
    assert (found.people, found.keywords) == (("Ada Byron", "Zoë", "Bo"), ())


def test_programs_own_tags_are_dropped_and_do_not_displace_the_picture_s(read, beside):
    flat = bag("dc:subject", "darktable", "format", "nef", "Color Label None", "darktable|exported")
    own = bag("lr:hierarchicalSubject", "darktable|format|nef") + bag(
        "dk:TagsList", "_Digikam_Internal_Tags_/Color Label None"
    )
    assert beside(xmp(flat + own), Metadata(keywords=("kept",))).keywords == ("kept",)
    data = with_iptc(encoded(card(), xmp=xmp(flat + own)), iptc((25, b"format"), (25, b"quay")))
    assert read(data) == Metadata(keywords=("quay",))


def test_a_name_with_a_slash_is_one_level(beside):
    found = beside(xmp(bag("lr:hierarchicalSubject", "Bands|AC/DC") + bag("dk:TagsList", "Bands/AC/DC", "Places/Nice")))
    assert (found.keywords, found.hierarchy) == (("AC/DC", "Nice"), (("Bands", "AC/DC"), ("Places", "Nice")))


@pytest.mark.parametrize(
    ("description", "caption"),
    [
        ("Our new digital camera, unboxed", "Our new digital camera, unboxed"),
        ("My first digital camera", "My first digital camera"),
        ("KODAK Digital Still Camera", None),
        ("OLYMPUS DIGITAL CAMERA         ", None),
        ("DCIM\\100MEDIA\\DJI_0020.JPG", None),
        ("SONY DSC", None),
        ('{"shape": [64, 96]}', None),
        ("   ", None),
    ],
)
def test_what_a_camera_writes_is_no_caption(read, description, caption):
    assert read(encoded(card(), exif=exif({270: text(description)}))).caption == caption


def test_a_caption_is_in_the_default_language_and_outranks_a_title(read):
    languages = '<rdf:li xml:lang="de">Hafen</rdf:li><rdf:li xml:lang="x-default">The\nharbour</rdf:li>'
    packet = xmp(bag("dc:title", "Title") + f"<dc:description><rdf:Alt>{languages}</rdf:Alt></dc:description>")
    assert read(encoded(card(), xmp=packet, exif=exif({270: text("Older")}))).caption == "The harbour"


@pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
def test_what_exiftool_writes_is_read_as_exiftool_reads_it(tmp_path):
    paths = [tmp_path / f"a.{ending}" for ending in ("jpg", "png", "tif")]
    for path in paths:
        card().save(path)
    written = {
        "IPTC:Keywords": "Fähre",
        "IPTC:Caption-Abstract": "Über den Sund",
        "IPTC:DateCreated": "2006:08:12",
        "XMP:HierarchicalSubject": "Travel|Coast",
        "XMP:LastKeywordXMP": "Family/Cousins",
        "XMP:GPSLatitude": "33.86 S",
        "XMP:GPSLongitude": "70.65 W",
        "XMP-mwg-rs:RegionInfo": "{RegionList=[{Name=Ada,Type=Face,Area={X=0.5,Y=0.5}}]}",
        "XMP:RegionInfoMP": "{Regions=[{PersonDisplayName=Bo}]}",
    }
    lines = "\n".join(f"-{tag}={value}" for tag, value in written.items())
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-@", "-", *paths], input=lines.encode(), check=True)
    answer = subprocess.check_output(["exiftool", "-q", "-json", "-n", *paths])
    for path, theirs in zip(paths, json.loads(answer), strict=True):
        found = read_metadata(str(path))
        assert found.keywords == ("Coast", "Cousins", theirs["Keywords"])
        assert found.hierarchy == (("Travel", "Coast"), ("Family", "Cousins"))
        assert (found.caption, found.taken) == (theirs["Caption-Abstract"], theirs["DateCreated"].replace(":", "-"))
        assert (found.latitude, found.longitude) == (theirs["GPSLatitude"], theirs["GPSLongitude"])
        assert set(found.people) == {theirs["RegionName"], theirs["RegionPersonDisplayName"]}


@pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
def test_a_gif_has_what_exiftool_wrote_into_it(read, tmp_path):
    path = tmp_path / "a.gif"
    card().save(path, save_all=True, append_images=[card().rotate(180)], loop=0)
    assert read(path.read_bytes()) == Metadata()
    written = ["-XMP:Subject=Ferry", "-XMP:Description=Over the sound", "-XMP:DateCreated=2006:08:12"]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *written, path], check=True)
    assert read(path.read_bytes()) == Metadata("2006-08-12", keywords=("Ferry",), caption="Over the sound")
    assert read(path.read_bytes().replace(b"</rdf:RDF>", b"</rdf:RDX>")) == Metadata()
