"""Who may talk to a relatum server, and how much they may send.

Without a token the server is for this machine alone, and no web page of another site may reach it through
the user's browser: hence the checks on `Host` (DNS rebinding) and `Origin` (forged requests).
"""

import socket
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from ipaddress import ip_address
from secrets import compare_digest

import uvicorn
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from relatum.errors import InputError

LOOPBACK = "127.0.0.1"
MAX_BODY = 8 << 20
SAFE_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


class Guard:
    """Middleware: `app.add_middleware(Guard, token=token)`.

    A program sends the token as `Authorization: Bearer TOKEN` or as a Basic password. A browser opens
    `/?token=TOKEN` once and gets a cookie. Paths in `public` need no token. `users` gives each name a token of
    its own, and `scope["user"]` is then the name behind the request, or None. Only the paths in
    `inline_scripts` may run scripts that are written in the page.
    """

    def __init__(
        self,
        app: ASGIApp,
        token: str | None = None,
        users: Mapping[str, str] | None = None,
        max_body: int = MAX_BODY,
        public: tuple[str, ...] = (),
        inline_scripts: tuple[str, ...] = (),
    ) -> None:
        self.app, self.max_body, self.public, self.inline_scripts = app, max_body, public, inline_scripts
        tokens = [(None, token), *(users or {}).items()]
        self.users = {_proof(secret): name for name, secret in tokens if secret}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received = 0

        async def receive_bounded() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self.max_body:
                raise HTTPException(413, self._too_large())
            return message

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SAFE_HEADERS.items():
                    headers.setdefault(name, value)
                if scope["path"] in self.inline_scripts:
                    headers["content-security-policy"] += "; script-src 'self' 'unsafe-inline'"
            await send(message)

        return await (self._own_answer(Request(scope)) or self.app)(scope, receive_bounded, send_safely)

    def _own_answer(self, request: Request) -> Response | None:
        """A refusal or a redirection, or None to let the request through."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not self.users and not is_loopback(name):
            return _refusal(403, f"This server does not answer to {host!r}. Use {LOOPBACK}, or start it with a token.")
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return _refusal(403, f"Pages from {origin!r} may not call this server.")
        request.scope["user"] = None
        if self.users and request.scope["path"] not in self.public:
            cookie = "relatum-" + _proof(host)[:8]  # cookies ignore ports, so the name tells two servers apart
            in_address = request.query_params.get("token") if request.method == "GET" else None
            if in_address and _proof(in_address) in self.users:
                return _log_in(request, cookie, _proof(in_address))
            token = in_address or _credential(request)
            proof = _proof(token) if token else request.cookies.get(cookie, "")
            if not any(compare_digest(proof.encode(), known.encode()) for known in self.users):
                fix = "Send `Authorization: Bearer TOKEN`, or in a browser add ?token=TOKEN to the address."
                return _refusal(401, f"The token is missing or wrong. {fix}", {"www-authenticate": "Bearer"})
            request.scope["user"] = self.users[proof]
        if int(request.headers.get("content-length", 0)) > self.max_body:
            return _refusal(413, self._too_large())
        return None

    def _too_large(self) -> str:
        return f"The request is over the limit of {self.max_body:,} bytes. Send less at a time."


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Take the port (0 is any free one). Beyond this machine, that needs a token."""
    if not token and not is_loopback(host):
        raise InputError(
            f"Other machines could reach {host!r}, so it needs a token. "
            f"Set RELATUM_TOKEN or --token to a long secret, or listen on {LOOPBACK}."
        )
    if token and not (token.isascii() and token.isprintable() and " " not in token):
        raise InputError("The token must fit in an HTTP header: use ASCII letters, digits and signs, with no space.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small answer waits 40 ms for an ACK
    return listener


def address(listener: socket.socket) -> str:
    """Where a browser on this machine finds the server, with no final slash."""
    host, port = listener.getsockname()[:2]
    host = "localhost" if ip_address(host).is_unspecified else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """Start it with `.run([listener])`. It keeps no access log, since an address can hold a token or a name."""
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none", server_header=False))


def _credential(request: Request) -> str:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(value).decode().partition(":")[2]
    return value.strip() if scheme.lower() == "bearer" else ""


def _proof(token: str) -> str:
    """What is compared and what a cookie holds, in place of the token itself."""
    return sha256(f"relatum {token}".encode()).hexdigest()


def _log_in(request: Request, cookie: str, proof: str) -> Response:
    """Swap the token for a cookie, so that it leaves the address bar."""
    url = request.url.remove_query_params("token")
    response = RedirectResponse("/" + url.path.lstrip("/\\") + (f"?{url.query}" if url.query else ""), 303)
    response.set_cookie(cookie, proof, httponly=True, samesite="lax")
    return response


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": message}, status, headers)
