import json

import pytest
from mcp import Client

from pibe_mcp.errors import PibeError
from pibe_mcp.server.server import build
from tests.pictures.samples import details, takeout
from tests.state import create, move

pytestmark = pytest.mark.anyio


def folder(path, seeds, title=None):
    """As Google Takeout writes one. Picture 0 is a favourite."""
    files = {f"{path}/metadata.json": json.dumps({"title": title})} if title else {}
    for seed in seeds:
        files[f"{path}/{seed}.jpg"] = seed
        files[f"{path}/{seed}.jpg.json"] = takeout(f"{seed}.jpg", favorited=seed == 0)
    return files


def export(first="Takeout/Google Photos", second="Takeout/Google Photos", year="Photos from {}"):
    return (
        folder(f"{first}/{year.format(2019)}", range(5))
        | folder(f"{second}/{year.format(2020)}", [5])
        | folder(f"{first}/Coast_ day one", [0, 1], "Coast: day one")
        | folder(f"{second}/Coast_ day one", [2], "Coast: day one")
        | folder(f"{second}/Party 2019", [2, 3], "Party 2019")
    )


FILED = {"Coast: day one": {0, 1}, "Party 2019": {2, 3}}, {"Coast: day one": {2}, "Favourites": {0}}


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"first": "t-1/Takeout/Google Fotos", "second": "t-2/Takeout/Google Fotos", "year": "Fotos von {}"},
        {"first": "Takeout/Picha", "second": "Takeout 2/Picha", "year": "Picha za {}"},
        {"first": "Moved", "second": "Moved"},
    ],
)
async def test_a_takeout_gives_its_albums_by_their_titles_and_nothing_else(library, layout):
    await library.scan(export(**layout) | {"Scans/Old/a.jpg": 9})
    preview = await library.pibe.import_folders()
    assert "In several albums: 1 image" in preview.text and "In none of its albums: 2 images" in preview.text
    assert await library.commit(preview) == (FILED[0] | {"Scans/Old": {9}}, FILED[1])
    with pytest.raises(PibeError, match="change nothing"):
        await library.pibe.import_folders()
    await library.pibe.call("undo")
    assert await library.filed() == ({}, {})


async def test_a_takeout_without_the_json_of_its_pictures_or_of_an_album_still_gives_albums(library):
    top = "Takeout/Google Photos"
    files = {f"{top}/Photos from 2021/{seed}.jpg": seed for seed in range(4)} | {f"{top}/Archive/4.jpg": 4}
    files |= {f"{top}/Lake/0.jpg": 0, f"{top}/Lake/1.jpg": 1, f"{top}/Lake/metadata.json": '{"title": "Lake"}'}
    assert "at least 1 album to import" in (await library.scan(files | {f"{top}/Oslo 2021/2.jpg": 2})).text
    assert await library.commit(await library.pibe.import_folders()) == ({"Lake": {0, 1}, "Oslo 2021": {2}}, {})


async def test_one_album_of_a_takeout_can_be_imported_alone(library):
    await library.scan(export())
    preview = await library.pibe.import_folders([library.folder / "Takeout/Google Photos/Party 2019"])
    assert await library.commit(preview) == ({"Party 2019": {2, 3}}, {})


async def test_a_scan_points_to_the_albums_and_an_assistant_imports_them(library):
    scanned = await library.scan(export() | {"Scans/a.jpg": 9})
    assert "2 albums to import: `pibe import albums" in scanned.text
    async with Client(build(library.pibe.collection)) as client:
        preview = await client.call_tool("preview", {"actions": [{"do": "import_albums"}]})
        await client.call_tool("commit", {"preview": preview.meta["pibe"]["preview"]})
    assert await library.filed() == FILED
    assert "to import" not in (await library.pibe.scan()).text


async def test_a_library_without_an_export_has_no_albums_to_import(library):
    assert "to import" not in (await library.scan({"Scans/a.jpg": 0})).text
    with pytest.raises(PibeError, match="import folders"):
        await library.pibe.change({"do": "import_albums"})


async def test_importing_again_keeps_what_the_user_has_done_since(library):
    await library.scan(export())
    await library.pibe.change({"do": "import_albums"})
    await library.pibe.change(create("Mine", [await library.ref(1)]), move([await library.ref(2)], "Coast: day one"))
    await library.scan(folder("Takeout/Google Photos/Party 2019", [6], "Party 2019"))
    preview = await library.pibe.import_folders()
    assert "Left out 1 image in other albums" in preview.text
    assert (await library.commit(preview))[0] == {"Coast: day one": {0, 2}, "Party 2019": {3, 6}, "Mine": {1}}
    assert (await library.commit(await library.pibe.import_folders(take=True)))[0]["Coast: day one"] == {0, 1, 2}


async def test_an_excluded_album_is_neither_imported_nor_named(library):
    await library.scan(export())
    (library.folder / ".pibeignore").write_text("Party 2019/\n")
    assert "Party" not in (await library.pibe.import_folders()).text
    assert "1 album to import" in (await library.pibe.scan()).text
    preview = await library.pibe.import_folders()
    assert "Party" not in preview.text
    assert await library.commit(preview) == ({"Coast: day one": {0, 1, 2}}, {"Favourites": {0}})


@pytest.mark.parametrize(
    ("first", "second"),
    [("iCloud Photos Part 1 of 2/Photos", "iCloud Photos Part 2 of 2/Photos"), ("Photos", "Photos")],
)
async def test_an_icloud_export_gives_its_albums_and_favourites(library, first, second):
    albums = first.removesuffix("Photos") + "Albums"
    await library.scan(
        {f"{first}/IMG_{seed}.JPG": seed for seed in range(3)}
        | {f"{second}/IMG_3.JPG": 3, f"{second}/IMG_4.JPG": 4}
        | {f"{first}/Photo Details.csv": details(("IMG_1.JPG", "Monday May 1,2017 1:05 PM GMT", "favorite"))}
        | {
            f"{albums}/Summer.csv": "Images\nIMG_0.JPG\nIMG_3.JPG\nIMG_9.MOV\n",
            f"{albums}/Dog.csv": "Images\nIMG_0.JPG",
        }
    )
    filed = await library.commit(await library.pibe.import_folders())
    assert filed == ({"Dog": {0}, "Summer": {3}}, {"Summer": {0}, "Favourites": {1}})
    await library.pibe.call("undo")
    preview = await library.pibe.import_table(library.folder / albums / "Summer.csv")
    assert "passed over: 1 row" in preview.text
    assert await library.commit(preview) == ({"Summer": {0, 3}}, {})


async def test_copies_in_plain_folders_go_to_the_smallest_and_keep_the_others_as_tags(library):
    files = {f"All/{seed}.jpg": seed for seed in range(4)}
    await library.scan(files | {"Trips/0.jpg": 0, "Trips/Rome/0.jpg": 0, "Trips/Rome/1.jpg": 1, "1.jpg": 1})
    assert await library.commit(await library.pibe.import_folders()) == (
        {"All": {2, 3}, "Trips/Rome": {0, 1}},
        {"All": {0, 1}},
    )


async def test_a_picture_in_two_splits_shows_both(library):
    await library.scan({"train/cat/0.jpg": 0, "train/dog/1.jpg": 1, "val/dog/2.jpg": 2, "val/dog/9.jpg": 0})
    albums, tags = await library.commit(await library.pibe.import_folders())
    assert albums == {"train/cat": {0}, "train/dog": {1}, "val/dog": {2}} and tags == {"val/dog": {0}}
