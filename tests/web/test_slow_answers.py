"""What a person can do while the page waits for the server."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.web.person import accept, refs, tile


@contextmanager
def held_back(page, name):
    """The server hears of no `name` until the block ends."""
    held = []

    def hold(route):
        if route.request.post_data_json["ask"] == name:
            held.append(route)
        else:
            route.continue_()

    page.route("**/api", hold)
    yield
    while not held:
        page.wait_for_timeout(10)
    name = None
    for route in held:
        route.continue_()


def usable(page):
    """The controls that act on the view, or on the address, and that can be used now."""
    controls = page.locator("#query, #bar button:not(#options)")
    return controls.evaluate_all(
        "all => all.filter((one) => one.checkVisibility() && !one.disabled).map((one) => one.id)"
    )


def test_nothing_acts_on_the_whole_library_while_a_filtered_address_opens(visit, server):
    page = visit("about:blank")
    address = server.url + '#browse?subtree=true&where={"file":"0001"}'
    with held_back(page, "status"):
        page.goto(address)
        assert usable(page) == []
        page.keyboard.type("r")
    expect(page.locator("#crumbs")).to_contain_text("11 of 180")
    with held_back(page, "browse"):
        page.reload()
        expect(page.locator("#stage")).to_have_attribute("aria-busy", "true")
        assert usable(page) == ["query", "root"]
    page.click("#more")
    page.get_by_role("menuitem", name="Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("Export 11 images")


def test_an_export_is_of_the_moment_that_was_on_show(page, server):
    two = server.commit({"do": "tag", "tag": "Kept", "images": ["i1", "i2"]})["event"]
    server.commit({"do": "tag", "tag": "Kept", "images": ["i3"]})
    now = server.origin + '/#browse?subtree=true&where={"tag":"Kept"}'
    page.goto("about:blank")
    page.goto(now)
    assert len(refs(page)) == 3
    with held_back(page, "browse"):
        page.goto(f"{now}&at={two}")
        page.click("#more")
        page.get_by_role("menuitem", name="Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("Export 3 images")
    expect(page.get_by_role("dialog")).to_contain_text("It will write 6 files")
    page.get_by_role("button", name="Cancel").click()

    expect(page.locator("#sheet .tile")).to_have_count(2)
    page.click("#more")
    page.get_by_role("menuitem", name="Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("It will write 4 files")
    page.go_back()
    expect(page.locator("#sheet .tile")).to_have_count(3)
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("Exported 2 images")


def test_an_album_of_the_best_results_is_of_the_search_that_its_menu_was_opened_on(page, server):
    page.goto("about:blank")
    page.goto(f"{server.origin}/#search?like=i1")
    best = refs(page)[:2]
    with held_back(page, "search"):
        page.goto(f"{server.origin}/#search?like=i170")
        tile(page, best[1]).press(".")
    assert not set(best) & set(refs(page)[:2])
    page.get_by_role("menuitem", name="Album of the results").click()
    page.keyboard.type("Best\n")
    accept(page, "Best")
    assert {shown["ref"] for shown in server.ask("browse", cluster="Best", subtree=True)["tiles"]} == set(best)
