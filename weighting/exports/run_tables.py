"""Bring a study's tables in line with one of its runs, so that they give that run's figures.

A run keeps who answered which item, but not what they chose. So the options come from the study as
it stands, and are checked against the run's counts.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tabular.reader import read_table
from weighting.dataset import read_items_table
from weighting.estimation.scores import scale_of
from weighting.runs.membership import Membership

NOT_IN_RUN, LATER_WORDING = "not in the run", "later wording"
WITHDRAWN = (
    "People have withdrawn or been removed since the run, so these files cannot give its figures"
    " exactly. Weigh again, and export the new run."
)
CHANGED = (
    "Answers have been changed since the run, so these files cannot give its figures exactly."
    " Weigh again, and export the new run."
)


@dataclass(frozen=True)
class RunTables:
    """Hold the tables, and say how they differ from the run.

    `set_aside` counts the answers that count today, but not in these tables. `caveat` says why the
    tables cannot give the run's figures, and is empty if they can.
    """

    tables: dict[str, pd.DataFrame]
    set_aside: int
    caveat: str


def as_in_run(tables: Mapping[str, pd.DataFrame], folder: Path, people: Membership) -> RunTables:
    """Give the tables the run's wordings and targets, and count its people's answers as it did.

    Nobody's row is dropped. People outside the run have no weight, so their answers may count.
    """
    then, now = _table(folder / "items.csv"), tables["items"]
    items = pd.concat([then, now[~now["item_id"].isin(then["item_id"])]], ignore_index=True)
    asked = pd.Index(then["item_id"][then["option_1"] != ""])
    answers = tables["responses"]
    row = _places(answers["respondent_id"], pd.Series(people.ids))
    item = _places(answers["item_id"], pd.Series(asked))
    pairs = people.row * len(asked) + people.item
    was_counted = (row >= 0) & (item >= 0) & pd.Index(row * len(asked) + item).isin(pairs)
    was_counted &= (answers["option"] != "").to_numpy()

    reasons = answers["excluded"].cat.add_categories([NOT_IN_RUN, LATER_WORDING])
    counts_now = (reasons == "").to_numpy()
    is_later = counts_now & (row >= 0) & ~was_counted
    is_reworded = counts_now & ~was_counted & answers["item_id"].isin(_reworded(then, now))
    reasons = reasons.mask(is_reworded, LATER_WORDING).mask(is_later, NOT_IN_RUN)
    changed = {
        "items": items.fillna(""),
        "responses": answers.assign(excluded=reasons.mask(was_counted, "")),
    }
    if (folder / "targets.csv").exists():
        changed["targets"] = _table(folder / "targets.csv")
    if not (scores := _scores(folder)).empty:
        changed["scores"] = scores
    if not people.is_whole:
        caveat = WITHDRAWN
    else:
        caveat = "" if _has_counts_of(folder, answers[was_counted]) else CHANGED
    return RunTables({**tables, **changed}, int((is_later | is_reworded).sum()), caveat)


def _table(path: Path) -> pd.DataFrame:
    return read_table(path, required=()).frame.astype(str).reset_index(drop=True)


def _scores(folder: Path) -> pd.DataFrame:
    """Return each option's number in its item's mean, and its side, for items that have a mean."""
    rows = [
        (item.item_id, option, number, side if any(scale.sides) else np.nan)
        for item in read_items_table(folder / "items.csv")
        if item.options and (scale := scale_of(item))
        for option, (number, side) in enumerate(zip(scale.numbers, scale.sides, strict=True), 1)
    ]
    return pd.DataFrame(rows, columns=["item_id", "option", "score", "side"])


def _places(cells: pd.Series, among: pd.Series) -> np.ndarray:
    """Return the place of each of these categories in `among`, or −1. Blanks there match none."""
    named = among[among != ""]
    places = cells.cat.categories.map(pd.Series(named.index, named.to_numpy())).fillna(-1)
    return places.to_numpy(int)[cells.cat.codes.to_numpy()]


def _reworded(then: pd.DataFrame, now: pd.DataFrame) -> list[str]:
    """Return the ids of the run's items whose text or options are different now."""
    both = pd.concat([then, now]).filter(regex=r"^(item_id|text|option_\d+)$").fillna("")
    ids = both.drop_duplicates()["item_id"]
    return ids[ids.duplicated()].tolist()


def _has_counts_of(folder: Path, answers: pd.DataFrame) -> bool:
    """Say whether each option has as many answers as in the run's results."""
    results = _table(folder / "distributions.csv").set_index(["item_id", "option"])
    counts = results["count"].astype(int)
    found = answers.groupby(["item_id", "option"], observed=True).size()
    return found.to_dict() == counts[counts > 0].to_dict()
