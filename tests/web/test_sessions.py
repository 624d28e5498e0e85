from playwright.sync_api import expect

from tests.web.axe import assert_accessible
from tests.web.tabbing import press


def test_a_session_plays_from_the_history(person, server):
    page, name = person.page, f"Best by {person.way}"
    page.clock.install()

    async def assist(client):
        await client.call_tool("browse", {})
        await client.call_tool("search", {"like": ["i1"], "limit": 6})
        actions = [{"do": "create", "name": name, "images": ["i1", "i2"]}]
        preview = await client.call_tool("preview", {"actions": actions, "reason": "The sharpest"})
        await client.call_tool("commit", {"preview": preview.meta["pibe"]["preview"]})

    server.over_mcp(assist, mode="legacy")
    person.open()
    press(person, "History")
    expect(page.locator("#events .run").first).to_contain_text(name)
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))
    press(person, "Play the session")
    title = page.locator(".step h2")
    expect(title).to_have_text("Opened the library")
    expect(page.locator(".seen .tile img[src]").first).to_be_visible()
    page.clock.run_for(2600)
    expect(title).to_have_text("Searched for more like some examples")
    press(person, "Pause")
    page.clock.run_for(6000)
    expect(page.locator(".player")).to_contain_text("Step 2 of 4")
    expect(page.locator(".seen .tile")).to_have_count(6)
    page.clock.resume()
    press(person, "Next step")
    expect(title).to_have_text("Proposed to make an album")
    expect(page.locator(".step")).to_contain_text("The sharpest")
    expect(page.locator(".step")).to_contain_text("It was accepted.")
    person.sees_no_internals()
    if person.way == "desktop":
        assert_accessible(page)
    press(person, "Next step")
    expect(page.locator(".step")).to_contain_text(f"New album “{name}”, with 2 images")
    page.reload()
    expect(page.locator(".player")).to_contain_text("Step 4 of 4")
    page.goto(f"{server.origin}/#sessions")
    expect(page.locator(".sessions li", has_text=name)).to_contain_text("1 change.")
    person.sees_no_internals()
    if person.way == "desktop":
        assert_accessible(page)
