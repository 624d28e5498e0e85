"""Exports keep what the user means: a tag's order, captions, descriptions and rules."""

import csv
import io
import os
import re
from pathlib import Path

import pytest

from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.xmp import with_sidecar
from tests import samples
from tests.state import create, state

pytestmark = pytest.mark.anyio
SEEDS = [30, 2, 17, 5, 11, 24, 0, 13, 8, 21, 3]
CALENDAR = {"tag": "calendar"}
CAPTION = '=1+1 <script>"first" & light'


def describe(text, **subject):
    return {"do": "describe", "text": text, **subject}


@pytest.fixture
async def calendar(own, photos):
    """Eleven images in an order, from two albums and from none. The second has a caption."""
    now = await state(own)
    images = [now.at(photos / samples.FAMILIES[seed % 6] / f"{seed:05}.jpg") for seed in SEEDS]
    await own.change(
        create("Reds", now.in_folder("red")),
        create("Greens", now.in_folder("green")),
        {"do": "order", "tag": "Calendar", "images": images},
        describe(CAPTION, image=images[1]),
        describe("For <b>Anna</b>", cluster="Greens"),
        describe("Lions go in Safari", cluster="c0"),
    )
    return images


async def exported(pibe, format, **arguments):
    return Path((await pibe.call("export", format=format, **arguments)).facts["path"])


async def rows(pibe, **arguments):
    await pibe.write(stream := io.StringIO(newline=""), format="csv", **arguments)
    return list(csv.DictReader(io.StringIO(stream.getvalue(), newline="")))


@pytest.mark.parametrize("format", ["copies", "links"])
async def test_an_ordered_tag_gives_numbered_files_in_one_folder(own, calendar, format):
    out = await exported(own, format, where=CALENDAR)
    names = [f"{place:02} {seed:05}.jpg" for place, seed in enumerate(SEEDS, 1)]
    assert sorted(path.name for path in out.glob("*.jpg")) == names
    captions = [with_sidecar(Metadata(), str(out / f"{name}.xmp")).caption for name in names[:3]]
    assert captions == [None, CAPTION, None]


async def test_a_cluster_leaves_the_numbers_as_they_are_and_a_mere_keyword_comes_last(own, calendar, photos):
    (photos / "red" / "00006.jpg.xmp").write_text(samples.SIDECAR.replace("Ruins", "Calendar"))
    await own.scan()
    out = await exported(own, "copies", cluster="Reds", where=CALENDAR)
    names = sorted(path.name for path in out.glob("*.jpg"))
    assert names == ["01 00030.jpg", "06 00024.jpg", "07 00000.jpg", "08 00006.jpg"]
    assert [row["position"] for row in await rows(own, cluster="Reds", where=CALENDAR)] == ["1", "6", "7", ""]


async def test_the_manifest_has_the_order_and_the_captions_as_they_stood(own, calendar):
    before = (await state(own)).head
    await own.change({"do": "order", "tag": "Calendar", "images": calendar[::-1]}, describe("", image=calendar[1]))
    then, now = await rows(own, where=CALENDAR, at=before), await rows(own, where=CALENDAR)
    assert [(row["id"], row["position"]) for row in then] == [(ref, str(n)) for n, ref in enumerate(calendar, 1)]
    assert [row["id"] for row in now] == calendar[::-1]
    assert then[1]["caption"] == f"'{CAPTION}" and not any(row["caption"] for row in now)


async def test_a_gallery_of_an_ordered_tag_is_one_page_in_that_order(own, calendar):
    out = await exported(own, "gallery", where=CALENDAR)
    (page,) = (path.read_text("utf-8") for path in out.glob("*.html"))
    assert re.findall(r"2021-(\d\d)-10", page) == [f"{seed % 6 + 1:02}" for seed in SEEDS]
    assert "<h1>Calendar</h1>" in page and "<span>=1+1 &lt;script&gt;&quot;first&quot; &amp; light</span>" in page


@pytest.mark.parametrize("cluster", ["c0", "Greens"])
async def test_a_gallery_has_descriptions_and_not_the_standing_note(own, calendar, cluster):
    out = await exported(own, "gallery", cluster=cluster, where={"in_album": True})
    pages = "".join(path.read_text("utf-8") for path in out.glob("*.html"))
    assert '<h1>Greens</h1><p class="about">For &lt;b&gt;Anna&lt;/b&gt;</p>' in pages
    assert pages.count("Anna") == 1 and "Lions" not in pages


async def test_json_has_texts_rules_and_orders_and_nothing_of_an_excluded_image(own, calendar, photos):
    await own.change({"do": "collect", "cluster": "Reds", "where": {"folder": "red"}})
    now = await state(own)
    reds, greens = (now.clusters[now.named(name)] for name in ("Reds", "Greens"))
    assert (now.clusters["c0"]["about"], greens["about"], reds["about"]) == (
        "Lions go in Safari",
        "For <b>Anna</b>",
        None,
    )
    assert (reds["rule"], greens["rule"]) == ({"where": {"folder": "red"}, "learns": False}, None)
    assert now.data["orders"] == {"Calendar": calendar} and now.images[calendar[1]]["caption"] == CAPTION
    assert (await state(own, cluster="Greens")).data["orders"] == {"Calendar": [calendar[1], calendar[8]]}

    (photos / "green" / ".pibeignore").write_text("00002.jpg")
    later = await state(own, at=now.head)
    assert later.data["orders"] == {"Calendar": [calendar[0], *calendar[2:]]} and "light" not in str(later.data)
    assert [row["position"] for row in await rows(own, where=CALENDAR)] == [str(n) for n in range(1, 11)]


async def test_json_and_the_manifest_name_people_place_and_kind_without_coordinates(own, photos):
    path = samples.save(photos / "trip.jpg", samples.picture(900), gps=(48.8566, 2.3522))
    people = 'xmlns:e="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" e:PersonInImage="Zoë Lee" xmp:Rating'
    Path(f"{path}.xmp").write_text(samples.SIDECAR.replace("xmp:Rating", people), "utf-8")
    samples.save(photos / "Screenshot_1.jpg", samples.picture(901))
    await own.scan()
    now, (row,) = await state(own), await rows(own, where={"file": "trip"})
    image = now.images[now.at(path)]
    assert (image["people"], row["people"], image["kind"], row["kind"]) == (["Zoë Lee"], "Zoë Lee", "photo", "photo")
    assert image["place"] == row["place"] and re.fullmatch("Paris, .+, France", row["place"])
    assert "48.8" not in f"{image}{row}"
    other = now.images[now.at(os.path.join(photos, "Screenshot_1.jpg"))]
    assert (other["kind"], other["place"]) == ("screenshot", None)


async def test_the_reply_says_that_the_order_is_kept(own, calendar):
    assert "in the order of “Calendar”" in (await own.call("export", format="copies", where=CALENDAR)).text
    assert "in_order_of" not in (await own.call("export", format="csv")).facts
