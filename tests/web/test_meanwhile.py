"""What the page holds on to while a second client changes the collection."""

# ruff: noqa: F811

import pytest
from playwright.sync_api import expect

from tests.web.person import accept, preview, tile
from tests.web.test_organising import server  # noqa: F401


@pytest.fixture(autouse=True)
def restored(server):
    before = server.ask("status")
    yield
    if server.ask("status")["digest"] != before["digest"]:
        server.commit({"do": "revert", "to": before["head"]})


def accept_stale(page):
    preview(page).get_by_role("button", name="Accept").click()
    expect(preview(page).last).to_contain_text("worked out again")
    expect(preview(page)).to_have_count(1)


def test_a_stale_move_keeps_the_order_that_another_client_gave(page, server):
    server.commit({"do": "order", "tag": "Book", "images": ["i1", "i2", "i3", "i4"]})
    page.goto(server.origin + '/#browse?subtree=true&where={"tag":"Book"}')
    expect(tile(page, "i4")).to_contain_text("#4")
    tile(page, "i2").press("o")
    page.keyboard.type("1\n")
    expect(preview(page)).to_contain_text("to place 1")
    server.commit({"do": "order", "tag": "Book", "images": ["i5", "i4", "i3", "i2"]})
    accept_stale(page)
    accept(page, "order")
    assert server.ask("tag_order", tag="Book")["images"] == ["i2", "i5", "i4", "i3"]


def test_stale_decisions_on_images_that_were_moved_are_left_out(page, server):
    page.goto(f"{server.origin}/#review")
    expect(page.locator(".case")).to_have_count(3)
    waiting = page.locator(".case .tile").evaluate_all("tiles => tiles.map(tile => tile.dataset.ref)")
    page.keyboard.type("uxyya")
    expect(preview(page)).to_contain_text("Apply 3 decisions")
    server.commit({"do": "move_image", "images": waiting[:2], "to": "Red"})
    accept_stale(page)
    expect(preview(page).locator("h2")).to_have_text("Apply 1 decision")
    expect(preview(page)).to_contain_text("has changed since: 2 decisions")
    accept(page, "1 image filed")
    expect(page.locator(".toast")).not_to_contain_text("confirm")


def test_a_stale_decision_leaves_duplicates_that_another_client_ruled_on(page, server):
    page.goto(f"{server.origin}/#duplicates")
    expect(page.locator(".case")).to_have_count(2)
    page.keyboard.type("uyya")
    expect(preview(page)).to_contain_text("Apply 2 decisions")
    server.commit({"do": "dismiss", "images": [server.ask("duplicates")["sheet"] + ".1"]})
    accept_stale(page)
    expect(preview(page).locator("h2")).to_have_text("Apply 1 decision")
    accept(page, "1 group")
    found = server.ask("duplicates")
    assert (found["settled"], found["dismissed"]) == (1, 1)


def test_a_text_outlasts_a_cancelled_preview_and_shows_what_it_replaces(page, server):
    page.goto(f"{server.origin}/#browse?cluster=Red")
    page.get_by_role("button", name="Add a description").click()
    page.locator("textarea").fill("Mine")
    page.keyboard.press("Enter")
    preview(page).get_by_role("button", name="Cancel").click()
    expect(page.locator("textarea")).to_have_value("Mine")
    page.keyboard.press("Enter")
    expect(preview(page)).to_be_visible()
    server.commit({"do": "describe", "cluster": "Red", "text": "Theirs"})
    accept_stale(page)
    expect(preview(page)).to_contain_text("written in the meantime: “Theirs”")
    accept(page, "description")
    expect(page.locator("textarea")).to_have_count(0)
