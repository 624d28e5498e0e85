import io
import random

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from pibe_mcp.demo.pictures import draw
from pibe_mcp.pictures import near_duplicates
from pibe_mcp.pictures.fingerprint import SIZE, fingerprint, same_picture, same_print, sharpness
from pibe_mcp.pictures.near_duplicates import Candidates, candidates
from tests.shared import DATA, needs_data


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    """Two of each subject, next to each other."""
    subjects = draw(tmp_path_factory.mktemp("pictures"), 24)
    return [ImageOps.contain(Image.open(path), (320, 320)) for paths in subjects.values() for path in paths]


def saved(image, scale=1.0, kind="JPEG", quality=60):
    file = io.BytesIO()
    ImageOps.scale(image, scale).save(file, kind, quality=quality)
    return Image.open(file).convert("RGB")


def cropped(image, left, top, right, bottom):
    return image.crop((left * image.width, top * image.height, right * image.width, bottom * image.height))


def retouched(image):
    image = image.copy()
    ImageDraw.Draw(image).ellipse((40, 40, 90, 90), "red")
    return image


def as_prints(images):
    return np.frombuffer(b"".join(map(fingerprint, images)), np.uint8).reshape(-1, SIZE)


def found(images, seconds=None, camera=None):
    aspect = np.array([image.width / image.height for image in images])
    seconds, camera = np.array(seconds or [np.nan] * len(images)), np.array(camera or [1] * len(images))
    return candidates(as_prints(images), aspect, seconds, camera)


def page(seed, lines):
    chance = random.Random(seed)
    image = Image.new("RGB", (620, 877), "white")
    pen = ImageDraw.Draw(image)
    pen.text((50, 20), "INVOICE", "black", font_size=40)
    for line in range(lines):
        pen.text((50, 100 + 18 * line), "".join(chance.choices("etaoinshrdlu  ", k=70)), "black", font_size=14)
    return ImageOps.contain(image, (320, 320))


@pytest.mark.parametrize("size", [(1, 1), (320, 1), (2, 320), (320, 240)])
def test_a_picture_of_any_shape_has_a_fingerprint_and_is_itself(size):
    image = Image.linear_gradient("L").resize(size).convert("RGB")
    assert len(fingerprint(image)) == SIZE <= 320
    assert same_picture(image, image)
    assert same_print(fingerprint(image), fingerprint(image))
    assert sharpness(image) >= 0


def test_blur_lowers_sharpness(pictures):
    assert all(sharpness(each) > 2 * sharpness(each.filter(ImageFilter.GaussianBlur(1))) for each in pictures)


LIGHT_EDITS = {
    "tone": lambda image: ImageEnhance.Contrast(ImageEnhance.Brightness(image).enhance(0.7)).enhance(1.3),
    "black and white": lambda image: image.convert("L").convert("RGB"),
    "rotation": lambda image: image.rotate(90, expand=True),
    "mirror": ImageOps.mirror,
    "resize": lambda image: saved(image, 0.5),
    "trim": lambda image: cropped(image, 0.03, 0.02, 0.96, 0.97),
    "retouch": retouched,
}
EDITS = LIGHT_EDITS | {
    "crop": lambda image: cropped(image, 0.22, 0.08, 0.94, 0.81),
    "straighten": lambda image: ImageOps.crop(image.rotate(4, Image.Resampling.BICUBIC), 16),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_the_same_picture_and_so_is_undoing_it(pictures, edit):
    for picture in pictures[::8]:
        assert same_picture(picture, EDITS[edit](picture))
    assert same_picture(EDITS[edit](pictures[4]), pictures[4])


@pytest.mark.parametrize("edit", LIGHT_EDITS)
def test_fingerprints_alone_follow_a_light_edit(pictures, edit):
    for picture in pictures[::8]:
        assert same_print(fingerprint(picture), fingerprint(EDITS[edit](picture)))


def test_another_picture_is_not_an_edit(pictures):
    red, blue = (Image.new("RGB", (320, 240), colour) for colour in ("red", "blue"))
    for a, b in [*zip(pictures[::4], pictures[1::4], strict=True), (page(0, 40), page(1, 40)), (red, blue)]:
        assert not same_picture(a, b)
    for a, b in [*zip(pictures[::4], pictures[2::4], strict=True), (red, blue), (red, pictures[0])]:
        assert not same_print(fingerprint(a), fingerprint(b))


def test_copies_are_one_family_with_their_originals_and_nothing_else(pictures):
    copies = [saved(each, 0.4) for each in pictures] + [saved(each, kind="WEBP", quality=40) for each in pictures]
    assert found(pictures + copies).families == [[row, row + 24, row + 48] for row in range(24)]


@pytest.mark.parametrize("turn", Image.Transpose)
def test_so_are_turned_and_mirrored_ones(pictures, turn):
    copies = [saved(each.transpose(turn), 0.7, quality=80) for each in pictures]
    assert found(pictures + copies).families == [[row, row + 24] for row in range(24)]


@needs_data("grocery")
def test_copies_of_real_photos_are_found():
    photos = [Image.open(path).convert("RGB") for path in sorted((DATA / "grocery").rglob("*.jpg"))[::12]]
    families = found(photos + [saved(photo, 0.5, quality=40) for photo in photos]).families
    assert families == [[row, row + len(photos)] for row in range(len(photos))]


@pytest.mark.parametrize("lines", [0, 3, 40])
@pytest.mark.parametrize("look", ["white", "dark", "under a lamp"])
def test_pages_are_no_burst(lines, look):
    pages = [page(seed, lines) for seed in range(4)]
    if look == "dark":
        pages = list(map(ImageOps.invert, pages))
    elif look == "under a lamp":
        light = Image.linear_gradient("L").point(lambda level: 215 - level // 6).resize(pages[0].size).convert("RGB")
        pages = [ImageChops.multiply(each, light) for each in pages]
    assert found(pages, [0, 1, 2, 2])[1:] == ([], [])


def test_pages_of_other_text_are_not_worth_comparing():
    pages = [page(seed, 40) for seed in range(6)]
    assert found([*pages, saved(pages[2], quality=85)]).families == [[2, 6]]


def test_flat_pictures_are_not_duplicates():
    flat = [Image.new("RGB", (64, 48), colour) for colour in ("white", "#fefefe", "black", "red", "blue")]
    ramp = Image.linear_gradient("L")
    assert not found(flat + [ImageOps.colorize(ramp, "navy", end) for end in ("white", "skyblue", "pink")]).families


def test_a_burst_is_similar_frames_of_one_camera_within_seconds(pictures):
    frames = [cropped(pictures[4], shift, 0.05, 0.9 + shift, 0.95) for shift in (0, 0.02, 0.04, 0.06, 0.08, 0.1)]
    assert found([*frames, pictures[10]], [0, 1, 3, 2, 60, np.nan, 2], [1, 1, 1, 2, 1, 1, 1]).bursts == [[0, 1, 2]]
    assert found(frames[:2], [0, 1], camera=[0, 0]).bursts == []


def test_frames_from_a_tripod_are_no_family_but_a_copy_with_the_same_time_is(pictures):
    pair = [pictures[0], saved(pictures[0])]
    assert found(pair, [10, 11]) == Candidates([], [[0, 1]], [])
    assert found(pair, [10, 10]).families == [[0, 1]]


def test_thousands_of_identical_or_blank_pictures_take_few_comparisons(pictures, monkeypatch):
    compared, look_the_same = [], near_duplicates._look_the_same
    monkeypatch.setattr(near_duplicates, "_look_the_same", lambda a, b: compared.append(len(a)) or look_the_same(a, b))
    prints = as_prints([pictures[0], Image.new("RGB", (8, 8))]).repeat(5000, axis=0)
    assert candidates(prints, np.ones(10_000), np.zeros(10_000), np.zeros(10_000, int)).families == [[*range(5000)]]
    assert sum(compared) <= 3 * 5000


@pytest.mark.parametrize("count", [0, 1, 2])
def test_the_smallest_collections_have_no_candidates(pictures, count):
    assert found(pictures[:count]) == Candidates([], [], [])
