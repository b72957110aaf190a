"""Clients that stall and bodies that are cut off, on the real server and behind real nginx."""

import os
import shutil
import socket
import sys
from contextlib import ExitStack
from http.client import HTTPResponse
from pathlib import Path
from urllib.parse import urlencode

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from benchmarks.survey import servers, wire
from civiq.web.server import THREADS
from studies.accounts import tokens
from studies.models import User
from surveys.models import Answer
from tests.civiq.environment import on_the_tests_site
from tests.fixtures import lacking
from tests.fixtures.study import JOIN, value_row, write_rows

pytestmark = pytest.mark.django_db(transaction=True)

SAVE = f"{JOIN}save/"
IMPORT = "/studies/harbour/items/import/"
CSRF = "c" * 32


@pytest.fixture
def start(link, tmp_path):
    """Start the server on the tests' database, with the usual limit of 256 open files of macOS."""
    environment = on_the_tests_site(tmp_path)
    with ExitStack() as stack:

        def start(silence_seconds=300):
            code = (
                "from civiq import cli; from civiq.web import server; "
                f"server.SILENCE_SECONDS = {silence_seconds}"
            )
            program = ["prlimit", "--nofile=256:", sys.executable, "-c", f"{code}; cli.main()"]
            command = [*program, "serve", "--port", "{port}"]
            return stack.enter_context(servers.running(command, "/sign-in/", env=environment))

        yield start


@pytest.fixture
def ways(start, tmp_path):
    """A server's two addresses: its own, and that of nginx before it."""
    if not shutil.which("nginx"):
        lacking("needs nginx on the PATH")
    server = start()
    with wire.nginx(tmp_path, server.url) as proxy:
        yield server.url, proxy


def reply(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response


def status(url, sent):
    with wire.connect(url) as connection:
        connection.sendall(sent)
        return reply(connection).status


def cut_off(url, sent):
    """Send this much, hang up, and wait until the other side has done with it."""
    with wire.connect(url) as connection:
        connection.sendall(sent)
        connection.shutdown(socket.SHUT_WR)
        while connection.recv(10_000):
            pass


def finished_block(phone):
    answers = {f"q{position}": 1 for position in range(1, Answer.objects.count() + 1)}
    return urlencode({"block": phone.token(), "finish": 1, "quietly": 1, **answers}).encode()


def signed_in(user):
    client = Client()
    client.force_login(user)
    cookies = f"sessionid={client.cookies['sessionid'].value}; csrftoken={CSRF}"
    return f"Cookie: {cookies}\r\nX-CSRFToken: {CSRF}\r\n"


def test_a_phone_saves_while_hundreds_of_connections_are_silent(ways, new_phone):
    for answer, url in enumerate(ways, start=1):
        body = urlencode({"block": new_phone().token(), "quietly": 1, "q1": answer}).encode()
        with ExitStack() as stack:
            for sent in wire.unfinished_requests(SAVE, 300):
                stack.enter_context(wire.connect(url)).sendall(sent)
            stalled = stack.enter_context(wire.connect(url))
            stalled.sendall(wire.head(SAVE, len(body)) + body[:-1])
            assert status(url, wire.head(SAVE, len(body)) + body) == 204
            assert Answer.objects.filter(status="answered").count() == answer
            stalled.sendall(body[-1:])  # Its signal came back.
            assert reply(stalled).status == 204


def test_a_block_that_is_cut_off_stores_nothing_and_can_be_sent_again(ways, new_phone):
    for url in ways:
        Answer.objects.all().delete()
        body = finished_block(new_phone())
        before = list(Answer.objects.order_by("pk").values())
        part = body[: body.index(b"&q4=")]
        cut_off(url, wire.head(SAVE, len(body)) + part)
        chunked = wire.head(SAVE, 0).replace(b"Content-Length: 0", b"Transfer-Encoding: chunked")
        assert status(url, chunked + b"%x\r\n%s\r\n" % (len(part), part)) == 411
        assert list(Answer.objects.order_by("pk").values()) == before
        assert status(url, wire.head(SAVE, len(body)) + body) == 204
        assert {*Answer.objects.values_list("status", flat=True)} == {"answered"}


def test_a_form_an_upload_or_an_api_call_reaches_its_view_only_whole(start, study, staff, tmp_path):
    url, editor = start().url, signed_in(staff.editor)
    rows = [value_row(f"N{n}", f"Number {n} is right. " * 20) for n in range(200)]
    with write_rows(tmp_path / "items.csv", rows).open("rb") as file:
        upload = encode_multipart(BOUNDARY, {"file": file})
    bearer = f"Authorization: Bearer {tokens.create(name='script', by=staff.editor)}\r\n"
    item = b'{"nonce": "n", "kind": "value", "text": "Nets are too dear."}  '
    for path, kind, headers, body, is_done in [
        (IMPORT, MULTIPART_CONTENT, editor, upload, study.items.filter(code="N0").exists),
        (
            "/api/v1/studies/harbour/items/",
            "application/json",
            bearer,
            item,
            study.items.filter(current_revision__text="Nets are too dear.").exists,
        ),
        ("/sign-out/", wire.FORM, editor, b"a=1", lambda: not Session.objects.exists()),
    ]:
        head = wire.head(path, len(body), kind, headers)
        cut_off(url, head + body[:-1])
        assert not is_done(), path
        assert status(url, head + body) < 400, path
        assert is_done(), path

    # None of these bodies is sent, so the refusal cannot have waited for it.
    applicant = signed_in(User.objects.create(username="anyone"))
    for path, headers, size in [
        (SAVE, "", 4_000_000),
        (IMPORT, "", 4_000_000),
        (IMPORT, applicant, 4_000_000),
        (IMPORT, signed_in(staff.editor), 2_000_000_000),
    ]:
        assert status(url, wire.head(path, size, more=headers)) == 413


def test_a_download_that_nobody_reads_holds_no_thread_and_no_memory(start, settings, request):
    size = 200_000_000
    settings.STATIC_ROOT.mkdir(exist_ok=True)
    (large := settings.STATIC_ROOT / "large.bin").touch()
    request.addfinalizer(large.unlink)
    os.truncate(large, size)
    server = start()

    def memory():
        pages = (Path(f"/proc/{pid}/statm").read_text().split()[1] for pid in server.processes())
        return max(map(int, pages)) * os.sysconf("SC_PAGESIZE")

    with ExitStack() as stack:
        downloads = []
        for _ in range(THREADS + 1):
            connection = stack.enter_context(wire.connect(server.url))
            connection.sendall(b"GET /static/large.bin HTTP/1.1\r\nHost: localhost\r\n\r\n")
            downloads.append(reply(connection))
        assert status(server.url, b"GET /sign-in/ HTTP/1.1\r\nHost: localhost\r\n\r\n") == 200
        assert len(downloads[0].read()) == size
        assert memory() < size


def test_a_silent_connection_is_closed_in_the_end(start):
    url = start(silence_seconds=1).url
    with ExitStack() as stack:
        connections = [stack.enter_context(wire.connect(url)) for _ in range(5)]
        for connection, sent in zip(connections, wire.unfinished_requests(SAVE, 5), strict=True):
            connection.sendall(sent)
        last_words = [connection.makefile("rb").read()[:12] for connection in connections]
    assert last_words == [b"HTTP/1.1 408"] * 3 + [b""] * 2
