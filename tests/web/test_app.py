import shutil
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp.server.apps import APP_MIME_TYPE
from playwright.sync_api import expect

from tests.web import packages
from tests.web.serving import APPS, drag

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def host_script():
    folder = packages.installed()
    shutil.copy(HERE / "host.js", folder)
    packages.npm("exec", "--no", "--", "esbuild", "host.js", "--bundle", "--outfile=bundle.js", folder=folder)
    return folder / "bundle.js"


@pytest.fixture
def chat(visit, server, host_script):
    """Calls a tool as an assistant does, and shows its App. Returns the chat's page and the App's frame."""
    pages = []

    def call_tool(params):
        result = portal.call(client.call_tool, params["name"], params["arguments"])
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)

    def show(tool, **arguments):
        listed = next(listed for listed in portal.call(client.list_tools).tools if listed.name == tool)
        (resource,) = portal.call(client.read_resource, listed.meta["ui"]["resourceUri"]).contents
        assert resource.mime_type == APP_MIME_TYPE
        pages.append(page := visit("about:blank"))
        page.expose_function("callTool", call_tool)
        page.add_script_tag(path=host_script)
        result = call_tool({"name": tool, "arguments": arguments})
        page.evaluate("showApp", {"html": resource.text, "input": arguments, "result": result})
        return page, page.frame_locator("iframe")

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(server.client(extensions=APPS)) as client:
        yield show
        for page in pages:
            page.close()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_only_a_client_that_shows_apps_hears_of_the_app(server, mode):
    async def look(client):
        tools = {tool.name: tool.meta for tool in (await client.list_tools()).tools}
        return tools, await client.call_tool("page", {"ask": "pulse"}), await client.call_tool("browse", {})

    plain, refused, sheet = server.over_mcp(look, mode=mode)
    tools, answered, same_sheet = server.over_mcp(look, mode=mode, extensions=APPS)
    assert not any(plain.values())
    assert tools.keys() - plain.keys() == {"page", "page_write"}
    assert tools["page"]["ui"]["visibility"] == tools["page_write"]["ui"]["visibility"] == ["app"]
    assert (refused.is_error, answered.is_error) == (True, False)
    for result in (sheet, same_sheet):
        assert [block.type for block in result.content] == ["text", "image"]
        assert result.structured_content is None


def test_the_app_opens_on_the_assistants_view_and_reports_the_selection(chat, server):
    cluster = server.ask("browse")["tiles"][0]["ref"]
    page, app = chat("browse", cluster=cluster, subtree=True, point=[], limit=0, page=0, where={"tag": ""})
    images = app.locator("#sheet .image")
    expect(app.locator("#crumbs [aria-current]")).to_have_attribute("data-target", cluster)
    expect(images.first.locator("img")).to_have_js_property("naturalWidth", 96)
    expect(app.locator("html")).to_have_css("color-scheme", "dark")
    for place in (0, 2):
        images.nth(place).click(modifiers=["ControlOrMeta"])
    refs = ", ".join(images.nth(place).get_attribute("data-ref") for place in (0, 2))
    page.wait_for_function("refs => window.modelContext?.includes(`selected: ${refs}.`)", arg=refs)
    app.locator("#expand").click()
    page.wait_for_function("window.displayMode === 'fullscreen'")
    page.evaluate("bridge.setHostContext({theme: 'light'})")
    expect(app.locator("html")).to_have_css("color-scheme", "light")
    assert page.evaluate("bridge.teardownResource({})") == {}


def test_a_drag_in_the_app_is_the_persons_event(chat, server):
    page, app = chat("search", like=["i1"])
    expect(app.locator("#screen-bar .like")).to_be_visible()
    app.locator("#root").click()
    tiles = app.locator("#sheet .cluster")
    drag(page, tiles.nth(0), tiles.nth(1))
    app.get_by_role("menuitem", name="This image").click()
    app.get_by_role("button", name="Accept").click()
    expect(app.locator(".toast")).to_contain_text("1 image moved")
    event = server.ask("history")["events"][0]
    assert event["via"] == "page"
    page.wait_for_function("event => window.modelContext?.includes(event)", arg=event["event"])
    app.locator("#back").click()
    expect(app.locator("#screen-bar .like")).to_be_visible()


def test_the_person_can_accept_the_assistants_preview(chat, server):
    _, app = chat("preview", actions=[{"do": "create", "name": "Proposed", "images": ["i5", "i6"]}])
    expect(app.locator("#banner")).to_contain_text("Proposed")
    expect(app.locator("#sheet")).to_contain_text("Proposed")
    assert not server.ask("status")["albums"]
    app.get_by_role("button", name="Accept").click()
    expect(app.locator("#banner")).to_be_hidden()
    assert [album["name"] for album in server.ask("status")["albums"]] == ["Proposed"]


def test_the_assistants_suggestions_open_as_a_review(chat):
    _, app = chat("search", order="unsure")
    expect(app.locator(".notice")).to_contain_text("Nothing waits for review")


def test_the_assistants_filter_carries_into_the_persons_selection(chat, server):
    page, app = chat("browse", where={"file": "0001"})
    app.locator("#sheet .tile").first.press("ControlOrMeta+a")
    expect(app.locator("#selection")).to_contain_text("11 images")
    sheet = page.wait_for_function(r"window.modelContext?.match(/selected: (s\d+)/)?.[1]").json_value()
    assert server.ask("preview", actions=[{"do": "tag", "tag": "these", "images": [sheet]}])["tagged"] == 11


def test_a_preview_under_the_assistants_filter_changes_only_what_passes_it(chat, server):
    _, app = chat("browse", where={"file": "0002"})
    expect(app.locator("#filter")).to_contain_text("0002")
    app.locator("#sheet .tile").first.press("ControlOrMeta+a")
    expect(app.locator("#selection")).to_contain_text("11 images")
    app.locator("#sheet .tile").first.press("t")
    app.get_by_role("textbox", name="Add a tag").fill("twenties")
    app.get_by_role("button", name="Preview").click()
    expect(app.get_by_role("dialog", name="Preview")).to_contain_text("is added to 11 images")
    assert "twenties" not in server.ask("status")["tags"]
    app.get_by_role("button", name="Accept").click()
    expect(app.locator(".toast")).to_contain_text("twenties")
    assert server.ask("status")["tags"]["twenties"] == 11
    assert server.ask("browse", subtree=True, where={"tag": "twenties", "file": "0002"})["total"] == 11


def test_an_export_in_the_app_ends_in_a_path_and_offers_no_download(chat):
    _, app = chat("browse", where={"file": "0001"})
    expect(app.locator("#filter")).to_contain_text("0001")
    app.locator("#more").click()
    app.get_by_role("menuitem", name="Export").click()
    app.get_by_role("button", name="Export").click()
    assert len(list(Path(app.get_by_label("Where it is").input_value()).rglob("*.jpg"))) == 11
    expect(app.get_by_role("button", name="Download")).to_have_count(0)
    app.get_by_role("button", name="Copy the path").click()
    expect(app.get_by_role("dialog")).to_contain_text("The path is")


def test_the_apps_reading_tool_starts_and_cancels_no_export(server):
    async def work(client):
        asks = {"export_start": {"format": "csv"}, "export_cancel": {"job": "j1"}}
        return [await client.call_tool("page", {"ask": ask, "arguments": given}) for ask, given in asks.items()]

    assert [result.meta["pibe"]["code"] for result in server.over_mcp(work, extensions=APPS)] == ["not_allowed"] * 2
