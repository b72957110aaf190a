"""Weighting: from data frames against R, the whole command, and the job on the paper's study."""

import math
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.waits import Bench, Row, open_site
from benchmarks.weights import run, synthetic
from benchmarks.weights.synthetic import ANSWERS, ITEMS, PEOPLE

LEAST_OVER_R, MOST_OVER_PANDAS = 200, 2.5


def rows(bench: Bench) -> Iterator[Row]:
    folder, items = bench.scratch / "survey", bench.scaled(ITEMS)
    synthetic.write(folder, PEOPLE, items, ANSWERS)
    yield _from_frames(folder, items)
    yield _command(folder)
    yield from _job(bench)


def _from_frames(folder: Path, items: int) -> Row:
    work, goal = "Weights and standard errors, from data frames", f"{LEAST_OVER_R} times as fast"
    ours, error = run.from_frames(folder)
    try:
        theirs, in_r, version = run.of_peer(folder, items, "Rscript", run.HERE / "peer.R")
    except (OSError, subprocess.CalledProcessError):
        return Row(work, f"{ours:.2f} s", "R with `survey` is not installed", goal)
    if not math.isclose(error, in_r, rel_tol=1e-5):
        raise RuntimeError(f"The first standard error is {error}, and R's is {in_r}.")
    measure = f"{ours:.2f} s, {theirs / ours:.0f} times as fast"
    against = f"R's `survey` {version} takes {theirs:.0f} s"
    return Row(work, measure, against, goal, theirs / ours >= LEAST_OVER_R)


def _command(folder: Path) -> Row:
    reading, _ = run.process(folder, 5, "-c", run.READ)
    seconds, _ = run.process(folder, 5, *run.WEIGH.split())
    return Row(
        "The whole `civiq weigh`",
        f"{seconds:.2f} s, {seconds / reading:.1f} times the floor",
        f"pandas reads its files in {reading:.2f} s",
        f"{MOST_OVER_PANDAS} times",
        seconds / reading <= MOST_OVER_PANDAS,
    )


def _job(bench: Bench) -> Iterator[Row]:
    open_site(bench.paper_home())
    from benchmarks.scale import building, jobs

    study = building.study_of(times=bench.times, items=bench.scaled(10_000))
    raw, measured, modelled = jobs.weighing_costs(study)
    ratio = measured.cpu / raw.cpu
    yield Row(
        "The weighting job, with tables and report",
        f"{measured.cpu:.1f} s of CPU, {ratio:.1f} times the floor",
        f"The raw read takes {raw.cpu:.1f} s of CPU",
        f"{jobs.MOST_RATIO} times",
        ratio <= jobs.MOST_RATIO,
    )
    yield Row("Modelled shares add to that job", f"{modelled.cpu - measured.cpu:.1f} s of CPU")
