"""The scroll, the focused tile and the selection stay as the person left them."""

from playwright.sync_api import expect

from tests.web.person import refs, tile


def scroll_of(page):
    return page.locator("#stage").evaluate("stage => stage.scrollTop")


def test_the_place_and_the_selection_are_kept_though_nothing_is_saved_on_leaving(page, server):
    """Firefox drops what is stored during `pagehide`, if the next page is of another origin."""
    page.add_init_script("addEventListener('pagehide', (event) => event.stopImmediatePropagation())")
    page.goto("about:blank")
    page.goto(f"{server.origin}/#timeline")
    second = refs(page)[1]
    tile(page, second).press("Space")
    page.locator("#stage").evaluate("stage => stage.scrollTo(0, 900)")
    page.wait_for_timeout(500)
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#selection")).to_contain_text("1 selected")
    expect(tile(page, second)).to_have_attribute("tabindex", "0")
    assert scroll_of(page) == 900


def test_a_burst_of_changes_to_the_selection_is_stored_once(page):
    tile(page, refs(page)[0]).focus()
    writes = page.evaluate("""async () => {
        const names = [];
        Storage.prototype.setItem = (name) => names.push(name);
        for (let press = 0; press < 51; press++)
            document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true }));
        await new Promise((resolve) => setTimeout(resolve, 500));
        return names;
    }""")
    assert writes.count("selection") == 1


def test_a_sheet_that_outgrows_the_window_stays_at_its_top_and_only_a_zoom_keeps_its_middle(page, server):
    expect(page.locator("#stage.spatial.fits")).to_be_visible()
    for _ in range(3):
        page.keyboard.press("+")
    page.wait_for_function("() => document.querySelector('#stage').scrollTop > 0")
    page.keyboard.press("0")
    expect(page.locator("#stage.fits")).to_be_visible()
    server.commit(*({"do": "create", "name": f"Album {number}", "images": [f"i{number}"]} for number in range(1, 41)))
    expect(page.locator("#stage:not(.fits)")).to_be_visible()
    refs(page)
    assert scroll_of(page) == 0
