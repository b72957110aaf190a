"""Getting the embedding model, as a service without a home folder does."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from llms import embeddings


class Hub(BaseHTTPRequestHandler):
    """Like Hugging Face, it offers each file through Xet too. A file holds its own address."""

    def do_HEAD(self):
        self.send_response(200)
        for name, value in {
            "Content-Length": len(self.path),
            "ETag": f'"{hash(self.path):x}"',
            "X-Repo-Commit": embeddings.REVISION,
            "X-Xet-Hash": "0" * 64,
            "X-Xet-Refresh-Route": f"http://127.0.0.1:{self.server.server_port}/xet",
        }.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.path.encode())


def test_the_pinned_revision_is_downloaded_without_a_usable_home(tmp_path):
    (tmp_path / "home").touch()  # Under a file, not even root can read or write.
    code = "import pathlib, llms.embeddings as e; e.download(pathlib.Path('model'))"
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {
            "HOME": str(tmp_path / "home"),
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True, timeout=60
        )
        hub.shutdown()
    assert embeddings.is_in(tmp_path / "model")
    assert f"/resolve/{embeddings.REVISION}/" in (tmp_path / "model/tokenizer.json").read_text()
