"""The files in deploy/, and the manual's recipes for them, put to the real programs."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from pathlib import Path

import pytest

from surveys.sampling.limits import FRAME_SECONDS
from tests.conftest import ROOT
from tests.fixtures import lacking

PRIVATE = ("site.zip", "deploy/site.zip", "deploy/.env", "my-site/secret-key", "my-site/mail/1.txt")
APART = ["unshare", "--mount", "--pid", "--net", "--fork", "--kill-child", "sh", "-ec"]

# A copy of this machine whose changes stay in memory, and end with its processes.
COPY = """
mount -t tmpfs none "$SCRATCH"; cd "$SCRATCH"; mkdir changes work root
mount -t overlay overlay -o lowerdir=/,upperdir=changes,workdir=work root
mount -t proc proc root/proc; mount -t tmpfs none root/run
mount -t tmpfs none root/dev; cp -a /dev/null /dev/urandom /dev/zero root/dev
"""
# Then a server as the manual's first steps leave it, with no table for cron but the recipe's.
SERVER = """
for folder in $PARENTS "$CLONE" "$VENV"; do mkdir -p "root$folder"; chmod o+x "root$folder"; done
for folder in "$CLONE" "$VENV"; do mount --bind -o ro "$folder" "root$folder"; done
exec chroot root sh -ec '
rm -rf /etc/crontab /etc/cron.d/* /var/spool/cron/crontabs/* /var/lib/civiq /backups /opt/civiq
id civiq || useradd --system civiq
install -d -o civiq -m 700 /var/lib/civiq
echo "PYTHONPATH=$CLONE" > /etc/civiq.env
mkdir -p /opt/civiq/bin
printf "#!/bin/sh\\nexec $PYTHON -m civiq \\"\\$@\\"" > /opt/civiq/bin/civiq
chmod 755 /opt/civiq/bin/civiq
cd "$CLONE"; sh -ec "$RECIPE"
civiq django migrate
# A time zone in which it is about to be three at night.
TZ="NIGHT$(date -u -d "-2 hours -59 minutes -55 seconds" +%T)" cron -f &
for _ in $(seq 400); do ls /backups/civiq-*.zip && break; sleep 0.1; done 2> /dev/null
CIVIQ_HOME=/backups/trial DATABASE_URL= PYTHONPATH="$CLONE" civiq restore /backups/civiq-*.zip
test -f /backups/trial/db.sqlite3
'
"""


def test_the_manuals_nightly_backup_runs_under_debians_cron(tmp_path):
    path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    manual = (ROOT / "docs" / "guides" / "deployment.md").read_text()
    (recipe,) = (each for each in re.findall(r"```sh\n(.*?)```", manual, re.S) if "cron.d" in each)
    needed = (ROOT, Path(sys.prefix), Path(sys.executable).resolve())
    environment = {
        "PATH": path,
        "SCRATCH": str(tmp_path),
        "CLONE": str(ROOT),
        "VENV": sys.prefix,
        "PYTHON": sys.executable,
        "PARENTS": " ".join(str(parent) for each in needed for parent in each.parents),
        "RECIPE": recipe,
    }

    def run(script):
        return subprocess.run(
            [*APART, script], env=environment, capture_output=True, text=True, timeout=200
        )

    if not all(shutil.which(name, path=path) for name in ("cron", "unshare")):
        lacking("needs Debian's cron")
    if run(COPY).returncode:
        lacking("needs root, with the right to mount, for a private copy of the machine")
    done = run(COPY + SERVER)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def checkout(tmp_path):
    """The tracked files' names, beside what the manual's recipes leave in a checkout."""
    listed = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    for name in (*listed, *PRIVATE):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for name in (".gitignore", ".dockerignore", "Dockerfile"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path, set(listed)


def test_git_takes_no_backup_key_or_home_folder(checkout):
    folder, tracked = checkout
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    taken = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    assert set(subprocess.check_output(taken, cwd=folder, text=True).splitlines()) == tracked


class Engine(BaseHTTPRequestHandler):
    """In the place of Docker's engine, this keeps the names of the files that a build is sent."""

    def do_HEAD(self):
        self.send_response(200)
        self.end_headers()

    def do_POST(self):
        context = BytesIO()
        while size := int(self.rfile.readline(), 16):
            context.write(self.rfile.read(size + 2)[:-2])
        context.seek(0)
        with tarfile.open(fileobj=context) as archive:
            self.server.received = {each.name for each in archive if each.isfile()}
        self.do_HEAD()


def test_docker_is_sent_what_the_wheel_is_built_from_and_nothing_else(checkout):
    if not shutil.which("docker"):
        lacking("needs Docker's client on the PATH")
    folder, tracked = checkout
    (folder / "answers.csv").touch()
    with HTTPServer(("127.0.0.1", 0), Engine) as engine:
        threading.Thread(target=engine.serve_forever, daemon=True).start()
        subprocess.run(
            ["docker", "--host", f"tcp://127.0.0.1:{engine.server_port}", "build", "--quiet", "."],
            cwd=folder,
            env={"PATH": os.environ["PATH"], "HOME": str(folder), "DOCKER_BUILDKIT": "0"},
            check=True,
        )
        engine.shutdown()
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    folders = {*build["targets"]["wheel"]["packages"], *build["targets"]["wheel"]["force-include"]}
    assert engine.received == {name for name in tracked if name.split("/")[0] in folders} | {
        *("pyproject.toml", "requirements.lock", "README.md", "LICENSE"),
        *("Dockerfile", ".dockerignore"),  # The client always sends these.
    }


def test_compose_overrides_none_of_the_operators_settings():
    compose = (ROOT / "deploy" / "compose.yaml").read_text()
    fixed = re.findall(r"^ +(CIVIQ_\w+): (?!\$\{\1:-)", compose, re.M)
    assert ("env_file: .env" in compose, fixed) == (True, [])


def test_nginx_waits_longer_than_the_slowest_page_may_take():
    waits = re.findall(r"proxy_read_timeout (\d+)s", (ROOT / "deploy" / "nginx.conf").read_text())
    assert int(waits[0]) > FRAME_SECONDS
