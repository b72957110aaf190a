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
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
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
_SAVE_IT = "if it opens in your browser, save it there and upload the file"


def fetch(url: str) -> Extracted:
    """Fetch and read the document at `url`. Each redirect is checked as the first address was."""
    deadline = time.monotonic() + limits.FETCH_SECONDS
    target = url
    for _ in range(limits.REDIRECTS + 1):
        parts = addresses.web_address(target)
        with _get(parts, _HEADERS, deadline) as response:
            if location := response.get_redirect_location():
                target = urljoin(parts.url, location)
                continue
            data = _body(response, url)
        found = _extract(data, response.headers.get("Content-Type", ""), url)
        return replace(found, outlet=found.outlet or str(parts.host).removeprefix("www."))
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
        raise InputError(f"{answer}; {_SAVE_IT}.")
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


def _extract(data: bytes, content_type: str, url: str) -> Extracted:
    header = Message()
    header["Content-Type"] = content_type or "text/html"
    # Many servers send a PDF as a download of no particular type.
    form = "pdf" if data.startswith(b"%PDF-") else _FORMS.get(header.get_content_type())
    if form is None:
        raise InputError(
            f"{url} is {quoted(header.get_content_type())}, not a web page, text, PDF or Word file."
        )
    if not data:
        raise InputError(f"{url} is empty.")
    return extract(data, form, url, charset=header.get_content_charset(""))
