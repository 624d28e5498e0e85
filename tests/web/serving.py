"""A real `pibe serve --http` on a free loopback port, and ways to talk to it."""

import asyncio
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.extension import advertise
from mcp.client.streamable_http import streamable_http_client
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
APPS = [advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})]


@dataclass
class Served:
    process: subprocess.Popen
    collection: Path
    url: str

    def __post_init__(self):
        self.origin, _, self.token = self.url.partition("/?token=")
        self.port = int(self.origin.rpartition(":")[2])
        self.bearer = {"authorization": f"Bearer {self.token}"}
        self.http = httpx2.Client(base_url=self.origin, trust_env=False, timeout=60)

    def post(self, name, /, **arguments):
        return self.http.post("/api", json={"ask": name, "arguments": arguments}, headers=self.bearer)

    def ask(self, name, /, **arguments):
        response = self.post(name, **arguments)
        assert response.status_code == 200, response.text
        return response.json()

    @asynccontextmanager
    async def client(self, **options):
        async with (
            httpx2.AsyncClient(headers=self.bearer, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{self.origin}/mcp", http_client=http), **options) as client,
        ):
            yield client

    def over_mcp(self, work, **options):
        """In a thread, since Playwright keeps an event loop running in this one."""

        async def run():
            async with self.client(**options) as client:
                return await work(client)

        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, run()).result()

    def commit(self, *actions, **arguments):
        """As another tab of the page does, which is quicker than `change`."""
        return self.ask("commit", preview=self.ask("preview", actions=actions, **arguments)["preview"])

    def change(self, *actions):
        """Previews and commits as an assistant does."""

        async def work(client):
            preview = await client.call_tool("preview", {"actions": list(actions)})
            assert not preview.is_error, preview.content[0].text
            return (await client.call_tool("commit", {"preview": preview.meta["pibe"]["preview"]})).meta["pibe"]

        return self.over_mcp(work)


def start(collection, *options, command=("serve", "--http"), **environment):
    return subprocess.Popen(
        [sys.executable, "-m", "pibe_mcp", *command, "--collection", str(collection), *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "PIBE_TOKEN": "", **environment},
    )


@contextmanager
def served(collection, *arguments, **options):
    with start(collection, *arguments, **options) as process:
        try:
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            running = Served(process, collection, url)
            with running.http:
                yield running
        finally:
            process.terminate()


def drag(page, source, target):
    source.hover()
    page.mouse.down()
    box = target.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()
