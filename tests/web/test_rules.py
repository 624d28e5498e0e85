"""The four rules for every screen. Each runs on a desktop, on a phone and by keyboard alone."""

from pathlib import Path

from playwright.sync_api import expect

from tests.web.person import INTERNALS, preview, refs, tile

FOUR = ["i1", "i2", "i3", "i100"]
TAG = '#browse?where={"tag":"four"}'
AT_TOP = """() => [...sheet.children].filter(tile => tile.offsetTop >= stage.scrollTop)
    .sort((a, b) => a.offsetTop - b.offsetTop || a.offsetLeft - b.offsetLeft)[0]?.dataset.ref"""


def test_what_is_acted_on_is_what_is_shown(person, server):
    page = person.page
    server.commit({"do": "tag", "tag": "four", "images": FOUR})
    part = server.ask("browse", where={"tag": "four"})["tiles"][0]
    assert part["count"] < server.ask("browse", cluster=part["ref"])["path"][-1]["count"]
    person.open(TAG)
    person.choose(tile(page, part["ref"]), "New album")
    page.keyboard.type("Part\n")
    person.accept()
    assert [album["count"] for album in server.ask("status")["albums"]] == [part["count"]]

    person.press("Actions on what is shown")
    person.press("Export", "menuitem")
    expect(page.get_by_role("dialog", name="Export")).to_contain_text("Export 4 images")
    person.press("Export")
    assert len(list(Path(page.get_by_label("Where it is").input_value()).rglob("*.jpg"))) == 4
    person.press("Close")

    person.press("Remove the filter")
    expect(page.locator("#filter")).to_be_hidden()
    person.press("Images")
    expect(page.locator("#sheet .image").first).to_be_visible()
    assert len(refs(page)) < 96
    page.locator("#sheet .image").first.press("ControlOrMeta+a")
    expect(page.locator("#selection")).to_contain_text("180 selected")
    person.use(page.locator("#selection").get_by_role("button", name="Tag"))
    page.keyboard.type("all\n")
    expect(preview(page)).to_contain_text("“all” is added to 180 images")


def test_back_forward_and_reload_keep_the_place_the_marks_and_the_selection(person):
    page = person.page
    person.open("#search?like=i1")
    page.evaluate("stage.scrollTop = stage.scrollHeight * 0.6")
    top = page.wait_for_function(AT_TOP).json_value()
    person.select(tile(page, top))
    scrolled = page.evaluate("stage.scrollTop")

    def is_as_it_was():
        refs(page)
        expect(tile(page, top)).to_have_attribute("aria-selected", "true")
        expect(page.locator("#screen-bar .like")).to_have_count(1)
        assert abs(page.evaluate("stage.scrollTop") - scrolled) <= 2

    person.choose(tile(page, top), "View large")
    scrolled = page.evaluate("stage.scrollTop")
    expect(page.locator(".viewer dl")).to_be_visible()
    assert f"photo={top}" in page.url
    page.reload()
    expect(page.locator(".viewer dl")).to_be_visible()
    page.go_back()
    expect(page.locator(".viewer")).to_have_count(0)
    is_as_it_was()
    page.go_forward()
    person.press("Close")
    person.press("Root")
    expect(page.locator("#sheet .cluster").first).to_be_visible()
    person.press("Back")
    is_as_it_was()

    person.on_tile(tile(page, top), "like", "+")
    expect(page.locator("#screen-bar .like")).to_have_count(2)
    refs(page)
    assert abs(page.evaluate("stage.scrollTop") - scrolled) < 50


def test_a_preview_tells_all_and_nothing_claims_what_did_not_happen(person, server):
    page = person.page
    server.commit({"do": "create", "name": "Old", "images": FOUR})
    person.open("#browse?cluster=Old&subtree=true")
    person.choose(tile(page, "i1"), "New album")
    page.keyboard.type("New\n")
    expect(preview(page)).to_contain_text("New album “New”, with 1 image (1 from “Old”)")
    expect(preview(page)).to_contain_text("“Old” gives up 1 image (1 to “New”)")
    person.press("Browse the result")
    page.reload()
    expect(page.locator("#banner")).to_contain_text("not yet accepted. 1 album made (“New”)")
    address = page.url
    person.press("Accept")
    expect(page.locator("#banner")).to_be_hidden()
    page.goto(address)
    expect(page.locator("#banner")).to_contain_text("This preview was accepted.")
    server.ask("undo")
    expect(page.locator("#banner")).to_contain_text("taken back since")
    expect(page.locator("#banner button")).to_have_text(["Back to now"])


def test_no_internals_are_shown_and_a_refusal_or_a_stale_preview_loses_nothing(person, server):
    page = person.page
    source, target = (shown["ref"] for shown in server.ask("browse")["tiles"][:2])
    server.commit({"do": "nest", "cluster": source, "under": target})
    server.commit({"do": "create", "name": "Taken", "images": FOUR})
    person.open("#browse?cluster=Taken&subtree=true")
    person.choose(tile(page, "i1"), "New album")
    page.keyboard.type("Taken\n")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("That name is in use")
    expect(page.get_by_role("textbox")).to_have_value("Taken")
    person.sees_no_internals()

    page.route("**/api", lambda route: route.abort())
    page.keyboard.type(" too\n")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/api")
    page.keyboard.press("Enter")
    expect(preview(page)).to_contain_text("“Taken too”, with 1 image (1 from “Taken”)")
    server.commit({"do": "create", "name": "Elsewhere", "images": ["i1"]})
    person.press("Accept")
    expect(preview(page)).to_contain_text("worked out again")
    expect(preview(page)).to_contain_text("1 from “Elsewhere”")
    person.sees_no_internals()
    person.accept()

    person.press("History")
    expect(page.locator("#events li").first).to_contain_text("Taken too")
    person.sees_no_internals()
    page.keyboard.press("d")
    assert INTERNALS.search(page.locator("#events").inner_text())
