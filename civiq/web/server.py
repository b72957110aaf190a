"""Run the web server, and keep the dispatcher of jobs beside it alive."""

import argparse
import os
import secrets
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from django.conf import settings
from django.core.management import call_command
from django.db import connections
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from studies import site_address
from studies.errors import Refused

LOOK_EVERY_SECONDS = 0.5
WORK = (sys.executable, "-m", "civiq", "work", "--with-parent")

LOOPBACK = "127.0.0.1"
THREADS = 4
MOST_PROCESSES = 64
MOST_CONNECTIONS = 4096
# A client gets this long for its headers, and for each further piece of its body.
SILENCE_SECONDS = 30


@contextmanager
def dispatching() -> Iterator[None]:
    """Keep the dispatcher running for the length of the block.

    Jobs and upkeep get processes of their own, so that they never keep a respondent waiting.
    """
    worker_count()  # A wrong number stops the server, and not one dispatcher after another.
    command, stop = [*WORK, "--stand-by", secrets.token_hex(8)], threading.Event()
    process = subprocess.Popen(command)

    def watch() -> None:
        nonlocal process
        while not stop.wait(LOOK_EVERY_SECONDS):
            if process.poll() is not None:
                process = subprocess.Popen(command)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()
        process.terminate()
        process.wait()


def add_port_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000")


def claim_port(host: str, port: int) -> None:
    """Refuse a port that is taken. Granian would share it, and answer every other request."""
    try:
        socket.create_server((host, port)).close()
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        cause = cause.partition(" (")[0].lower().rstrip(".")
        raise Refused(f"Cannot listen on {host}:{port} ({cause}); try another --port.") from error
    # Settings are read after this, here and in the workers, so links in mail name this port.
    os.environ["CIVIQ_LOCAL_URL"] = f"http://{LOOPBACK}:{port}"


def serve(host: str, port: int) -> None:
    """Serve the site until it is stopped, with its workers beside it unless Redis is set."""
    from studies.mail.folder import folder_in_use  # It needs the apps loaded.

    site_address.remember()
    call_command("collectstatic", verbosity=0, interactive=False)
    connections.close_all()
    if folder := folder_in_use():
        print(f"No mail server is set (CIVIQ_SMTP_HOST), so mail goes to {folder}", file=sys.stderr)
    if settings.REDIS_URL:
        print("REDIS_URL is set, so jobs need `civiq work` and `civiq schedule`.", file=sys.stderr)
    _allow_open_files()
    server = Granian(
        "civiq.web.rsgi:application",
        address=host,
        port=port,
        interface=Interfaces.RSGI,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(header_read_timeout=1000 * SILENCE_SECONDS),
        websockets=False,
        workers=_count_in("CIVIQ_WEB_PROCESSES", 1),
        backpressure=MOST_CONNECTIONS,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
    )
    with nullcontext() if settings.REDIS_URL else dispatching():
        server.serve()


def _allow_open_files() -> None:
    """Raise the limit on open files, since silent clients would use up the usual 256 or 1,024."""
    with suppress(ImportError, ValueError):  # Windows has no such limit, and macOS has a ceiling.
        import resource

        usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * MOST_CONNECTIONS + 1024  # Each may have an upload or a download open.
        if 0 <= usual < wanted:
            allowed = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, most))


def worker_count() -> int:
    """Return how many jobs may run at once.

    It is two by default, so that a job that waits for a slow model does not hold up the others.
    """
    return _count_in("CIVIQ_WORKERS", 2)


def _count_in(variable: str, usual: int) -> int:
    """Read a number of processes from an environment variable."""
    said = os.environ.get(variable, "").strip() or str(usual)
    if not (said.isdecimal() and 1 <= int(said) <= MOST_PROCESSES):
        raise Refused(f"{variable} must be a number from 1 to {MOST_PROCESSES}, not {said!r}.")
    return int(said)
