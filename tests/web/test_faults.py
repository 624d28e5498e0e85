"""Ways in which a page can act on the wrong photos, mislead, or lose a person's place."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.web.person import PHONE, accept, preview, refs, tile
from tests.web.serving import served


def show(page, server, address):
    page.goto(f"{server.origin}/{address}")
    return refs(page)


def test_a_range_and_the_large_view_reach_past_what_is_loaded(page, server):
    first = show(page, server, "#browse?subtree=true")[0]
    tile(page, first).press("Space")
    page.keyboard.press("End")
    expect(page.locator(f".tile:focus:not([data-ref={first}])")).to_be_visible()
    page.keyboard.press("Shift+Space")
    expect(page.locator("#selection")).to_contain_text("180 selected")
    page.keyboard.press("Enter")
    expect(page.locator(".counter")).to_have_text("180 of 180")
    expect(page.get_by_role("button", name="Next")).to_have_attribute("aria-disabled", "true")


def test_the_large_view_steps_from_one_page_of_tiles_to_the_next(page, server):
    late = server.ask("browse", subtree=True, limit=90)["tiles"][-1]["ref"]
    show(page, server, f"#browse?subtree=true&photo={late}")
    place = int(page.locator(".counter:not(:empty)").inner_text().split()[0])
    for _ in range(98 - place):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".counter")).to_have_text("98 of 180")


def test_marks_are_made_once_and_outlast_new_words_and_the_last_can_go(page, server):
    result = show(page, server, "#search?like=i1")[3]
    tile(page, result).hover()
    tile(page, result).locator(".unlike").dblclick(delay=200)
    refs(page)
    expect(page.locator("#screen-bar .unlike")).to_have_count(1)
    expect(page.locator("#sheet .tile:focus")).to_have_attribute("data-ref", refs(page)[3])
    page.fill("#query", "boats")
    page.keyboard.press("Enter")
    page.wait_for_url("**/#search?like=i1&text=boats&unlike=*")
    page.go_back()
    tile(page, "i1").press("-")
    expect(page.locator("#sheet .cluster").first).to_be_visible()


def test_a_date_in_the_box_is_a_filter(page):
    page.keyboard.type("/March 2021\n")
    expect(page.locator("#crumbs")).to_contain_text("30 of 180 images")


def test_an_export_of_a_searchs_hits_has_only_those(page, server):
    found = server.ask("search", like=["i1", "i2", "i3"], where={"file": "0001"})
    show(page, server, f"#browse?hits={found['sheet']}")
    page.click("#more")
    page.get_by_role("menuitem", name="Export").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"Export {found['hits']} image")
    page.get_by_role("button", name="Export").click()
    assert 0 < len(list(Path(page.get_by_label("Where it is").input_value()).rglob("*.jpg"))) == found["hits"] <= 11


def test_two_albums_get_a_heading_that_a_held_key_does_not_accept(page, server):
    server.commit(*({"do": "create", "name": name, "images": [image]} for name, image in (("A", "i5"), ("B", "i6"))))
    for name in "AB":
        page.get_by_role("option", name=f"{name}, 1 image").press("Space")
    page.keyboard.type("nBoth")
    page.keyboard.down("Enter")
    expect(preview(page)).to_contain_text("“A” moves inside “Both”")
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    accept(page, "2 albums moved")
    expect(page.locator("#selection")).to_contain_text("2 selected")
    assert {"Both/A", "Both/B"} <= {album["path"] for album in server.ask("status")["albums"]}
    page.keyboard.press("Escape")
    page.locator("#sheet .tile").last.press("m")
    expect(page.locator(".targets")).to_contain_text("Both/A")
    page.keyboard.type("nothing")
    expect(page.locator(".targets")).to_contain_text("No album has that name")


def test_a_photos_panel_says_why_and_is_true_of_the_moment(page, server):
    before = server.ask("status")["head"]
    server.commit({"do": "create", "name": "Why", "images": ["i20", "i21"]}, reason="They are blue")
    for number in range(6):
        server.commit({"do": "tag", "tag": f"later {number}", "images": ["i20"]})
    panel = page.locator(".viewer aside")
    show(page, server, f"#browse?at={before}&photo=i20")
    expect(panel).to_contain_text("In no album")
    expect(panel).not_to_contain_text("later")
    show(page, server, "#browse?photo=i20")
    expect(panel.locator("dt:text('Why it is here') + dd")).to_contain_text("Put in “Why”They are blue")
    page.get_by_role("button", name="Take out of the album").click()
    expect(preview(page)).to_contain_text("“Why” gives up 1 image (1 to no album)")
    accept(page, "taken out of albums")
    expect(panel).to_contain_text("Taken out of “Why”")


def test_going_back_tells_of_tags_and_each_quick_press_takes_a_step(page, server):
    events = [server.commit({"do": "tag", "tag": tag, "images": ["i30", "i31"]})["event"] for tag in "xyz"]
    expect(page.locator("#undo")).to_have_attribute("title", "Undo: 2 images tagged (“z”)")
    for keys, left in (("ControlOrMeta+z", events[0]), ("ControlOrMeta+Shift+z", None)):
        for _ in range(3):
            page.keyboard.press(keys)
        expect(page.locator(".toast")).to_contain_text(
            "Undid: 2 images tagged (“x”)" if left else "Redid: 2 images tagged (“z”)"
        )
        assert server.ask("status")["redo"] == left
    page.click("#history-toggle")
    page.locator(f"[data-event={events[1]}] .icon").click()
    page.get_by_role("menuitem", name="changed").click()
    expect(page.get_by_role("region", name="Tagged “y”: 2 images").locator("img[src]")).to_have_count(2)
    page.keyboard.press("Escape")
    page.locator(f"[data-event={events[1]}] .icon").click()
    page.get_by_role("menuitem", name="Return to here").click()
    expect(preview(page)).to_contain_text("“z” is taken off 2 images")


def test_the_slider_comes_back_to_an_album_and_going_up_finds_its_tile(page, server):
    event = server.commit({"do": "create", "name": "Late", "images": ["i40", "i41"]})["event"]
    page.get_by_role("option", name="Late").click()
    expect(page.locator("#crumbs")).to_contain_text("Late")
    page.click("#history-toggle")
    page.locator("#slider").fill("1")
    expect(page.locator(".notice")).to_contain_text("at this moment")
    expect(page.locator("#events [aria-current=true]")).to_contain_text("Found 180 new images")
    page.locator("#slider").fill(event[1:])
    tile(page, "i40").press("Backspace")
    expect(page.get_by_role("option", name="Late")).to_be_focused()


def test_a_merge_into_the_library_and_a_split_into_many_show_all_that_follows(page, server):
    server.commit({"do": "create", "name": "Merged", "images": ["i50", "i51"]})
    page.get_by_role("option", name="Merged").press("m")
    page.keyboard.type("Library\n")
    page.get_by_role("menuitem", name="Whole cluster").click()
    expect(preview(page)).to_contain_text("“Merged” stops being an album. No image is deleted (2 to no album)")
    expect(page.get_by_role("region", name="After")).to_be_visible()
    page.keyboard.press("Escape")
    split = server.ask("preview", actions=[{"do": "split", "cluster": "c0", "parts": 18}])
    show(page, server, f"#browse?preview={split['preview']}")
    page.get_by_role("button", name="Before and after").click()
    expect(page.get_by_role("region", name="After")).to_contain_text("more")
    assert page.get_by_role("region", name="After").locator(".name").count() >= 18


def test_a_phone_starts_with_a_full_screen_of_tiles_and_large_buttons(visit, server):
    page = visit(server.url, **PHONE)
    refs(page)
    tops = page.locator("#sheet .tile").evaluate_all("tiles => tiles.map(tile => tile.offsetTop)")
    assert len(set(tops[:6])) == 3
    assert (
        min(
            button.bounding_box()["height"] for button in page.locator("#top button:visible, #bar button:visible").all()
        )
        >= 44
    )


@pytest.mark.parametrize("width", [390, 360, 320])
def test_a_phones_bar_has_two_rows_and_the_menu_stands_beside_the_name(visit, server, width):
    page = visit(server.url, **{**PHONE, "viewport": {"width": width, "height": 800}})
    refs(page)
    bar, crumbs, more = (page.locator(part).bounding_box() for part in ("#bar", "#crumbs", "#more"))
    assert bar["height"] < 2.5 * more["height"]
    assert more["y"] == crumbs["y"]
    assert more["x"] + more["width"] <= width


def test_the_farthest_zoom_shows_a_tile(page):
    page.click("#options")
    page.get_by_label("Zoom").fill("4")
    page.wait_for_function("() => sheet.offsetWidth > 3 * stage.offsetWidth")
    refs(page)
    assert page.evaluate("""() => [...sheet.children].map(tile => tile.getBoundingClientRect())
        .some(box => box.right > 264 && box.left < innerWidth && box.bottom > 100 && box.top < innerHeight)""")


@pytest.fixture
def with_copies(photos, tmp_path):
    originals = sorted(photos.rglob("*.jpg"))
    for original in originals[:2]:
        shutil.copy(original, photos / f"copy of {original.name}")
    samples.save(photos / "gone.jpg", samples.picture(99))
    with served(tmp_path / "copies", str(photos), "--descriptor", "color") as running:
        yield running


def test_duplicates_are_ruled_on_to_the_end_and_a_missing_file_shows(with_copies, visit, photos):
    page = visit(with_copies.url + "#duplicates")
    expect(page.locator(".lead")).to_contain_text("2 to go", timeout=60_000)
    expect(page.locator(".group figcaption").first).to_contain_text("96 × 72 · ")
    copies = page.locator(".group .tile")
    copies.first.press("ArrowRight")
    expect(copies.nth(1)).to_be_focused()
    page.keyboard.type(" t")
    expect(page.locator("#selection, dialog")).to_be_hidden()
    page.get_by_role("button", name="Not duplicates").first.click()
    page.get_by_role("button", name="Apply").click()
    accept(page, "1 group ruled not to be duplicates")
    expect(page.locator(".group")).to_have_count(1)
    page.get_by_role("button", name="Settle", exact=True).click()
    page.get_by_role("button", name="Apply").click()
    accept(page, "1 group of duplicates settled")
    expect(page.locator(".lead")).to_contain_text("0 to go, 1 settled, 1 not duplicates")
    page.get_by_role("button", name="List removable files").click()
    expect(page.get_by_role("dialog")).to_contain_text("Exported 1 file")

    (photos / "gone.jpg").unlink()
    with_copies.ask("scan")
    show(page, with_copies, '#browse?subtree=true&where={"file":"gone"}')
    expect(page.locator("#sheet .tile")).to_contain_text("File missing")
