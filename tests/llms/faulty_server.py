"""A local server for the faults that a real model server cannot be made to show."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def chat(content, finish="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    return 200, {"model": "m", "choices": [choice]}


def error(status, message="", **fields):
    return status, {"error": {"message": message, **fields}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(self.headers)
        self.server.bodies.append(body)
        self.server.paths.append(self.path)
        response = self.server.reject(body) or self.server.respond(
            len(self.server.seen), body["messages"][0]["content"]
        )
        if response is None:
            return  # hang up
        status, payload, *headers = response
        content = payload.encode() if isinstance(payload, str) else json.dumps(payload).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Location", "/elsewhere")
            for name, said in headers:
                self.send_header(name, said)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # With the default of five, a burst of requests waits a second.


@contextmanager
def serve(respond, reject=lambda body: None, tls=None):
    """Answer with `reject(body)`, or else `respond(call number, prompt)`.

    Yields the server, with its `url`, the headers it has `seen`, the `paths` and the `bodies`.
    """
    with Server(("127.0.0.1", 0), Handler) as server:
        server.respond, server.reject, server.seen, server.bodies = respond, reject, [], []
        server.paths = []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def dead_url():
    """The address of a server that has just stopped."""
    with serve(None) as server:
        return server.url
