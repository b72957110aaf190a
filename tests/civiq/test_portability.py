"""What other systems need: no Unix-only module or call, and libraries no older than the tested."""

import re
import subprocess
import sys
import tomllib
from urllib.request import urlopen

import pytest

from tests.conftest import ROOT
from tests.fixtures import command_environment
from tests.fixtures.site import serving

# Python runs this first, in every process. Libraries that ask for the system's name go on to
# use Unix, so the modules are hidden from civiq's own code alone.
LIKE_WINDOWS = f"""
import builtins, multiprocessing, os, signal

for name in "nice fork killpg setsid chown".split():
    delattr(os, name)
for name in "alarm setitimer SIGALRM SIGKILL SIGUSR1".split():
    delattr(signal, name)
multiprocessing.set_start_method("spawn")
usual = builtins.__import__

def hiding(name, globals=None, *rest, **named):
    importer = str((globals or {{}}).get("__file__"))
    is_ours = importer.startswith({str(ROOT)!r}) and "site-packages" not in importer
    if is_ours and name in "resource fcntl pwd grp termios pty syslog posix".split():
        raise ModuleNotFoundError(name)
    return usual(name, globals, *rest, **named)

builtins.__import__ = hiding
"""
IMPORT_ALL_AND_READ = """
import django, importlib, pathlib, sys
django.setup()
from llms.local.extra import LIBRARIES

class PlainInstall:
    def find_spec(name, *_):
        if name in LIBRARIES:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, PlainInstall)
for name in sys.argv[1:]:
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not (error.name in LIBRARIES and name.startswith(("llms.local.", "scoring.probe."))):
            raise
from items.sources import parser_subprocess
print(parser_subprocess.parse("html", b"<p>Nets are mended in winter.</p>", "a.html", "utf-8").text)
"""


@pytest.fixture(scope="module")
def project():
    return tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_the_small_set_up_runs_without_what_only_unix_has(tmp_path, monkeypatch, project):
    (tmp_path / "sitecustomize.py").write_text(LIKE_WINDOWS)
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{ROOT}")
    monkeypatch.setenv("CIVIQ_WORKERS", "1")
    with serving(tmp_path) as url:
        assert urlopen(f"{url}/health/").status == 200
        modules = [
            ".".join(file.relative_to(ROOT).with_suffix("").parts)
            for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
            for file in (ROOT / package).rglob("[!_]*.py")
            if (file.parent / "__init__.py").exists() and file.name != "celery.py"
        ]
        command = [sys.executable, "-c", IMPORT_ALL_AND_READ, *modules]
        read = subprocess.check_output(command, env=command_environment(tmp_path), text=True)
    assert read == "Nets are mended in winter.\n"
    assert "Error" not in (tmp_path / "server.log").read_text()


def test_each_dependencys_floor_is_the_version_that_is_tested(project):
    locked = {}
    for name, version in re.findall(
        r"^(\S+)==(\S+)", (ROOT / "requirements.lock").read_text(), re.M
    ):
        locked.setdefault(name, version)  # Where Pythons differ, the oldest comes first.
    floors = {
        re.match(r"[\w-]+", each)[0]: "".join(re.findall(r">=([^,;]+)", each))
        for each in project["project"]["dependencies"]
    }
    assert floors == {name: locked[name] for name in floors}
