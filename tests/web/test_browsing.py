import re

from playwright.sync_api import expect

from tests.web.person import refs


def test_tiles_sit_where_the_server_puts_them(page):
    with page.expect_response(lambda response: '"browse"' in (response.request.post_data or "")) as answer:
        page.reload()
    tiles = answer.value.json()["tiles"]
    assert refs(page) == [tile["ref"] for tile in tiles]
    script = "tiles => tiles.map(t => [t.offsetLeft, t.offsetTop, t.offsetWidth, t.offsetHeight])"
    assert page.locator("#sheet .tile").evaluate_all(script) == [tile["box"] for tile in tiles]


def test_each_view_has_an_address_and_the_browsers_buttons_work(page, server):
    assert server.token not in page.url
    root = refs(page)
    expect(page.locator("#back")).to_be_disabled()
    page.locator("#sheet .tile").first.dblclick(delay=60)
    expect(page).to_have_url(f"{server.origin}/#browse?cluster={root[0]}")
    inside = refs(page)
    assert set(inside) == {tile["ref"] for tile in server.ask("browse", cluster=root[0])["tiles"]}
    page.go_back()
    assert refs(page) == root
    page.click("#forward")
    expect(page.locator("#crumbs button")).to_have_count(2)
    page.reload()
    assert refs(page) == inside
    page.click("#root")
    assert refs(page) == root


def test_a_click_on_empty_space_is_a_horizontal_step_of_m_tiles(page, server):
    first = page.locator("#sheet .tile").first
    nearest, box = first.get_attribute("data-ref"), first.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] - 4, button="right")
    page.keyboard.type("5\n")
    expect(page.locator("#crumbs")).to_contain_text("In between")
    shown = refs(page)
    below = {tile["ref"] for tile in server.ask("browse", cluster=nearest)["tiles"]}
    assert len(shown) == 5
    assert set(shown) <= below or below <= set(shown)
    page.reload()
    assert refs(page) == shown
    page.click("#up")
    page.click("#root")
    refs(page)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] - 4)
    expect(page).to_have_url(re.compile("limit=5&point="))


def test_a_subtree_opens_with_m_images(page, server):
    cluster = refs(page)[0]
    page.locator("#sheet .tile").first.click(button="right")
    page.get_by_role("menuitem", name="most typical").click()
    page.keyboard.type("7\n")
    expect(page.locator("#sheet .image")).to_have_count(7)
    assert set(refs(page)) == {t["ref"] for t in server.ask("browse", cluster=cluster, subtree=True, limit=7)["tiles"]}


def test_details_zoom_and_tile_size_can_be_changed(page, server):
    tile = server.ask("browse")["tiles"][0]
    element = page.locator(f"#sheet [data-ref={tile['ref']}]")
    expect(element.locator(".details")).to_be_hidden()
    page.click("#options")
    page.get_by_label("Details").check()
    page.get_by_label("Zoom").fill("2")
    page.wait_for_function("() => sheet.offsetWidth > 1.8 * stage.offsetWidth && stage.scrollLeft > 300")
    page.get_by_label("Tile size").fill("100")
    page.get_by_label("Zoom").fill("1")
    page.reload()
    expect(element.locator(".details")).to_have_text(
        f"{tile['ref']} · parent c0 · {tile['count']} images{tile['image']} · {tile['file']}"
    )
    expect(element.locator(".details")).to_be_visible()
    assert element.bounding_box()["width"] < 120


def test_a_long_list_keeps_few_tiles_in_the_page_and_reaches_every_image(visit, server):
    page = visit(server.url + "#browse?subtree=true", viewport={"width": 390, "height": 700})
    seen = set(refs(page))
    for top in range(0, page.evaluate("stage.scrollHeight"), 700):
        page.evaluate("top => { stage.scrollTop = top }", top)
        bottom = "Math.min(stage.scrollTop + 650, sheet.offsetHeight - 150)"
        page.wait_for_function(f"() => [...sheet.children].some(tile => tile.offsetTop > {bottom})")
        shown = refs(page)
        assert len(shown) < 45
        seen |= set(shown)
    assert len(seen) == 180
    assert page.evaluate("document.body.scrollWidth") == 390


def test_the_keyboard_reaches_tiles_and_the_large_view(page):
    root = refs(page)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(f"cluster={root[0]}$"))
    refs(page)
    page.keyboard.press("Backspace")
    assert refs(page) == root
    page.keyboard.type("/0001\n")
    expect(page.locator("#sheet .image")).to_have_count(11)
    expect(page.locator("#sheet .tile").first).to_be_focused()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator(".viewer dl")).to_contain_text("96 × 72")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Escape")
    expect(page.locator(f"#sheet [data-ref={refs(page)[2]}]")).to_be_focused()


def test_a_search_learns_from_more_and_less_like_this(page, server):
    page.fill("#query", "i1")
    page.keyboard.press("Enter")
    expect(page.locator("#screen-bar .like")).to_have_count(1)
    liked, unliked = refs(page)[1:3]
    for ref, mark in ((liked, "like"), (unliked, "unlike")):
        page.hover(f"[data-ref={ref}]")
        page.click(f"[data-ref={ref}] .{mark}")
        refs(page)
    expected = server.ask("search", like=["i1", liked], unlike=[unliked])["tiles"]
    assert refs(page)[:10] == [tile["ref"] for tile in expected[:10]]


def test_an_address_that_leads_nowhere_says_why(visit, server):
    page = visit(server.url + "#browse?cluster=c99999")
    expect(page.locator(".notice")).to_contain_text("not in the library")
    for address in ("#browse?where={broken", "#nowhere"):
        page.goto("about:blank")
        page.goto(server.url + address)
        expect(page.locator(".notice")).to_contain_text("can't read this address")


def test_dark_follows_the_system(visit, server):
    colours = {
        visit(server.url, color_scheme=scheme).evaluate("getComputedStyle(document.body).backgroundColor")
        for scheme in ("light", "dark")
    }
    assert len(colours) == 2
