"""Gather one wave's exported answers, weighted among those who took part in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from items.kinds import CHOICES
from items.models import Item, Revision
from studies.errors import Refused
from studies.models import Study, User
from surveys.export.design import base_weights
from surveys.export.services import hand_over
from surveys.export.tables import WEIGHED
from surveys.models import Answer
from tabular.errors import InputError
from tabular.messages import on_page
from tabular.reader import read_table
from tabular.table import Table
from tabular.writer import write_table
from weighting.analysis.measures import Sample
from weighting.calibration.margins import EmptyLevel
from weighting.estimation.sampling_units import read_sampling_units
from weighting.inputs.responses import MAX_OPTIONS
from weighting.pipeline import Inputs, Options, weigh_files

NOTHING = (
    "The {} has no answers to analyse yet. Excluded respondents, checks and earlier wordings do"
    " not count."
)


@dataclass(frozen=True)
class Gathered:
    """Hold a wave's sample and the revisions that it answered.

    The sample's items are positions in `revisions`.
    """

    sample: Sample
    revisions: list[Revision]
    is_simulated: bool
    why_unweighted: str


def gather(*, study: Study, is_pilot: bool, scratch: Path, by: User | None) -> Gathered:
    """Export the pilot or the main wave into `scratch`, and return its weighted sample."""
    folder = scratch / "tables"
    columns = (*WEIGHED, "status", "comprehension", "revision", "wave")
    rows = hand_over(study=study, folder=folder, by=by, with_pilot=is_pilot, columns=columns)
    people = read_table(folder / "respondents.csv", required=("respondent_id",)).frame
    waves = study.waves.filter(is_pilot=is_pilot).values_list("name", flat=True)
    rows = rows[rows["wave"].isin(list(waves))]
    took_part = people["respondent_id"].isin(list(rows["respondent_id"].unique()))
    people = people[(people["excluded"] == "") & took_part]
    revisions = _counted_revisions(study)
    asked = _asked(rows, people["respondent_id"], revisions)
    if asked.empty:
        raise Refused(NOTHING.format("pilot" if is_pilot else "main wave"))
    weights, why_unweighted = _weights(people, folder)
    strata = people[list(study.strata.values_list("name", flat=True))]
    is_simulated = bool((people["simulated"] == "true").any())
    clusters = read_sampling_units(Table("respondents.csv", people), Options()).clusters
    sample = Sample(strata, weights, asked, clusters)
    return Gathered(sample, revisions, is_simulated, why_unweighted)


def _counted_revisions(study: Study) -> list[Revision]:
    items = study.items.filter(kind__in=CHOICES).exclude(status=Item.Status.REJECTED)
    counted = Revision.objects.filter(pk__in=items.values("approved_revision"))
    return list(counted.select_related("item").order_by("item_id"))


def _asked(rows: pd.DataFrame, ids: pd.Series, revisions: Sequence[Revision]) -> pd.DataFrame:
    """Skips count here, so the export's one reason for leaving an answer out does not suffice."""
    codes = pd.Index([each.item.code for each in revisions], dtype=str)
    item = _places(rows["item_id"], codes)
    # An item that does not count has the place -1, and no revision has the number 0.
    is_current = np.array([*(each.number for each in revisions), 0])[item] == rows["revision"]
    option = _places(rows["option"], pd.Index([str(n) for n in range(1, MAX_OPTIONS + 1)])) + 1
    asked = pd.DataFrame(
        {
            "person": _places(rows["respondent_id"], pd.Index(ids)),
            "item": item,
            "option": option * (rows["status"] == Answer.Status.ANSWERED.value),
            "skipped": rows["status"] == Answer.Status.SKIPPED.value,
            "comprehension": rows["comprehension"],
        },
        copy=False,
    )
    return asked[(asked["person"] >= 0) & is_current & (rows["excluded"] != "check")]


def _places(cells: pd.Series, among: pd.Index) -> np.ndarray:
    return among.get_indexer(cells.cat.categories)[cells.cat.codes]


def _weights(people: pd.DataFrame, folder: Path) -> tuple[np.ndarray, str]:
    """Equal weights, with the cause, where these people cannot be raked."""
    write_table(people.assign(base_weight=base_weights(people)), folder / "respondents.csv")
    try:
        inputs = Inputs(folder / "respondents.csv", folder / "targets.csv")
        return weigh_files(inputs, Options()).weights, ""
    except EmptyLevel as empty:
        cause = f"The level {empty.cause}, but nobody in it has answered."
    except InputError as error:
        cause = on_page(error.args[0])
    return np.ones(len(people)), cause
