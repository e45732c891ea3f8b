"""What every request passes before a route sees it: the token, then the size limit."""

from dataclasses import dataclass
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PRIVATE = ("/api/", "/metrics")
"""The rest, the dashboard's files and the schema, is the same in every installation."""
MB = 1_000_000
MAX_JSON_MB = 1
"""A JSON body is held in memory. The largest real one is a name and a consent note."""

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
"""Trusted Types makes the browser refuse `innerHTML`, so a name can only ever be set as text."""


@dataclass(frozen=True)
class Guard:
    """Middleware, because FastAPI reads a route's whole upload before it runs a dependency."""

    app: ASGIApp
    token: str
    max_upload_mb: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        private = scope["path"].startswith(PRIVATE)
        send = _with_headers(send, private)
        if private and not self._admits(headers):
            detail = "Send the API token in the header `Authorization: Bearer TOKEN`."
            refusal = JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
            return await refusal(scope, receive, send)
        return await self.app(scope, self._limited(scope, headers, receive), send)

    def _admits(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and compare_digest(
            given.strip().encode(), self.token.encode()
        )

    def _limited(self, scope: Scope, headers: Headers, receive: Receive) -> Receive:
        """Refuse a declared length before reading any of it, and a chunked body as it comes."""
        if (scope["method"], scope["path"]) == ("POST", "/api/people"):
            limit_mb, advice = self.max_upload_mb, " Send fewer videos, or raise api.max_upload_mb."
        else:
            limit_mb, advice = MAX_JSON_MB, ""
        declared = int(headers.get("content-length", 0))
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if declared <= limit_mb * MB:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit_mb * MB:
                    return message
            raise HTTPException(413, f"The request is over the limit of {limit_mb} MB.{advice}")

        return receive_within_limit


def _with_headers(send: Send, private: bool) -> Send:
    """A browser keeps no personal data in its cache, and checks the dashboard for upgrades."""

    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            caching = {"Cache-Control": "no-store" if private else "no-cache"}
            MutableHeaders(scope=message).update(HEADERS | caching)
        await send(message)

    return send_with_headers
