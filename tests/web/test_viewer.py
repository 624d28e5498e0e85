"""The keyboard in the large view, and behind it."""

import pytest
from playwright.sync_api import expect

from tests.web.person import accept, refs, tile


def open_over_a_selection(page, server):
    page.goto(f"{server.origin}/#browse?subtree=true")
    expect(page.locator("#show-images")).to_have_attribute("aria-pressed", "true")
    first = refs(page)[0]
    tile(page, first).press("Space")
    page.keyboard.press("Enter")
    expect(page.locator(".viewer h2")).to_be_visible()
    return first


def assert_the_keys_are_the_viewers(page):
    for key in ("Control+a", "t", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".counter")).to_contain_text("2 of")
    expect(page.locator("dialog")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator("#selection")).to_contain_text("1 selected")


def test_the_focus_stays_on_the_captions_button_when_its_words_change(page, server):
    open_over_a_selection(page, server)
    page.get_by_role("button", name="Add a caption").click()
    page.get_by_role("textbox", name="Add a caption").fill("At dawn")
    page.keyboard.press("Enter")
    accept(page, "caption")
    expect(page.get_by_role("button", name="Edit the caption")).to_be_focused()
    assert_the_keys_are_the_viewers(page)


@pytest.mark.parametrize("name", ["Remove the tag Dawn", "Take out of the album"])
def test_the_focus_stays_in_the_viewer_when_its_button_goes(page, server, name):
    first = open_over_a_selection(page, server)
    change = {"do": "tag", "tag": "Dawn"} if "tag" in name else {"do": "create", "name": "Dawn"}
    server.commit({**change, "images": [first]})
    control = page.get_by_role("button", name=name)
    control.click()
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("dialog")).to_have_count(1)
    expect(control).to_have_count(0)
    expect(page.locator(".viewer:focus-within")).to_be_visible()


def test_the_viewer_has_its_keys_while_nothing_has_the_focus(page, server):
    open_over_a_selection(page, server)
    page.evaluate("document.activeElement.blur()")
    assert_the_keys_are_the_viewers(page)


def test_no_key_goes_past_a_dialog_that_has_lost_the_focus(page, server):
    open_over_a_selection(page, server)
    page.locator(".viewer").get_by_role("button", name="Tag", exact=True).click()
    expect(page.locator("dialog.question")).to_be_visible()
    page.evaluate("document.activeElement.blur()")
    for key in ("ArrowRight", "h", "Escape"):
        page.keyboard.press(key)
    expect(page.locator("dialog.question")).to_have_count(0)
    expect(page.locator("#history")).to_be_hidden()
    expect(page.locator(".counter")).to_contain_text("1 of")
