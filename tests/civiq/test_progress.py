import os
import pty
import subprocess
import sys
import time

import pytest

from civiq.commands import progress
from tabular.errors import UserError
from tabular.steps import steps

COMMAND = """
import sys
from civiq.commands.progress import progress_bar
with progress_bar() as show:
    show("Reading [red]a.csv", 1000, 2000)
    sys.stdin.readline()
    print("the result")
"""


def told(capsys, line):
    err, ends = "", time.monotonic() + 30
    while line not in err and time.monotonic() < ends:
        time.sleep(0.005)
        err += capsys.readouterr().err
    return line in err


def test_a_short_command_shows_nothing(monkeypatch, capsys):
    monkeypatch.setenv("CIVIQ_PROGRESS_AFTER", "60")
    with progress.progress_bar() as show:
        show("Asking", 1, 2000)
        time.sleep(0.02)
    assert capsys.readouterr() == ("", "")


def test_a_log_gets_lines_even_from_work_that_never_reports(monkeypatch, capsys):
    monkeypatch.setenv("CIVIQ_PROGRESS_AFTER", "0")
    monkeypatch.setattr(progress, "LINE_EVERY_SECONDS", 0.01)
    with progress.progress_bar("Reading") as show:
        assert told(capsys, "Reading…\n")
        list(steps("ab", "file"))
        assert told(capsys, "Reading: file 2 of 2\n")
        show("Writing")
        assert told(capsys, "Writing…\n")
        show("Asking", 1000, 2000)
        assert told(capsys, "Asking 1,000/2,000\n")


def test_the_time_that_a_command_took_to_start_counts(monkeypatch, capsys):
    monkeypatch.setenv("CIVIQ_PROGRESS_AFTER", "600")
    with progress.command_clock():
        monkeypatch.setattr(progress, "monotonic", lambda: time.monotonic() + 600)
        with progress.progress_bar("Reading"):
            assert told(capsys, "Reading…\n")


def test_a_terminal_gets_a_bar_and_the_output_stays_in_its_pipe():
    screen, terminal = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    environment = os.environ | {"CIVIQ_PROGRESS_AFTER": "0", "TERM": "xterm"}
    with subprocess.Popen([sys.executable, "-c", COMMAND], env=environment, **pipes) as command:
        os.close(terminal)
        seen = b""
        while b"Reading [red]a.csv 1,000/2,000" not in seen:
            seen += os.read(screen, 4096)
        assert command.communicate(b"\n")[0] == b"the result\n"
    os.close(screen)


def test_a_setting_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("CIVIQ_PROGRESS_AFTER", "never")
    with pytest.raises(UserError, match="whole number of seconds"), progress.progress_bar():
        pass
