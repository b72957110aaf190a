"""A local server: a proxy for the real one, or a script of replies that it would never give."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import Request, urlopen
from uuid import uuid4


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        payload = self.server.respond(body)
        if payload is None:
            return
        content = json.dumps(payload).encode()
        with suppress(ConnectionError):
            self.send_response(402 if "error" in payload else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def listening(respond):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.respond, server.bodies = respond, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def forward(base_url, body):
    headers = {"Content-Type": "application/json"}
    request = Request(f"{base_url}/chat/completions", json.dumps(body).encode(), headers)
    with urlopen(request, timeout=1800) as response:
        return json.load(response)


def count_asked(body):
    if "response_format" not in body:  # The client asks something harmless after a filter.
        return 0
    return body["response_format"]["json_schema"]["schema"]["properties"]["items"]["minItems"]


def source_in(body):
    """The one line of the prompt that is a JSON string."""
    lines = [line for line in body["messages"][-1]["content"].split("\n") if line[:1] == '"']
    return json.loads("".join(lines) or '""')


def reply(items, finish="stop", usage=(100, 50)):
    content = items if isinstance(items, str) else json.dumps({"items": items})
    return {
        "model": "m-2026",
        "choices": [{"message": {"content": content}, "finish_reason": finish}],
        "usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1]},
    }


def statement(text=None, passage="The harbour", **more):
    return {"quote": passage, "opinion": text or f"Plan {uuid4().hex} is fair.", **more}


def question(text="What was the first catch?", **changes):
    return {
        "quote": "The harbour",
        "question": text,
        "right_answer": "Herring",
        "wrong_answers": ["Cod", "Eel", "Crab"],
        "rationale": "The source says so.",
        "difficulty": "Easy",
    } | changes


def obliging(body, **options):
    return reply([statement() for _ in range(count_asked(body))], **options)
