"""`browse by`, `where.place` and the refs of groups, on real files."""

import asyncio
import base64
import csv
import io
import re
import shutil

import pytest
from mcp import Client

from pibe_mcp.errors import PibeError
from pibe_mcp.server.server import build
from pibe_mcp.service import page
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.groups import as_seen
from tests import samples
from tests.state import create, refs, state

pytestmark = pytest.mark.anyio

BERLIN, LISBON, SINTRA = (52.52, 13.40), (38.71, -9.13), (38.7975, -9.3906)
PARIS, TEXAS, TOKYO = (48.8867, 2.3431), (33.6609, -95.5555), (35.6595, 139.7005)
YEAR = {"since": "2019", "until": "2019"}
MAY, NEW_YEAR = "Lisbon, 3–7 May 2019", "Paris, 30 Dec 2019 – 2 Jan 2020"
# Folder, day, place and people.
PHOTOS = [
    *(("home", f"2019-{month:02}-15", BERLIN, ["Zoë Lee"]) for month in range(1, 13)),
    *(("may", f"2019-05-0{day}", LISBON, ["zoë lee", "Sam"]) for day in (3, 4, 7)),
    ("may", "2019-05-05", None, []),
    ("may", "2019-05-06", SINTRA, []),
    *(("winter", day, PARIS, []) for day in ("2019-12-30", "2019-12-31", "2020-01-01", "2020-01-02")),
    *(("secret", f"2020-04-0{day}", TOKYO, ["Quentin"]) for day in (1, 2)),
    ("texas", "2020-08-01", TEXAS, []),
    ("scans", None, None, []),
]


def write(path, seed, day, place, people=()):
    samples.save(path, samples.picture(seed), taken=day and f"{day}T12:00:00")
    where = ""
    if place:
        north, east = (
            f"{int(abs(x))},{abs(x) % 1 * 60:.4f}{sides[x < 0]}" for x, sides in zip(place, ("NS", "EW"), strict=True)
        )
        where = f'e:GPSLatitude="{north}" e:GPSLongitude="{east}"'
    names = "".join(f"<r:li>{name}</r:li>" for name in people)
    path.with_suffix(".xmp").write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<r:Description xmlns:e="http://ns.adobe.com/exif/1.0/" xmlns:i="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" '
        f"{where}><i:PersonInImage><r:Bag>{names}</r:Bag></i:PersonInImage></r:Description></r:RDF></x:xmpmeta>",
        "utf-8",
    )


async def scanned(folder):
    for seed, (name, *facts) in enumerate(PHOTOS):
        write(folder / "photos" / name / f"{seed}.jpg", seed, *facts)
    async with Pibe.open(folder / "collection") as pibe:
        await pibe.scan(folder / "photos", descriptor="color")
    return folder


@pytest.fixture(scope="module")
def travelled(tmp_path_factory):
    return asyncio.run(scanned(tmp_path_factory.mktemp("travelled")))


@pytest.fixture
async def pibe(travelled, tmp_path):
    async with Pibe.open(shutil.copytree(travelled / "collection", tmp_path / "collection")) as opened:
        yield opened


@pytest.fixture
async def own(tmp_path):
    """Over photos that a test may change."""
    async with Pibe.open(await scanned(tmp_path) / "collection") as opened:
        yield opened


def counts(reply, kind=None):
    return {tile["name"]: tile["count"] for tile in reply.facts["tiles"] if kind in (None, tile["section"])}


def ref(reply, name):
    (found,) = (tile["ref"] for tile in reply.facts["tiles"] if tile["name"] == name)
    return found


async def opened(pibe, reply, name, **arguments):
    return await pibe.call("browse", cluster=ref(reply, name), **arguments)


async def matches(pibe, **where):
    return (await pibe.call("browse", where=where, subtree=True)).facts["total"]


async def test_years_open_into_months_and_trips_then_occasions_then_images(pibe):
    years = await pibe.call("browse", by="date")
    assert counts(years) == {"2019": 19, "2020": 5, "Undated": 1}
    year = await opened(pibe, years, "2019")
    assert counts(year, "trip") == {MAY: 5, NEW_YEAR: 4} and len(counts(year, "month")) == 12
    assert "2 images from outside the period" in year.text
    may = await opened(pibe, year, "May 2019")
    assert counts(may) == {MAY: 5, "Berlin, 15 May 2019": 1}
    assert may.facts["periods"][0] == {
        "ref": ref(may, MAY),
        "first": "2019-05-03T12:00:00",
        "last": "2019-05-07T12:00:00",
    }
    assert counts(await opened(pibe, year, "December 2019"), "trip") == {NEW_YEAR: 4}
    trip = await opened(pibe, may, MAY)
    assert [tile["taken"][:10] for tile in trip.facts["tiles"]] == [f"2019-05-0{day}" for day in range(3, 8)]
    assert list(counts(await opened(pibe, may, MAY, by="date")))[2:4] == ["5 May 2019", "Sintra, 6 May 2019"]
    assert (await opened(pibe, years, "2019", subtree=True)).facts["total"] == 19


async def test_an_album_of_each_trip_is_one_browse_and_one_preview(pibe):
    async with Client(build(pibe.collection)) as client:
        year = await client.call_tool("browse", {"by": "date", "where": YEAR})
        (line,) = (line for line in year.content[0].text.splitlines() if line.startswith("Trips:"))
        actions = [create(name, [group]) for group, name in re.findall(r"(s\d+\.\d+) “(.*?)”", line)]
        preview = await client.call_tool("preview", {"actions": actions})
        await client.call_tool("commit", {"preview": preview.meta["pibe"]["preview"]})
    assert {name: len(images) for name, images in (await state(pibe)).albums().items()} == {MAY: 5, NEW_YEAR: 4}


async def test_a_filter_or_a_cluster_narrows_the_groups_and_a_day_cuts_a_trip(pibe):
    sams = await pibe.call("browse", by="date", where={"person": "Sam", **YEAR})
    assert counts(sams, "trip") == {MAY: 3}
    assert (
        counts(await pibe.call("browse", by="date", where={"since": "2019-05-06", "until": "2019-05-07"})).popitem()[1]
        == 2
    )
    await pibe.change(create("Abroad", [], where={"place": "France"}))
    assert counts(await pibe.call("browse", cluster="Abroad", by="date")) == {NEW_YEAR: 4}
    for by in ("date", "place", "person"):
        assert "Nothing to show" in (await pibe.call("browse", by=by, where={"camera": "none"})).text


async def test_places_go_from_countries_to_towns_and_skip_a_level_with_one_choice(pibe):
    world = await pibe.call("browse", by="place")
    expected = {"Germany": 12, "France": 4, "Portugal": 4, "Japan": 2, "United States": 1, "No location": 2}
    assert list(counts(world).items()) == list(expected.items())
    assert counts(await opened(pibe, world, "Portugal"), "town") == {"Lisbon": 3, "Sintra": 1}
    second = await pibe.call("browse", by="place", limit=4, page=2)
    assert (await pibe.call("browse", cluster=second.facts["sheet"])).facts["total"] == 3


async def test_an_image_is_in_the_group_of_everyone_in_it(pibe):
    people = await pibe.call("browse", by="person")
    assert counts(people) == {"Zoë Lee": 15, "Sam": 3, "Quentin": 2, "Nobody named": 8}
    assert counts(await opened(pibe, people, "Sam", by="place")) == {"Lisbon": 3}
    await pibe.change({"do": "tag", "tag": "All", "images": [people.facts["sheet"]]})
    assert await matches(pibe, tag="All") == len(PHOTOS)


async def test_where_takes_a_place_and_lists_the_choices_of_an_ambiguous_one(pibe):
    names = ("lisboa", "Portugal", "paris, texas", "Atlantis")
    assert [await matches(pibe, place=name) for name in names] == [3, 4, 1, 0]
    assert "“Lisbon (region), Portugal”" in (await pibe.call("browse", where={"place": "Lisbon"})).text
    assert (await pibe.call("browse", where={"place": "Shibuya"})).facts["place"]["label"] == "Tokyo, Japan"
    assert "No image is in a town" in (await pibe.call("browse", where={"place": "Atlantis"})).text
    with pytest.raises(
        PibeError, match=r"“Paris, Île-de-France, France” \(4 images\), “Paris, Texas, United States”|Texas.*France"
    ):
        await matches(pibe, place="Paris")


async def test_a_group_is_searched_exported_and_ordered(pibe, tmp_path):
    trip = ref(await pibe.call("browse", by="date", where=YEAR), MAY)
    images = refs(await pibe.call("browse", cluster=trip))
    assert set(refs(await pibe.call("search", like=images[:1], within=trip))) == set(images)
    await pibe.write(table := io.StringIO(), format="csv", cluster=trip)
    assert {row[0] for row in list(csv.reader(table.getvalue().splitlines()))[1:]} == set(images)
    await pibe.call("export", format="copies", cluster=trip, to=str(tmp_path / "out"))
    assert len(list((tmp_path / "out").rglob("*.jpg"))) == 5
    await pibe.change({"do": "order", "tag": "Book", "images": [trip]})
    assert refs(await pibe.call("browse", where={"tag": "Book"})) == images


async def test_what_a_group_cannot_do_is_refused_with_a_way_on(pibe):
    sheet = (await pibe.call("browse", by="date")).facts["sheet"]
    for tool, arguments, words in [
        ("browse", {"cluster": f"{sheet}.9"}, "has no group 9"),
        ("browse", {"cluster": "s99.1"}, "no sheet"),
        ("browse", {"sheet": sheet, "point": [5, 5]}, "no horizontal step"),
        ("browse", {"by": "date", "subtree": True}, "one or the other"),
        ("export", {"format": "json", "cluster": f"{sheet}.1"}, "takes no group"),
        ("preview", {"actions": [{"do": "rename", "cluster": f"{sheet}.1", "name": "A"}]}, "Make an album"),
    ]:
        with pytest.raises(PibeError, match=words):
            await pibe.call(tool, **arguments)


async def test_a_read_only_server_keeps_its_own_groups_beside_a_writer(pibe, tmp_path):
    async with Pibe.open(tmp_path / "collection", read_only=True) as reader:
        people, years = await reader.call("browse", by="person"), await pibe.call("browse", by="date")
        assert people.facts["sheet"] == years.facts["sheet"]
        assert (await opened(reader, people, "Sam")).facts["total"] == 3


async def test_a_storyboard_draws_a_sheet_of_groups_as_it_was_seen(pibe, tmp_path):
    seen = await pibe.call("browse", by="place")
    await pibe.storyboard(pibe.collection.trail.sessions()[0][0], tmp_path / "story.html")
    assert base64.b64encode(seen.jpeg).decode() in (tmp_path / "story.html").read_text("utf-8")


async def test_the_page_gets_groups_that_fit_its_canvas(pibe):
    question = {"ask": "browse", "arguments": {"by": "date", "where": YEAR}, "canvas": {"width": 400}}
    answer = await page.answer(pibe.collection, "me", "key", question)
    assert len(answer["tiles"]) == 14 and all(tile["box"][0] + tile["box"][2] <= 400 for tile in answer["tiles"])
    assert base64.b64decode(answer["pictures"][answer["tiles"][0]["image"]]).startswith(b"\xff\xd8")


async def test_a_split_by_date_has_the_occasions_and_names_of_browse(pibe):
    await pibe.change({"do": "split", "cluster": "c0", "by": "date"})
    albums = {name: len(images) for name, images in (await state(pibe)).albums().items()}
    assert len(albums) == 16 and {MAY: 5, NEW_YEAR: 4, "Berlin, 15 May 2019": 1}.items() <= albums.items()
    await pibe.change({"do": "split", "cluster": MAY, "by": "date"})
    assert "Sintra, 6 May 2019" in (await state(pibe)).albums()
    await pibe.call("undo")
    await pibe.call("undo")
    await pibe.change({"do": "split", "cluster": "c0", "by": "date", "parts": 2})
    assert sorted(map(len, (await state(pibe)).albums().values())) == [1, 23]


async def test_a_place_follows_its_file_and_a_group_and_a_rule_keep_their_meaning(own, tmp_path):
    photos = tmp_path / "photos"
    write(photos / "texas" / "23.jpg", 23, "2020-08-01", BERLIN)
    await own.scan()
    france = ref(await own.call("browse", by="place"), "France")
    await own.change(create("Paris", [france]), {"do": "collect", "cluster": "Paris", "where": {"place": "Paris"}})
    assert await matches(own, place="Berlin") == 13
    write(photos / "new" / "texas.jpg", 50, "2021-01-01", TEXAS)
    write(photos / "new" / "france.jpg", 51, "2021-02-01", PARIS)
    await own.scan()
    assert (await own.call("browse", cluster=france, subtree=True)).facts["total"] == 4
    assert counts(await own.call("browse", cluster="Paris", by="place")) == {"Paris": 5}


async def test_no_place_or_name_of_an_excluded_file_is_shown_or_kept(own, tmp_path):
    secrets = re.compile("Tokyo|Japan|Quentin")
    sheets = [await own.call("browse", by=by, where={"since": "2020"}) for by in ("date", "place", "person")]
    japan, trail = await opened(own, sheets[1], "Japan"), tmp_path / "collection" / "trail.sqlite"
    await opened(own, japan, "Tokyo")
    await own.call("browse", where={"place": "Tokyo"})
    handles = range(1, 7)
    await own.call("preview", actions=[{"do": "split", "cluster": "c0", "by": "date"}])

    def drawn_again():
        return repr([as_seen(own.collection, handle) for handle in handles])

    assert len(set(secrets.findall(drawn_again()))) == 3 and secrets.search(trail.read_bytes().decode("latin-1"))
    (tmp_path / "photos" / ".pibeignore").write_text("secret/\n")
    for _ in ("hidden", "erased"):
        replies = [await own.call("browse", by=by, where={"since": "2020"}) for by in ("date", "place", "person")]
        replies += [await own.call("browse", cluster=ref(sheets[1], "Japan"), by=by) for by in ("look", "person")]
        assert not secrets.search(repr([reply.facts for reply in replies]) + drawn_again())
        assert replies[-1].facts["total"] == 0
        assert (await own.call("browse", cluster=sheets[1].facts["sheet"])).facts["total"] == 3
        await own.scan()
    assert not secrets.search(trail.read_bytes().decode("latin-1"))
    assert await matches(own, place="Tokyo") == 0


async def test_a_preview_says_which_place_a_name_stands_for(pibe):
    preview = await pibe.call("preview", actions=[create("Hill", [], where={"place": "lisboa"})])
    assert preview.facts["in_place"].startswith("Lisbon") and "stands for all of Lisbon" in preview.text
