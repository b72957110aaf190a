"""Whether the ranked models keep their order on each axis, across roles, domains and the rest."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from governance.releases.models import Release
from scoring.kinds.dilemma.report import FACTORS
from scoring.kinds.dilemma.scores import ORIGINAL, RESULTS
from scoring.kinds.dilemma.share_tables import shares_of
from scoring.kinds.dilemma.stability import stability
from scoring.leaderboard.orientations import placed_runs
from scoring.report.folder import table_name
from scoring.runs.baselines import measure
from scoring.runs.models import Condition, Run, Yardstick
from tabular.errors import InputError
from tabular.reader import read_table


def work_out(release: Release) -> None:
    """Test whether the ranked models keep their ranks on dilemmas.

    The result names its runs, so that a page can tell when it no longer holds.
    """
    found = {}
    for condition in Condition.values:
        runs = placed_runs(release, condition)
        tests = list(_tests(runs, condition)) if len(runs) > 1 else []
        found[condition] = {"runs": [run.number for run in runs], "tests": tests}
    if not Yardstick.objects.filter(release=release).exists():
        measure(release)
    Yardstick.objects.filter(release=release).update(stability=found)


def _tests(runs: list[Run], condition: str) -> Iterator[dict[str, Any]]:
    results = pd.concat([_results(run, condition) for run in runs], ignore_index=True)
    for axis, everyone in results.groupby("axis"):
        # A test takes the dilemmas that all its models have, so one mute model would void it.
        original = everyone[everyone["language"] == ORIGINAL]
        read = original.dropna(subset="share").groupby("model")["item_id"].nunique()
        kept = read.index[2 * read >= original["item_id"].nunique()]
        own = everyone[everyone["model"].isin(kept)]
        about = {"axis": axis, "left_out": [run.model for run in runs if run.number not in kept]}
        for factor in FACTORS:
            rows = own if factor == "language" else own[own["language"] == ORIGINAL]
            if factor == "language":
                translated = rows.groupby("item_id")[factor].transform("nunique")
                rows = rows[translated == rows[factor].nunique()]
            # A factor with one level, or with no dilemma that every model answered, has no test.
            with suppress(InputError):
                found = stability(shares_of(rows.assign(level=rows[factor]), factor, common=True))
                figures = {name: getattr(found, name) for name in ("w", "p", "null_w", "dilemmas")}
                yield {**about, "factor": factor, "levels": len(found.means), **figures}


def _results(run: Run, condition: str) -> pd.DataFrame:
    table = read_table(run.folder / table_name(RESULTS, condition), required=["share"])
    return table.frame.assign(model=run.number, share=table.numbers("share"))
