import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pibe_mcp.descriptors.sources import Source, obtain
from pibe_mcp.errors import PibeError

CONTENT = b"weights " * 1000
REVISION = "0123456789" * 4
SOURCE = Source("maker/model", REVISION, "model.safetensors", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


class Handler(BaseHTTPRequestHandler):
    def answer(self, body):
        self.server.requests.append((self.path, self.headers))
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", SOURCE.sha256)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()

    def do_HEAD(self):
        self.answer(CONTENT)

    def do_GET(self):
        self.answer(self.server.body)
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        """Keep the tests' output clean."""


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A server on loopback in the place of huggingface.co, and an empty Hugging Face cache."""
    from huggingface_hub import constants

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.status, server.body = [], 200, CONTENT
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def fetch(stages=None):
    return obtain(SOURCE, None, lambda *stage: None if stages is None else stages.append(stage))


def test_a_download_shows_its_size_and_progress_and_sends_no_token(hub, capsys):
    stages = []
    assert fetch(stages).read_bytes() == CONTENT
    assert [stage[1:] for stage in stages if "MB" in stage[0]] == [(0, len(CONTENT)), (len(CONTENT), len(CONTENT))]
    assert all(f"/resolve/{REVISION}/" in path and "Authorization" not in headers for path, headers in hub.requests)
    assert capsys.readouterr().out == ""


def test_a_cached_file_needs_no_request(hub):
    first = fetch()
    hub.requests.clear()
    assert fetch() == first
    assert hub.requests == []


def test_a_damaged_file_in_the_cache_is_downloaded_again(hub):
    fetch().write_bytes(b"damaged")
    assert fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("body", "cause"),
    [(CONTENT[:100], "could not be downloaded"), (CONTENT.upper(), "arrived damaged")],
    ids=["partial", "corrupt"],
)
def test_a_bad_download_is_refused_and_the_next_one_works(hub, body, cause):
    hub.body = body
    with pytest.raises(PibeError, match=cause):
        fetch()
    hub.body = CONTENT
    assert fetch().read_bytes() == CONTENT


def test_a_failing_server_is_asked_once(hub):
    hub.status = 503
    with pytest.raises(PibeError, match="could not be downloaded"):
        fetch()
    assert len(hub.requests) == 1


def test_without_a_connection_the_message_offers_a_folder(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(PibeError, match=r"Check the connection.*in a folder"):
        fetch()


def test_offline_mode_makes_no_request(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(PibeError, match="HF_HUB_OFFLINE"):
        fetch()
    assert hub.requests == []
