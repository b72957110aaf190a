"""A stand-in for Hugging Face, which answers for files as the real one does."""

import hashlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c0" * 20


class Hub(ThreadingHTTPServer):
    """Serves `folders` by their names. Those in `gated` are refused, and requests are noted."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.folders, self.gated, self.requests = {}, set(), []
        self.is_down = False


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.command, self.path, self.headers["User-Agent"]))
        if self.server.is_down:
            return None
        name, _, rest = self.path.strip("/").partition("/resolve/")
        if name in self.server.gated:
            return self.answer(401, {"X-Error-Code": "GatedRepo"})
        if name.startswith("api/"):
            return self.answer(404, {"X-Error-Code": "EntryNotFound"})
        if name not in self.server.folders:
            return self.answer(401, {"X-Error-Code": "RepoNotFound"})
        file = self.server.folders[name] / rest.partition("/")[2]
        if not file.is_file():
            return self.answer(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT})
        body = file.read_bytes()
        tag = hashlib.sha1(body).hexdigest()
        return self.answer(200, {"X-Repo-Commit": COMMIT, "ETag": f'"{tag}"'}, body)

    do_HEAD = do_POST = do_GET

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
