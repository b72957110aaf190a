"""Build the demo's two weighting runs, its item analysis, its exports and a simulated import."""

import multiprocessing
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from civiq.demo import jobs
from items.models import Item
from studies.errors import Refused
from studies.models import Study, User
from tabular.writer import write_table
from weighting.analysis.models import Analysis
from weighting.analysis.tasks import analyse_items
from weighting.exports.choices import Choice
from weighting.exports.tasks import start_export
from weighting.imports import plans, services, tasks
from weighting.imports.planner import make_plan
from weighting.inputs.layout import File, Files, Layout
from weighting.runs import storage
from weighting.runs.choices import Choices
from weighting.runs.tasks import weigh_study

# These describe the simulated import.
PEOPLE, ITEMS, SEED = 12, 3, 6
STATEMENT = services.Statement(
    name="Simulated paper forms",
    source="Simulated for the demo: random numbers, laid out as another survey tool would.",
    consent="None was needed, since these respondents are simulated.",
    fielded_from="2000-01",
    fielded_to="2000-01",
)


def queue_weighting_runs(study: Study, staff: dict[str, User]) -> None:
    usual = Choices.usual(study)
    trial = Choices(label="With flagged people", margins=usual.margins, with_flagged=True)
    for choices in (trial, usual):
        weigh_study.start(study=study, by=staff["demo-researcher"], **vars(choices))


def weigh_trial(study: Study, staff: dict[str, User]) -> None:
    jobs.run(study.jobs.filter(kind=weigh_study.name).earliest("pk"))


def weigh(study: Study, staff: dict[str, User]) -> None:
    """Make the usual run while another process makes the trial, and keep it after the trial.

    Runs are numbered as they are kept, and pages offer the latest first.
    """

    def await_trial(**_: Any) -> None:
        while not study.weighting_runs.exists():
            if not (first := multiprocessing.parent_process()) or not first.is_alive():
                raise Refused("Nobody is making the demo’s trial run.")
            time.sleep(0.01)

    storage.keeping.connect(await_trial)  # The signal holds it only as long as this function does.
    jobs.run(study.jobs.filter(kind=weigh_study.name).latest("pk"))


def add_analysis(study: Study, staff: dict[str, User]) -> None:
    by = staff["demo-researcher"]
    jobs.run(analyse_items.start(study=study, by=by, wave=Analysis.Wave.MAIN.value))


def add_long_export(study: Study, staff: dict[str, User]) -> None:
    jobs.run(start_export(study=study, choice=Choice("csv", "long"), by=staff["demo-researcher"]))


def add_wide_export(study: Study, staff: dict[str, User]) -> None:
    choice = Choice("sav", "wide", run=study.weighting_runs.earliest("number").number)
    jobs.run(start_export(study=study, choice=choice, by=staff["demo-researcher"]))


def add_import(study: Study, staff: dict[str, User]) -> None:
    """Import a few simulated answers, as if from another survey tool."""
    rng, by = np.random.default_rng(SEED), staff["demo-researcher"]
    items = study.items.filter(status=Item.Status.APPROVED, kind="value").order_by("pk")[:ITEMS]
    scales = {item.code: item.revision.options[::-1] for item in items}
    people = {"ResponseId": [f"R_{number}" for number in range(PEOPLE)], "simulated": "true"}
    answers = {
        **people,
        "RecordedDate": "2000-01-01",
        **{name: rng.choice(own[:2], PEOPLE) for name, own in plans.levels_of(study).items()},
        **{code: rng.integers(1, len(scale) + 1, PEOPLE) for code, scale in scales.items()},
    }
    labels = [(code, *pair) for code, scale in scales.items() for pair in enumerate(scale, 1)]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = Files(File(folder / "simulated.csv"), None, [File(folder / "labels.csv")])
        write_table(pd.DataFrame(answers), folder / "simulated.csv")
        codebook = pd.DataFrame(labels, columns=["variable", "code", "label"])
        write_table(codebook, folder / "labels.csv")
        plan = make_plan(study, files, Layout(), folder)
        made = services.confirm(study=study, plan=plan, folder=folder, statement=STATEMENT, by=by)
    tasks.go_on(made=made, by=by)
    jobs.run_queued(study, tasks.store_import)
