"""Take requests from the web server, keeping slow clients away from the site's few threads.

The event loop receives a request's whole body. Only then does a thread run the WSGI application,
and Granian sends the reply after the thread is free again. The ready-made adapters will not do:
they read the body inside the thread, or take a body of any size from anyone.
"""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http import HTTPStatus
from io import BufferedReader, BytesIO
from tempfile import TemporaryFile
from typing import IO, Any
from wsgiref.util import FileWrapper

from django.db import connection
from granian.rsgi import HTTPProtocol, Scope

from civiq import wsgi
from civiq.web import short_cut
from civiq.web.middleware import BODY_UNREAD
from civiq.web.server import SILENCE_SECONDS, THREADS
from civiq.web.turns import Queue, Turns
from studies import scratch

# A larger body goes to a temporary file, and only once the site has agreed to take it.
IN_MEMORY_BYTES = 64_000
# Without a least pace, a byte now and then would keep a connection for good.
LEAST_BYTES_A_SECOND = 500

Environ = dict[str, Any]

_threads = ThreadPoolExecutor(THREADS)
scratch.use()

# A person waits for every form and page, but for no save except a round's last, and for no pack.
# Pages get longer turns, since each form leads to one, and a page costs more than its form.
_forms, _pages = Queue(0.02, writes=True), Queue(0.03, writes=False)
_saves, _packs = Queue(0.02, writes=True, patience=0.2), Queue(0.02, writes=True, patience=1)
_turns = Turns(_forms, _pages, _saves, _packs)
# By method and route. With PostgreSQL, threads are of use: one works while another waits for it.
_QUEUES = {
    ("GET", "join"): _pages,
    ("GET", "join-consent"): _pages,
    ("GET", "join-demographics"): _pages,
    ("GET", "join-wallet"): _pages,
    ("POST", "join-consent"): _forms,
    ("POST", "join-demographics"): _forms,
    ("POST", "join-blocks"): _forms,
    ("POST", "join-save"): _saves,
    ("POST", "join-pack"): _packs,
}
if connection.vendor != "sqlite":
    _QUEUES.clear()
# These wait for nothing, and take less time than handing them to a thread would.
_INSTANT = ("join-signal", "join-worker")


@dataclass
class Reply:
    """Hold a finished response, whose content is `body` or else the file at `path`."""

    status: int = HTTPStatus.OK
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes = b""
    path: str = ""

    def start(self, status: str, headers: list[tuple[str, str]]) -> None:
        """Take the status line and the headers, as WSGI's `start_response`."""
        self.status, self.headers = int(status[:3]), headers


_INCOMPLETE = Reply(
    HTTPStatus.REQUEST_TIMEOUT,
    [("Content-Type", "text/plain; charset=utf-8"), ("Connection", "close")],
    b"Only part of the request arrived, so nothing was stored. Reload to send it again.\n",
)


async def application(scope: Scope, protocol: HTTPProtocol) -> None:
    """Answer one request."""
    reply = await _reply_to(_environ(scope), protocol)
    if reply.path:
        # Granian reads a file as fast as the client takes it; a stream would pile up in memory.
        protocol.response_file(reply.status, reply.headers, reply.path)
    else:
        protocol.response_bytes(reply.status, reply.headers, reply.body)


async def _reply_to(environ: Environ, protocol: HTTPProtocol) -> Reply:
    loop, length = asyncio.get_running_loop(), int(environ.get("CONTENT_LENGTH", 0))
    is_large = length > IN_MEMORY_BYTES
    if is_large or "HTTP_TRANSFER_ENCODING" in environ:
        asked = environ | {BODY_UNREAD: True}
        verdict = await loop.run_in_executor(_threads, _run, asked, BytesIO())
        if verdict.status != HTTPStatus.CONTINUE:
            return verdict
    with TemporaryFile() if is_large else BytesIO() as body:
        if length and not await _receive(protocol, length, body):
            return _INCOMPLETE
        if isinstance(body, BytesIO) and (route := short_cut.route_of(environ)):
            if route.url_name in _INSTANT:
                return _run(environ, body)
            if queue := _QUEUES.get((environ["REQUEST_METHOD"], route.url_name or "")):
                content = body.getvalue()
                return await _turns.add(queue, lambda: _run(environ.copy(), BytesIO(content)))
        return await loop.run_in_executor(_threads, _run, environ, body)


async def _receive(protocol: HTTPProtocol, length: int, body: IO[bytes]) -> bool:
    """Copy the request's body into `body`, and return whether all of it came in time."""
    now, pieces = asyncio.get_running_loop().time, aiter(protocol)
    latest = now() + SILENCE_SECONDS + length / LEAST_BYTES_A_SECOND
    while body.tell() < length:
        try:
            async with asyncio.timeout_at(min(now() + SILENCE_SECONDS, latest)):
                piece = await anext(pieces)
        except (TimeoutError, StopAsyncIteration):
            return False
        if length > IN_MEMORY_BYTES:
            await asyncio.to_thread(body.write, piece)  # A busy disk must not stop the loop.
        else:
            body.write(piece)
    body.seek(0)
    return True


def _run(environ: Environ, body: IO[bytes]) -> Reply:
    """Run the WSGI application to its end, without waiting for the client."""
    reply, environ["wsgi.input"] = Reply(), body
    content = wsgi.application(environ, reply.start)
    try:
        file = getattr(content, "filelike", None)
        if isinstance(file, BufferedReader) and isinstance(file.name, str) and not file.tell():
            reply.path = file.name
        else:
            reply.body = b"".join(content)
    finally:
        if hasattr(content, "close"):
            content.close()
    return reply


def _environ(scope: Scope) -> Environ:
    """Describe a request as PEP 3333 asks, all but its body."""
    host, _, port = scope.server.rpartition(":")
    environ: Environ = {
        "REQUEST_METHOD": scope.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string.encode().decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": port,
        "SERVER_PROTOCOL": f"HTTP/{scope.http_version}",
        "REMOTE_ADDR": scope.client.rpartition(":")[0].strip("[]"),
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": scope.scheme,
        "wsgi.errors": sys.stderr,
        "wsgi.file_wrapper": FileWrapper,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    for name, value in scope.headers.items():
        if "_" in name:  # X_Forwarded_For would pass for the proxy's X-Forwarded-For.
            continue
        key = name.upper().replace("-", "_")
        if key in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            environ[key] = value
        elif (key := f"HTTP_{key}") in environ:
            environ[key] += ("; " if key == "HTTP_COOKIE" else ",") + value
        else:
            environ[key] = value
    return environ
