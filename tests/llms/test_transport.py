"""What reaches a server through the `openai` library, in its plain and its Azure form."""

import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from llms.client import Endpoint, Request, complete
from llms.errors import ModelError
from tests.llms.faulty_server import chat, dead_url, error, serve

VERSION = "?api-version=2024-10-21"
DEPLOYED = f"/openai/deployments/ours/chat/completions{VERSION}"
FORMS = ["/v1", VERSION]


def ask(url, prompt="?", **settings):
    [reply] = complete(Endpoint(url, "ours", **settings), [Request("1", prompt)])
    return reply.text


def origin(server):
    return server.url.removesuffix("/v1")


@contextmanager
def sending(*pieces, pause=0.0):
    """Yield the address of a server that answers one request with these very bytes."""

    def answer():
        with suppress(OSError), listener.accept()[0] as peer:
            peer.recv(65_536)
            for piece in pieces:
                peer.sendall(piece)
                time.sleep(pause)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        (VERSION, DEPLOYED),
        (f"/{VERSION}", DEPLOYED),
        (f"/openai{VERSION}", DEPLOYED),
        (f"/openai/deployments/ours{VERSION}", DEPLOYED),
        (DEPLOYED.replace("ours", "other"), DEPLOYED.replace("ours", "other")),
        (f"/gateway{VERSION}-preview", f"/gateway{DEPLOYED}-preview"),
    ],
)
def test_azure_is_asked_at_its_deployment_with_its_own_header(monkeypatch, given, asked):
    monkeypatch.setenv("OUR_KEY", "named")
    with serve(lambda *_: chat("Yes")) as server:
        assert ask(origin(server) + given, api_key_env="OUR_KEY") == "Yes"
    assert server.paths == [asked]
    assert (server.seen[0]["api-key"], server.seen[0]["Authorization"]) == ("named", None)


@pytest.mark.parametrize("query", ["", "?api-version=preview"])
def test_azures_v1_api_is_asked_as_openai_is(monkeypatch, query):
    monkeypatch.setenv("OUR_KEY", "named")
    with serve(lambda *_: chat("Yes")) as server:
        ask(f"{origin(server)}/openai/v1/{query}", api_key_env="OUR_KEY")
    assert server.paths == [f"/openai/v1/chat/completions{query}"]
    assert server.seen[0]["Authorization"] == "Bearer named"


def test_a_missing_deployment_is_named():
    with serve(lambda *_: error(404)) as server, pytest.raises(ModelError, match="no such deploy"):
        ask(origin(server) + VERSION)


@pytest.mark.parametrize("query", ["?key=secret", f"{VERSION}&key=secret", "?api-version=secret"])
def test_any_other_query_is_refused_and_not_repeated(query):
    with pytest.raises(ModelError, match="must look like") as raised:
        Endpoint(dead_url() + query, "ours")
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("variable", [None, "OUR_KEY"])
def test_the_librarys_variables_change_nothing_that_is_sent(monkeypatch, form, variable):
    monkeypatch.setenv("OUR_KEY", "named")
    with serve(lambda *_: chat("Yes")) as server, serve(lambda *_: chat("No")) as other:
        ask(origin(server) + form, api_key_env=variable)
        for name in ("API_KEY", "ADMIN_KEY", "AD_TOKEN", "ORG_ID", "PROJECT_ID", "API_VERSION"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
            monkeypatch.setenv(f"AZURE_OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", other.url)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "api-key: a\nAuthorization: b\nX-Own: é")
        ask(origin(server) + form, api_key_env=variable)
    before, after = server.seen
    assert (before.items(), server.paths[0]) == (after.items(), server.paths[1])
    keys = [said for name in ("Authorization", "api-key") for said in after.get_all(name, [])]
    assert [key.removeprefix("Bearer ") for key in keys] == (["named"] if variable else [])
    assert not other.seen


@pytest.mark.parametrize("form", FORMS)
def test_no_redirect_is_followed(form):
    with serve(lambda *_: (307, "")) as server, pytest.raises(ModelError, match="redirects"):
        ask(origin(server) + form)
    assert len(server.paths) == 1


@pytest.mark.parametrize("response", [chat("word " * 40_000), error(500, "word " * 40_000)])
def test_a_reply_over_the_limit_ends_the_run(monkeypatch, response):
    monkeypatch.setattr("llms.transport.LARGEST_RESPONSE", 100_000)
    with serve(lambda *_: response) as server, pytest.raises(ModelError, match=r"than 0\.1 MB"):
        ask(server.url)
    assert len(server.paths) == 1


def test_the_time_limit_holds_for_a_reply_that_trickles():
    head = b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n"
    with (
        sending(head, *[b" "] * 100, pause=0.02) as url,
        pytest.raises(ModelError, match=r"no reply within 0\.3 s"),
    ):
        ask(url, timeout=0.3, retries=0)


@pytest.mark.parametrize(
    "sent",
    [
        b"Not HTTP at all\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n{",
        b"HTTP/1.1 429 Slow down\r\nRetry-After: 1\r\nContent-Length: 100\r\n\r\n{",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 2\r\n\r\n{}",
    ],
)
def test_a_broken_response_is_a_dropped_connection(sent):
    with sending(sent) as url, pytest.raises(ModelError, match="dropped the connection"):
        ask(url, retries=0)


def test_half_a_character_in_a_prompt_is_named():
    with serve(None) as server, pytest.raises(ModelError, match="not valid Unicode"):
        ask(server.url, "\ud83d")


def test_a_proxy_gets_its_password_and_a_malformed_one_is_named(monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    with serve(lambda *_: chat("proxied")) as proxy:
        monkeypatch.setenv("http_proxy", origin(proxy).replace("//", "//ada:word@"))
        assert ask(dead_url()) == "proxied"
        monkeypatch.setenv("http_proxy", origin(proxy).replace("http", "ftp"))
        with pytest.raises(ModelError, match="that of any proxy"):
            ask(dead_url())
    assert proxy.seen[0]["Proxy-Authorization"] == "Basic YWRhOndvcmQ="


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_certificate_is_trusted_only_once_ssl_cert_file_names_it(monkeypatch, tmp_path):
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    with serve(lambda *_: chat("Yes"), tls=tls) as server:
        with pytest.raises(ModelError, match="no trusted certificate"):
            ask(server.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
        assert ask(server.url) == "Yes"


def test_only_a_run_that_asks_a_server_loads_the_library(tmp_path):
    script = (
        "import sys; from llms.cache import Cache; from llms.client import *\n"
        "list(complete(Endpoint(sys.argv[1], 'm'), [Request('1', '?')], Cache(sys.argv[2])))\n"
        "print('openai' in sys.modules)"
    )
    with serve(lambda *_: chat("Yes")) as server:
        command = [sys.executable, "-c", script, server.url, tmp_path / "replies.sqlite3"]
        said = [subprocess.check_output(command, text=True).strip() for _ in range(2)]
    assert said == ["True", "False"]
