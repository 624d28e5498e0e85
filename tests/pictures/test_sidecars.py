"""Which sidecar is whose, and what it says. Most pictures are never opened here, so they are empty."""

import json
import os
import unicodedata

import pytest

from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.rules import Rules
from pibe_mcp.pictures.sidecars import icloud_tables, takeout_json
from pibe_mcp.pictures.sidecars.beside import DELETED, HIDDEN
from pibe_mcp.pictures.sidecars.reading import Surroundings
from pibe_mcp.pictures.sidecars.takeout_folders import is_year_folder
from pibe_mcp.pictures.walk import walk
from tests.pictures.samples import bag, details, movie, takeout, write, xmp
from tests.scanning.libraries import jpeg

YEAR = "Takeout/Google Fotos/Fotos von 2018"
LONG = "Summer_party_by_the_lake_with_everyone_who_came"
JULY = "Tuesday July 4,2017 1:05 PM GMT"


@pytest.fixture
def described(tmp_path_factory):
    """Writes the files, and describes one of them, which says `own` itself."""

    def described(name, files, own=Metadata(), root=""):  # noqa: B008
        folder = write(tmp_path_factory.mktemp("library"), {name: b""} | files)
        found = walk([str(folder / root)], Rules({}))
        return Surroundings(str(folder / name), found.sidecars.of(str(folder / name))).describe(own)

    return described


def companions(description):
    return sorted(os.path.basename(each.path) for each in description.companions if each.kind != "list")


def faults(description):
    return [f"{os.path.basename(path)}: {reason}" for path, reason in description.faults]


@pytest.mark.parametrize(
    ("picture", "sidecar", "title"),
    [
        ("a.JPG", "a.JPG.json", "a.JPG"),
        ("a.jpg", "a.json", "a.jpg"),
        ("a.jpg", "a.jpg.supplemental-metadata.json", "a.jpg"),
        ("a.jpg", "a.jpg.supplemental-me.json", "a.jpg"),
        ("a.jpg", "a.jpg..json", "a.jpg"),
        ("a(2).jpg", "a.jpg(2).json", "a.jpg"),
        ("a(2).jpg", "a.jpg.suppl(2).json", "a.jpg"),
        ("a(2).jpg", "a(2).jpg.supplemental-metadata.json", "a(2).jpg"),
        ("Mail(3).jpg", "Mail.supplemental-metadata(3).json", "Mail"),
        ("Bo_s cat.jpg", "Bo's cat.jpg.json", "Bo's cat.jpg"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json", f"{LONG}_along.jpg"),
        (f"{LONG}(7).jpg", f"{LONG[:46]}(7).json", f"{LONG}_along.jpg"),
        (f"{LONG[:43]}.jpeg", f"{LONG[:43]}.jp.json", f"{LONG[:43]}.jpeg"),
        ("湖" * 20 + ".jpg", "湖" * 15 + ".json", "湖" * 20 + ".jpg"),
        ("a-edited.jpg", "a.HEIC.supplemental-metadata.json", "a.HEIC"),
        ("a-bearbeitet(1).jpg", "a.jpg.supplemental-metadata(1).json", "a.jpg"),
        ("a(1)-bewerkt.jpg", "a.jpg(1).json", "a.jpg"),
        (unicodedata.normalize("NFD", "été-modifié.jpg"), "été.jpg.json", "été.jpg"),
        ("a-ha editado.jpg", "a.jpg.json", "a.jpg"),
        ("a-編集済み.jpg", "a.jpg.json", "a.jpg"),
        (f"{LONG[:43]}-edi.jpg", f"{LONG[:43]}.jp.json", f"{LONG[:43]}.jpg"),
    ],
)
@pytest.mark.parametrize("part", ["takeout-001", "takeout-002"])
def test_a_takeout_s_json_finds_its_picture_in_any_part(described, picture, sidecar, title, part):
    found = described(f"takeout-001/{YEAR}/{picture}", {f"{part}/{YEAR}/{sidecar}": takeout(title)})
    assert (found.metadata.taken, companions(found)) == ("2018-03-11T12:00:00", [sidecar])


@pytest.mark.parametrize(
    ("picture", "sidecar", "title"),
    [
        ("a(1).jpg", "a.jpg.json", "a.jpg"),
        ("a.jpg", "a.jpg(1).json", "a.jpg"),
        ("a.png", "a.jpg.json", "a.jpg"),
        ("a.png", "a.json", "a.jpg"),
        ("a-edited(1).jpg", "a.jpg.json", "a.jpg"),
        ("party-hats.jpg", "party.jpg.json", "party.jpg"),
        (f"{LONG[:46]}B.jpg", f"{LONG[:46]}.json", f"{LONG[:46]}A.jpg"),
    ],
)
def test_a_json_says_nothing_of_a_picture_with_a_like_name(described, picture, sidecar, title):
    assert described(f"{YEAR}/{picture}", {f"{YEAR}/{sidecar}": takeout(title)}) == (Metadata(), (), ())


def test_names_that_differ_only_past_the_cut_go_by_their_titles(described):
    files = {
        f"{LONG[:46]}.json": takeout(f"{LONG[:46]}A.jpg", "2001-01-05T10:00:00"),
        f"{LONG[:46]}(1).json": takeout(f"{LONG[:46]}B.jpg", "2002-01-05T10:00:00"),
    }
    assert [described(f"{LONG[:46]}{end}.jpg", files).metadata.taken[:4] for end in "AB"] == ["2001", "2002"]


def test_an_unknown_word_means_edited_only_for_a_picture_that_looks_like_the_original(described):
    files = {"a.jpg": jpeg(1), "a-golygwyd.jpg": jpeg(1), "a-invite.jpg": jpeg(2), "b.jpg": jpeg(3)}
    files |= {"b-invite.jpg": jpeg(4), "a.jpg.json": takeout("a.jpg"), "b.jpg.json": takeout("b.jpg")}
    assert described("a-golygwyd.jpg", files).metadata.taken == "2018-03-11T12:00:00"
    assert described("a-invite.jpg", files) == (Metadata(), (), ())


def test_a_json_that_has_its_own_picture_is_not_lent_to_another_export(described):
    files = {f"hers/{YEAR}/a.jpg": b"", f"hers/{YEAR}/a.jpg.json": takeout("a.jpg")}
    assert described(f"his/{YEAR}/a.jpg", files).metadata == Metadata()


def test_a_takeout_fills_in_what_the_file_lacks_and_has_the_later_caption(described):
    place, people = {"latitude": -33.9, "longitude": 18.4}, [{"name": "Zoë"}]
    files = {"a.jpg.json": takeout("a.jpg", description="Cape", geoDataExif=place, people=people, favorited=True)}
    said = {"caption": "Cape", "favourite": True}
    assert described("a.jpg", files).metadata == Metadata(
        "2018-03-11T12:00:00", "+00:00", None, -33.9, 18.4, people=("Zoë",), **said
    )
    own = Metadata("2018-03-11T14:00:00", None, "Acme", 1.0, 2.0, caption="Older", people=("Bo",))
    assert described("a.jpg", files, own).metadata == Metadata(
        "2018-03-11T14:00:00", None, "Acme", 1.0, 2.0, people=("Bo", "Zoë"), **said
    )


def test_the_time_of_the_upload_is_no_date_and_half_a_place_is_no_place(described):
    said = takeout("a.jpg", "1970-01-01T00:00:00", geoData={"latitude": None, "longitude": 18.4})
    assert described("a.jpg", {"a.jpg.json": said}).metadata == Metadata()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "is empty"),
        (takeout("a.jpg")[:-9], "is not valid JSON"),
        ("[" * 2**15, "is not valid JSON"),
        (b'{"title": "caf\xe9"}', "is not valid JSON"),
        (takeout("a.jpg") + " " * 2**20, "is larger than the limit of 1 MB"),
        (
            takeout("a.jpg", photoTakenTime={"timestamp": "1520769600000"}),
            "has a wrong value in photoTakenTime.timestamp",
        ),
        (takeout("a.jpg", geoData={"latitude": "48,85"}), "has a wrong value in geoData.latitude"),
        ("[]", "has none of the fields that Google Takeout writes"),
    ],
    ids=["empty", "cut off", "deep", "not UTF-8", "huge", "milliseconds", "comma", "a list"],
)
def test_a_bad_json_is_reported_and_the_xmp_still_counts(described, monkeypatch, content, reason):
    monkeypatch.setattr(takeout_json, "MAX_BYTES", 2**20)
    found = described("a.jpg", {"a.jpg.supplemental-metadata.json": content, "a.xmp": xmp(attributes='xap:Rating="2"')})
    assert found.metadata == Metadata(rating=2)
    assert faults(found) == [f"a.jpg.supplemental-metadata.json: the sidecar {reason}"]


def test_a_data_set_s_json_and_tables_say_nothing(described):
    files = {
        "set/photos/a.json": '{"shapes": [], "title": "a", "description": "boxes"}',
        "set/photos/metadata.json": '{"title": "My data set"}',
        "set/photos/labels.csv": "img_name,deleted\na.jpg,yes",
        "set/photos/list.csv": "images\na.jpg",
    }
    found = described("set/photos/a.jpg", files)
    assert (found.metadata, companions(found), found.faults) == (Metadata(), ["a.json"], ())


@pytest.mark.parametrize(
    ("folder", "files", "albums"),
    [
        ("Rome_ 2019", {"metadata.json": {"title": "Rome: 2019"}}, ("Rome: 2019",)),
        ("Été", {"métadonnées.json": {"title": "Été"}, "shared_album_comments.json": []}, ("Été",)),
        ("Old", {"data.json": {"albumData": {"title": "Older"}}}, ("Older",)),
        ("Trash", {"metadata.json": {"title": "Trash"}}, ("Trash",)),
        ("Beach", {}, ("Beach",)),
        ("Untitled(1)", {"metadata.json": {"title": ""}}, ()),
        ("Photos de 2019", {"métadonnées.json": {"title": "Photos de 2019"}}, ()),
        ("2013-05-01 #2", {"metadata.json": {"title": "2013-05-01 #2"}}, ()),
        ("2013-05-01", {"metadata.json": {"albumData": {"title": "2013-05-01"}}}, ()),
        ("2019-06-10", {"metadata.json": {"title": "2019-06-10"}}, ("2019-06-10",)),
        ("Fotos 2018", {"metadata.json": {"title": "Fotos 2018"}}, ("Fotos 2018",)),
        ("Lluniau o 2019", {}, ()),
        ("Archiv", {}, ()),
    ],
)
def test_a_takeout_s_folder_is_an_album_by_its_real_title(described, folder, files, albums):
    files = {f"2/Takeout/Google Fotos/{folder}/{name}": json.dumps(content) for name, content in files.items()}
    files[f"1/Takeout/Google Fotos/{folder}/a.jpg.json"] = takeout("a.jpg")
    found = described(f"1/Takeout/Google Fotos/{folder}/a.jpg", files).metadata
    assert (found.albums, found.left_out) == (albums, None)


def test_year_folders_are_told_from_albums():
    years = [
        "Photos from 2019",
        "Foto's uit 2019",
        "Zdjęcia z 2019 r.",
        "Фото за 2019 г.",
        "2019 年の写真",
        "2019년의 사진",
    ]
    albums = [
        "Wedding photos 2019",
        "Fotos von Oma 2019",
        "Photoshoot 2019",
        "Photos from Rome",
        "Photos 2018-2019",
        "2019",
    ]
    assert [name for name in (*years, *albums) if is_year_folder(name)] == years


@pytest.mark.parametrize(
    ("picture", "files", "reason"),
    [
        ("Sbwriel/a.jpg", {"Sbwriel/a.jpg.json": takeout("a.jpg", trashed=True)}, DELETED),
        ("x/a-edited.jpg", {"x/a.jpg.json": takeout("a.jpg", trashed=True)}, DELETED),
        ("x/a.jpg", {"x/a.jpg.json": takeout("a.jpg", inLockedFolder=True)}, HIDDEN),
        ("x/a.jpg", {"x/a.jpg.json": takeout("a.jpg", archived=True)}, None),
        ("Takeout/Google Fotos/Papierkorb/a.jpg", {}, DELETED),
        ("iCloud-bilder Del 2 av 6/Recently Deleted/a.jpg", {}, DELETED),
        ("x/Recently Deleted/a.jpg", {"x/Photos/Photo Details.csv": details()}, DELETED),
        ("x/a.jpg", {"x/Fotodetails.csv": details(("a.jpg", JULY, "deleted"))}, DELETED),
        ("x/a.jpg", {"x/Photo Details-1.csv": details(("a.jpg", JULY, "hidden"))}, HIDDEN),
        ("x/Photos/a.jpg", {"x/Albums/Hidden.csv": "imgName\na.jpg"}, HIDDEN),
        ("x/a.jpg", {"x/Photo Details.csv": details(("a.jpg", JULY, "deleted"), ("a.jpg", JULY))}, None),
        ("x/Photos/a.jpg", {"x/Albums/Ausgeblendet.csv": "Images\na.jpg"}, HIDDEN),
        ("x/Photos/a.jpg", {"x/Albums/Zuletzt gelöscht.csv": "Images\na.jpg"}, DELETED),
        ("x/Photos/a.jpg", {"x/Albums/RecentlyDeleted.csv": "Images\na.jpg", "x/Recently Deleted/a.jpg": b""}, None),
        ("x/a.jpg", {"x/Photo Details.csv": details(("a.jpg", JULY), ("a.jpg", JULY, "hidden"))}, HIDDEN),
        ("Part 1/Photos/a.jpg", {"Part 1/Albums/Hidden.csv": "Images\na.jpg", "Part 2/Photos/a.jpg": b"b"}, HIDDEN),
        ("Google Фото/Корзина/a.jpg", {}, DELETED),
        ("takeout_boxes/google_images/trash/a.jpg", {}, None),
        ("Old/Recently Deleted/a.jpg", {}, None),
    ],
)
def test_what_an_export_has_out_of_sight(described, picture, files, reason):
    assert described(picture, files).metadata.left_out == reason


def test_a_trash_that_is_named_to_be_scanned_is_not_left_out(described):
    trash = "iCloud Photos Part 1 of 1/Recently Deleted"
    assert described(f"{trash}/a.jpg", {}, root=trash).metadata.left_out is None


def test_icloud_s_albums_reach_into_every_part_and_a_repeated_name_is_not_guessed(described):
    one, two = "iCloud Fotos Teil 1 von 2", "iCloud Fotos Teil 2 von 2"
    files = {
        f"{one}/Photos/Photo Details.csv": details(("b.jpg", "Monday January 6,2020 12:00 AM GMT")),
        f"{one}/Photos/b.jpg": b"another",
        f"{one}/Albums/Sommer.csv": "Images\nA, a.JPG\nb.jpg",
        f"{one}/Albums/Favorites.csv": 'imgName\n"A, a.JPG"',
        f"{one}/Memories/On this day.csv": "imageName\nA, a.JPG",
        f"{two}/Photos/Photo Details.csv": details(("b.jpg", JULY)),
        f"{two}/Photos/b.jpg": b"",
    }
    assert described(f"{two}/Photos/A, a.JPG", files).metadata == Metadata(favourite=True, albums=("Sommer",))
    assert described(f"{one}/Photos/b.jpg", files).metadata == Metadata("2020-01-06T00:00:00", "+00:00")
    found = described(f"{two}/Photos/b.jpg", files)
    assert found.metadata == Metadata("2017-07-04T13:05:00", "+00:00")
    assert "Sommer.csv: the sidecar names a file that is in several parts" in faults(found)[0]
    assert described("Canon/b.jpg", files).metadata == Metadata()


@pytest.mark.parametrize(
    ("title", "said"),
    [
        ("Sommer-1", Metadata(albums=("Sommer",))),
        ("Sommer-19", Metadata(albums=("Sommer-19",))),
        ("Tag-1", Metadata(albums=("Tag-1",))),
        ("Favoriten", Metadata(favourite=True)),
    ],
)
def test_an_icloud_list_may_go_on_from_another_or_be_a_mark(described, title, said):
    files = {"x/Albums/Sommer.csv": "Images\nb.jpg", f"x/Albums/{title}.csv": "Images\na.jpg"}
    assert described("x/Photos/a.jpg", files).metadata == said


TABLE = details(("b.jpg", JULY), ("a.jpg", JULY, "favorite"))


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ("\ufeff" + TABLE, None),
        ("My photos\n\n" + TABLE.replace(",", ";").replace("4;2017", "4,2017").replace("yes", "TRUE"), None),
        (TABLE.replace(" PM", "\u202fPM").replace("imgName", '"IMG NAME"'), None),
        (TABLE.replace(JULY, "04/07/2017 13:05", 1), "has a wrong value for originalCreationDate in line 2"),
        (TABLE.replace("no", "nein", 1), "has a wrong value for favorite in line 2"),
        (TABLE.replace('"', "", 2), "has more cells than headings in line 2"),
        (TABLE + '\nc.jpg,"', "is not valid CSV from line 4 on"),
    ],
    ids=["BOM", "a spreadsheet's", "spellings", "date", "flag", "no quotes", "cut off"],
)
def test_a_table_is_read_as_it_may_have_been_saved_and_a_bad_line_costs_only_itself(described, table, reason):
    found = described("a.jpg", {"Photo Details.csv": table})
    assert found.metadata == Metadata("2017-07-04T13:05:00", "+00:00", favourite=True)
    assert faults(found) == ([f"Photo Details.csv: the sidecar {reason}"] if reason else [])


@pytest.mark.parametrize("table", [TABLE.encode("utf-16"), "name,date\na.jpg,", TABLE + "\n" * 2**20], ids=range(3))
def test_a_table_that_cannot_be_read_is_reported(described, monkeypatch, table):
    monkeypatch.setattr(icloud_tables, "MAX_BYTES", 2**20)
    found = described("a.jpg", {"Photo Details.csv": table})
    assert (found.metadata, len(found.faults)) == (Metadata(), 1)


@pytest.mark.parametrize(
    ("said", "namesake", "owners"),
    [
        ('ps:SidecarForExtension="NEF"', "a.nef", ["a.nef"]),
        ('ps:SidecarForExtension="JPEG"', "a.nef", ["a.jpg"]),
        ('crs:RawFileName="A.CR2"', "a.png", []),
        ("", "a.dng", ["a.dng"]),
        ("", "a.heic", ["a.jpg", "a.heic"]),
        ('ps:DateCreated="2023-08-09T18:00:00"', "a.png", ["a.jpg"]),
        ('ps:SidecarForExtension="nef" exif:DateTimeOriginal="2023-08-09T18:00:00"', "a.nef", ["a.jpg", "a.nef"]),
    ],
)
def test_a_sidecar_belongs_to_the_file_that_it_names(described, said, namesake, owners):
    shots = {"a.jpg": "2023-08-09T18:00:00", namesake: "2015-02-03T10:00:00"}
    files = dict.fromkeys(shots, b"") | {"a.xmp": xmp(bag("dc:subject", "snow"), said)}
    found = {name: described(name, files, Metadata(shot, shot=shot)) for name, shot in shots.items()}
    assert [name for name in shots if found[name].metadata.keywords] == owners
    assert [name for name in shots if found[name].companions] == owners


@pytest.mark.parametrize(
    ("other", "year"), [("a.psd", "2023"), ("a.avi", "2023"), ("a.mov", "2015"), ("a.txt", "2015")]
)
def test_a_sidecar_that_may_be_another_file_s_does_not_redate_a_picture(described, other, year):
    files, shot = {other: b"", "a.xmp": xmp(attributes='ps:DateCreated="2015-02-03"')}, "2023-08-09T18:00:00"
    assert described("a.jpg", files, Metadata(shot, shot=shot)).metadata.taken[:4] == year


def test_two_programs_sidecars_are_both_read(described):
    files = {"a.xmp": xmp(bag("dc:subject", "snow"), 'xap:Rating="1"'), "a.nef.xmp": xmp(attributes='xap:Rating="5"')}
    assert described("a.nef", files).metadata == Metadata(keywords=("snow",), rating=5)


@pytest.mark.parametrize(
    ("picture", "others"),
    [
        ("IMG_0001.HEIC", ["IMG_0001.AAE", "IMG_0001.MOV", "IMG_O0001.AAE"]),
        ("IMG_0001.HEIC", ["IMG_0001_HEVC.MOV"]),
        ("IMG_0001(1).jpg", ["IMG_0001(1).MP4"]),
        ("PXL_1.MP.jpg", ["PXL_1.MP"]),
    ],
)
def test_a_live_photo_s_video_and_its_edits_go_with_it(described, picture, others):
    assert companions(described(picture, dict.fromkeys([*others, "IMG_0002.MOV"], movie(3)))) == others


def test_a_long_video_only_shares_the_name(described):
    assert companions(described("IMG_0001.JPG", {"IMG_0001.MOV": movie(95)})) == []
