"""Whoever follows the list loses no original, and nothing that only one file had."""

import json
import struct
import zlib

import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageFilter, ImageOps, PngImagePlugin

from pibe_mcp.errors import PibeError
from tests.duplicates.libraries import (
    Tag,
    copy,
    groups,
    read,
    removable,
    scanned,
    settle,
    smaller,
    view,
    with_grain,
    write,
)
from tests.duplicates.test_removable import EITHER_KIND, settled
from tests.pictures.clips import clip, scenes
from tests.pictures.samples import dng, gif_xmp

pytestmark = pytest.mark.anyio
TAKEOUT = "Takeout/Google Photos"


def exif(first=None, **photo):
    tags = Image.Exif()
    tags.update({Tag.Model: "Box", **(first or {})})
    photo = {"DateTimeOriginal": "2020:06:01 10:00:00", **photo}
    tags.get_ifd(ExifTags.IFD.Exif).update({Tag[name]: value for name, value in photo.items()})
    return tags.tobytes()


def xmp(attributes):
    spaces = {"exif": "exif/1.0/", "photoshop": "photoshop/1.0/", "xmp": "xap/1.0/", "xmpMM": "xap/1.0/mm/"}
    declared = " ".join(f'xmlns:{name}="http://ns.adobe.com/{end}"' for name, end in spaces.items())
    return (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description xmlns:new="urn:new" {declared} {attributes}/></rdf:RDF>'
    ).encode()


def segment(marker, data):
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def gps(**fields):
    tags = Image.Exif()
    tags.get_ifd(ExifTags.IFD.GPSInfo).update({ExifTags.GPS[name]: value for name, value in fields.items()})
    return tags.tobytes()


def iptc(dataset, value, record=2):
    block = struct.pack(">BBBH", 0x1C, record, dataset, len(value)) + value
    return segment(0xED, b"Photoshop 3.0\x008BIM\4\4\0\0" + struct.pack(">I", len(block)) + block)


def png_text(key, text):
    (info := PngImagePlugin.PngInfo()).add_text(key, text)
    return info


def png_chunk(kind, data):
    (info := PngImagePlugin.PngInfo()).add(kind, data)
    return info


XMP_SEGMENT = b"http://ns.adobe.com/xap/1.0/\0"


def as_heic(original, lib):
    pillow_heif.from_pillow(Image.open(original)).save(lib / "a.heic", quality=40, enc_params={"preset": "ultrafast"})


POOR_COPIES = {
    "geotagged WebP": lambda original, lib: write(lib / "a.webp", read(original), shot=0, place=True, quality=60),
    "geotagged JPEG": lambda original, lib: write(lib / "a.jpg", read(original), shot=0, place=True, quality=50),
    "HEIC": as_heic,
    "smaller, at the size in the EXIF": lambda original, lib: smaller(
        original, lib / "a.jpg", exif=exif(ExifImageWidth=160, ExifImageHeight=120)
    ),
}


@pytest.mark.parametrize("too_large_to_read_whole", [False, True])
@pytest.mark.parametrize("kind", POOR_COPIES)
async def test_an_original_never_goes_for_a_poor_copy(pibe, lib, monkeypatch, kind, too_large_to_read_whole):
    if too_large_to_read_whole:
        monkeypatch.setattr("pibe_mcp.pictures.comparing.files.MOST_PIXELS", 70_000)
    tags = exif(ExifImageWidth=160, ExifImageHeight=120) if "EXIF" in kind else exif()
    POOR_COPIES[kind](original := write(lib / "original.jpg", view(1), exif=tags, quality=98), lib)
    if await scanned(pibe, lib):
        await pibe.change(settle())
    assert original not in (await removable(pibe))[0]


async def test_a_copy_whose_maker_notes_were_rewritten_is_no_burst(pibe, lib):
    original = write(lib / "a.jpg", view(1), exif=exif(MakerNote=b"offset 10"), quality=100)
    write(lib / "a.webp", read(original), exif=exif(MakerNote=b"offset 20"), quality=80)
    assert [kind for kind, _ in await scanned(pibe, lib)] == ["resized"]


def faces(left, right):
    areas = "".join(f'<rdf:li new:name="{name}" new:x="{x}"/>' for name, x in ((left, 0.2), (right, 0.8)))
    regions = f"><new:regions><rdf:Bag>{areas}</rdf:Bag></new:regions></rdf:Description>"
    return xmp("").replace(b"/>", regions.encode())


def comments(*texts):
    info = PngImagePlugin.PngInfo()
    for text in texts:
        info.add_text("Comment", text)
    return {"format": "PNG", "pnginfo": info}


# What the original has, and what its smaller copy has instead.
FIELDS = [
    (
        {"exif": exif(DateTimeOriginal="", DateTimeDigitized="2021:03:01 09:00:00")},
        {"xmp": xmp('photoshop:DateCreated="1975"')},
    ),
    tuple({"xmp": xmp(f'exif:GPSLatitude="{north},1.0N" exif:GPSLongitude="2,1.0E"')} for north in (48, 38)),
    ({"exif": exif()}, {"exif": exif(OffsetTimeOriginal="+09:00")}),
    ({"exif": exif({270: "Summer"})}, {"exif": exif({270: "Summer", Tag.XPComment: "Dad".encode("utf-16-le")})}),
    ({}, {"xmp": xmp('xmp:Label="Red"')}),
    ({}, {"xmp": xmp('new:Unheard="of"')}),
    ({}, {"xmp": b"<broken"}),
    ({"extra": iptc(80, b"Ann")}, {"extra": iptc(80, b"Bob")}),
    ({}, {"extra": segment(0xEB, b"JP credentials")}),
    ({}, {"format": "PNG", "pnginfo": png_text("Creation Time", "June 1975")}),
    ({}, {"format": "PNG", "pnginfo": png_text("XML:com.adobe.xmp", xmp('xmp:Label="Red"').decode())}),
    ({}, {"format": "PNG", "pnginfo": png_chunk(b"mkTS", b"layers")}),
    ({}, {"format": "PNG", "pnginfo": png_text("exif:Artist", "Ann")}),
    ({}, {"format": "PNG", "pnginfo": png_text("tiff:copyright", "Ann")}),
    ({}, {"comment": "Created with GIMP. Ann's fifth birthday"}),
    ({}, {"comment": "CREATOR: Ann"}),
    ({"xmp": faces("Ann", "Bob")}, {"xmp": faces("Bob", "Ann")}),
    ({"exif": exif({Tag.Artist: "Ann"})}, {"exif": exif({Tag.Artist: "Ann", Tag.Copyright: "Ann"})}),
    ({}, {"exif": gps(GPSAltitude=2962.0)}),
    ({}, {"exif": gps(GPSImgDirection=271.0)}),
    ({"exif": exif()}, {"exif": exif(UserComment=b"Ann")}),
    ({"exif": exif()}, {"exif": exif(), "format": "PNG", "pnginfo": png_text("exif:GPSLatitude", "48/1, 8/1, 0/1")}),
    (comments("same"), comments("Ann", "same")),
    ({}, {"extra": b"".join(segment(0xE1, XMP_SEGMENT + xmp(said)) for said in ('new:source="Ann"', ""))}),
    ({"exif": exif()}, {"format": "PNG", "exif": exif(), "pnginfo": png_text("exif:ImageDescription", "Grandma")}),
    ({}, {"exif": gps(GPSAreaInformation=b"ASCII\0\0\0Lake Como")}),
    ({}, {"extra": iptc(5, b"The agency", record=1)}),
    ({}, {"extra": segment(0xED, b"Photoshop 3.0\x008BIM\4\x0a\0\0\0\0\0\1\1\0")}),
    ({}, {"xmp": xmp('xmpMM:Versions="approved"')}),
    ({}, {"xmp": xmp('xmpMM:PreservedFileName="Ann.jpg"')}),
    ({}, {"extra": segment(0xED, b"Photoshop 3.0\x008BIM\4\x0b\0\0\0\0\0\4a.no")}),
    ({}, {"format": "TIFF", "tiffinfo": {Tag.Artist: "Ann"}}),
]


async def test_a_copy_with_a_field_of_its_own_stays(pibe, lib):
    for seed, (first, second) in enumerate(FIELDS):
        original = write(lib / f"{seed}.jpg", view(seed), **first)
        options = dict(second) if second.get("format") == "TIFF" else {"quality": 70, **second}
        read(original).reduce(2).save(lib / f"{seed} small.{second.get('format', 'jpg')}", **options)
    pages = [await scanned(pibe, lib), await groups(pibe, page=2), await groups(pibe, page=3)]
    assert sum(map(len, pages)) == len(FIELDS)
    assert (await settled(pibe, lib))[0] == []


@pytest.mark.parametrize(
    ("extension", "stays"),
    [
        (gif_xmp(xmp('photoshop:City="Oslo"')), True),
        (gif_xmp(b"<broken"), True),
        (b"!\xfe\5Hello\0", True),
        (b"!\xff\x0bMIDISONGJon\4tune\0", True),
        (gif_xmp(xmp('xmp:CreatorTool="Shrink"')), False),
        (b"!\xff\x0bNETSCAPE2.0\3\1\0\0\0", False),
    ],
    ids=["XMP", "broken XMP", "comment", "unknown", "XMP of the saving", "loop"],
)
async def test_a_gif_stays_for_what_it_holds_after_its_frame(pibe, lib, extension, stays):
    write(lib / "a.png", view(1), shot=1)
    view(1).reduce(2).save(small := lib / "small.gif")
    small.write_bytes(small.read_bytes()[:-1] + extension + b";")
    assert (await settled(pibe, lib))[0] == ([] if stays else [small])


@pytest.mark.parametrize("name", [f"small.{ending}" for ending in ("jpg", "png", "gif", "webp", "avif", "bmp")])
@pytest.mark.parametrize(
    ("end", "stays"),
    [(b"PK\3\4 letters", True), (None, True), (bytes(9) + b"\n", False)],
    ids=["data", "a picture", "padding"],
)
async def test_a_copy_stays_for_data_after_its_picture(pibe, lib, name, end, stays):
    write(lib / "a.png", view(1), shot=1)
    view(1).reduce(2).save(small := lib / name)
    small.write_bytes(small.read_bytes() + (end or small.read_bytes()))
    assert (await settled(pibe, lib))[0] == ([] if stays else [small])


def with_credentials(webp):
    chunks = webp[8:] + b"C2PA\3\0\0\0Ann\0"
    return b"RIFF" + len(chunks).to_bytes(4, "little") + chunks


def with_a_scale(png):
    chunk = b"sCAL\1" + b"0.01\0" + b"0.01"
    return png[:33] + (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + png[33:]


@pytest.mark.parametrize(
    ("name", "add"),
    [
        ("small.webp", with_credentials),
        ("small.png", with_a_scale),
        ("small.jpg", lambda jpeg: jpeg[:-2] + segment(0xFE, b"Ann") + jpeg[-2:]),
        ("small.avif", lambda avif: avif + b"\0\0\0\x1buuid" + bytes(range(16)) + b"Ann"),
    ],
)
async def test_a_copy_stays_for_a_part_that_another_program_added(pibe, lib, name, add):
    write(lib / "a.png", view(1), shot=1)
    view(1).reduce(2).save(small := lib / name)
    small.write_bytes(add(small.read_bytes()))
    assert len(await scanned(pibe, lib)) == 1
    assert (await settled(pibe, lib))[0] == []


@pytest.mark.parametrize(
    "comment",
    [
        "Created with GIMP",
        "Lavc60.31.102\0",
        "CREATOR: gd-jpeg v1.0 (using IJG JPEG v80), quality = 82\n",
        "Optimized by JPEGmini 3.9.2.5L 0x1b2c3d4e",
    ],
)
async def test_an_encoder_s_own_comment_keeps_no_copy(pibe, lib, comment):
    extra = smaller(write(lib / "a.jpg", view(1), shot=1), lib / "small.jpg", comment=comment)
    assert (await settled(pibe, lib))[0] == [extra]


async def test_what_any_saving_writes_keeps_no_copy(pibe, lib):
    original = write(lib / "a.jpg", view(1), exif=exif(), xmp=xmp('xmp:Label="Red" xmp:Rating="3"'))
    saved = exif({Tag.Software: "Shrink", Tag.DateTime: "2024:01:01 10:00:00"}, ColorSpace=1, UserComment=bytes(20))
    packet = xmp('xmp:Label="Red" xmp:CreatorTool="Shrink" xmpMM:InstanceID="1" exif:PixelXDimension="160"')
    extra = smaller(original, lib / "IMG-20220121-WA0004.jpg", exif=saved, xmp=packet)
    assert await settled(pibe, lib) == ([extra], [])


@EITHER_KIND
@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("IMG-20220121-WA0004.jpg", {}),
        (f"{TAKEOUT}/Rome 2019/b.jpg", {}),
        ("images/train/long.jpg", {"labels/train/long.txt": "0 .5 .5 .2 .2"}),
        ("old/long.jpg", {"old/.picasa.ini": "[Long.jpg]\nstar=yes\n"}),
    ],
)
async def test_a_copy_stays_for_what_its_name_or_folder_says_whichever_is_picked(pibe, lib, duplicate, name, others):
    telling = duplicate(plain := write(lib / "a.jpg", view(1)), lib / name)
    for path, text in others.items():
        (lib / path).parent.mkdir(parents=True, exist_ok=True)
        (lib / path).write_text(text)
    assert (await settled(pibe, lib))[0] == ([plain] if duplicate is copy else [])
    await pibe.change(settle("i1", text=str(plain)))
    listed, reasons = await removable(pibe)
    assert telling not in listed and len(reasons) == 1


@EITHER_KIND
@pytest.mark.parametrize("folder", ["Trash", "Recently Deleted", "Papierkorb/2020", "tmp"])
async def test_nothing_goes_for_a_file_in_a_trash(pibe, lib, duplicate, folder):
    duplicate(trashed := write(lib / folder / "a.jpg", view(1)), lib / "Pictures" / "a long name.jpg")
    assert (await settled(pibe, lib))[0] == ([trashed] if duplicate is copy else [])
    await pibe.change(settle("i1", text=str(trashed)))
    assert (await removable(pibe))[0] == []


async def test_nor_for_one_that_its_export_has_since_marked_as_deleted(pibe, lib):
    year = lib / TAKEOUT / "Photos from 2020"
    good = copy(write(year / "a.jpg", view(1)), lib / "Pictures" / "a long name.jpg")
    sidecar = {"title": "a.jpg", "photoTakenTime": {"timestamp": "1580644800"}}
    (year / "a.jpg.json").write_text(json.dumps(sidecar))
    assert (await settled(pibe, lib))[0] == [good]
    (year / "a.jpg.json").write_text(json.dumps(sidecar | {"trashed": True}))
    assert (await removable(pibe))[0] == []
    await scanned(pibe, lib)
    assert good not in (await removable(pibe))[0]


async def test_a_tag_for_the_extras_does_not_reach_a_raw(pibe, lib):
    smaller(write(lib / "large.jpg", view(2)), lib / "IMG_2.jpg")
    (lib / "IMG_2.dng").write_bytes(dng(view(2), view(2)))
    assert await scanned(pibe, lib) == [("resized", {"large.jpg": "best", "IMG_2.jpg": "kept"})]
    sheet = (await pibe.call("duplicates")).facts["sheet"]
    with pytest.raises(PibeError):
        await pibe.change({"do": "tag", "tag": "extra", "images": [sheet]})


async def test_a_video_stays_beside_a_picture_of_its_name(pibe, lib):
    lib.mkdir()
    spare = clip(lib / "a.mp4", scenes("red", "blue"))
    for folder in ("one", "two"):
        copy(spare, lib / folder / "IMG_1.mp4")
    await settled(pibe, lib)
    # Only now would a scan ask whether they are the moving parts of these.
    for seed, folder in enumerate(("one", "two")):
        write(lib / folder / "IMG_1.jpg", view(seed))
    listed, reasons = await removable(pibe)
    assert not listed and "moving part" in reasons[0]


SLIGHT_EDITS = {
    "sharpened.png": lambda image: image.filter(ImageFilter.UnsharpMask(1, 20, 2)),
    "smoothed.png": lambda image: image.filter(ImageFilter.GaussianBlur(0.4)),
    "enlarged and sharpened.jpg": lambda image: ImageOps.scale(image, 2).filter(ImageFilter.UnsharpMask(2, 50, 0)),
    "enlarged with grain.jpg": lambda image: with_grain(with_grain(ImageOps.scale(image, 2), 1), 2),
}


@pytest.mark.parametrize("name", SLIGHT_EDITS)
async def test_an_original_never_goes_for_an_edit_that_seems_to_have_more_detail(pibe, lib, name):
    originals = [write(lib / f"{seed}.{kind}", view(seed)) for seed, kind in enumerate(["jpg", "jpg", "webp", "webp"])]
    for original in originals:
        write(lib / f"{original.stem} {name}", SLIGHT_EDITS[name](read(original)), quality=95)
    assert await scanned(pibe, lib)
    await pibe.change(settle())
    assert set(originals).isdisjoint((await removable(pibe))[0])


@pytest.mark.parametrize("edit", [ImageFilter.UnsharpMask(3, 150, 0), ImageFilter.GaussianBlur(2)])
async def test_a_plain_change_of_sharpness_is_a_version_though_it_was_resized_too(pibe, lib, edit):
    original = write(lib / "a.jpg", view(1, (640, 480)), shot=0)
    write(lib / "b.jpg", read(original).filter(edit).reduce(2))
    assert [kind for kind, _ in await scanned(pibe, lib)] == ["version"]
