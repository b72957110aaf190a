"""Fetch a source from the web, without reaching anything that only this server can reach.

Each request goes to an address that has been checked, and has a deadline.
"""

import gzip
import http.client
import io
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from email.message import Message
from ipaddress import ip_address
from urllib.parse import urljoin

from django.conf import settings
from urllib3 import BaseHTTPResponse
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry, Url

from items.sources import addresses, limits
from items.sources.extraction import extract
from items.sources.host_delays import Busy
from items.sources.text import Extracted
from tabular.errors import InputError
from tabular.limits import MB
from tabular.messages import quoted

_CONNECT_SECONDS = 10
_FAULTS = (OSError, HTTPError, http.client.HTTPException, ValueError, EOFError, zlib.error)

_FORMS = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "text",
    "text/markdown": "text",
    "application/pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "word",
}
_HEADERS = {
    "User-Agent": "civiq (fetches pages that a research team has listed)",
    "Accept": ", ".join(_FORMS) + ", */*;q=0.1",
    "Accept-Encoding": "gzip",
    "Connection": "close",
}
_BUSY_SECONDS = 5
SAVE_IT = "if it opens in your browser, save it there and upload the file"


# Raises an `InputError` for an address that must not be asked for.
Guard = Callable[[Url], None]


class Unavailable(InputError):
    """Report that a site has no such page, or keeps it from us."""


class Missing(Unavailable):
    """Report that a site has no such page."""


@dataclass(frozen=True)
class Download:
    url: Url  # after any redirects
    data: bytes
    media_type: str
    charset: str


def fetch(url: str, guard: Guard | None = None) -> Extracted:
    """Fetch and read the document at `url`."""
    got = download(url, guard)
    found = _extract(got, url)
    return replace(found, outlet=found.outlet or str(got.url.host).removeprefix("www."))


def download(url: str, guard: Guard | None = None, accept: str = _HEADERS["Accept"]) -> Download:
    """Fetch the bytes at `url`. Each redirect is checked as the first address was."""
    seconds_left: float = limits.FETCH_SECONDS
    target = url
    for _ in range(limits.REDIRECTS + 1):
        parts = addresses.web_address(target)
        if guard:
            guard(parts)
        deadline = time.monotonic() + seconds_left
        with _get(parts, _HEADERS | {"Accept": accept}, deadline) as response:
            if location := response.get_redirect_location():
                target, seconds_left = urljoin(parts.url, location), deadline - time.monotonic()
                continue
            data = _body(response, url)
        header = Message()
        header["Content-Type"] = response.headers.get("Content-Type") or "text/html"
        return Download(parts, data, header.get_content_type(), header.get_content_charset(""))
    raise InputError(f"{url} redirects more than the limit of {limits.REDIRECTS} times.")


@contextmanager
def _get(url: Url, headers: dict[str, str], deadline: float) -> Iterator[BaseHTTPResponse]:
    """Send a GET request, and yield its response.

    The request goes down a socket that is already checked, so no proxy or lookup can move it.
    """
    host, is_secure = str(url.host).strip("[]"), url.scheme == "https"
    port = url.port or (443 if is_secure else 80)
    too_slow = InputError(f"{host} took more than the limit of {limits.FETCH_SECONDS} seconds.")
    try:
        with _connect(host, port, deadline) as plain, _cut_off(plain, deadline):
            line = plain
            if is_secure:
                line = ssl.create_default_context().wrap_socket(plain, server_hostname=host)
            with closing(HTTPConnection(host, port, timeout=limits.FETCH_SECONDS)) as connection:
                connection.sock = line
                headers = {"Host": str(url.netloc), **headers}
                connection.request("GET", url.request_uri, headers=headers, preload_content=False)
                with connection.getresponse() as response:
                    yield response
    except _FAULTS as error:
        raise (too_slow if time.monotonic() >= deadline else _failure(host, error)) from error
    # A reply that states no length looks whole when it is cut off.
    if time.monotonic() >= deadline:
        raise too_slow


def _connect(host: str, port: int, deadline: float) -> socket.socket:
    allowed = addresses.networks_in(settings.CIVIQ_FETCH_NETWORKS)
    found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    permitted = [each for each in found if addresses.may_fetch(ip_address(each), allowed)]
    if not permitted:
        raise InputError(
            f"{host} is a private or local address, so it was not fetched; upload the file "
            f"instead, or ask the operator to allow its network in {addresses.SETTING}."
        )
    failure: OSError = TimeoutError()
    for address in permitted:
        if (seconds := min(_CONNECT_SECONDS, deadline - time.monotonic())) > 0:
            try:
                return socket.create_connection((address, port), seconds)
            except OSError as error:
                failure = error
    raise failure


@contextmanager
def _cut_off(line: socket.socket, deadline: float) -> Iterator[None]:
    """Shut the socket down at the deadline.

    A socket's own timeout starts again with each byte, so a trickle would never end.
    """

    def cut() -> None:
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    # TLS takes the first handle over.
    with line.dup() as handle:
        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def _failure(host: str, error: Exception) -> InputError:
    match error:
        case socket.gaierror():
            cause = "was not found; check the spelling, and that this server can reach the internet"
        case ssl.SSLCertVerificationError():
            cause = "has a certificate that cannot be trusted"
        case ssl.SSLError():
            cause = "could not set up a secure connection"
        case ConnectionRefusedError():
            cause = "refused the connection"
        case TimeoutError():
            cause = "did not answer in time"
        case OSError(strerror=str(reason)):
            cause = f"could not be reached ({reason.lower()})"
        case _:
            cause = "sent a reply that is broken or cut short"
    return InputError(f"{host} {cause}.")


def _body(response: BaseHTTPResponse, url: str) -> bytes:
    if response.status != 200:
        phrase = http.client.responses.get(response.status, "")
        answer = f"{url} answered {response.status} {phrase}".strip()
        if response.status in (429, 502, 503, 504):
            raise Busy(f"{answer}; try again later.", _pause_asked(response))
        fault = Unavailable if 400 <= response.status < 500 else InputError
        fault = Missing if response.status in (404, 410) else fault
        raise fault(f"{answer}; {SAVE_IT}.")
    too_large = InputError(f"{url} is over the limit of {limits.FILE_BYTES // MB} MB.")
    if (response.length_remaining or 0) > limits.FILE_BYTES:
        raise too_large
    data = bytearray()
    for chunk in response.stream(MB // 10, decode_content=False):
        data += chunk
        if len(data) > limits.FILE_BYTES:
            raise too_large
    # urllib3 would unpack a stream that is cut short without a word.
    if response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip"):
        data[:] = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise too_large
    return bytes(data)


def _pause_asked(response: BaseHTTPResponse) -> float:
    try:
        return Retry().parse_retry_after(response.headers["Retry-After"])
    except (KeyError, InvalidHeader):
        return _BUSY_SECONDS


def _extract(got: Download, url: str) -> Extracted:
    # Many servers send a PDF as a download of no particular type.
    form = "pdf" if got.data.startswith(b"%PDF-") else _FORMS.get(got.media_type)
    if form is None:
        raise InputError(
            f"{url} is {quoted(got.media_type)}, not a web page, text, PDF or Word file."
        )
    if not got.data:
        raise InputError(f"{url} is empty.")
    return extract(got.data, form, url, charset=got.charset)
