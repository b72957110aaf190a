"""Web servers of the tests' own. Nothing here fetches from any other address."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from items.sources import host_delays
from studies.jobs import worker


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append((self.path, time.monotonic(), self.headers))
        with suppress(ConnectionError):
            self.server.pages.get(self.path, lambda handler: handler.send(b"", 404))(self)

    def send(self, body, status=200, **headers):
        self.send_response(status)
        usual = {"Content_Type": "text/plain", "Content_Length": len(body)}
        for name, value in (usual | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, host, tls=None):
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://{host}:{self.server_port}"
        self.pages, self.visits, self.connections = {}, [], 0

    def verify_request(self, *_):
        self.connections += 1
        return True

    def add(self, path, body="", status=200, **headers):
        data = body.encode() if isinstance(body, str) else body
        self.pages[path] = lambda handler: handler.send(data, status, **headers)
        return self.url + path

    @property
    def paths(self):
        return [path for path, *_ in self.visits]


@pytest.fixture
def new_site():
    sites = []

    def start(host="127.0.0.1", tls=None):
        sites.append(Site(host, tls))
        threading.Thread(target=sites[-1].serve_forever, args=[0.01], daemon=True).start()
        return sites[-1]

    yield start
    for each in sites:
        each.shutdown()
        each.server_close()


@pytest.fixture
def site(new_site, settings, monkeypatch):
    """A server that the operator has allowed."""
    settings.CIVIQ_FETCH_NETWORKS = "127.0.0.1/32"
    monkeypatch.setattr(host_delays, "PAUSE_SECONDS", 0)
    return new_site()


@pytest.fixture
def editor(client, staff, settings, tmp_path):
    settings.CIVIQ_HOME = tmp_path / "home"
    client.force_login(staff.editor)
    return client


@pytest.fixture
def submit(editor, django_capture_on_commit_callbacks):
    """Post a form, let the worker run, and give the page at which the editor ends up."""

    def post(path, **fields):
        response = editor.post(f"/studies/harbour/sources/{path}", fields)
        with django_capture_on_commit_callbacks(execute=True):
            while worker.run_next():
                pass
        return editor.get(response.url, follow=True) if response.status_code == 302 else response

    return post
