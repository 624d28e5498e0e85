import shutil
from contextlib import ExitStack

import pytest

from tests.web.person import PHONE, Person
from tests.web.serving import CHROMIUM, served


@pytest.fixture(scope="module")
def browser():
    # The headless shell draws no browser window for each profile, which saves a quarter of these tests' time.
    program = shutil.which("chromium-headless-shell") or CHROMIUM
    if not program:
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def server(template, tmp_path_factory):
    """One server for a module. A test that changes the tree does not count on what it was like before."""
    folder = shutil.copytree(template / "collection", tmp_path_factory.mktemp("served") / "collection")
    with served(folder) as running:
        yield running


class Visits(ExitStack):
    """Opens an address in a fresh profile. A `with` closes the pages, as is needed before their server stops."""

    def __init__(self, browser):
        super().__init__()
        self.browser, self.faults = browser, []

    def __call__(self, url, **options):
        options = {"viewport": {"width": 1280, "height": 800}, **options}
        page = self.enter_context(self.browser.new_context(**options)).new_page()
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", lambda message: "Content Security" in message.text and self.faults.append(message.text))
        page.goto(url)
        return page


@pytest.fixture
def visit(browser):
    """A script's error, or a breach of the security policy, fails the test."""
    with Visits(browser) as visits:
        yield visits
    assert not visits.faults


@pytest.fixture
def page(visit, server):
    page = visit(server.url)
    page.wait_for_selector("#sheet .tile img[src]")
    return page


@pytest.fixture(params=["desktop", "phone", "keyboard"])
def person(request, visit, server):
    """Afterwards the tree is as it was, so that each way of working starts alike."""
    before = server.ask("status")
    yield Person(visit("about:blank", **(PHONE if request.param == "phone" else {})), server, request.param)
    if server.ask("status")["digest"] != before["digest"]:
        server.commit({"do": "revert", "to": before["head"]})
