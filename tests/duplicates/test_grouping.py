"""What is grouped, which is the best, and what is an extra."""

import io
import os
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageEnhance, ImageFilter, ImageOps, PngImagePlugin

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.call import Caller
from tests.duplicates.libraries import Tag, bill, copy, groups, read, scanned, smaller, view, with_grain, write
from tests.pictures.samples import dng
from tests.state import create, state

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("ink", ["black", "#999"])
async def test_bills_that_differ_in_one_digit_are_in_no_group_and_their_copies_are_found(pibe, lib, ink):
    for digit in range(10):
        write(lib / f"{digit}.{'png' if digit % 3 else 'jpg'}", bill(f"13{digit}.80", ink), shot=digit // 2)
    write(lib / "sent.jpg", read(lib / "8.png"), quality=70)
    write(lib / "sent.webp", ImageOps.scale(read(lib / "6.jpg"), 0.8), quality=80)
    assert await scanned(pibe, lib) == [
        ("resized", {"6.jpg": "best", "sent.webp": "extra"}),
        ("resized", {"8.png": "best", "sent.jpg": "extra"}),
    ]


async def test_screenshots_of_a_photo_that_differ_in_the_clock_are_in_no_group(pibe, lib):
    for minute in (3, 6, 8):
        ImageDraw.Draw(screen := view(1)).text(
            (8, 4), f"9:4{minute}", "white", font_size=14, stroke_width=1, stroke_fill="black"
        )
        write(lib / f"Screenshot_20240101-09400{minute}.jpg", screen)
    assert await scanned(pibe, lib) == []


async def test_files_whose_later_pages_may_differ_are_no_copies(pibe, lib):
    for amount in (1, 2):
        write(lib / f"{amount}.tif", view(1), save_all=True, append_images=[bill(amount)], compression="jpeg")
    assert await scanned(pibe, lib) == []


EDITS = {
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.04),
    "more contrast": lambda image: ImageEnhance.Contrast(image).enhance(1.1),
    "richer": lambda image: ImageEnhance.Color(image).enhance(1.15),
    "grey": lambda image: ImageOps.grayscale(image).convert("RGB"),
    "sharper": lambda image: image.filter(ImageFilter.SHARPEN),
    "cropped": lambda image: image.crop((30, 10, 290, 230)),
}


async def test_an_edit_is_a_version_and_only_its_own_copy_is_an_extra(pibe, lib):
    for seed, (name, edit) in enumerate(EDITS.items()):
        original = write(lib / f"{seed}.jpg", view(seed), shot=60 * seed)
        write(lib / f"{name}.jpg", edit(read(original)), shot=60 * seed, quality=95)
    smaller(lib / "grey.jpg", lib / "small and grey.jpg")
    assert await scanned(pibe, lib) == [
        ("resized", {"grey.jpg": "best", "small and grey.jpg": "extra"}),
        *(("version", {f"{seed}.jpg": "best", f"{name}.jpg": "version"}) for seed, name in enumerate(EDITS)),
    ]


async def test_a_retouched_photo_is_no_copy(pibe, lib):
    image = read(write(lib / "a.jpg", view(1), quality=80))
    ImageDraw.Draw(image).ellipse((100, 100, 105, 105), "white")
    write(lib / "b.jpg", image, quality=95)
    assert await scanned(pibe, lib) == []


@pytest.mark.parametrize("gap", [0, 1])
async def test_frames_from_a_tripod_are_a_burst_without_extras(pibe, lib, gap):
    for frame in range(3):
        write(lib / f"{frame}.jpg", with_grain(view(1), 10 + frame), shot=frame * gap)
    ((kind, roles),) = await scanned(pibe, lib)
    assert (kind, sorted(roles.values())) == ("burst", ["best", "burst", "burst"])
    assert (await pibe.call("duplicates")).facts["extras"] == 0


async def test_frames_of_a_time_lapse_are_in_no_group(pibe, lib):
    for frame in range(3):
        write(lib / f"{frame}.jpg", with_grain(view(1), 10 + frame), shot=frame * 30)
    assert await scanned(pibe, lib) == []


COPIES = {
    "larger and without its place.jpg": lambda path, image: write(path, image, shot=0, quality=98),
    "larger with all its metadata.jpg": lambda path, image: write(path, image, shot=0, place=True, quality=100),
    "coarser.jpg": lambda path, image: write(path, image, shot=0, place=True, quality=50),
    "enlarged.jpg": lambda path, image: write(path, ImageOps.scale(image, 1.25), quality=50),
    "enlarged with all its metadata.jpg": lambda path, image: write(
        path, ImageOps.scale(image, 2), shot=0, place=True, quality=95
    ),
    "lossless.png": lambda path, image: write(path, image, shot=0, place=True),
    "for the web.webp": lambda path, image: write(path, image, quality=95),
}


@pytest.mark.parametrize("name", COPIES)
async def test_the_original_is_the_best_whatever_a_copy_has_in_pixels_and_bytes(pibe, lib, name):
    original = write(lib.parent / "original.jpg", view(1), shot=0, place=True, quality=80)
    COPIES[name](lib / name, read(original))
    copy(original, lib / "the original, which has the longest name and came last.jpg")
    ((kind, roles),) = await scanned(pibe, lib)
    assert kind == "resized" and roles[name] != "best"
    assert roles[name] == "extra" or name == "enlarged.jpg"


async def test_without_metadata_the_pixels_tell_the_original(pibe, lib):
    original = write(lib / "the original.jpg", view(1), quality=75)
    write(lib / "a.jpg", read(original), quality=97)
    write(lib / "b.png", read(original))
    assert await scanned(pibe, lib) == [("resized", {"the original.jpg": "best", "a.jpg": "extra", "b.png": "extra"})]


async def test_a_small_copy_with_metadata_and_a_large_one_without_are_both_kept(pibe, lib):
    smaller(write(lib / "large.jpg", view(1)), lib / "small.jpg", shot=0)
    assert await scanned(pibe, lib) == [("resized", {"small.jpg": "best", "large.jpg": "kept"})]


def with_text(path, image):
    (text := PngImagePlugin.PngInfo()).add_text("parameters", "a prompt")
    write(path.with_suffix(".png"), image, pnginfo=text)


def with_a_hole(path, image):
    (image := image.convert("RGBA")).putpixel((5, 5), (*image.getpixel((5, 5))[:3], 250))
    write(path.with_suffix(".png"), image)


def with_a_video(path, image):
    path.write_bytes(write(path, image).read_bytes() + struct.pack(">I", 24) + b"ftypmp42" + bytes(64))


HOLDING = {
    "text": with_text,
    "transparency": with_a_hole,
    "a video": with_a_video,
    "a rating": lambda path, image: write(path, image, tags={Tag.Rating: 5}),
    "an author or a comment": lambda path, image: write(path, image, tags={Tag.Artist: "Ann"}),
}


async def test_a_lesser_copy_that_holds_something_more_is_kept(pibe, lib):
    for seed, save in enumerate(HOLDING.values()):
        save(lib / f"{seed} small.jpg", read(write(lib / f"{seed}.jpg", view(seed), shot=60 * seed)).reduce(2))
    await scanned(pibe, lib)
    found = (await pibe.call("duplicates")).facts["groups"]
    assert [group["roles"] for group in found] == [["best", "kept"]] * len(HOLDING)
    assert [group["kept_because"][1] for group in found] == [f"it has {what}, which the best lacks" for what in HOLDING]


async def test_a_copy_is_found_whether_it_dropped_the_profile_or_was_converted(pibe, lib):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # Its red and green lie a tenth nearer each other, and it has another name.
    red, green = (struct.unpack_from(">I", srgb, srgb.index(tag) + 4)[0] + 8 for tag in (b"rXYZ", b"gXYZ"))
    profile = bytearray(srgb.replace("sRGB".encode("utf-16-be"), "Dull".encode("utf-16-be")))
    primaries = np.array([struct.unpack_from(">3i", srgb, start) for start in (red, green)])
    for start, mixed in zip((red, green), [[0.9, 0.1], [0.1, 0.9]] @ primaries, strict=True):
        struct.pack_into(">3i", profile, start, *map(round, mixed))
    original = read(write(lib / "a.jpg", view(1), shot=0, icc_profile=bytes(profile)))
    write(lib / "dropped.jpg", original.reduce(2))
    profiles = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
    write(lib / "converted.jpg", ImageCms.profileToProfile(original, *profiles).reduce(2), icc_profile=b"")
    assert await scanned(pibe, lib) == [
        ("resized", {"a.jpg": "best", "dropped.jpg": "extra", "converted.jpg": "extra"})
    ]


async def test_turned_and_mirrored_copies_are_found_and_kept_unless_they_only_lost_their_orientation(pibe, lib):
    for seed, turn in enumerate(Image.Transpose):
        write(lib / f"{seed} turned.jpg", read(write(lib / f"{seed}.jpg", view(seed), shot=60 * seed)).transpose(turn))
    upright = write(lib / "8.jpg", view(8), tags={Tag.Orientation: 6})
    write(lib / "8 stripped.jpg", view(8))
    write(lib / "8 upright.jpg", ImageOps.exif_transpose(Image.open(upright)).reduce(2))
    assert await scanned(pibe, lib) == [
        *(("resized", {f"{seed}.jpg": "best", f"{seed} turned.jpg": "kept"}) for seed in range(7)),
        ("resized", {"8.jpg": "best", "8 stripped.jpg": "extra", "8 upright.jpg": "extra"}),
    ]


async def test_hard_links_are_one_file(pibe, lib):
    os.link(write(lib / "a.jpg", view(1)), lib / "also a.jpg")
    assert await scanned(pibe, lib) == []
    copy(lib / "a.jpg", lib / "b.jpg")
    assert await scanned(pibe, lib) == [("exact", {"a.jpg": "best", "b.jpg": "extra"})]


@pytest.mark.parametrize("raw", ["PXL_20250126_164931991.RAW-02.ORIGINAL.dng", "RAW/DSC_2.dng", "elsewhere/other.dng"])
async def test_neither_a_raw_nor_its_jpeg_is_an_extra_whatever_they_are_called(pibe, lib, raw):
    write(lib / ("DSC_2.jpg" if "DSC" in raw else "PXL_20250126_164931991.RAW-01.COVER.jpg"), view(1), shot=0)
    (lib / raw).parent.mkdir(exist_ok=True)
    (lib / raw).write_bytes(dng(view(1), view(1)))
    assert {kind for kind, _ in await scanned(pibe, lib)} <= {"version"}


async def test_within_an_album_the_original_is_shown_though_it_lies_outside(pibe, lib):
    original = write(lib / "a.jpg", view(1), shot=0)
    copies = [smaller(original, lib / "b.jpg"), smaller(original, lib / "c.jpg", quality=50)]
    smaller(write(lib / "d.jpg", view(2)), lib / "e.jpg")
    await scanned(pibe, lib)
    await pibe.change(create("Sent", map((await state(pibe)).at, copies)))
    assert await groups(pibe, within="Sent") == [("resized", {"a.jpg": "best", "b.jpg": "extra", "c.jpg": "extra"})]


async def test_what_leaks_between_two_folders(pibe, lib):
    cats = [write(lib / "train" / "cat" / f"{seed}.jpg", view(seed)) for seed in range(5)]
    copy(cats[0], lib / "val" / "dog" / "copied.jpg")
    os.link(cats[1], lib / "val" / "linked.jpg")
    write(lib / "val" / "mirrored.jpg", ImageOps.mirror(read(cats[2])))
    write(lib / "val" / "grey.jpg", EDITS["grey"](read(cats[3])))
    smaller(cats[4], lib / "train" / "only in train.jpg")
    copy(cats[4], lib / "test" / "not asked about.jpg")
    await scanned(pibe, lib)
    await pibe.change({"do": "dismiss", "images": ["c0"]})
    leaks = [("exact", "copied"), ("exact", "linked"), ("resized", "mirrored"), ("version", "grey")]
    assert await groups(pibe, between=["Train", str(lib / "val")]) == [
        (kind, {f"{seed}.jpg": "first folder", f"{name}.jpg": "second folder"})
        for seed, (kind, name) in enumerate(leaks)
    ]
    reply = await pibe.call("duplicates", between=["train/cat", "val"])
    assert reply.facts["leaks"] == [{"folder": "train/cat", "files": 4}, {"folder": "val", "files": 4}]
    assert "train" not in reply.facts["title"]
    for folders, message in [
        (["train", "cat"], "lies in both"),
        (["train", "tra"], "no picture"),
        (["val"], "between"),
    ]:
        with pytest.raises(PibeError, match=message):
            await pibe.call("duplicates", between=folders)


async def test_each_pair_is_compared_once_and_a_family_costs_no_more_than_its_size(pibe, lib, compared):
    for amount in range(30):
        write(lib / f"{amount}.png", bill(100 + amount))
    assert await scanned(pibe, lib) == []
    assert len(compared) == 30 + 29
    smaller(write(lib / "a.jpg", view(1)), lib / "b.jpg")
    compared.clear()
    async with Pibe.open(pibe.collection.folder) as restarted:
        assert len(await scanned(restarted, lib)) == len(compared) == 1


async def test_a_remote_caller_is_answered_with_what_has_been_compared_so_far(pibe, lib, monkeypatch):
    monkeypatch.setattr("pibe_mcp.service.viewing.lookalikes.finding.PATIENCE_SECONDS", 0)
    for seed in range(3):
        smaller(write(lib / f"{seed}.jpg", view(seed)), lib / f"{seed} small.jpg")
    remote = Pibe(pibe.collection, Caller("an assistant", "mcp", "key"))
    await scanned(remote, lib)
    replies = [await remote.call("duplicates") for _ in range(2)]
    assert [(reply.facts["total"], reply.facts["unchecked"]) for reply in replies] == [(2, 2), (3, 0)]
    assert "Call again" in replies[0].text and replies[1].facts["groups"][:2] == replies[0].facts["groups"]


async def test_a_file_that_changed_since_the_scan_is_not_judged(pibe, lib):
    smaller(write(lib / "a.jpg", view(1)), lib / "b.jpg")
    await pibe.scan(lib, descriptor="color")
    write(lib / "b.jpg", view(1), quality=50)
    facts = (await pibe.call("duplicates")).facts
    assert (facts["total"], facts["unread"]) == (0, 1)
