"""Raw connections on the loopback address, and real nginx with the shipped configuration."""

import socket
import ssl
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlsplit

SHIPPED = Path(__file__).parents[2] / "deploy" / "nginx.conf"
FORM = "application/x-www-form-urlencoded"

_CERTIFY = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes "
    "-subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
)
# What surrounds a server block in Debian's own nginx.conf, with every path inside one folder.
_MAIN = """
daemon off; master_process off; pid nginx.pid;
events {{ worker_connections 768; }}
http {{
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    {}
}}
"""


@contextmanager
def nginx(folder: Path, upstream: str) -> Iterator[str]:
    """Run nginx before the server at `upstream`, and give its https address.

    Only the ports and the certificate differ from the shipped file.
    """
    subprocess.run(_CERTIFY.split(), cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        secure, plain = (f"127.0.0.1:{each.getsockname()[1]}" for each in (a, b))
    block = SHIPPED.read_text()
    for shipped, own in {
        "listen 443": f"listen {secure}",
        "listen 80": f"listen {plain}",
        "/etc/letsencrypt/live/survey.example.org": str(folder),
        "http://127.0.0.1:8000": upstream,
    }.items():
        if shipped not in block:
            raise RuntimeError(f"{SHIPPED} no longer says {shipped}.")
        block = block.replace(shipped, own)
    (folder / "nginx.conf").write_text(_MAIN.format(block))
    command = ["nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            while not _listens(f"https://{secure}"):
                if process.poll() is not None:
                    raise RuntimeError("nginx stopped before it listened.")
                time.sleep(0.05)
            yield f"https://{secure}"
        finally:
            process.terminate()


def connect(url: str) -> socket.socket:
    """Open a connection, with TLS for an https address, and trust any certificate."""
    address = urlsplit(url)
    plain = socket.create_connection((address.hostname, address.port), timeout=20)
    return _trusting().wrap_socket(plain) if address.scheme == "https" else plain


def head(path: str, length: int, kind: str = FORM, more: str = "") -> bytes:
    """Return the start of a POST, up to its body. `more` holds further lines of headers."""
    return (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: {kind}\r\n"
        f"Content-Length: {length}\r\n{more}\r\n"
    ).encode()


def unfinished_requests(path: str, count: int) -> Iterator[bytes]:
    """Give what phones had sent when they lost signal, from nothing at all to half an upload."""
    whole = head(path, 300)
    upload = head(path, 2_000_000, "multipart/form-data; boundary=x") + bytes(1000)
    return islice(cycle([whole, whole + b"block=", upload, whole[:40], b""]), count)


@cache
def _trusting() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _listens(url: str) -> bool:
    with suppress(OSError), connect(url):
        return True
    return False
