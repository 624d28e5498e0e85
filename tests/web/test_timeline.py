"""The timeline, places, people, filters and videos: in a browser, and through the routes behind them."""

import asyncio
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from playwright.sync_api import expect

from pibe_mcp.grouping.circumstances import Circumstances
from pibe_mcp.grouping.timeline import by_period, newest_first
from tests.places.test_browsing_by import MAY, NEW_YEAR
from tests.web.axe import assert_accessible
from tests.web.person import preview, refs, tile
from tests.web.serving import APPS, served
from tests.web.test_app import chat, host_script  # noqa: F401
from tests.web.test_asks import spelt_out
from tests.web.travels import IMAGES, scanned


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """In a thread, since Playwright may have an event loop running in this one."""
    folder = tmp_path_factory.mktemp("travels")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, scanned(folder)).result()
    return folder / "photos"


@pytest.fixture(scope="module")
def server(photos, tmp_path_factory):
    with served(shutil.copytree(photos.parent / "collection", tmp_path_factory.mktemp("served") / "copy")) as running:
        yield running


def named(server, file):
    return server.ask("timeline", where={"file": file})["tiles"][0]["ref"]


def reach(person, control):
    """By keyboard, with Tab alone, in the direction in which the control lies."""
    expect(control).to_be_visible()
    for _ in range(60):
        if person.way != "keyboard" or control.evaluate("control => control === document.activeElement"):
            return control
        is_ahead = control.evaluate("control => document.activeElement.compareDocumentPosition(control) & 4")
        person.page.keyboard.press("Tab" if is_ahead else "Shift+Tab")
    pytest.fail("Tab does not lead there.")


def press(person, name, role="button"):
    person.use(reach(person, person.page.get_by_role(role, name=name).first))


def look_over(person):
    person.sees_no_internals()
    if person.way == "desktop":
        assert_accessible(person.page)


def test_the_timeline_jumps_to_a_year_keeps_its_place_and_makes_an_album_of_a_trip(person, server):
    page = person.page
    person.open("#timeline")
    expect(page.locator(".timeline-heading h2").first).to_have_text("August 2020")
    years = reach(person, page.get_by_label("Go to a year"))
    if person.way == "keyboard":
        page.keyboard.type("2010")
    else:
        years.select_option("2010")
    last = tile(page, named(server, "old_27.jpg"))
    expect(last).to_be_in_viewport()
    assert len(refs(page)) < 100
    page.reload()
    expect(last).to_be_in_viewport()
    last.press("ControlOrMeta+a")
    expect(page.locator("#selection")).to_contain_text(f"{IMAGES} selected")
    page.keyboard.press("Escape")

    reach(person, page.get_by_label("Go to a month")).press("Home")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".scrubber .month")).to_have_text("January 2020")
    expect(page.get_by_role("button", name=NEW_YEAR).first).to_be_visible()
    look_over(person)
    press(person, NEW_YEAR)
    expect(page.locator("#crumbs")).to_contain_text(f"{NEW_YEAR}4 images")
    press(person, "Make an album")
    page.keyboard.press("Enter")
    person.accept()
    assert [(album["path"], album["count"]) for album in server.ask("status")["albums"]] == [(NEW_YEAR, 4)]


def test_a_place_and_a_person_open_and_are_acted_on_as_they_are_filtered(person, server):
    page = person.page
    person.open('#places?where={"until":"2019"}')
    look_over(person)
    person.use(page.get_by_role("option", name="Portugal"))
    person.use(page.get_by_role("option", name="Lisbon, 3 images"))
    expect(page.locator("#sheet .image")).to_have_count(3)
    page.reload()
    assert len(refs(page)) == 3
    person.use(reach(person, page.locator(".group-bar").get_by_role("button", name="Places")))
    france = page.get_by_role("option", name="France, 2 images")
    person.select(france)
    page.reload()
    expect(france).to_have_attribute("aria-selected", "true")
    person.use(page.locator("#selection").get_by_role("button", name="Tag"))
    page.keyboard.type("winter\n")
    expect(preview(page)).to_contain_text("“winter” is added to 2 images")
    person.accept()
    page.keyboard.press("Escape")

    person.open("#people")
    person.choose(page.get_by_role("option", name="Sam, 3 images"), "New album")
    page.keyboard.press("Enter")
    person.accept()
    assert [(album["path"], album["count"]) for album in server.ask("status")["albums"]] == [("Sam", 3)]
    person.choose(page.get_by_role("option", name="Quentin"), "Export")
    expect(page.get_by_role("dialog", name="Export")).to_contain_text("Export 2 images")
    expect(page.get_by_role("dialog", name="Export")).to_contain_text("It will write")


def test_filters_are_offered_edited_refused_removed_and_linked_to(person):
    page, count = person.page, person.page.locator("#crumbs .count")
    person.open()
    reach(person, page.locator("#query")).press_sequentially("portu")
    offer = page.locator("#offers").get_by_role("option", name="Portugal").first
    expect(offer).to_be_visible()
    look_over(person)
    if person.way == "keyboard":
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
    else:
        person.use(offer)
    expect(count).to_have_text("4 images")

    press(person, "Edit the filter: In Portugal")
    page.keyboard.type("Paris\n")
    expect(page.get_by_role("dialog")).to_contain_text("Several places have that name")
    expect(page.get_by_label("Place", exact=True)).to_have_value("Paris")
    look_over(person)
    page.keyboard.type(", France")
    reach(person, page.get_by_label("From", exact=True)).fill("2020")
    press(person, "Apply")
    expect(count).to_have_text("2 images")
    press(person, "Remove the filter: From 2020")
    expect(count).to_have_text("4 images")

    for link, images in (("Paris", 4), ("France", 4), ("Jan 2, 2020", 1)):
        person.use(page.locator("#sheet .image").first)
        person.use(reach(person, page.locator(".viewer").get_by_role("button", name=link).last))
        expect(page.locator(".viewer")).to_have_count(0)
        assert len(refs(page)) == images
    expect(page.locator("#filter")).to_have_text("2 January 2020")


def test_a_video_plays_or_shows_its_frames(person, server):
    page = person.page
    person.open('#timeline?where={"kind":"video"}')
    plays = tile(page, named(server, "plays.webm"))
    expect(plays).to_have_text("0:03", use_inner_text=True)
    person.use(plays)
    page.wait_for_function("() => document.querySelector('video')?.videoWidth > 0")
    reach(person, page.locator("video")).press("Space")
    page.wait_for_function("() => document.querySelector('video').currentTime > 0")
    press(person, "Close")
    person.use(tile(page, named(server, "aged.avi")))
    expect(page.locator(".film")).to_contain_text("This browser can't play this video")
    expect(page.locator(".film img")).to_have_count(3)
    look_over(person)


@pytest.mark.parametrize(("file", "shown"), [("plays.webm", "video"), ("aged.avi", ".film")])
def test_a_closed_video_does_not_take_the_focus_from_the_next_photo(page, server, file, shown):
    page.goto(f"{server.origin}/#timeline?photo={named(server, file)}")
    expect(page.locator(shown)).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    page.locator("#sheet .image").first.click()
    expect(page.get_by_role("button", name="Close")).to_be_focused()


def test_a_player_that_drops_the_focus_gets_it_back(page, server):
    """Firefox's does so when it hides the large play button that was clicked."""
    page.goto(f"{server.origin}/#timeline?photo={named(server, 'plays.webm')}")
    page.wait_for_function("() => document.querySelector('video')?.videoWidth > 0")
    page.locator("video").evaluate("video => { video.focus(); video.blur() }")
    expect(page.locator("video")).to_be_focused()
    page.keyboard.press("Space")
    expect(page.locator("video")).to_have_js_property("paused", False)
    page.locator(".viewer h2").click()
    expect(page.locator(".viewer aside")).to_be_focused()


def test_in_a_chat_a_group_opens_and_stands_for_its_images_and_a_video_shows_its_frames(chat, server):  # noqa: F811
    _, app = chat("browse", by="person")
    app.get_by_role("option", name="Sam, 3 images").click()
    expect(app.locator("#sheet .image")).to_have_count(3)
    app.get_by_role("button", name="Actions on what is shown").click()
    app.get_by_role("menuitem", name="Export").click()
    expect(app.get_by_role("dialog", name="Export")).to_contain_text("Export 3 images")
    app.get_by_role("button", name="Cancel").click()
    app.locator("#query").press_sequentially("plays")
    app.get_by_role("option", name="plays.webm").click()
    app.get_by_role("button", name="Search the whole library").click()
    app.get_by_role("option", name="video, 0:03").click()
    (details,) = server.ask("look", images=[named(server, "plays.webm")])["details"]
    expect(app.locator(".film img")).to_have_count(len(details["video"]["frames"]))


def test_an_occasion_says_when_the_filter_leaves_nothing_and_stays_on_show_in_the_past(page, server):
    server.commit({"do": "tag", "tag": "later", "images": ["i1"]})
    image = server.ask("timeline", where={"place": "Lisbon"})["tiles"][0]["ref"]
    page.goto(f'{server.origin}/#timeline?occasion={image}&where={{"person":"Quentin"}}')
    expect(page.locator(".notice")).to_contain_text("No image passes the filter")
    page.get_by_role("button", name="Remove the filter").click()
    page.get_by_role("button", name="History").click()
    expect(page.locator("#slider")).to_have_value(server.ask("status")["head"][1:])
    page.locator("#slider").press("ArrowLeft")
    expect(page.locator("#banner")).to_be_visible()
    expect(page.locator("#crumbs")).to_contain_text(f"{MAY}5 images")


def test_a_vague_date_has_a_section_of_its_own_and_the_undated_come_last():
    dates = ["", "1965", "1965-01", "1965-01-01T00:00:00", "1970-01-01T00:00:00", "1970-01-31"]
    seconds = np.array([date or "1970" for date in dates], "datetime64[s]").astype(np.int64)
    known = Circumstances(seconds, np.array([len(date) for date in dates]), np.full((6, 2), np.nan))
    periods = by_period(known, newest_first(known, np.arange(6)))
    expected = [("1970-01", [5, 4]), ("1965-01", [3, 2]), ("1965", [1]), ("", [0])]
    assert [(period, images.tolist()) for period, images in periods.items()] == expected


def test_a_stretch_of_the_timeline_has_the_images_of_its_pages(server):
    shown = {tile["ref"] for tile in server.ask("timeline", limit=20, page=2)["tiles"]}
    assert spelt_out(server.ask("stretch", order="newest", first=21, last=40)["runs"]) == shown


def test_each_offer_finds_images(server):
    server.commit({"do": "create", "name": "Samples", "images": ["i1"]}, {"do": "tag", "tag": "same", "images": ["i2"]})
    server.commit({"do": "describe", "image": "i3", "text": "Sam at the sea"})
    wanted = {"sam": {"person", "album", "tag", "caption"}, "may 19": set(), "may 2019": {"date"}, "Lisboa": {"place"}}
    for text, topics in {**wanted, "zoe": {"person"}, "OLD_19": {"file"}, "paris": {"place"}, "(%": set()}.items():
        offers = server.ask("offers", text=text)["offers"]
        assert {offer["topic"] for offer in offers} == topics
        for offer in offers:
            topic, value = offer["topic"], offer["value"]
            where = {"since": value, "until": value} if topic == "date" else {topic: value}
            assert server.ask("stretch", **({"cluster": value} if topic == "album" else {"where": where}))["total"]


def test_a_video_is_served_in_ranges_to_its_ticket_with_the_cookie_and_while_it_is_as_scanned(server, photos):
    video, other, photo = (named(server, file) for file in ("plays.webm", "aged.avi", "old_1.jpg"))
    http, file = server.http, photos / "films" / "plays.webm"
    address = http.post(f"/video/{video}", headers=server.bearer).json()["address"]
    assert http.get(address).status_code == 401
    http.get(server.url)
    part = http.get(address, headers={"range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, file.read_bytes()[10:20])
    assert http.get(address, headers={"origin": "http://127.0.0.1:1"}).status_code == 403
    for refused in (http.get(f"/video/{video}"), http.get(address.replace(video, other, 1)), http.post(address)):
        assert refused.status_code == 401
    for ref in (photo, "i0", f"i{10**30}"):
        assert http.get(f"/video/{ref}", headers=server.bearer).json()["code"] == "not_found"
    scanned = file.stat()
    os.utime(file)
    changed = http.get(address)
    os.utime(file, ns=(scanned.st_atime_ns, scanned.st_mtime_ns))
    assert changed.json()["code"] == "bad_file"
    assert server.over_mcp(lambda client: client.call_tool("page", {"ask": "video"}), extensions=APPS).is_error


def test_nothing_tells_of_what_is_excluded(server, photos):
    video, secret = named(server, "plays.webm"), server.ask("timeline", where={"person": "Quentin"})["tiles"][0]["ref"]
    server.commit({"do": "tag", "tag": "hush", "images": [secret]}, {"do": "describe", "image": secret, "text": "hush"})
    texts = ("hush", "Tokyo", "quen", "plays", "april 2020")
    assert all(server.ask("offers", text=text)["offers"] for text in texts)
    (photos / ".pibeignore").write_text("secret/\nfilms/\n")
    try:
        assert not any(server.ask("offers", text=text)["offers"] for text in texts)
        assert "2020-04" not in [section["period"] for section in server.ask("timeline")["sections"]]
        occasions = server.ask("occasions", months=["2020-04", "2019-05"])["occasions"]
        assert [occasion["name"] for occasion in occasions] == [MAY]
        assert server.post("occasion", image=secret).json()["code"] == "not_found"
        assert server.ask("film", image=video)["frames"] == []
        assert server.http.get(f"/video/{video}", headers=server.bearer).json()["code"] == "not_found"
    finally:
        (photos / ".pibeignore").unlink()
