"""An exclusion in a Takeout gives nothing of its picture away, lets no picture in, and costs the others nothing."""

import os
import random
from typing import NamedTuple

import pytest

from pibe_mcp.pictures import decode
from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.rules import Rules
from pibe_mcp.pictures.sidecars import takeout_names
from pibe_mcp.pictures.sidecars.beside import DELETED, HIDDEN, Description
from pibe_mcp.pictures.sidecars.reading import Surroundings
from pibe_mcp.pictures.walk import walk
from tests.pictures.samples import details, takeout, write

YEAR = "Takeout/Google Photos/Photos from 2019"
ONE, TWO = (f"takeout-{part}/{YEAR}" for part in (1, 2))
SUPPLEMENT = ".supplemental-metadata"
CUT = "a_long_holiday_name_with_many_many_words_in_it"
MARKS = [{"trashed": True}, {"inLockedFolder": True}]


class Seen(NamedTuple):
    left_out: str | None
    description: Description


def seen(root, *excluded, patterns=()):
    """By name, what a scan would make of each picture."""
    rules = Rules({"": [str(root / path) for path in excluded], str(root): list(patterns)})
    found = walk([str(root)], rules)
    around = {os.path.basename(path): Surroundings(path, found.sidecars.of(path)) for path in found.files}
    return {name: Seen(each.left_out, each.describe(Metadata())) for name, each in around.items()}


def captions(root, *excluded):
    return {name: each.description.metadata.caption for name, each in seen(root, *excluded).items()}


@pytest.mark.parametrize("name", ["a.jpg({}).json", f"a.jpg{SUPPLEMENT}({{}}).json", "a({}).json"])
def test_numbered_namesakes_keep_their_json(tmp_path, name):
    files = dict.fromkeys(["a.jpg", "a(1).jpg", "a(2).jpg"], b"") | {name.replace("({})", ""): takeout("a.jpg")}
    files[name.format(1)] = takeout("a.jpg", description="Own")
    files[name.format(2)] = takeout("a.jpg", inLockedFolder=True)
    found = seen(write(tmp_path, files), "a.jpg")
    assert (found["a(1).jpg"].description.metadata.caption, found["a(2).jpg"].left_out) == ("Own", HIDDEN)


@pytest.mark.parametrize("edit", ["a-edited.jpg", "a-golygwyd.jpg"])
@pytest.mark.parametrize(("mark", "reason"), [*zip(MARKS, [DELETED, HIDDEN], strict=True), ({}, None)])
def test_an_edit_stays_out_with_its_excluded_original_which_is_not_opened(tmp_path, monkeypatch, edit, mark, reason):
    monkeypatch.delattr(decode, "decode")
    write(tmp_path, {"a.jpg": b"", edit: b"", "a.jpg.json": takeout("a.jpg", description="Secret", **mark)})
    assert seen(tmp_path, "a.jpg") == {edit: Seen(reason, Description(Metadata()))}


@pytest.mark.parametrize("excluded", [ONE, "takeout-1", f"{ONE}/a.jpg.json"])
@pytest.mark.parametrize(("mark", "reason"), [*zip(MARKS, [DELETED, HIDDEN], strict=True), ({}, None)])
def test_an_excluded_json_keeps_its_photo_out_and_says_nothing_else(tmp_path, excluded, mark, reason):
    files = {f"{TWO}/a.jpg": b"", f"{TWO}/a-edited.jpg": b""}
    write(tmp_path, files | {f"{ONE}/a.jpg.json": takeout("a.jpg", description="Secret", **mark)})
    assert seen(tmp_path, excluded) == dict.fromkeys(["a.jpg", "a-edited.jpg"], Seen(reason, Description(Metadata())))


def test_an_edit_stays_out_when_a_pattern_excludes_its_locked_original_and_the_json(tmp_path):
    write(tmp_path, {"a.jpg": b"", "a-edited.jpg": b"", "a.jpg.json": takeout("a.jpg", inLockedFolder=True)})
    assert seen(tmp_path, "a.jpg", "a.jpg.json")["a-edited.jpg"].left_out == HIDDEN


def test_the_mark_of_a_namesake_in_an_excluded_part_keeps_no_other_photo_out(tmp_path):
    files = {f"{ONE}/a.jpg": b"", f"{ONE}/a.jpg.json": takeout("a.jpg", trashed=True), f"{TWO}/a.jpg": b""}
    assert seen(write(tmp_path, files), "takeout-1")["a.jpg"].left_out is None


def test_a_clip_stays_with_its_picture_in_an_excluded_part(tmp_path):
    write(tmp_path, {f"{ONE}/a.jpg": b"", f"{TWO}/a.mp4": b"", f"{TWO}/b.mp4": b""})
    found = walk([str(tmp_path)], Rules({"": [str(tmp_path / "takeout-1")]}))
    assert [Surroundings(path, found.sidecars.of(path)).is_live_clip for path in found.files] == [True, False]


def test_a_video_keeps_its_own_json_beside_an_excluded_picture(tmp_path):
    write(tmp_path, {"a.jpg": b"", "a.mp4": b"", "a.mp4.json": takeout("a.mp4", trashed=True)})
    assert seen(tmp_path, "a.jpg")["a.mp4"].left_out == DELETED


def test_another_program_s_json_stays_with_its_picture_when_a_variant_is_excluded(tmp_path):
    write(tmp_path, {"a.jpg": b"", "a-crop.jpg": b"", "a.json": "{}"})
    assert seen(tmp_path, "a-crop.jpg") == {"a.jpg": seen(tmp_path)["a.jpg"]}


def test_a_json_without_a_title_goes_to_nobody_if_an_excluded_name_may_have_been_cut_to_it(tmp_path):
    write(tmp_path, {f"{CUT}.jpg": b"", f"{CUT}2.jpg": b"", f"{CUT}.json": takeout(f"{CUT}2.jpg")[:-9]})
    assert seen(tmp_path, f"{CUT}2.jpg")[f"{CUT}.jpg"].description == Description(Metadata())


@pytest.mark.parametrize("excluded", [ONE, os.path.dirname(ONE), "takeout-1/Takeout", "takeout-1"])
def test_a_json_without_its_picture_lends_nothing_while_its_folder_is_excluded_in_another_part(tmp_path, excluded):
    files = dict.fromkeys([f"{ONE}/a.jpg", f"{TWO}/a-edited.jpg", f"{TWO}/b.jpg", f"{TWO}/b-edited.jpg"], b"")
    files |= {f"{TWO}/{name}.jpg.json": takeout(f"{name}.jpg", description=name) for name in "ab"}
    rome = "takeout-2/Takeout/Google Photos/Rome"
    files |= {f"{rome}/c-edited.jpg": b"", f"{rome}/c.jpg.json": takeout("c.jpg", description="c")}
    expected = {"a-edited.jpg": None, "b.jpg": "b", "b-edited.jpg": "b", "c-edited.jpg": "c"}
    assert captions(write(tmp_path, files), excluded) == expected


def test_an_excluded_folder_that_is_no_part_of_the_export_costs_an_edit_nothing(tmp_path):
    files = {"private/x.jpg": b"", f"{ONE}/a-edited.jpg": b"", f"{ONE}/a.jpg.json": takeout("a.jpg", description="a")}
    assert captions(write(tmp_path, files), "private") == {"a-edited.jpg": "a"}


def test_an_excluded_picture_s_row_in_icloud_s_table_goes_to_no_namesake(tmp_path):
    one, two = (f"iCloud Photos Part {part} of 2/Photos" for part in (1, 2))
    table = details(("a.jpg", "Tuesday July 4,2017 1:05 PM GMT", "favorite"))
    write(tmp_path, {f"{one}/a.jpg": b"", f"{one}/Photo Details.csv": table, f"{two}/a.jpg": b"another"})
    assert seen(tmp_path, f"{one}/a.jpg")["a.jpg"].description.metadata == Metadata()


@pytest.mark.parametrize("excluded", ["*.csv", "Photo Details*"])
@pytest.mark.parametrize("export", ["iCloud Photos Part 1 of 1", "renamed"])
def test_an_excluded_icloud_table_keeps_photos_out_and_says_nothing_else(tmp_path, export, excluded):
    day = "Tuesday July 4,2017 1:05 PM GMT"
    table = details(("a.jpg", day, "favorite"), ("b.jpg", day, "hidden"), ("c.jpg", day, "deleted"))
    files = {f"Photos/{name}.jpg": b"" for name in "abcd"} | {"Recently Deleted/e.jpg": b""}
    write(tmp_path / export, files | {"Photos/Photo Details.csv": table, "Albums/Hidden-1.csv": "Images\nd.jpg"})
    write(tmp_path / export, {"Albums/Hidden.csv": "Images\n"})
    found = seen(tmp_path, patterns=[excluded])
    assert [found[f"{name}.jpg"].left_out for name in "abcde"] == [None, HIDDEN, DELETED, HIDDEN, DELETED]
    assert [found[f"{name}.jpg"].description for name in "abc"] == [Description(Metadata())] * 3


@pytest.mark.parametrize("excluded", ["Part 1", "Part 1/Albums", "Part 2", "Part 2/Photos", "Part 2/Recently Deleted"])
def test_an_excluded_folder_of_an_icloud_export_changes_no_other_photo_s_fate(tmp_path, excluded):
    lists = {"Hidden": "hidden.jpg", "Recently Deleted": "kept.jpg", "Clinic": "twice.jpg"}
    files = {f"Part 1/Albums/{title}.csv": f"Images\n{name}" for title, name in lists.items()}
    files |= dict.fromkeys(["Part 3/Photos/hidden.jpg", "Part 3/Photos/kept.jpg", "Part 3/Photos/twice.jpg"], b"")
    files |= {"Part 2/Photos/twice.jpg": b"another", "Part 2/Recently Deleted/kept.jpg": b"another"}
    found = seen(
        write(tmp_path, {f"iCloud Photos {path}": data for path, data in files.items()}), f"iCloud Photos {excluded}"
    )
    assert (found["hidden.jpg"].left_out, found["kept.jpg"].left_out) == (HIDDEN, None)
    assert not found["twice.jpg"].description.metadata.albums


@pytest.mark.parametrize("part", ["iCloud Photos Part {}/iCloud Photos", "iCloud Part {0}/iCloud Part {0}", "Part {}"])
@pytest.mark.parametrize("depth", [1, 2])
def test_hidden_photos_stay_out_when_the_part_with_every_table_is_excluded(tmp_path, part, depth):
    one, two = part.format(1), part.format(2)
    files = {f"{two}/{path}.jpg": b"" for path in ("Photos/a", "Photos/b", "Photos/c", "Recently Deleted/d")}
    files |= {f"{one}/Albums/Hidden.csv": "Images\nb.jpg", f"{one}/Photos/e.jpg": b""}
    files[f"{one}/Photos/Photo Details.csv"] = details(("c.jpg", "", "hidden"))
    found = seen(write(tmp_path, files), "/".join(f"{one}/Albums".split("/")[:depth]))
    assert [found[f"{name}.jpg"].left_out for name in "abcd"] == [None, HIDDEN, HIDDEN, DELETED]


def test_an_excluded_table_of_details_is_known_by_its_columns_in_an_export(tmp_path):
    files = {"Fotos/a.jpg": b"", "Fotos/Fotodetails.csv": details(("a.jpg", "", "hidden"))}
    files |= {"Alben/Sommer.csv": "Images\na.jpg", "Zuletzt gelöscht/b.jpg": b""}
    found = seen(write(tmp_path, files), patterns=["*.csv"])
    assert (found["a.jpg"].left_out, found["b.jpg"].left_out) == (HIDDEN, DELETED)


def test_the_work_of_telling_what_is_private_is_linear(tmp_path, monkeypatch):
    def work(count):
        names = [f"{CUT}{number}" for number in range(count)]
        files = {f"{name}.jpg": b"" for name in names}
        files |= {f"{CUT}({number}).json": takeout(f"{name}.jpg") for number, name in enumerate(names)}
        root = write(tmp_path / str(count), files)
        calls.clear()
        assert walk([str(root)], Rules({"": [f"{CUT}*1.jpg"]})).sidecars.states
        return len(calls)

    calls, real = [], takeout_names.Claim
    monkeypatch.setattr(takeout_names, "Claim", lambda *fields: calls.append(1) or real(*fields))
    assert 0 < work(400) <= 4.5 * work(100)


class Photo(NamedTuple):
    path: str
    json: str
    caption: str
    edit: str | None
    # Whether its name and its JSON's title leave no doubt that the two belong together.
    is_plain: bool


TITLES = ["IMG_1", "IMG_12", "Mum's", "Party", "Why?", "v1.2", CUT[:42], CUT[:44], CUT, f"{CUT}A_more", f"{CUT}B_more"]


def layout(rng):
    """The files of one folder in two parts, named as Google names them, and the truth about each photo."""
    supplement, stems = rng.choice(["", SUPPLEMENT]), rng.sample(TITLES, rng.randint(1, 4))
    titles = [rng.choice(stems) + rng.choice([".jpg", ".jpg", ".jpg", ".png", ".HEIC"]) for _ in range(6)]
    files, taken, photos = {}, set(), []

    def add(stem, ending, content=b"", number=0):
        while (name := f"{stem}({number}){ending}" if number else stem + ending) in taken:
            number += 1
        taken.add(name)
        files[path := f"{rng.choice([ONE, TWO])}/{name}"] = content
        return path

    respelt = str.maketrans("'?", "__")
    in_pictures, in_jsons = rng.choice([(respelt, {}), ({}, respelt), ({}, {})])
    # Google's "storage saver" makes a JPEG of a HEIC, and leaves the JSON's name.
    converts = rng.random() < 0.3 and not any(title.endswith(".jpg") for title in titles if title.startswith(CUT[:40]))
    for number, title in enumerate(titles):
        stem, extension = os.path.splitext(title)
        is_converted = converts and extension == ".HEIC" and f"{stem}.jpg" not in titles and len(stem) < 40
        said = takeout(title, description=f"Caption {number}.", **rng.choice([*MARKS, {}, {}, {}]))
        json = add((title.translate(in_jsons) + supplement)[:46], ".json", said)
        path = add(stem.translate(in_pictures)[:47], ".jpg" if is_converted else extension)
        rivals = {other for other in titles if other != title and other[:44] == title[:44]}
        alike = [other for other in rivals if stem.startswith(os.path.splitext(other)[0][:47])]
        is_plain = not rivals or (titles.count(title) == 1 and not alike and len(stem) > len(CUT))
        photos.append(Photo(path, json, f"Caption {number}.", None, is_plain and not is_converted))
    for place, photo in enumerate(photos):
        stem, extension = os.path.splitext(os.path.basename(photo.path))
        # Once the word is cut away, the edit of one of several namesakes can't be told from another photo.
        is_alone = extension != ".HEIC" and [title[:42] for title in titles].count(stem[:42]) == 1
        if rng.random() < 0.4 and (len(stem) < 40 or is_alone):
            edit = add(f"{stem}-edited"[:47], ".jpg" if extension == ".HEIC" else extension)
            photos[place] = photo._replace(edit=edit)
    return files, photos


@pytest.mark.parametrize("seed", range(int(os.environ.get("PIBE_LAYOUTS", "60"))))
def test_no_exclusion_gives_away_lets_in_or_strips(tmp_path, seed):
    files, photos = layout(random.Random(seed))
    before = seen(write(tmp_path, files))
    in_one = [photo for photo in photos if photo.path.startswith(ONE)]
    trials = [(photo.path, [photo]) for photo in photos] + [(photo.edit, []) for photo in photos if photo.edit]
    for excluded, private in [*trials, ("takeout-1", in_one)]:
        after, is_a_part = seen(tmp_path, excluded), excluded == "takeout-1"
        everything = repr([each.description for each in after.values()])
        for photo in private:
            if photo.is_plain or not is_a_part:
                assert photo.caption not in everything and repr(str(tmp_path / photo.json)) not in everything, excluded
        for photo in photos:
            for name in after.keys() & {os.path.basename(path) for path in (photo.path, photo.edit) if path}:
                was = before[name].description
                assert after[name].left_out or not before[name].left_out, (excluded, name)
                # A JSON that is itself excluded describes nothing.
                if is_a_part and any(ONE in companion.path for companion in was.companions):
                    continue
                # An excluded part may have another picture of the same cut.
                is_plain = photo.is_plain and not (is_a_part and CUT in name)
                if is_plain and was.metadata.caption == photo.caption and photo not in private:
                    assert after[name] == before[name], (excluded, name)
