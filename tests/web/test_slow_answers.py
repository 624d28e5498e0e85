"""What a person can do while the page waits for the server."""

from playwright.sync_api import expect

from tests.web.holding import held_back
from tests.web.person import accept, preview, refs, tile


def opened(visit, server, address):
    page = visit(server.url + address)
    refs(page)
    return page


def usable(page):
    """The controls that act on the view, or on the address, and that can be used now."""
    controls = page.locator("#query, #bar button:not(#options), #selection button")
    return controls.evaluate_all(
        "all => all.filter((one) => one.checkVisibility() && !one.disabled).map((one) => one.id)"
    )


def test_nothing_acts_on_the_whole_library_while_a_filtered_address_opens(visit, server):
    page = visit(server.url + '#browse?subtree=true&where={"file":"0001"}')
    tile(page, refs(page)[0]).press("Space")
    page.wait_for_function("() => sessionStorage.getItem('selection')")
    with held_back(page, "status"):
        page.reload()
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


def test_an_export_is_of_the_moment_that_was_on_show(visit, server):
    two = server.commit({"do": "tag", "tag": "Kept", "images": ["i1", "i2"]})["event"]
    server.commit({"do": "tag", "tag": "Kept", "images": ["i3"]})
    page = opened(visit, server, '#browse?subtree=true&where={"tag":"Kept"}')
    with held_back(page, "browse"):
        page.goto(f"{page.url}&at={two}")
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


def test_an_album_of_the_best_results_is_of_the_search_that_its_menu_was_opened_on(visit, server):
    page = opened(visit, server, "#search?like=i1")
    best = refs(page)[:2]
    with held_back(page, "search"):
        page.goto(f"{server.origin}/#search?like=i170")
        tile(page, best[1]).press(".")
    assert not set(best) & set(refs(page)[:2])
    page.get_by_role("menuitem", name="Album of the results").click()
    page.keyboard.type("Best\n")
    accept(page, "Best")
    assert {shown["ref"] for shown in server.ask("browse", cluster="Best", subtree=True)["tiles"]} == set(best)


def test_typing_accepts_no_preview_that_opens_in_the_middle_of_it(visit, server):
    server.commit({"do": "create", "name": "Holiday", "images": ["i31", "i32"]})
    page = opened(visit, server, "#browse?cluster=Holiday")
    commits = []
    page.on("request", lambda request: '"ask":"commit"' in (request.post_data or "") and commits.append(request))
    for before, after in ("", "on a road\n"), ("bike", " \n"), ("", ""):
        page.keyboard.press("Escape")
        with held_back(page, "preview"):
            page.click("#more")
            page.get_by_role("menuitem", name="Dissolve").click()
            page.click("#query")
            page.keyboard.type(before)
        expect(preview(page)).to_be_visible()
        page.keyboard.type(after)
        if after:
            expect(preview(page).locator(".body")).to_be_focused()
    assert not commits
    # These are meant for the preview.
    for key in "Alt", "ArrowDown", "Space":
        page.keyboard.press(key)
    expect(page.locator(".toast")).to_contain_text("Undo")
    assert len(commits) == 1


def test_a_text_that_is_typed_on_is_kept_and_an_accepted_preview_cant_be_cancelled(visit, server):
    page = opened(visit, server, "#browse?subtree=true&photo=i5")
    page.get_by_role("button", name="Add a caption").click()
    expect(page.locator("textarea")).to_be_focused()
    with held_back(page, "preview"):
        page.keyboard.type("First\n and second\n")
    expect(preview(page)).to_contain_text("First and second")
    with held_back(page, "commit"):
        preview(page).get_by_role("button", name="Accept").click()
        expect(preview(page).get_by_role("button", name="Cancel")).to_be_disabled()
        page.keyboard.press("Escape")
        page.mouse.click(1, 1)
        assert preview(page).is_visible()
    expect(preview(page)).to_have_count(0)
    assert server.ask("story", image="i5")["caption"] == "First and second"


def test_an_action_waits_for_all_that_is_being_selected_and_escape_drops_it(visit, server):
    page = opened(visit, server, "#browse?subtree=true")
    first = tile(page, refs(page)[0])
    with held_back(page, "browse", only_page=2):
        first.press("ControlOrMeta+a")
        page.keyboard.type("tEverything\n")
        # The view is loaded anew under the selection.
        server.commit({"do": "tag", "tag": "Meanwhile", "images": [first.get_attribute("data-ref")]})
        expect(page.locator("#places")).to_contain_text("Meanwhile")
        refs(page)
    expect(preview(page)).to_contain_text("added to 180 images")
    page.reload()
    refs(page)
    with page.expect_response(lambda answer: '"browse"' in (answer.request.post_data or "")), held_back(page, "browse"):
        first.press("ControlOrMeta+a")
        page.keyboard.press("Escape")
        page.keyboard.press("Space")
    page.keyboard.type("tOne\n")
    expect(preview(page)).to_contain_text("added to 1 image")
    expect(page.locator("#selection strong")).to_have_text("1 selected")


def test_two_conditions_or_marks_can_be_dropped_before_the_view_follows(visit, server):
    page = opened(visit, server, '#browse?subtree=true&where={"file":"0001","in_album":false}')
    with held_back(page, "browse"):
        for chip in page.get_by_role("button", name="Remove the filter").all():
            chip.click()
    assert page.url.endswith("#browse?subtree=true")
    page.goto(f"{server.origin}/#search?like=i1&like=i2&like=i3")
    refs(page)
    with held_back(page, "search"):
        for chip in page.get_by_role("button", name="Drop this mark").all()[:2]:
            chip.click()
    assert page.url.endswith("#search?like=i3")


def test_a_tile_opens_under_its_own_filter_and_the_box_keeps_what_is_being_typed(visit, server):
    page = opened(visit, server, '#browse?where={"file":"0001"}')
    cluster = page.locator("#sheet .cluster").first
    with held_back(page, "browse"):
        page.goto(f"{server.origin}/#browse")
        cluster.click()
    expect(page.locator("#filter")).to_contain_text("0001")
    refs(page)
    with held_back(page, "stretch"):
        page.keyboard.type("/0002\n/0003")
    expect(page.locator("#filter")).to_contain_text("0002")
    expect(page.locator("#query")).to_have_value("0003")


def test_back_closes_a_menu_and_a_filter_goes_on_the_view_that_its_form_was_opened_on(visit, server):
    page = opened(visit, server, "#sessions")
    page.get_by_role("button", name="All images").click()
    tile(page, refs(page)[0]).press(".")
    expect(page.get_by_role("menu")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("menu")).to_have_count(0)
    page.go_forward()
    refs(page)
    page.click("#add-filter")
    page.fill("#condition-file", "0001")
    page.go_back()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#crumbs")).to_contain_text("11 of 180")


def test_a_slow_view_arrives_though_changes_keep_coming(visit, server):
    page = opened(visit, server, "#browse")
    waiting = []
    page.route(
        "**/api", lambda route: waiting.append(route) if '"browse"' in route.request.post_data else route.continue_()
    )
    page.click("#show-images")
    server.commit({"do": "tag", "tag": "Busy", "images": ["i9"]})
    expect(page.locator(".toast")).to_contain_text("tagged")
    waiting[0].continue_()
    expect(page.locator("#sheet .image").first).to_be_visible()
    # It is loaded once more, for the change.
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "true")


def test_the_export_dialog_opens_before_its_size_is_known(visit, server):
    page = opened(visit, server, '#browse?where={"file":"0001"}')
    with held_back(page, "export_size"):
        page.click("#more")
        page.get_by_role("menuitem", name="Export").click()
        page.get_by_role("dialog").get_by_role("button", name="Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("Exported 11 images")
