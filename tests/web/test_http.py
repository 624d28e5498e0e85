import json
import signal
import socket
import stat
import sys
import time
from pathlib import Path
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect

from pibe_mcp.server import assets
from pibe_mcp.web.routes import BODY_BYTES
from tests.web.serving import served, start

PICTURE = {"ask": "pictures", "arguments": {"images": ["i1"]}}
ROUTES = [
    ("GET", "/", 200),
    ("GET", "/static/page.js", 200),
    ("GET", "/static/absent.js", 404),
    ("GET", "/absent", 404),
    ("POST", "/api", 200),
    ("OPTIONS", "/api", 405),
    ("POST", "/api/download/j1", 400),
    ("GET", "/download/absent", 400),
    ("POST", "/mcp", 400),
    ("DELETE", "/mcp", 400),
]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and scripts")


@pytest.fixture(autouse=True)
def _no_cookies(server):
    server.http.cookies.clear()


@pytest.mark.parametrize(("method", "path", "allowed"), ROUTES)
def test_every_route_checks_the_token_the_host_and_the_origin(server, method, path, allowed):
    def status(**headers):
        return server.http.request(method, path, json=PICTURE, headers=headers).status_code

    assert status(**server.bearer) == status(**server.bearer, origin=server.origin) == allowed
    assert status() == status(authorization="Bearer") == status(authorization=f"Bearer {server.token}x") == 401
    for host in (f"example.invalid:{server.port}", "127.0.0.1", f"127.0.0.1:{server.port + 1}"):
        assert status(**server.bearer, host=host) == 421
    for origin in ("http://example.invalid", "null", f"http://127.0.0.1:{server.port + 1}"):
        assert status(**server.bearer, origin=origin) == 403


def test_the_cookie_opens_the_pages_files_and_no_data(server):
    signed_in = server.http.get(server.url)
    assert "HttpOnly" in signed_in.headers["set-cookie"]
    assert server.token not in signed_in.headers["set-cookie"]
    assert server.http.get("/static/page.js").status_code == 200
    assert server.token not in server.http.get("/").raise_for_status().text
    assert server.http.post("/api", json=PICTURE).status_code == 401
    assert server.http.post("/mcp", json={}).status_code == 401


def test_a_token_in_the_address_counts_only_for_signing_in(server):
    assert server.http.post(f"/api?token={server.token}", json=PICTURE).status_code == 401
    assert server.http.get("/?token=é").status_code == 401


def test_a_browser_is_signed_in_by_the_printed_address_and_told_when_that_has_lapsed(visit, server):
    page = visit(server.origin)
    expect(page.locator("body")).to_contain_text("not signed in")
    page.goto(f"{server.url}#browse?subtree=true")
    page.wait_for_selector("#sheet .image img[src]")
    assert page.url == f"{server.origin}/#browse?subtree=true"
    tab = page.context.new_page()
    tab.goto(server.origin)
    tab.wait_for_selector("#sheet .tile img[src]")
    tab.evaluate("localStorage.setItem('token', 'of an earlier start')")
    expect(page.locator("#offline")).to_contain_text("to sign in again")
    tab.goto(server.url)
    expect(page.locator("#offline")).to_be_hidden()


def test_answers_and_refusals_carry_a_strict_policy(server):
    for response in (server.http.get("/"), server.http.get(server.url)):
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert response.headers["referrer-policy"] == "no-referrer"


@pytest.mark.parametrize("path", ["/api", "/mcp"])
def test_a_large_body_is_refused_whether_or_not_it_declares_its_size(server, path):
    body = b" " * (BODY_BYTES + 1)
    for content in (body, iter([body])):
        assert server.http.post(path, content=content, headers=server.bearer).status_code == 413


def test_pictures_are_served_by_id_and_never_by_path(server, template):
    assert server.ask("pictures", images=["i1", "i99999"])["pictures"].keys() == {"i1"}
    assert server.post("pictures", images=[str(next(template.rglob("*.jpg")))]).status_code == 400
    for path in ("/static/..%2Fguard.py", "/static/index.html"):
        assert server.http.get(path, headers=server.bearer).status_code == 404


@pytest.mark.parametrize(
    "body",
    [
        "{",
        "[]",
        "[" * 100_000,
        '{"ask": "\\ud800"}',
        '{"ask": "browse", "canvas": {"width": 1e9}}',
        '{"ask": "browse", "canvas": {"zoom": NaN}}',
        '{"ask": "browse", "arguments": {"limit": 401}}',
        '{"ask": "outline", "arguments": {"open": ["x"]}}',
    ],
    ids=lambda body: body[:60],
)
def test_a_bad_request_is_refused_in_words(server, body):
    response = server.http.post("/api", content=body, headers=server.bearer)
    assert response.status_code == 400
    assert response.json()["error"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_answers_on_the_same_port(server, mode):
    result = server.over_mcp(lambda client: client.call_tool("browse", {}), mode=mode)
    assert [block.type for block in result.content] == ["text", "image"]


def test_the_page_names_no_other_host():
    text = assets.app().replace("http://www.w3.org/2000/svg", "")
    assert "http://" not in text
    assert "https://" not in text


def test_a_short_token_is_refused(collection):
    process = start(collection, PIBE_TOKEN="short")
    assert "PIBE_TOKEN must be at least" in process.communicate()[1]
    assert process.returncode == 1


def test_a_port_in_use_is_explained(collection):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        process = start(collection, "--read-only", "--port", str(taken.getsockname()[1]))
        printed, complaint = process.communicate()
    assert (printed, process.returncode) == ("", 1)
    assert "Give another --port" in complaint


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_server_cleanly_and_no_token_was_logged(collection, stop):
    fixed = "a-token-that-is-long-enough"
    with served(collection, PIBE_TOKEN=fixed) as running:
        assert fixed not in running.url + running.http.get(f"/?token={fixed}").raise_for_status().text
        headers = {"authorization": f"Bearer {fixed}", "accept": "application/json, text/event-stream"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        headers["mcp-session-id"] = running.http.post("/mcp", json=message, headers=headers).headers["mcp-session-id"]
        with running.http.stream("GET", "/mcp", headers=headers) as stream:
            assert stream.status_code == 200
            running.process.send_signal(stop)
            log = running.process.communicate(timeout=30)[1]
    assert running.process.returncode == 0
    assert f"{running.origin}/mcp" in log
    assert len(log.splitlines()) == 2, log
    assert fixed not in log
    assert running.token not in log


@posix
def test_open_signs_the_browser_in_without_a_token_on_its_command_line(collection, tmp_path, visit):
    launcher, noted = tmp_path / "browser", tmp_path / "noted"
    launcher.write_text(f'#!/bin/sh\necho "$@" > {json.dumps(str(noted))}\n')
    launcher.chmod(0o700)
    with served(collection, "--read-only", command=["open"], BROWSER=str(launcher)) as running, visit:
        deadline = time.monotonic() + 30
        while not (noted.exists() and noted.read_text()) and time.monotonic() < deadline:
            time.sleep(0.05)
        address = noted.read_text().strip()
        folder = Path(urlparse(address).path).parent
        assert running.token not in address
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        page = visit(address)
        page.wait_for_selector("#sheet .tile img[src]")
        assert page.url == f"{running.origin}/"
        page.reload()
        page.wait_for_selector("#sheet .tile img[src]")
    assert not folder.exists()
