"""Serving the page and MCP on loopback, until a signal says stop."""

import asyncio
import os
import re
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import uvicorn

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.web.guard import Access
from pibe_mcp.web.routes import application

SHORTEST_TOKEN = 24
SIGN_IN_SECONDS = 120


async def serve_http(collection: Collection, port: int, browser: bool) -> None:
    fixed = _fixed_token()
    with _listening(port) as listener, ExitStack() as launch:
        access = Access(listener.getsockname()[1], fixed)
        config = uvicorn.Config(
            application(collection, access),
            # An access log would hold the address that signs a browser in.
            access_log=False,
            log_config=None,
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=60,
            timeout_graceful_shutdown=3,
        )
        server = uvicorn.Server(config)
        with _stopped_by_signals(server):
            print(access.url, flush=True)
            which = "your PIBE_TOKEN" if fixed else "the token in that address (PIBE_TOKEN sets one that lasts)"
            print(
                f"Open that address to sign a browser in. Ctrl-C stops PIBE.\n"
                f"MCP is at {access.origin}/mcp. Send `Authorization: Bearer TOKEN`, with {which}.",
                file=sys.stderr,
            )
            if browser:
                launch.enter_context(_browser_at(access.url))
                asyncio.get_running_loop().call_later(SIGN_IN_SECONDS, launch.close)
            await server.serve([listener])


def _fixed_token() -> str | None:
    token = os.environ.get("PIBE_TOKEN")
    if token and not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", token):
        raise PibeError(
            f"PIBE_TOKEN must be at least {SHORTEST_TOKEN} ASCII characters, without spaces.",
            'Unset it, or make one with: python -c "import secrets; print(secrets.token_urlsafe())"',
            "bad_argument",
        )
    return token


def _listening(port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise PibeError(
            f"There is no port {port}.", "Give one up to 65535, or leave --port out for a free one.", "bad_argument"
        )
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise PibeError(
            f"Port {port} is in use or not allowed ({error.strerror}).",
            "Give another --port, or none for a free one.",
            "not_allowed",
        ) from None
    # asyncio sets this only on sockets that it makes itself. Without it, a small reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _stopped_by_signals(server: uvicorn.Server) -> Iterator[None]:
    """Uvicorn raises a signal again once it has stopped, which would skip closing the collection."""

    def stop(*_: object) -> None:
        server.should_exit = True

    earlier = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def _browser_at(url: str) -> Iterator[None]:
    """Other users can read a command line, so the browser is given a private file that leads to the address."""
    # A browser installed as a snap has a temporary folder of its own, but may read the home folder.
    parent = Path.home() if (Path.home() / "snap").is_dir() else None
    with tempfile.TemporaryDirectory(prefix="pibe-sign-in-", dir=parent, ignore_cleanup_errors=True) as folder:
        file = Path(folder) / "pibe.html"
        file.write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0;url={url}"><a href="{url}">Open PIBE</a>'
        )
        # Some browsers' commands return only when the browser is closed.
        threading.Thread(target=webbrowser.open, args=(file.as_uri(),), daemon=True).start()
        yield
