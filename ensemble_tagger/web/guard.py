"""What every request must pass before it reaches a page or the API."""

import functools
import ipaddress
import secrets

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ensemble_tagger.limits import MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES

FILES_PATH = "/api/files"

_COOKIE = "ensemble-tagger-token"
_TOO_LARGE = "a request may hold at most {:,} bytes; send the text in parts"
_RESPONSE_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),
]


@functools.lru_cache(16)
def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def room_for(path: str) -> int:
    return MAX_UPLOAD_BYTES if path == FILES_PATH else MAX_REQUEST_BYTES


def refusal(status: int, message: str) -> Response:
    return JSONResponse(
        {"detail": message}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None
    )


class Guard:
    """Without a token only loopback names are served, so that no other site can pose as this one."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received, room = 0, room_for(scope["path"])

        async def limited_receive() -> Message:  # a chunked body declares no length
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > room:
                raise HTTPException(413, _TOO_LARGE.format(room))
            return message

        async def marked_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        request = HTTPConnection(scope)
        handler = self._check_headers(request.headers, room) or self._check_token(request) or self._app
        await handler(scope, limited_receive, marked_send)

    def _check_headers(self, headers: Headers, room: int) -> Response | None:
        host = headers.get("host", "")
        name, _, port = host.rpartition(":")
        if self._token is None and not is_loopback((name if port.isdecimal() else host).strip("[]")):
            return refusal(
                403, "this server answers only to localhost; for another name, start it with --token"
            )
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return refusal(403, "requests from other sites are refused")
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > room:
            return refusal(413, _TOO_LARGE.format(room))
        return None

    def _check_token(self, request: HTTPConnection) -> Response | None:
        if self._token is None:
            return None
        if request.scope["path"] == "/" and self._is_token(request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)  # takes the token out of the address bar
            response.set_cookie(_COOKIE, self._token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(_COOKIE, "")):
            return None
        return refusal(401, "open the address that the server printed, or send 'Authorization: Bearer TOKEN'")

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(), (self._token or "").encode())
