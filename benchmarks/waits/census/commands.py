"""Time every command as a whole process, and every public function as a call."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.waits import timed
from benchmarks.waits.census import PATIENCE, Wait
from civiq.cli import COMMANDS

if TYPE_CHECKING:
    from studies.models import Study

MANUAL = Path(__file__).parents[3] / "docs" / "reference" / "python.md"
STUDY = "--study demo"
# They run in this order and in one folder, so each may read what an earlier one wrote.
RECIPES = {
    "export": f"{STUDY} --out tables",
    "weigh": "tables/respondents.csv --targets tables/targets.csv --responses tables/responses.csv "
    "--items tables/items.csv --out weighed",
    "prompts": "weighed/dataset.jsonl --out prompts.csv",
    "task": "weighed/dataset.jsonl --out task",
    "score": "weighed/dataset.jsonl --predictions replies.csv --out scored",
    "dif": "scored.csv --group group --reference A",
    "texts": "people.csv model.csv",
    "items export": f"{STUDY} --out items.csv",
    "items import": f"{STUDY} items.csv",
    "items audit": STUDY,
    "sources import": f"{STUDY} sources.csv",
    "answers import": f"{STUDY} elsewhere.csv --responses answers.csv --name Census "
    "--source Simulated --consent Simulated",
    "answers list": STUDY,
    "answers correct": f"{STUDY} Census --source Made-up",
    "answers withdraw": f"{STUDY} Census 7",
    "answers remove": f"{STUDY} Census",
    "backup": "site.zip",
    "restore": "--replace site.zip",
    "reconnect": "",
    "admin add": "census",
    "admin list": "",
    "admin reset-password": "census",
    "admin reset-second-factor": "census",
    "admin remove": "census",
    "study create": "census --lead census --preset black-us-adults",
    "django": "check",
}
UNTIMED = {
    "demo": "the table of waits has it",
    "stability": "the table of waits has it",
    "serve": "it runs until it is stopped",
    "work": "it runs until it is stopped",
    "schedule": "it runs until it is stopped",
    "items draft": "it waits on a model",
    "probe": "it waits on a checkpoint; see `benchmarks/probe`",
    "sources outlet": "it waits on another site; see `python -m benchmarks.outlets`",
    "texts": "CIVIQ_EMBEDDING_MODEL does not name the embedding model",
}
UNTIMED_FUNCTIONS = {"scoring.probe.probe": UNTIMED["probe"]}


def registered() -> set[str]:
    """Return every command, with each of its actions."""
    names = set()
    for name in COMMANDS:
        import_module(f"civiq.commands.{name}").add_arguments(parser := argparse.ArgumentParser())
        actions = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
        names |= {f"{name} {word}" for each in actions for word in each.choices} or {name}
    return names


def documented() -> set[str]:
    """Return the public functions, which are those that the manual gives a heading."""
    return set(re.findall(r"^## `(.+)`$", MANUAL.read_text(), re.MULTILINE))


def write_inputs(study: "Study", folder: Path) -> None:
    """Write files whose sizes follow the study's."""
    from benchmarks.waits.census import inputs

    people, items = study.respondents.count(), study.items.count()
    inputs.answers_from_elsewhere(study, folder)
    inputs.scored_test(people, folder)
    inputs.texts(items // 10, 40, folder / "sources.csv")
    for side in ("people", "model"):
        inputs.texts(max(items // 25, 50), 2, folder / f"{side}.csv")
    choices = study.items.filter(status="approved", kind__in=("value", "knowledge"))
    rows = (f"{code},{pk % 2 + 1}\n" for pk, code in choices.values_list("pk", "code"))
    (folder / "replies.csv").write_text("item_id,reply\n" + "".join(rows))


def run(folder: Path, home: Path) -> Iterator[Wait]:
    for name, words in RECIPES.items():
        if name != "texts" or os.environ.get("CIVIQ_EMBEDDING_MODEL"):
            timing = timed(partial(_watch, [*name.split(), *shlex.split(words)], folder, home))
            status, silence, last = timing.result
            if status:
                yield Wait("command", name, note=f"it failed: {last}", is_fault=True)
            else:
                # The interpreter's own start is not on the command's clock.
                shows = f"lines, from {silence:.1f} s" if silence < PATIENCE + 1 else ""
                yield Wait("command", name, *timing[:2], shows)


def _watch(words: list[str], folder: Path, home: Path) -> tuple[int, float, str]:
    """Return a command's status, how long its standard error stayed empty, and its last line."""
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    place = {"cwd": folder, "env": os.environ | {"CIVIQ_HOME": str(home)}}
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "civiq", *words], **place, **pipes) as command:
        first = command.stderr.readline()
        silence, said = time.perf_counter() - began, first + command.stderr.read()
    return command.returncode, silence, said.strip().rpartition("\n")[2]


def _weigh(folder: Path) -> Callable[[], object]:
    import pandas as pd

    import weighting

    names = ("respondents", "targets", "responses", "items")
    read = partial(pd.read_csv, dtype=str, keep_default_na=False)
    frames = [read(folder / "tables" / f"{name}.csv") for name in names]
    return lambda: weighting.weigh(*frames).distributions


def _score(folder: Path) -> Callable[[], object]:
    import scoring

    return partial(scoring.score, folder / "weighed" / "dataset.jsonl", folder / "replies.csv")


FUNCTIONS = {"weighting.weigh": _weigh, "scoring.score": _score}


def call_functions(folder: Path) -> Iterator[Wait]:
    """Time the public functions on the files that the commands have written."""
    for name, prepare in FUNCTIONS.items():
        yield Wait("function", name, *timed(prepare(folder))[:2], "silent, as documented")
