from concurrent.futures import ThreadPoolExecutor
from subprocess import CompletedProcess

import pytest

from civiq.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Like `civiq`, but in this process, which spares a second of imports for each call."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("COLUMNS", "80")

    def run(*words):
        capsys.readouterr()
        # A browser's event loop may be running in this thread, and the model client needs its own.
        with ThreadPoolExecutor(1) as pool:
            status = pool.submit(main, list(map(str, words))).result()
        return CompletedProcess(words, status, *capsys.readouterr())

    return run
