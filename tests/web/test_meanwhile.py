"""What the page holds on to while a second client changes the collection."""

# ruff: noqa: F811

import pytest
from playwright.sync_api import expect

from tests.web.holding import held_back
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


def test_an_export_writes_what_its_dialog_said(page, server):
    server.commit({"do": "order", "tag": "Share", "images": ["i3", "i1", "i2"]})
    page.goto(server.origin + '/#browse?subtree=true&where={"tag":"Share"}')
    expect(page.locator("#crumbs")).to_contain_text("3 of")
    page.click("#more")
    page.get_by_role("menuitem", name="Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("It will write 6 files")
    server.commit({"do": "tag", "tag": "Share", "images": ["i4", "i5"]})
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("Exported 3 images")


def test_a_previews_title_counts_what_it_moves(page, server):
    server.commit({"do": "create", "name": "Holiday"}, {"do": "tag", "tag": "Share", "images": ["i1", "i2"]})
    page.goto(server.origin + '/#browse?subtree=true&where={"tag":"Share"}')
    expect(page.locator("#crumbs")).to_contain_text("2 of")
    expect(page.locator("#places")).to_contain_text("Share")
    page.click("#more")
    page.get_by_role("menuitem", name="Move to").click()
    server.commit({"do": "tag", "tag": "Share", "images": ["i3"]})
    page.keyboard.type("Holiday\n")
    expect(preview(page).locator("h2")).to_have_text("Move 3 images to “Holiday”")
    server.commit({"do": "rename", "cluster": "Holiday", "name": "Trash"})
    accept_stale(page)
    expect(preview(page)).not_to_contain_text("Holiday")


def test_an_undo_that_a_later_change_blocks_says_so(page, server):
    server.commit({"do": "tag", "tag": "Mine", "images": ["i1"]})
    expect(page.locator("#places")).to_contain_text("Mine")
    with held_back(page, "undo"):
        page.click("#undo")
        server.commit({"do": "tag", "tag": "Theirs", "images": ["i2"]})
    expect(page.locator("#places")).to_contain_text("Theirs")
    expect(page.locator(".toast")).to_contain_text("A later change stands in the way")
    assert {"Mine", "Theirs"} <= set(server.ask("status")["tags"])


def test_a_preview_can_be_cancelled_while_it_is_worked_out_again(page, server):
    page.goto(f"{server.origin}/#browse?cluster=Red")
    page.get_by_role("button", name="Add a description").click()
    page.locator("textarea").fill("Mine")
    page.keyboard.press("Enter")
    expect(preview(page)).to_be_visible()
    server.commit({"do": "describe", "cluster": "Red", "text": "Theirs"})
    with held_back(page, "preview"):
        preview(page).get_by_role("button", name="Accept").click()
        preview(page).get_by_role("button", name="Cancel").click()
    expect(page.locator("body")).not_to_contain_class("working")
    expect(page.locator("textarea")).to_have_value("Mine")
    expect(preview(page)).to_have_count(0)
