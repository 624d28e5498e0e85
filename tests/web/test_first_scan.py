import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.models import Glimpse, Pixels, registered
from tests.web.axe import assert_accessible
from tests.web.person import PHONE, Person
from tests.web.serving import served
from tests.web.tabbing import press


class NoModel(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.release()
        self.server.may_answer.wait(60)
        self.send_error(503)

    def log_message(self, *args):
        """Keep the tests' output clean."""


@pytest.fixture
def hub():
    """Stands in for the model's host on loopback. It keeps a request waiting until it may answer, and then fails."""
    with HTTPServer(("127.0.0.1", 0), NoModel) as server:
        server.asked, server.may_answer = threading.Semaphore(0), threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def test_a_first_scan_says_what_works_and_outlives_a_failed_download(visit, photos, tmp_path, hub):
    environment = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "0",
        "PIBE_MODEL_CACHE": str(tmp_path / "model"),
        "no_proxy": "127.0.0.1",
    }
    with served(tmp_path / "fresh", str(photos), **environment) as running, visit:
        assert hub.asked.acquire(timeout=60)
        ways = {"desktop": {}, "phone": PHONE, "keyboard": {}}
        people = [Person(visit(running.url, **options), running, way) for way, options in ways.items()]
        for person in people:
            strip = person.page.locator("#first-scan")
            expect(strip.get_by_role("progressbar")).to_be_visible()
            expect(strip).to_contain_text("Works now: browsing, albums and tags, with 36 images")
            expect(strip).to_contain_text("Not yet: search by words")
            expect(person.page.locator("#sheet .tile img[src]").first).to_be_visible()
        assert_accessible(people[0].page)
        running.commit({"do": "create", "name": "Meanwhile", "images": ["i1"]})

        hub.may_answer.set()
        for person in people:
            strip = person.page.locator("#first-scan")
            expect(strip).to_contain_text("The model that understands pictures is not ready", timeout=60_000)
            expect(strip).to_contain_text("could not be downloaded")
            expect(person.page.locator("#sheet")).to_contain_text("Meanwhile")
            person.sees_no_internals()
        assert_accessible(people[0].page)
        for person in people[1:]:
            press(person, "Hide")
            expect(person.page.locator("#first-scan")).to_be_hidden()
        while hub.asked.acquire(blocking=False):
            pass
        press(people[0], "Try again")
        assert hub.asked.acquire(timeout=60)


def test_a_search_says_that_it_is_provisional(visit, tmp_path):
    def stop(stage, done, total):
        if stage == "embedding pictures":
            raise PibeError("Enough for now.")

    async def look():
        async with Pibe.open(tmp_path / "collection") as pibe:
            pibe.progress = stop
            await pibe.scan(tmp_path / "photos")

    samples.library(tmp_path / "photos", 64)
    model = Pixels()
    model.quick = Glimpse()
    with registered(model), registered(model.quick), ThreadPoolExecutor(1) as thread, pytest.raises(PibeError):
        thread.submit(asyncio.run, look()).result()
    with served(tmp_path / "collection", "--read-only") as running, visit:
        page = visit(f"{running.url}#search?like=i1")
        expect(page.get_by_text("Provisional: 60 images had only a first look so far.")).to_be_visible()
