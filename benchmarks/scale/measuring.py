"""What a piece of work costs in a process of its own, and how long it keeps a writer waiting."""

import pkgutil
import re
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import django

from benchmarks.bank import writer_beside

# A save gives up after 20 s; one that waits for more than this is noticed.
MOST_WAIT = 1


@dataclass(frozen=True)
class Cost:
    cpu: float
    clock: float
    megabytes: float
    wait: float
    result: Any

    @property
    def lets_others_write(self) -> bool:
        return self.wait < MOST_WAIT


def heading(title: str) -> None:
    print(f"\n{title:44}{'CPU s':>8}{'clock s':>9}{'peak MB':>9}{'a writer waited':>17}")


def measure(label: str, function: str, *arguments: Any) -> Cost:
    """`function` is a dotted name, since the new process can import it only once Django is up."""
    with writer_beside() as waits, ProcessPoolExecutor(1, get_context("spawn")) as process:
        cpu, clock, megabytes, result = process.submit(_run, function, arguments).result()
    print(f"{label:44}{cpu:8.1f}{clock:9.1f}{megabytes:9,.0f}{waits[0]:15.2f} s", flush=True)
    return Cost(cpu, clock, megabytes, waits[0], result)


def _run(function: str, arguments: tuple[Any, ...]) -> tuple[float, float, float, Any]:
    django.setup()
    work = pkgutil.resolve_name(function)
    cpu, clock = time.process_time(), time.perf_counter()
    result = work(*arguments)
    cpu, clock = time.process_time() - cpu, time.perf_counter() - clock
    # The peak that `getrusage` gives is inherited from the parent.
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return cpu, clock, int(peak) / 1024, result
