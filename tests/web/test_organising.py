"""Reviewing, sorting, collecting, texts and orders: on a desktop, on a phone and by keyboard alone."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from pibe_mcp.log.filing import Hold
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.viewing.legends import id_of
from tests import samples
from tests.service.test_history import record
from tests.web.axe import serious_findings
from tests.web.person import drag_by_finger, preview, refs, tile
from tests.web.serving import drag, served
from tests.web.tabbing import work

MARKUP = "<b>Lions</b> go in Safari"


def family(server, name):
    return sorted(shown["ref"] for shown in server.ask("browse", subtree=True, where={"folder": name})["tiles"])


def album_of(server, image):
    return next((step["name"] for step in server.ask("story", image=image)["path"] if step["name"]), None)


def with_pibe(collection, work):
    """In a thread, since Playwright keeps an event loop running in this one."""

    async def run():
        async with Pibe.open(collection) as pibe:
            await work(pibe)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, run()).result()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """“Red” wrongly holds a green image, three cyan ones wait for “Green”, and two pink ones have a copy each."""
    folder = tmp_path_factory.mktemp("organising")
    for original in samples.library(folder / "photos", 60)[5:12:6]:
        shutil.copy(original, original.with_name(f"copy of {original.name}"))

    collection = folder / "collection"
    with_pibe(collection, lambda pibe: pibe.scan(folder / "photos", descriptor="color"))
    with served(collection) as running:
        red, green, cyan = (family(running, name) for name in ("red", "green", "cyan"))
        albums = {"Red": [*red[:9], green[0]], "Green": green[1:]}
        running.commit(*({"do": "create", "name": name, "images": some} for name, some in albums.items()))
        # A sort would leave images to review only by a close call.
        hold = Hold(to=id_of(running.ask("browse", cluster="Green")["cluster"]), images=list(map(id_of, cyan[:3])))
        with_pibe(collection, lambda pibe: record(pibe, "python", hold))
        yield running


def press(person, name, role="button", within=None):
    control = (within or person.page).get_by_role(role, name=name).last
    expect(control).to_be_visible()
    work(person, control)


def accept(person, words):
    expect(preview(person.page)).to_contain_text(words)
    person.sees_no_internals()
    press(person, "Accept", within=preview(person.page))
    expect(preview(person.page)).to_have_count(0)


def from_the_menu(person, choice):
    press(person, "Actions on what is shown")
    press(person, choice, "menuitem")


def write(person, label, text):
    expect(person.page.get_by_role("textbox", name=label)).to_be_focused()
    person.page.keyboard.press("ControlOrMeta+a")
    person.page.keyboard.press("Delete")
    person.page.keyboard.type(text)
    press(person, "Preview")


def decide(person, keys):
    """The first key only goes to the first case."""
    if person.way == "keyboard":
        person.page.keyboard.type(f"u{keys}")
        return
    for place, key in enumerate(keys):
        person.use(person.page.locator(".case").nth(place).locator(".accept" if key == "y" else ".reject"))


def apply(person, words):
    if person.way == "keyboard":
        person.page.keyboard.press("a")
    else:
        press(person, "Apply")
    accept(person, words)


def test_the_unsure_the_misfiled_and_duplicates_are_reviewed_in_one_place(person, server):
    page, cases = person.page, person.page.locator(".case")
    lists = page.get_by_role("group", name="Lists to review")
    person.open("#review")
    expect(lists).to_have_text("Unsure 3Misfiled 1Duplicates 2")
    waiting = cases.locator(".tile").evaluate_all("tiles => tiles.map(tile => tile.dataset.ref)")
    before = server.ask("status")["head"]
    decide(person, "yx")
    page.reload()
    expect(page.locator(".tally")).to_have_text("1 accepted · 1 rejected · 1 open")
    assert server.ask("status")["head"] == before
    apply(person, "“Green” gains 1 image")
    expect(cases).to_have_count(1)
    assert [album_of(server, image) for image in waiting] == ["Green", None, None]
    assert [shown["ref"] for shown in server.ask("search", order="unsure")["tiles"]] == waiting[2:]
    press(person, "Undo", within=page.locator("#top"))
    expect(cases).to_have_count(3)

    press(person, "Misfiled")
    expect(page.get_by_role("region", name="From “Red” to “Green”").locator(".case")).to_have_count(1)
    stray = cases.locator(".tile").get_attribute("data-ref")
    decide(person, "x")
    apply(person, "Confirmed in place")
    expect(page.locator(".notice")).to_contain_text("Nothing looks misfiled")
    assert album_of(server, stray) == "Red"

    press(person, "Duplicates", within=lists)
    expect(page.locator(".group.case")).to_have_count(2)
    decide(person, "yx")
    apply(person, "Not duplicates: 1 group")
    expect(page.locator(".lead")).to_contain_text("0 to go, 1 settled, 1 not duplicates")
    expect(lists).to_have_text("Unsure 3Misfiled 0Duplicates 0")


def test_a_library_is_sorted_and_an_album_collects(person, server):
    page = person.page
    person.open()
    from_the_menu(person, "Sort into albums")
    page.keyboard.type("Sunsets\n")
    expect(page.get_by_role("alert").last).to_contain_text("needs the model")
    expect(page.get_by_role("textbox", name="Album").first).to_have_value("Sunsets")
    if person.way == "keyboard":
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("ArrowUp")
    else:
        person.use(page.get_by_role("radio", name="The existing albums"))
    press(person, "Preview")
    (left_out,) = [image for image in family(server, "red") if not album_of(server, image)]
    expect(preview(page).get_by_role("region", name="Red")).to_contain_text("filed")
    accept(person, "least sure")
    assert album_of(server, left_out) == "Red"

    person.open('#browse?cluster=Red&where={"folder":"red"}')
    from_the_menu(person, "Collect new photos")
    press(person, "By the current filter", "menuitem")
    accept(person, "every new photo that passes this filter: Folder “red”")
    (rule,) = server.ask("status")["collecting"]["rules"]
    assert (rule["where"], rule["learns"]) == ({"folder": "red"}, False)
    press(person, "Collects new photos: Folder “red”", within=page.locator("#screen-bar"))
    press(person, "By look", "menuitem")
    accept(person, "collects by another rule")
    press(person, "Collects new photos by look", within=page.locator("#screen-bar"))
    press(person, "Off", "menuitem")
    accept(person, "stops collecting")
    expect(page.locator(".rule")).to_have_count(0)


def test_the_note_a_description_and_a_caption_are_written_and_read(person, server):
    page, bar = person.page, person.page.locator("#screen-bar")
    person.open()
    from_the_menu(person, "Standing note")
    write(person, "Add a standing note", MARKUP)
    accept(person, f"The standing note becomes “{MARKUP}”")
    expect(bar).to_contain_text(MARKUP)
    assert server.ask("status")["standing_note"] == MARKUP
    press(person, "Edit the standing note")
    expect(page.locator("textarea")).to_have_value(MARKUP)
    write(person, "Edit the standing note", "")
    accept(person, "is removed")
    expect(bar).to_be_hidden()

    page.goto(f"{server.origin}/#browse?cluster=Red")
    press(person, "Add a description")
    write(person, "Add a description", "Warm ones")
    accept(person, "The description of “Red”")
    expect(bar).to_contain_text("Warm ones")

    page.goto(f"{server.origin}/#browse?photo=i1")
    press(person, "Add a caption")
    write(person, "Add a caption", "First light")
    accept(person, "First light")
    expect(page.locator(".viewer .written")).to_have_text("First light")
    assert server.ask("story", image="i1")["caption"] == "First light"


def test_a_tag_is_given_an_order_and_rearranged(person, server):
    page = person.page
    a, b, c, d = (family(server, name)[0] for name in ("red", "yellow", "blue", "pink"))
    server.commit({"do": "tag", "tag": "Calendar", "images": [d, c, b, a]})
    person.open('#browse?subtree=true&where={"tag":"calendar"}')
    press(person, "Give it an order")
    accept(person, "starts by date")
    expect(tile(page, d)).to_contain_text("#4")

    if person.way == "desktop":
        drag(page, tile(page, a), tile(page, b))
    elif person.way == "phone":
        drag_by_finger(page, tile(page, a), tile(page, b))
    else:
        page.keyboard.press("Home")
        expect(tile(page, a)).to_be_focused()
        page.keyboard.press("]")
    accept(person, "to place 2")
    expect(tile(page, a)).to_contain_text("#2")
    assert refs(page) == [b, a, c, d]

    # What a filter hides keeps its tag and its order.
    page.goto(server.origin + '/#browse?subtree=true&where={"tag":"Calendar","folder":"pink"}')
    expect(page.locator("#sheet .tile")).to_have_count(1)
    person.choose(tile(page, d), "Change the place")
    page.keyboard.type("1\n")
    accept(person, "to place 1")
    assert server.ask("tag_order", tag="Calendar")["images"] == [d, b, a, c]


def test_the_rest_of_a_group_is_marked_at_once_and_a_mark_is_taken_off(page, server):
    page.goto(f"{server.origin}/#review")
    tally = page.locator(".tally")
    expect(tally).to_have_text("0 accepted · 0 rejected · 3 open")
    page.keyboard.type("ux")
    page.keyboard.press("Shift+Y")
    expect(tally).to_have_text("2 accepted · 1 rejected · 0 open")
    page.keyboard.press("u")
    expect(tally).to_have_text("1 accepted · 1 rejected · 1 open")
    page.get_by_role("button", name="Reject the rest").click()
    expect(tally).to_have_text("1 accepted · 2 rejected · 0 open")
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page.get_by_role("button", name="Apply")).to_be_disabled()


def test_a_sort_that_goes_on_as_a_job_is_waited_for(page, server):
    job = {"job": "j1", "tool": "preview", "state": "done", "done": 1, "total": 1}

    def as_a_job(route):
        asked = route.request.post_data_json
        if asked["ask"] == "preview" and "actions" in asked["arguments"]:
            job["result"] = route.fetch().json()
            route.fulfill(json={"kind": "job", "job": "j1", "tool": "preview"})
        elif asked["ask"] == "status":
            route.fulfill(json={**route.fetch().json(), "jobs": [job]})
        else:
            route.continue_()

    page.route("**/api", as_a_job)
    page.click("#more")
    page.get_by_role("menuitem", name="Sort into albums").click()
    page.keyboard.type("Red\n")
    expect(preview(page).get_by_role("region", name="Red")).to_contain_text("filed")
    page.unroute_all(behavior="ignoreErrors")


def test_a_click_beside_a_dialog_closes_it_only_while_it_holds_no_text(page, server):
    page.goto(f"{server.origin}/#browse?subtree=true&photo={family(server, 'cyan')[0]}")
    field = page.get_by_role("textbox", name="Add a caption")
    page.get_by_role("button", name="Add a caption").click()
    field.fill("At")
    page.mouse.click(5, 700)
    page.keyboard.type(" dawn")
    expect(field).to_have_value("At dawn")
    field.press("Enter")
    preview(page).get_by_role("button", name="Cancel").click()
    expect(field).to_be_visible()
    page.mouse.click(5, 700)
    expect(field).to_have_value("At dawn")
    field.clear()
    page.mouse.click(5, 700)
    expect(field).to_have_count(0)


def test_a_sort_keeps_its_choices_when_its_preview_is_cancelled(page):
    def offer():
        page.click("#more")
        page.get_by_role("menuitem", name="Sort into albums").click()

    choices = [page.get_by_label(label) for label in ("The existing albums", "File every image", "Also sort images")]
    offer()
    for choice in choices:
        choice.check()
    page.get_by_role("button", name="Preview").click()
    preview(page).get_by_role("button", name="Cancel").click()
    offer()
    for choice in choices:
        expect(choice).to_be_checked()
    expect(page.get_by_role("group", name="Albums")).to_be_hidden()


def test_an_order_of_no_tag_is_refused(server):
    assert server.post("tag_order", tag="Nothing").json()["code"] == "not_found"


def test_no_screen_or_dialog_has_a_serious_finding(page, server):
    findings = []

    def check(selector, *, then_close=False):
        expect(page.locator(selector).first).to_be_visible()
        expect(page.locator("#stage")).to_have_attribute("aria-busy", "false")
        findings.extend(f"{selector}, {finding}" for finding in serious_findings(page))
        if then_close:
            page.keyboard.press("Escape")

    def choose(choice):
        page.click("#more")
        page.get_by_role("menuitem", name=choice).click()

    before = server.ask("status")["head"]
    server.commit(
        {"do": "order", "tag": "Calendar", "images": ["i3", "i1", "i2"]},
        {"do": "describe", "cluster": "c0", "text": "A note"},
        {"do": "collect", "cluster": "Red"},
    )
    page.click("#history-toggle")
    page.locator("#sheet .tile").first.press("Space")
    page.keyboard.press("d")
    check(".toast")
    page.keyboard.press("d")
    for key, shows in {"m": ".targets button", "t": "dialog .chip", "?": ".help", ".": "[role=menu]"}.items():
        page.locator("#sheet .tile").first.press(key)
        check(shows, then_close=True)
    page.keyboard.press("Escape")
    page.click("#options")
    check(".popup", then_close=True)
    choose("Export")
    check("dialog .choice", then_close=True)
    choose("Standing note")
    check("textarea", then_close=True)
    choose("Sort into albums")
    page.keyboard.type("Sunsets\n")
    check("dialog .problem span")
    page.get_by_role("radio", name="The existing albums").click()
    page.keyboard.press("Enter")
    check(".sorted", then_close=True)
    page.locator("#history [data-event] .icon").first.click()
    page.get_by_role("menuitem", name="changed").click()
    check("dialog .lines", then_close=True)
    page.click("#history-toggle")

    proposed = server.ask("preview", actions=[{"do": "dissolve", "cluster": "Red"}])["preview"]
    page.goto(f"{server.origin}/#browse?preview={proposed}")
    check("#banner .primary")
    page.get_by_role("button", name="Before and after").click()
    check(".comparison", then_close=True)
    for address, shows in {
        "browse?cluster=Red": ".rule",
        'browse?subtree=true&where={"tag":"Calendar"}': "#filter .chip",
        "browse?photo=i1": ".viewer dl",
        "search?like=i1&unlike=i2": "#screen-bar .unlike",
        "browse?cluster=c9999": ".notice",
        "review": ".cases .case",
        "duplicates": ".group.case",
    }.items():
        page.goto(f"{server.origin}/#{address}")
        if ".case" in shows:
            expect(page.locator(shows).first).to_be_visible()
            page.keyboard.type("uyx")
        check(shows)
    server.commit({"do": "revert", "to": before})
    assert not findings, "\n".join(findings)
