"""A search stays in what is on show, and what is on show follows an exclusion."""

# ruff: noqa: F811

import re
from urllib.parse import quote_plus

from playwright.sync_api import expect

from tests.web.person import preview, refs
from tests.web.test_timeline import photos, server  # noqa: F401
from tests.web.travels import IMAGES


def type_in(page, text, images):
    page.fill("#query", text)
    page.keyboard.press("Enter")
    # The count may be the same as before, and so does not show that the words were taken.
    expect(page).to_have_url(re.compile(f"typed={re.escape(quote_plus(text))}(&|$)"))
    counts(page, images)


def counts(page, images):
    expect(page.locator("#crumbs .count")).to_have_text(images)


def test_new_words_replace_only_the_condition_that_words_made(page, server):
    page.goto(server.origin + '/#browse?subtree=true&where={"person":"Quentin"}')
    type_in(page, "2019", f"0 of {IMAGES} images")
    type_in(page, "2020", f"2 of {IMAGES} images")
    page.fill("#query", "")
    page.keyboard.press("Enter")
    expect(page.locator("#filter")).to_have_text("With Quentin")


def test_a_name_finds_its_person_in_a_colour_library(page):
    type_in(page, "sam", f"3 of {IMAGES} images")


def test_a_search_stays_in_an_album_or_in_results_until_it_is_widened(page, server):
    server.commit({"do": "create", "name": "Winter", "where": {"folder": "winter"}})
    page.goto(f"{server.origin}/#browse?cluster=Winter")
    type_in(page, "2020", "2 of 4 images")
    expect(page.locator("#filter")).to_contain_text("Only in “Winter”")
    page.get_by_role("button", name="Search the whole library").click()
    counts(page, f"5 of {IMAGES} images")

    found = server.ask("search", like=["i1"], where={"folder": "secret"})
    page.goto(f"{server.origin}/#browse?hits={found['sheet']}")
    type_in(page, "2020", f"{found['hits']} of {IMAGES} images")
    expect(page.locator("#filter")).to_contain_text("Search results")


def test_a_person_a_place_and_an_occasion_stay_open_under_words_and_the_funnel(page, server):
    page.goto(f"{server.origin}/#people?inside=Sam")
    type_in(page, "2020", "0 images")
    expect(page.locator("#filter")).to_contain_text("Only in “Sam”")
    page.click("#add-filter")
    page.get_by_label("From", exact=True).fill("2019-05-04")
    page.keyboard.press("Enter")
    counts(page, "2 images")

    page.goto(f"{server.origin}/#places?inside=France")
    type_in(page, "2020-01", "2 images")
    type_in(page, "2011", "0 images")

    image = server.ask("timeline", where={"folder": "winter"})["tiles"][0]["ref"]
    page.goto(f"{server.origin}/#timeline?occasion={image}")
    type_in(page, "2020", "2 images")


def test_a_ranking_stays_in_its_person_and_gives_way_to_them(page, server):
    page.goto(f"{server.origin}/#search?like=i1&groups=people&inside=Sam")
    expect(page.locator("#filter")).to_contain_text("Only in “Sam”")
    assert set(refs(page)) == {shown["ref"] for shown in server.ask("timeline", where={"person": "Sam"})["tiles"]}
    page.get_by_role("button", name="Drop this mark").click()
    page.wait_for_url("**/#people?inside=Sam")


def test_all_images_of_a_group_keep_its_name(page, server):
    page.goto(f"{server.origin}/#people")
    page.get_by_role("option", name="Sam, 3 images").press(".")
    page.get_by_role("menuitem", name="Show all images").click()
    expect(page.locator("#crumbs .here")).to_have_text("Sam")
    page.click("#more")
    page.get_by_role("menuitem", name="Export").click()
    expect(page.get_by_role("dialog", name="Export")).to_contain_text("Sam")


def test_an_exclusion_leaves_the_selection_and_the_steps_of_a_session(page, server, photos):
    async def look(client):
        await client.call_tool("browse", {"by": "person"})
        return (await client.call_tool("status", {})).meta["pibe"]["session"]

    session = server.over_mcp(look, mode="legacy")
    page.goto(server.origin + '/#timeline?where={"person":"Zoë Lee"}')
    counts(page, "15 images")
    page.locator("#sheet .tile").first.press("ControlOrMeta+a")
    expect(page.locator("#selection")).to_contain_text("15 selected")
    page.keyboard.type("tEarly\n")
    expect(preview(page)).to_contain_text("added to 15 images")
    (photos / ".pibeignore").write_text("home/1.jpg\nhome/2.jpg\n")
    try:
        expect(page.locator("#selection")).to_contain_text("13 selected")
        preview(page).get_by_role("button", name="Accept").click()
        expect(preview(page).last).to_contain_text("added to 13 images")
        page.keyboard.press("Escape")
        expect(preview(page)).to_have_count(0)
        page.keyboard.type("tKept\n")
        expect(preview(page)).to_contain_text("added to 13 images")
        page.keyboard.press("Escape")
        page.goto(f"{server.origin}/#session?session={session}")
        expect(page.locator(".step")).to_contain_text("names of these groups are withheld")
        expect(page.locator(".seen .tile").filter(has_text="13")).to_contain_text("Name withheld")
    finally:
        (photos / ".pibeignore").unlink()
