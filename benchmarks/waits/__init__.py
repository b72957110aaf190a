"""The table of waits: how long a person waits for each piece of work, and against what.

Each module of `rows` has a function `rows(bench)` that yields `Row`s. It runs in a process of its
own, and may be imported before Django is set up.
"""

import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple


class Row(NamedTuple):
    """One line of the table. `is_met` is None if there is no goal, or no peer to judge it by."""

    work: str
    measure: str
    against: str = ""
    goal: str = ""
    is_met: bool | None = None


class Timing(NamedTuple):
    clock: float
    cpu: float
    result: Any


class MissingPeer(Exception):
    """A peer is not installed and cannot be. The message says which, and goes in the table."""


@dataclass(frozen=True)
class Bench:
    """What a module of rows works with. `times` scales its inputs; the goals are set for 1."""

    times: float
    scratch: Path
    kept: Path

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.times))

    def paper_home(self) -> Path:
        """Return a fresh copy of the paper's study, weighted once. It is built only once."""
        built = self.kept / f"paper-{self.times:g}"
        if not built.exists():
            unfinished = self.kept / "unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            in_own_process(_build_paper, unfinished, self.times, self.scaled(10_000))
            unfinished.rename(built)
        copy = self.scratch / "paper"
        shutil.rmtree(copy, ignore_errors=True)
        return shutil.copytree(built, copy)

    def peer(self, name: str, *requirements: str) -> Path:
        """Return a virtual environment with these packages, which is made only once."""
        venv = self.kept / "peers" / name
        if not (venv / "installed").exists():
            try:
                run("uv", "venv", "--clear", "--python", sys.executable, venv)
                run("uv", "pip", "install", "--python", venv, *requirements)
            except (OSError, subprocess.CalledProcessError) as error:
                raise MissingPeer(f"{name} could not be installed") from error
            (venv / "installed").touch()
        return venv


def open_site(home: Path) -> None:
    """Set Django up on this folder, and migrate it. A process can do so only once."""
    from civiq.database import open_database

    os.environ.update(CIVIQ_HOME=str(home), DJANGO_SETTINGS_MODULE="civiq.settings")
    open_database(may_found=True)


def timed(work: Callable[[], Any]) -> Timing:
    """Time a call. Its CPU time includes that of the processes that it starts and waits for."""
    clock, cpu = time.perf_counter(), _cpu_seconds()
    result = work()
    return Timing(time.perf_counter() - clock, _cpu_seconds() - cpu, result)


def run(*words: object, **options: Any) -> Timing:
    """Time a program, whose standard output is the result. `options` go to `subprocess.run`."""
    command = [str(word) for word in words]
    timing = timed(lambda: subprocess.run(command, capture_output=True, text=True, **options))
    if timing.result.returncode:
        print(timing.result.stderr, file=sys.stderr)
    timing.result.check_returncode()
    return timing._replace(result=timing.result.stdout)


def civiq(*words: object, **options: Any) -> Timing:
    """Time a whole `civiq` command, from the start of its process."""
    return run(sys.executable, "-m", "civiq", *words, **options)


def in_own_process(work: Callable[..., Any], *arguments: Any) -> Any:
    """Return what `work` returns in a new process. What it prints goes to standard error."""
    with ProcessPoolExecutor(1, get_context("spawn"), os.dup2, (2, 1)) as process:
        return process.submit(work, *arguments).result()


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _build_paper(home: Path, times: float, items: int) -> None:
    open_site(home)
    from benchmarks.scale import building
    from studies.jobs import chores, worker
    from weighting.runs.tasks import weigh_study

    study = building.study_of(times=times, items=items)
    chores.do_all()
    worker.run(weigh_study.start(study=study, by=None))
