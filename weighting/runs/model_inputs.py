"""Keep what a release needs to fit a run's model again, for the groups that it may show.

`answers.csv` has one line for each person, so it loses them as the run's other personal files do.
No fitted score is stored, since each one would hold a little of everyone's answers.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tabular.writer import write_table
from weighting.estimation.answers import Answers
from weighting.estimation.modelled.run import fit_model
from weighting.estimation.modelled.shares import Estimator
from weighting.estimation.variance import Design
from weighting.result import Weighing
from weighting.result_tables import weights
from weighting.runs.membership import Membership
from weighting.runs.storage import ANSWERS, MODEL


def save(run: Weighing, folder: Path) -> None:
    """Write the answers, if the run has modelled shares."""
    if not (run.modelled and run.responses):
        return
    answers, clusters = run.responses.answers, run.design.clusters
    columns = np.sort(answers.respondent * answers.width + answers.column) % answers.width
    starts = np.append(0, np.bincount(answers.respondent, minlength=len(run.weights)).cumsum())
    by_person = pa.ListArray.from_arrays(starts, pa.array(columns).cast(pa.string()))
    people = weights(run)[["respondent_id"]].assign(
        cluster=0 if clusters is None else clusters,
        columns=pc.binary_join(by_person, " ").to_pylist(),
    )
    write_table(people, folder / ANSWERS)
    about = {
        "option_counts": answers.option_counts.tolist(),
        "keys": [item.answer or 0 for item in run.responses.items],
        "has_clusters": clusters is not None,
    }
    (folder / MODEL).write_text(json.dumps(about))


def refit(folder: Path, people: Membership, variables: Sequence[np.ndarray]) -> Estimator | None:
    """Fit the model to the run's answers, or return None if someone has left them meanwhile."""
    about = json.loads((folder / MODEL).read_bytes())
    lines = pd.read_csv(folder / ANSWERS, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    if lines["respondent_id"].tolist() != people.ids.tolist():
        return None
    by_person = [np.array(own.split(), int) for own in lines["columns"]]
    answers = Answers(
        np.repeat(np.arange(len(lines)), list(map(len, by_person))),
        np.concatenate(by_person),
        np.array(about["option_counts"]),
    )
    clusters = lines["cluster"].to_numpy(int) if about["has_clusters"] else None
    design = Design(people.weights, people.weights, None, clusters)
    return fit_model(answers, np.array(about["keys"]), design, variables)
