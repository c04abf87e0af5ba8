"""Who may reach the workbench: only the holder of its address, and no other page in her browser."""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}
_REFUSAL = "Open the whole address that `lightning-topics edit` printed."


class Guard:
    """The secret is the first part of every path. A cookie would also go to the machine's other ports."""

    def __init__(self, app: ASGIApp, secret: str, port: int) -> None:
        self.app, self.secret = app, secret.encode()
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        app = self.app if self._admits(scope) else PlainTextResponse(_REFUSAL, 403)
        await app(scope, receive, with_headers)

    def _admits(self, scope: Scope) -> bool:
        headers, given = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0]
        own = f"http://{(host := headers.get('host'))}"
        return (
            host in self.hosts
            and headers.get("origin", own) == own
            and compare_digest(given.encode(errors="replace"), self.secret)
        )
