"""Fetching, against servers that these tests start."""

import gzip
import shutil
import socket
import ssl
import subprocess
import time

import pytest

from items.sources import limits
from items.sources.fetch import fetch
from tabular.errors import InputError
from tests.fixtures import lacking
from tests.items.sources.documents import PARAGRAPHS, article, line, pdf


def test_a_page_is_fetched_through_a_redirect(site):
    body = gzip.compress(article().encode("cp1252"))
    site.add("/new", body, Content_Type="text/html; charset=windows-1252", Content_Encoding="gzip")
    found = fetch(site.add("/old", status=301, Location="new"))
    assert found.text.split("\n") == PARAGRAPHS
    assert (found.title, found.outlet) == ("Pier rents", "127.0.0.1")


def test_a_pdf_sent_as_a_download_is_read(site):
    url = site.add("/get", pdf(line("Minutes")), Content_Type="application/octet-stream")
    assert fetch(url).text == "Minutes"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_unless_allowed(new_site, settings, host):
    settings.CIVIQ_FETCH_NETWORKS = ""
    site = new_site()
    with pytest.raises(InputError, match="private or local address"):
        fetch(site.add("/", "Secret").replace("127.0.0.1", host))
    assert site.connections == 0


def test_a_redirect_is_checked_like_the_first_address(site, new_site, settings):
    inner = new_site("127.0.0.2")
    url = site.add("/", status=302, Location=inner.add("/", "Secret"))
    with pytest.raises(InputError, match=r"127\.0\.0\.2 is a private"):
        fetch(url)
    assert inner.connections == 0
    settings.CIVIQ_FETCH_NETWORKS = "127.0.0.1/32,127.0.0.2/32"
    assert fetch(url).text == "Secret"


def test_a_redirect_to_a_file_is_refused(site, tmp_path):
    (tmp_path / "own.txt").write_text("Secret")
    with pytest.raises(InputError, match="not a web address"):
        fetch(site.add("/", status=302, Location=(tmp_path / "own.txt").as_uri()))


def test_the_connection_goes_to_the_address_that_was_checked(site, new_site, monkeypatch):
    inner, look_up = new_site("127.0.0.2"), socket.getaddrinfo
    answers = iter([site.server_address])

    def rebinding(host, port, *more, **options):
        if host == "news.test":
            host, port = next(answers, inner.server_address)
        return look_up(host, port, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", rebinding)
    site.add("/", "Public")
    assert fetch(f"http://news.test:{site.server_port}/").text == "Public"
    assert site.visits[0][2]["Host"] == f"news.test:{site.server_port}"
    assert inner.connections == 0


def test_proxy_variables_are_ignored(site, new_site, monkeypatch):
    proxy = new_site()
    for name in ("http_proxy", "all_proxy", "no_proxy"):
        for spelling in (name, name.upper()):
            monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy.url)
    assert fetch(site.add("/", "Direct")).text == "Direct"
    assert proxy.connections == 0


def test_https_needs_a_trusted_certificate_for_the_name(site, new_site, tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        lacking("needs openssl on the PATH")
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test "
        "-addext subjectAltName=DNS:localhost -keyout key.pem -out cert.pem"
    )
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    by_number = new_site(tls=tls).add("/", "Sealed")
    by_name = by_number.replace("127.0.0.1", "localhost")
    with pytest.raises(InputError, match="cannot be trusted"):
        fetch(by_name)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    assert fetch(by_name).text == "Sealed"
    with pytest.raises(InputError, match="cannot be trusted"):
        fetch(by_number)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"status": 404}, "answered 404 Not Found"),
        ({"status": 206, "body": "Half"}, "answered 206"),
        ({"status": 302, "Location": "/"}, "limit of 5 times"),
        ({"status": 302, "Location": "http://["}, "broken"),
        ({"body": "x", "Content_Type": "image/png"}, "is 'image/png'"),
        ({"body": ""}, "is empty"),
        ({"body": "Half", "Content_Length": 99}, "cut short"),
        ({"body": "x", "Content_Encoding": "gzip"}, "broken"),
        ({"body": gzip.compress(PARAGRAPHS[0].encode())[:50], "Content_Encoding": "gzip"}, "cut"),
        ({"body": "x", "Content_Length": 10**9}, "limit of 25 MB"),
        ({"body": gzip.compress(bytes(26_000_000), 1), "Content_Encoding": "gzip"}, "of 25 MB"),
    ],
)
def test_a_bad_reply_is_refused_with_its_cause(site, reply, cause):
    with pytest.raises(InputError, match=cause):
        fetch(site.add("/", **reply))


@pytest.mark.parametrize("start", [b"X-Slow: ", b"Content-Type: text/plain\r\n\r\n"])
def test_a_reply_that_trickles_is_cut_off(site, monkeypatch, start):
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n" + start)
        while True:
            handler.wfile.write(b"a")
            time.sleep(0.02)

    monkeypatch.setattr(limits, "FETCH_SECONDS", 0.3)
    site.pages["/"] = trickle
    with pytest.raises(InputError, match="took more than the limit"):
        fetch(site.url)
