import csv
import os
import pickle
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401 (lets Pillow write the format)
import pytest
import pyvips
from PIL import Image, ImageCms, PngImagePlugin

from pibe_mcp.pictures.decode import NotAPicture, Unreadable, decode, jxl, raster
from tests.pictures.samples import (
    BLUE,
    GREEN,
    QUARTERS,
    RED,
    YELLOW,
    card,
    dng,
    encoded,
    exif,
    noise,
    quarters,
    shows,
    text,
    with_second_image,
)
from tests.shared import DATA, needs_data

pillow_heif.register_heif_opener()

FORMATS = {"JPEG": "JPEG", "PNG": "PNG", "WEBP": "WebP", "GIF": "GIF", "TIFF": "TIFF", "BMP": "BMP"}
FORMATS |= {"HEIF": "HEIC", "AVIF": "AVIF", "JXL": "JPEG XL"}
STORED_AS = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE", 6: "ROTATE_90"}
STORED_AS |= {7: "TRANSVERSE", 8: "ROTATE_270"}
MP4 = b"\0\0\0\x14ftypqt  \0\0\0\0qt  " + bytes(100)
PURPLE = (150, 40, 170)


@pytest.fixture
def read(tmp_path):
    def read(data, name="picture.jpg", side=256, **options):
        (tmp_path / name).write_bytes(data)
        return decode(str(tmp_path / name), side, **options)

    return read


@pytest.fixture
def all_are_large(monkeypatch):
    monkeypatch.setattr(raster, "_STREAM_ABOVE", 0)


def turned(image, orientation):
    return image.transpose(Image.Transpose[STORED_AS[orientation]])


def oriented(format, orientation, size=(96, 64)):
    tags = Image.Exif()
    tags[274] = orientation
    return encoded(turned(card(*size), orientation), format, exif=tags.tobytes())


@pytest.mark.parametrize("format", FORMATS)
def test_a_format_is_known_by_its_content(read, format):
    picture = read(encoded(card(), format), "notes.txt")
    assert (picture.format, picture.width, picture.height) == (FORMATS[format], 96, 64)
    assert (picture.image.mode, picture.image.size) == ("RGB", (96, 64))
    assert shows(picture.image)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_orientation_is_applied_exactly_once(read, format):
    for orientation in STORED_AS:
        picture = read(oriented(format, orientation))
        assert (picture.width, picture.height) == picture.image.size == (96, 64)
        assert shows(picture.image), orientation


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF"])
def test_a_streamed_picture_is_reduced_and_upright(read, all_are_large, format):
    picture = read(oriented(format, 6, (1000, 700)))
    assert (picture.width, picture.height) == (1000, 700)
    assert np.allclose(picture.image.size, (333, 233), atol=1)
    assert shows(picture.image)


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
@pytest.mark.parametrize(("size", "side"), [((2000, 1500), 256), ((2000, 1500), 700), ((9000, 500), 256)])
def test_reduction_stops_between_once_and_twice_what_was_asked(read, format, size, side):
    image = read(encoded(card(*size), format), side=side).image
    assert 1 <= min(max(image.size) / side, min(image.size) / 224) <= 2


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_the_result_carries_no_metadata(read, format):
    image = read(encoded(card(), format, exif=exif({271: text("Secret")}), comment=b"Secret")).image
    assert not image.info
    assert not image.getexif()
    assert b"Secret" not in encoded(image, "TIFF") + encoded(image)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_a_colour_profile_is_applied(read, format):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    assert shows(read(encoded(card(), format, icc_profile=swapped)).image, [colour[::-1] for colour in QUARTERS])


def test_a_broken_colour_profile_is_ignored(read):
    assert shows(read(encoded(card(), icc_profile=b"not a profile")).image)


def test_adobe_rgb_is_recognised_from_exif_alone(read):
    marked = exif({0x8769: {0xA001: ("H", [0xFFFF]), 0xA005: {1: text("R03")}}})
    # Pure sRGB red is (219, 0, 0) in Adobe RGB.
    assert shows(read(encoded(Image.new("RGB", (8, 8), (219, 0, 0)), exif=marked)).image, (255, 0, 0), 3)


@pytest.mark.parametrize(
    ("primaries", "transfer", "stored", "seen"),
    [
        (12, 13, (234, 51, 35), (255, 0, 0)),  # sRGB's red in Display P3
        (9, 16, (97, 97, 97), (100, 100, 100)),  # 18% grey, by BT.2408, in PQ
        (9, 18, (97, 97, 97), (100, 100, 100)),  # and in HLG
    ],
)
def test_a_heic_s_colour_codes_are_applied(read, primaries, transfer, stored, seen):
    codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
    assert shows(read(encoded(Image.new("RGB", (64, 64), stored), "HEIF", quality=95, **codes)).image, seen)


def test_a_png_s_gamma_is_applied(read):
    linear = PngImagePlugin.PngInfo()
    linear.add(b"gAMA", struct.pack(">I", 100_000))
    assert shows(read(encoded(Image.new("L", (8, 8), 128), "PNG", pnginfo=linear)).image, 188, 1)


@pytest.mark.parametrize(("format", "mode"), [("JPEG", "CMYK"), ("TIFF", "CMYK"), ("TIFF", "LAB"), ("PNG", "P")])
def test_other_colour_modes_keep_their_colours(read, format, mode):
    assert shows(read(encoded(card().convert(mode, palette=Image.Palette.ADAPTIVE), format)).image)


@pytest.mark.parametrize("bands", [1, 3])
@pytest.mark.parametrize(("suffix", "kind", "white"), [(".png", "u2", 65535), (".tif", "u2", 65535), (".tif", "f4", 1)])
def test_deep_samples_are_scaled_and_not_clipped(read, bands, suffix, kind, white):
    samples = (np.asarray(card())[..., :bands] / 255 * white).astype(kind)
    space = ("grey16", "rgb16")[bands == 3] if kind == "u2" else ("b-w", "scrgb")[bands == 3]
    data = pyvips.Image.new_from_array(samples, interpretation=space).write_to_buffer(suffix)
    assert shows(read(data).image, np.array(QUARTERS)[:, :bands], 1)


def test_measurements_with_no_white_are_stretched(read):
    heights = np.array([[-400, np.nan], [600, 1600]], np.float32).repeat(8, 0).repeat(8, 1)
    assert quarters(read(encoded(Image.fromarray(heights), "TIFF")).image)[:, 0].tolist() == [0, 0, 128, 255]


def half_clear(colour):
    image = Image.new("RGBA", (640, 480), (0, 255, 0, 0))
    image.paste((*colour, 255), (0, 0, 640, 240))
    return image


@pytest.mark.parametrize("format", ["PNG", "WEBP", "GIF", "TIFF", "HEIF", "AVIF", "JXL"])
def test_transparency_lies_over_white(read, format):
    assert shows(read(encoded(half_clear(RED), format)).image, [RED, RED, (255,) * 3, (255,) * 3])


def test_transparency_survives_streaming(read, all_are_large):
    assert shows(read(encoded(half_clear(RED), "PNG")).image, [RED, RED, (255,) * 3, (255,) * 3], 1)


def test_a_white_logo_gets_a_dark_background(read):
    assert quarters(read(encoded(half_clear((255, 255, 255)), "PNG")).image)[:, 0].tolist() == [255, 255, 64, 64]


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "AVIF", "TIFF"])
def test_an_animation_gives_its_first_frame(read, format):
    assert shows(read(encoded(card(), format, save_all=True, append_images=[turned(card(), 3)])).image)


def test_a_bmp_with_unusual_channel_masks_is_read(read):
    red, green, blue = np.asarray(card(), np.uint32)[::-1].transpose(2, 0, 1)
    header = struct.pack("<2s8xIIiiHHI20x3I", b"BM", 66, 40, 96, 64, 1, 32, 3, 0xFF000000, 0xFF0, 0xFF0000)
    assert shows(read(header + (red << 24 | green << 4 | blue << 16).astype("<u4").tobytes()).image, within=0)


def test_a_raw_gives_its_sensor_s_picture_and_its_preview_only_stands_in(read):
    data = dng(turned(card(900, 1200), 6), Image.new("RGB", (160, 120), PURPLE), {274: ("H", [6])})
    real, quick = read(data, "a.tif"), read(data, "a.tif", stand_in=True)
    assert (real.format, real.width, real.height, real.metadata.camera) == ("RAW", 900, 1200, "Acme One")
    assert shows(real.image, within=35)  # LibRaw brightens until the lightest parts are white.
    assert (real.stand_in, real.image.size) == (False, (225, 300))
    assert (quick.stand_in, quick.width, quick.image.size) == (True, 900, (120, 160))
    assert shows(quick.image, PURPLE)
    with pytest.raises(Unreadable, match="cut off"):
        read(data[:-100_000], stand_in=True)


def test_a_whole_raw_that_overstates_its_length_is_read(read):
    assert shows(read(dng(card(), card(12, 8), sensor_tags={279: ("I", [20_000])})).image, within=35)


def test_a_raw_that_cannot_be_developed_is_shown_by_a_large_preview_but_never_a_tiny_one(read):
    jpeg_xl = {259: ("H", [52546])}
    picture = read(dng(card(1200, 900), Image.new("RGB", (1200, 900), PURPLE), sensor_tags=jpeg_xl))
    assert (picture.format, picture.stand_in) == ("RAW", False)
    assert shows(picture.image, PURPLE)
    with pytest.raises(Unreadable, match="unsupported"):
        read(dng(card(1200, 900), card(160, 120), sensor_tags=jpeg_xl))


def test_a_thumbnail_stands_in_only_on_request_upright_and_without_its_bars(read):
    thumbnail = Image.new("RGB", (160, 120))
    thumbnail.paste(card(160, 90), (0, 15))
    data = encoded(Image.new("RGB", (1600, 900), PURPLE), exif=exif({274: ("H", [6])}, encoded(thumbnail)))
    quick, real = read(data, stand_in=True), read(data)
    assert (quick.stand_in, quick.width, quick.height) == (True, 900, 1600)
    assert shows(quick.image, [BLUE, RED, YELLOW, GREEN])
    assert np.asarray(quick.image.convert("L")).min() > 40
    assert not real.stand_in
    assert shows(real.image, PURPLE)


@pytest.mark.parametrize("thumbnail", [encoded(card(120, 160)), encoded(card(160, 120)), b"\xff\xd8\xff broken"])
def test_a_thumbnail_of_another_shape_or_a_broken_one_is_refused(read, thumbnail):
    picture = read(encoded(Image.new("RGB", (1600, 900), PURPLE), exif=exif({}, thumbnail)), stand_in=True)
    assert not picture.stand_in
    assert shows(picture.image, PURPLE)


@pytest.mark.parametrize(("kind", "is_preview"), [(0x010001, True), (0, False), (0x050000, False)])
def test_a_second_image_stands_in_only_if_it_is_a_preview_and_not_a_gain_map(read, kind, is_preview):
    data = with_second_image(encoded(Image.new("RGB", (1600, 900), PURPLE)), encoded(card(640, 360)), kind)
    picture = read(data, stand_in=True)
    assert picture.stand_in == is_preview
    assert shows(picture.image, QUARTERS if is_preview else PURPLE)


def test_a_heic_s_thumbnail_stands_in(read):
    data = encoded(card(1280, 832), "HEIF", thumbnails=[320], enc_params={"preset": "ultrafast"})
    quick = read(data, stand_in=True)
    assert (quick.stand_in, quick.width, quick.image.width) == (True, 1280, 320)
    assert shows(quick.image)


def test_a_cut_off_jpeg_does_not_pass_on_its_thumbnail_but_one_with_a_clip_after_it_does(read):
    data = encoded(noise(1200, 900), exif=exif({}, encoded(card(160, 120))))
    assert read(data + MP4 * 2000, stand_in=True).stand_in
    with pytest.raises(Unreadable, match="cut off"):
        read(data[: len(data) // 2], stand_in=True)


def test_a_jpeg_that_lacks_only_its_end_marker_is_whole(read):
    assert shows(read(encoded(card())[:-2]).image)


@pytest.mark.parametrize("format", FORMATS)
def test_a_cut_off_file_is_refused(read, format):
    data = encoded(noise(), format, use_container=True)
    with pytest.raises(Unreadable, match="the file is cut off"):
        read(data[: len(data) * 2 // 3])


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_a_cut_off_file_is_refused_when_streamed(read, all_are_large, format):
    with pytest.raises(Unreadable, match="the file is cut off"):
        read(encoded(noise(), format)[:100_000])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_mangled_exif_never_costs_the_picture(read, format):
    gps = {1: text("N"), 2: ("R", [(1, 1)] * 3), 4: ("R", [(1, 1)] * 3)}
    sound = exif({271: text("Acme"), 282: ("R", [(72, 1)]), 0x8769: {0x9003: text("2019:07:04")}, 0x8825: gps})
    random = np.random.default_rng(1)
    for _ in range(100):
        block = np.frombuffer(sound, np.uint8).copy()
        block[random.integers(6, len(block), 6)] = random.choice([0, 1, 2, 5, 7, 12, 200, 255], 6)
        assert shows(read(encoded(card(), format, exif=block.tobytes(), dpi=(0, 0))).image)


@pytest.mark.parametrize(
    ("data", "reason"),
    [(b"", "is empty"), (b"<html>", "something else"), (b"%!PS-Adobe-3.0 EPSF", "something else"), (MP4, "a video")],
)
def test_something_else_under_a_picture_s_name_is_reported(read, data, reason):
    with pytest.raises(Unreadable, match=reason) as caught:
        read(data, "a.JPG")
    assert not isinstance(caught.value, NotAPicture)


@pytest.mark.parametrize("data", [b"<svg/>", b"%PDF-1.7", b"BMW parts" * 9])
def test_documents_are_no_pictures(read, data):
    with pytest.raises(NotAPicture) as caught:
        read(data, "a.dat")
    assert pickle.loads(pickle.dumps(caught.value)).reason == caught.value.reason


@pytest.mark.parametrize(
    ("written", "name", "format"),
    [
        ("JPEG2000", "a.jp2", "JPEG 2000"),
        ("JPEG2000", "a.jpg", "JPEG 2000"),
        ("TGA", "a.TGA", "TGA"),
        ("PPM", "a.ppm", "Netpbm"),
    ],
)
def test_a_picture_in_a_format_that_is_not_read_is_named_as_one(read, written, name, format):
    with pytest.raises(Unreadable, match=f"does not read {format} pictures") as caught:
        read(encoded(card(), written), name)
    assert not isinstance(caught.value, NotAPicture)


def test_a_file_that_cannot_be_opened_gives_a_reason_without_its_path(tmp_path):
    with pytest.raises(Unreadable, match="cannot be read") as caught:
        decode(str(tmp_path / "private.jpg"), 256)
    assert "private" not in str(caught.value)


def test_a_picture_past_the_limit_is_refused_from_its_header(read):
    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0)
    png = b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header))
    jpeg = encoded(card()).replace(struct.pack(">BHH", 8, 64, 96), struct.pack(">BHH", 8, 60_000, 60_000))
    gif = encoded(card(), "GIF").replace(struct.pack("<HH", 96, 64), struct.pack("<HH", 60_000, 60_000))
    for data in (png, jpeg, gif):
        with pytest.raises(Unreadable, match=r"larger than the limit of \d+ megapixels"):
            read(data)


@pytest.mark.parametrize("container", [False, True])
@pytest.mark.parametrize("size", [(96, 64), (64, 40), (601, 33), (400, 300)])
def test_a_jpeg_xl_s_size_is_known_before_it_is_decoded(tmp_path, size, container):
    card(*size).save(tmp_path / "a.jxl", use_container=container, effort=1)
    with open(tmp_path / "a.jxl", "rb") as file:
        assert jxl._declared_size(file) == size


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_with_undecodable_bytes_works_for_every_library(read, all_are_large):
    for data in (*(encoded(card(), format) for format in FORMATS), dng(card(), card(12, 8))):
        assert read(data, os.fsdecode(b"caf\xe9 [1].jpg")).width == 96


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize(
    ("name", "size"), [("a.jpg", (16320, 12240)), ("a.png", (16320, 12240)), ("a.tif", (10**5, 2000))]
)
def test_200_megapixels_take_less_memory_than_their_pixels(tmp_path, name, size):
    options = {"a.png": {"compression": 1}, "a.tif": {"compression": "packbits"}}.get(name, {})
    pyvips.Image.black(*size).write_to_file(str(tmp_path / name), **options)
    script = (
        "import sys; from pibe_mcp.pictures.decode import decode; picture = decode(sys.argv[1], 256);"
        "print(picture.width, picture.height, open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    *found, kilobytes = map(int, subprocess.check_output([sys.executable, "-c", script, tmp_path / name]).split())
    assert tuple(found) == size
    assert kilobytes < 190_000


@needs_data("formats/INDEX.csv")
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_complete_sample_has_the_size_in_its_index():
    with open(DATA / "formats" / "INDEX.csv", encoding="utf-8") as index:
        for row in csv.DictReader(index):
            path = str(DATA / "formats" / row["file"])
            if row["display_width"]:
                picture = decode(path, 256)
                assert (picture.width, picture.height) == (int(row["display_width"]), int(row["display_height"])), path
            else:
                with pytest.raises(Unreadable):
                    decode(path, 256, stand_in=True)


@needs_data("camera/INDEX.csv")
def test_camera_samples_match_their_index_and_their_stand_ins_match_them():
    with open(DATA / "camera" / "INDEX.csv", encoding="utf-8") as index:
        for row in csv.DictReader(index):
            real, quick = (decode(str(DATA / "camera" / row["file"]), 256, stand_in=flag) for flag in (False, True))
            size = (int(row["width"]), int(row["height"]))[:: -1 if int(row["orientation"]) > 4 else 1]
            assert (real.width, real.height) == (quick.width, quick.height) == size
            assert real.metadata.taken == row["capture_time"].replace(":", "-", 2).replace(" ", "T")
            assert (real.metadata.latitude is not None) == (row["has_gps"] == "yes")
            first, second = (np.asarray(picture.image.resize((8, 8)), int) for picture in (real, quick))
            assert np.abs(first - second).mean() < 15, row["file"]
