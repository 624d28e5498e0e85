"""One application: the page, what it asks, and MCP at /mcp."""

import json

from mcp.server.transport_security import RequestBodyLimitMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.presenter.reply import facts_of
from pibe_mcp.server import assets
from pibe_mcp.server.server import build, explanation
from pibe_mcp.service.asks.film import playable
from pibe_mcp.service.page import answer
from pibe_mcp.web.downloads import Downloads
from pibe_mcp.web.guard import DOWNLOADS, Access, guarded

BODY_BYTES = 4 * 2**20


def _json(content: object, status: int = 200) -> Response:
    """In ASCII, since a file's name may hold what UTF-8 can't encode."""
    return Response(json.dumps(content), status, media_type="application/json")


def _refused(error: Exception) -> Response:
    refusal = explanation(error)
    return _json({**facts_of(refusal), "error": refusal.text}, 400 if isinstance(error, PibeError) else 500)


def application(collection: Collection, access: Access) -> ASGIApp:
    key = f"the page {access.port}"
    downloads = Downloads(collection, key)

    async def index(request: Request) -> Response:
        if not access.signs_in(request):
            return HTMLResponse(assets.page())
        response = HTMLResponse(assets.page(access.token))
        response.set_cookie(access.cookie_name, access.cookie, httponly=True)
        return response

    async def static(request: Request) -> Response:
        if found := assets.served().get(request.path_params["name"]):
            return Response(found[0], media_type=found[1])
        return PlainTextResponse("Not Found", 404)

    async def api(request: Request) -> Response:
        try:
            given = await request.json()
        except (ValueError, RecursionError):
            return _refused(PibeError("The body must be JSON.", 'Send, say, {"ask": "browse"}.', "bad_argument"))
        try:
            return _json(await answer(collection, "the page", key, given))
        except Exception as error:
            return _refused(error)

    async def download_address(request: Request) -> Response:
        try:
            return _json({"address": await downloads.address(request.path_params["job"])})
        except Exception as error:
            return _refused(error)

    async def download(request: Request) -> Response:
        try:
            return await downloads.response(request.path_params["ticket"])
        except Exception as error:
            return _refused(error)

    async def video(request: Request) -> Response:
        """A POST gives the address at which a video element can GET it, in ranges."""
        try:
            path, status = await playable(collection, request.path_params["image"])
        except Exception as error:
            return _refused(error)
        if request.method == "POST":
            return _json({"address": f"{request.url.path}?ticket={access.ticket(request.url.path)}"})
        # A browser goes by the bytes. Whatever the file is called, it must never pass for a document.
        kind = "video/webm" if path.lower().endswith((".webm", ".mkv")) else "video/mp4"
        return FileResponse(path, media_type=kind, stat_result=status)

    app = build(collection).streamable_http_app(
        # The guard makes these checks for every route, and is stricter: another port is another origin.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=BODY_BYTES,
        custom_starlette_routes=[
            Route("/", index),
            Route("/static/{name}", static),
            Route("/api", api, methods=["POST"]),
            Route("/api/download/{job}", download_address, methods=["POST"]),
            Route(DOWNLOADS + "{ticket}", download),
            Route("/video/i{image:int}", video, methods=["GET", "POST"]),
        ],
    )
    return guarded(RequestBodyLimitMiddleware(app, BODY_BYTES), access)
