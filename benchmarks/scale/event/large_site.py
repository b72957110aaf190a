"""The large set-up: PostgreSQL, Redis, Celery, the scheduler and several web processes."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.survey import servers
from civiq.home import DATABASE, MARKER

WEB_PROCESSES = 3
CIVIQ = [sys.executable, "-m", "civiq"]


def civiq(*words: str | Path, **environment: str) -> None:
    done = subprocess.run(
        [*CIVIQ, *words], env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"civiq {words[0]} failed: {done.stderr[-2000:]}")


def move_in(home: Path, url: str, size: list[str]) -> None:
    """Build the study on SQLite and move it as the manual says, unless that has been done."""
    if (home / MARKER).exists() and not (home / DATABASE).exists():
        return
    build = [sys.executable, "-m", "benchmarks.scale", *size, "--keep", str(home), "--steps"]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    with TemporaryDirectory() as scratch:
        civiq("backup", backup := Path(scratch, "site.zip"))
        civiq("restore", backup, DATABASE_URL=url)
    for replaced in home.glob("replaced-*"):
        shutil.rmtree(replaced)


def free_redis_url() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"redis://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def running(log: Path) -> Iterator[servers.Server]:
    """Run every part but PostgreSQL, and kill them all afterwards with no chance to tidy up."""
    port = os.environ["REDIS_URL"].rpartition(":")[2]
    redis = ["redis-server", "--port", port, "--bind", "127.0.0.1", "--save", ""]
    os.environ["CIVIQ_WEB_PROCESSES"] = str(WEB_PROCESSES)
    with ExitStack() as stack:
        file = stack.enter_context(log.open("a"))
        for command in (redis, [*CIVIQ, "work"], [*CIVIQ, "schedule"]):
            part = subprocess.Popen(command, stdout=file, stderr=file, process_group=0)
            stack.enter_context(part)
            stack.callback(os.killpg, part.pid, signal.SIGKILL)
        yield stack.enter_context(servers.civiq())
