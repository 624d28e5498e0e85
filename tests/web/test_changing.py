import json
import shutil
import sys

import pytest
from playwright.sync_api import expect

from tests.duplicates.libraries import smaller, view, write
from tests.web.person import accept, drag_by_finger, tile
from tests.web.serving import drag, served

MARKUP = "<img src=x onerror=alert(1)>&amp;"


def two_clusters(server):
    return [shown for shown in server.ask("browse")["tiles"] if not shown["name"]][:2]


def last_event(server):
    server.ask("export", format="history_jsonl", to="log.jsonl")
    return json.loads(next(server.collection.rglob("log.jsonl")).read_text(encoding="utf-8").splitlines()[-1])


def test_a_drag_is_previewed_committed_kept_and_undone(page, server):
    source, target = two_clusters(server)
    before = server.ask("status")
    drag(page, tile(page, source["ref"]), tile(page, target["ref"]))
    page.get_by_role("menuitem", name="This image").click()
    expect(page.get_by_role("region", name="After")).to_contain_text(f"{target['count'] + 1} (+1)")
    page.get_by_role("button", name="Cancel").click()
    assert server.ask("status")["head"] == before["head"]

    drag(page, tile(page, source["ref"]), tile(page, target["ref"]))
    page.get_by_role("menuitem", name="Whole cluster").click()
    page.get_by_role("button", name="Browse the result").click()
    expect(tile(page, source["ref"])).to_have_count(0)
    assert server.ask("status")["head"] == before["head"]
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#banner")).to_be_hidden()
    page.reload()
    expect(tile(page, target["ref"]).locator(".count")).to_have_text(str(source["count"] + target["count"]))
    page.click("#undo")
    expect(tile(page, source["ref"])).to_be_visible()
    assert server.ask("status")["digest"] == before["digest"]


def test_the_page_writes_the_same_event_as_the_tools(visit, collection, tmp_path):
    twin = shutil.copytree(collection, tmp_path / "twin")
    with served(collection) as by_hand, served(twin) as by_tool, visit:
        source, target = (shown["ref"] for shown in two_clusters(by_tool))
        by_tool.change({"do": "move_cluster", "cluster": source, "to": target})
        page = visit(by_hand.url)
        drag(page, tile(page, source), page.locator(f"#places [data-target={target}]"))
        page.get_by_role("menuitem", name="Whole cluster").click()
        accept(page, "moved between unnamed clusters")
        dragged, called = last_event(by_hand), last_event(by_tool)
    assert (dragged["via"], called["via"]) == ("page", "mcp")
    assert {key for key in called if dragged[key] != called[key]} <= {"who", "via", "session", "time", "hash"}


def test_a_selection_becomes_an_album_that_is_renamed_and_moved_by_keyboard(page, server):
    page.click("#show-images")
    images = page.locator("#sheet .image")
    images.nth(0).click(modifiers=["ControlOrMeta"])
    images.nth(3).click(modifiers=["Shift"])
    expect(page.locator("#selection")).to_contain_text("4 selected")
    page.keyboard.type("nPicks\n")
    accept(page, "4 images filed")
    page.keyboard.press("Escape")
    page.keyboard.press("r")
    page.get_by_role("option", name="Picks").press("F2")
    page.keyboard.type("Best\n")
    accept(page, "1 album renamed")
    target = two_clusters(server)[0]["ref"]
    page.get_by_role("option", name="Best").press("m")
    page.keyboard.type(f"{target}\n")
    page.get_by_role("menuitem", name="Nest inside").press("Enter")
    accept(page, "rearranged")
    assert [step["ref"] for step in server.ask("browse", cluster="Best")["path"][:-1]] == ["c0", target]


def test_an_assistants_commit_appears_and_the_timeline_shows_the_past_and_reverts(page, server):
    cluster = two_clusters(server)[0]["ref"]
    event = server.change({"do": "rename", "cluster": cluster, "name": "Live"})["event"]
    expect(tile(page, cluster)).to_contain_text("Live")
    page.click("#history-toggle")
    expect(page.locator("#events li").first).to_contain_text("Live")
    page.locator("#slider").fill(str(int(event[1:]) - 1))
    expect(page.get_by_text("as it was")).to_be_visible()
    expect(tile(page, cluster)).not_to_contain_text("Live")
    page.get_by_role("button", name="Back to now").click()
    page.locator(f"[data-event={event}] .icon").click()
    page.get_by_role("menuitem", name="changed").click()
    expect(page.get_by_role("dialog", name="Changes").locator(".lines")).to_contain_text("“Live”")
    page.get_by_role("button", name="Close", exact=True).click()
    page.locator(f"[data-event={event}] .icon").click()
    page.get_by_role("menuitem", name="Revert…").click()
    accept(page, "Took back")
    expect(page.locator(f"[data-event={event}].undone")).to_contain_text("Taken back")
    expect(tile(page, cluster)).not_to_contain_text("Live")


def test_a_cluster_that_goes_while_it_is_shown_gives_way_to_its_parent(page, server):
    source, target = (shown["ref"] for shown in two_clusters(server))
    tile(page, source).click()
    expect(page.locator("#crumbs button")).to_have_count(2)
    server.change({"do": "move_cluster", "cluster": source, "to": target})
    expect(tile(page, target)).to_be_visible()
    server.ask("undo")


def test_a_finger_drags_after_holding_still(visit, server):
    page = visit(server.url, viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    drag_by_finger(page, *(page.locator("#sheet .tile").nth(n) for n in (0, 1)))
    page.get_by_role("menuitem", name="This image").tap()
    expect(page.get_by_role("dialog", name="Preview")).to_contain_text("Move 1 image")


@pytest.mark.skipif(sys.platform == "win32", reason="such file names are not allowed")
def test_a_first_scan_fills_the_page_and_markup_in_names_stays_text(visit, photos, tmp_path):
    smaller(write(photos / "large.jpg", view(99, (640, 480)), shot=0), photos / f"{MARKUP}.jpg")
    with served(tmp_path / "fresh", str(photos), "--descriptor", "color") as running, visit:
        page = visit(running.url)
        expect(page.locator("#scan")).to_contain_text("38 images", timeout=60_000)
        name = f"</script>{MARKUP}"
        album = two_clusters(running)[0]["ref"]
        running.change({"do": "rename", "cluster": album, "name": name}, {"do": "tag", "tag": name, "images": [album]})

        def shows(selector, text):
            expect(page.locator(selector)).to_contain_text(text)
            assert page.locator("img[src=x], [onerror]").count() == 0

        for selector in ("#sheet", "#places", ".toast"):
            shows(selector, name)
        tile(page, album).click()
        shows("#crumbs", name)
        page.click("#history-toggle")
        shows("#events", name)
        page.get_by_role("button", name="Duplicates", exact=True).click()
        shows(".group", MARKUP)
        page.locator(".group .tile").last.click()
        shows(".viewer dl", MARKUP)
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Select extras").click()
        page.keyboard.type("tduplicate\n")
        accept(page, "1 image tagged (“duplicate”)")


def test_read_only_offers_no_way_to_write(visit, collection):
    with served(collection, "--read-only") as running, visit:
        page = visit(running.url)
        tiles = page.locator("#sheet .tile")
        tiles.first.click(button="right")
        offered = page.get_by_role("menuitem").all_inner_texts()
        assert "Show all images" in offered
        assert not [item for item in offered if item.startswith(("Move", "Name", "Add", "Split", "Dissolve", "Export"))]
        page.keyboard.press("Escape")
        tiles.first.hover()
        page.mouse.down()
        tiles.nth(1).hover()
        expect(page.locator(".ghost")).to_have_count(0)
        expect(page.locator("#undo")).to_be_hidden()
        writes = {
            "preview": {"actions": [{"do": "create", "name": "New"}]},
            "commit": {"preview": "p1"},
            "mark": {"name": "Now"},
            "export": {"format": "csv"},
            **{name: {} for name in ("undo", "redo", "scan")},
        }
        for name, arguments in writes.items():
            assert "read-only" in running.post(name, **arguments).json()["error"]
