"""A rehearsal of the paper's study on simulated people, from the plan to the release."""

import argparse
import time

from benchmarks.survey.rehearsal import fieldwork, outcome, report
from benchmarks.survey.rehearsal.fieldwork import Scenario
from surveys import sql


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, usual in vars(Scenario()).items():
        parser.add_argument(f"--{name}", type=type(usual), default=usual, help=f"default: {usual}")


def rehearse(scenario: Scenario) -> outcome.Outcome:
    study = fieldwork.field(scenario)
    return outcome.judge(scenario, study, outcome.release(study))


def run(args: argparse.Namespace) -> bool:
    scenario = Scenario(**vars(args))
    if scenario.people < outcome.KORNAT_ANSWERS or scenario.values < fieldwork.BLOCK:
        raise SystemExit(f"Give at least {outcome.KORNAT_ANSWERS} people and 25 items.")
    if scenario.plan.obstacle:
        raise SystemExit(
            "The planner says that this cannot be done. Give fewer items or more people."
        )
    for pragma in ("synchronous=OFF", "cache_size=-500000", "wal_autocheckpoint=50000"):
        sql.run(f"PRAGMA {pragma}")
    found = rehearse(scenario)
    report.show(scenario, found)
    missed = report.misses(found)
    print("", *missed, f"It took {time.process_time():.0f} s of CPU.", sep="\n")
    return not missed
