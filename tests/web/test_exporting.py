import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.web.axe import assert_accessible
from tests.web.person import INTERNALS
from tests.web.tabbing import press


def test_an_export_says_its_size_and_ends_in_a_download_and_a_path(person):
    page = person.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    person.open('#browse?subtree=true&where={"file":"0001"}')
    press(person, "Actions on what is shown")
    press(person, "Export", "menuitem")
    expect(page.get_by_role("dialog")).to_contain_text("It will write 22 files, about")
    if person.way == "desktop":
        assert_accessible(page)
    press(person, "Export")
    press(person, "Copy the path")
    expect(page.get_by_role("dialog")).to_contain_text("The path is copied.")
    folder = Path(page.evaluate("navigator.clipboard.readText()"))
    if person.way == "desktop":
        assert_accessible(page)
    with page.expect_download() as download:
        press(person, "Download")
    assert download.value.suggested_filename == f"{folder.name}.zip"
    assert not INTERNALS.findall(folder.name)
    with zipfile.ZipFile(download.value.path()) as archive:
        photos = {name: archive.read(name) for name in archive.namelist() if name.endswith(".jpg")}
    assert len(photos) == 11
    assert all((folder.parent / name).read_bytes() == content for name, content in photos.items())


def test_the_formats_say_what_they_do_with_an_ordered_tag(page, server):
    def offer(address):
        page.goto("about:blank")
        page.goto(f"{server.origin}/{address}")
        page.click("#more")
        page.get_by_role("menuitem", name="Export").click()
        return page.get_by_role("dialog", name="Export")

    unordered = server.commit({"do": "tag", "tag": "Calendar", "images": ["i1", "i2", "i3"]})["event"]
    server.commit({"do": "order", "tag": "Calendar", "images": ["i3", "i1", "i2"]})
    expect(offer(f'#browse?subtree=true&where={{"tag":"Calendar"}}&at={unordered}')).to_contain_text("for each album")
    # The timeline shows the tag by date, and the export keeps its order all the same.
    for screen in ("timeline?", "browse?subtree=true&"):
        dialog = offer(f'#{screen}where={{"tag":"calendar"}}')
        expect(dialog).to_contain_text("in one folder, numbered in the tag's order")
        expect(dialog).not_to_contain_text("for each album")
    dialog.get_by_role("button", name="Export").click()
    folder = Path(page.get_by_role("textbox", name="Where it is").input_value())
    assert sorted(int(file.name.split()[0]) for file in folder.glob("*.jpg")) == [1, 2, 3]


def test_progress_shows_and_a_cancel_that_comes_too_late_says_what_was_written(page, server):
    def still_running(route):
        if route.request.post_data_json["ask"] != "export_state":
            return route.continue_()
        return route.fulfill(json={"kind": "export_state", "report": {"state": "running", "done": 45, "total": 180}})

    page.route("**/api", still_running)
    page.click("#more")
    page.get_by_role("menuitem", name="Export").click()
    page.get_by_role("radio", name="Table").check()
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_role("dialog", name="Exporting")).to_contain_text("45 of 180")
    assert_accessible(page)
    while server.ask("status")["jobs"][-1]["state"] == "running":
        page.wait_for_timeout(20)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("dialog")).to_contain_text("Exported 180 images")


def test_a_download_needs_the_cookie_and_a_ticket_that_works_once(server):
    job = server.ask("export_start", format="csv", where={"file": "0001"})["job"]
    while (report := server.ask("export_state", job=job)["report"])["state"] == "running":
        pass
    address = server.http.post(f"/api/download/{job}", headers=server.bearer).json()["address"]
    server.http.cookies.clear()
    assert server.http.get(address).status_code == 401
    server.http.get(server.url)
    assert server.http.post(f"/api/download/{job}").status_code == 401
    assert server.http.get(f"/download/{job}").json()["code"] == "not_found"
    assert server.http.get(address).content == Path(report["result"]["path"]).read_bytes()
    assert server.http.get(address).json()["code"] == "not_found"
