"""The checks in front of every route: Host, Origin and the token.

A browser sends a host's cookies to all of its ports, so any other local server may learn ours. The cookie therefore
opens only the page's own files. Pictures, names and changes need the token, which the page keeps in its origin's
storage and sends as a header. A download or a video needs the cookie and a ticket, which only the token can get.
"""

import hmac
import secrets
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "media-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
DOWNLOADS = "/download/"
NO_TOKEN = "PIBE needs its token. Send `Authorization: Bearer TOKEN`, with the one in the address that it printed."
SIGNED_OUT = "This browser is not signed in to PIBE. Open the address that PIBE printed when it started."


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


@dataclass(frozen=True)
class Access:
    """`token` lasts for one run, and is all that a browser ever stores. `fixed` is the user's own, for MCP clients."""

    port: int
    fixed: str | None = field(default=None, repr=False)
    token: str = field(default_factory=secrets.token_urlsafe, repr=False)
    cookie: str = field(default_factory=secrets.token_urlsafe, repr=False)

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.origin}/?token={self.token}"

    @property
    def cookie_name(self) -> str:
        return f"pibe-{self.port}"

    def accepts(self, token: str) -> bool:
        return any(_same(token, secret) for secret in (self.token, self.fixed) if secret)

    def ticket(self, path: str) -> str:
        return hmac.new(self.token.encode(), path.encode(errors="replace"), "sha256").hexdigest()

    def signs_in(self, request: HTTPConnection) -> bool:
        return request.scope["path"] == "/" and self.accepts(request.query_params.get("token", ""))

    def refusal(self, request: HTTPConnection) -> Response | None:
        host, path = request.headers.get("host", "").lower(), request.scope["path"]
        # Clients leave the default port out.
        if (host if ":" in host else f"{host}:80") not in (f"127.0.0.1:{self.port}", f"localhost:{self.port}"):
            return PlainTextResponse(f"PIBE answers only as {self.origin}.", 421)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("PIBE answers only its own page, and programs that send no Origin.", 403)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if (scheme.lower() == "bearer" and self.accepts(token)) or self.signs_in(request):
            return None
        ticket = request.query_params.get("ticket", "")
        has_ticket = request.scope.get("method") == "GET" and _same(ticket, self.ticket(path))
        has_cookie = _same(request.cookies.get(self.cookie_name, ""), self.cookie)
        if has_cookie and (path == "/" or path.startswith(("/static/", DOWNLOADS)) or has_ticket):
            return None
        return PlainTextResponse(SIGNED_OUT if path == "/" else NO_TOKEN, 401, {"www-authenticate": "Bearer"})


def guarded(app: ASGIApp, access: Access) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else access.refusal(HTTPConnection(scope))
        await (refusal or app)(scope, receive, send_with_headers)

    return guard
