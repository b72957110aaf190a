"""Read the file of `civiq dif`, with a row for each person and a 0/1 column for each item."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tabular.errors import InputError
from tabular.label_match import fold_code
from tabular.messages import listed, quoted
from tabular.plurals import counted
from tabular.reader import read_table
from tabular.table import Table
from weighting.inputs.respondents import without_excluded
from weighting.psychometrics.dif import Contrast
from weighting.psychometrics.rasch import Scores

WRONG, RIGHT, NOT_ASKED, OTHER = range(4)
SPELLINGS = {
    WRONG: re.compile(r"0([.,]0*)?(e\+?0+)?|false"),
    RIGHT: re.compile(r"1([.,]0*)?(e\+?0+)?|true"),
    NOT_ASKED: re.compile(r"|\.|na|#?n/a|nan|null"),
}
ABOUT_PEOPLE = ("excluded", "simulated", "base_weight")
MOST_GROUPS = 50
SMALL_GROUP = 30


@dataclass(frozen=True)
class Scored:
    """This holds what a scored file says. `contrasts` go by the name of their focal group."""

    item_ids: list[str]
    scores: Scores
    reference: str
    contrasts: dict[str, Contrast]
    simulated: bool
    warnings: list[str]


def read_scored(
    path: Path, *, group: str, reference: str, focal: Sequence[str] = (), ignore: Sequence[str] = ()
) -> Scored:
    """Read a scored file, and find the groups to compare in its column `group`.

    Without `focal`, every other group is compared with the reference.
    """
    everyone = read_table(path, required=("respondent_id", group), optional=ABOUT_PEOPLE)
    table, exclusions = without_excluded(everyone)
    if table.frame.empty:
        cause = "marks every row as excluded" if exclusions else "has no rows"
        raise InputError(f"{table.name} {cause}, so there is no respondent to compare.")
    table.require_unique("respondent_id")
    known = {table.column(name).name for name in ("respondent_id", group, *ignore)}
    columns = [name for name in table.frame if name not in {*known, *ABOUT_PEOPLE}]
    item_ids, scores, others = _scores(table, columns)
    groups = _groups(table, group)
    base, *chosen = (_level(table, group, groups, name) for name in (reference, *focal))
    compared = [name for name in chosen or groups if name != base]
    if not compared:
        raise InputError(f"There is no group besides {quoted(base)} to compare it with.")
    warnings = []
    if exclusions:
        warnings.append(f"Left out {counted(sum(exclusions.values()), 'row')} marked as excluded.")
    if others:
        warnings.append(f"These columns hold no 0 or 1, so they are no items: {listed(others)}.")
    if blank := int((table.column(group) == "").sum()):
        warnings.append(f"No group is given in {counted(blank, 'row')}, which no test counts.")
    if small := [name for name in (base, *compared) if groups[name].sum() < SMALL_GROUP]:
        warnings.append(
            f"These groups have under {SMALL_GROUP} people, too few to tell much, or are misspelt:"
            f" {listed(small)}."
        )
    simulated = "simulated" in table.frame and RIGHT in _codes(table.column("simulated"))
    contrasts = {name: Contrast(groups[base], groups[name]) for name in compared}
    return Scored(item_ids, scores, base, contrasts, simulated, warnings)


def _codes(cells: pd.Series) -> np.ndarray:
    places, texts = pd.factorize(cells)
    codes = [
        next((code for code, form in SPELLINGS.items() if form.fullmatch(text.lower())), OTHER)
        for text in texts
    ]
    return np.array(codes, dtype=np.int8)[places]


def _scores(table: Table, columns: list[str]) -> tuple[list[str], Scores, list[str]]:
    """Return the items, their scores, and the columns that hold something else altogether."""
    items, others = {}, []
    for name in columns:
        codes = _codes(cells := table.frame[name])
        if OTHER not in codes:
            table.require_single(name)
            items[name] = codes
        elif (codes >= NOT_ASKED).all():
            others.append(name)
        else:
            row = cells.index[(codes == OTHER).argmax()]
            raise table.error(
                row,
                f"{quoted(name)} is {quoted(cells[row])}, but a score is 0, 1 or blank; "
                "if that column is no item, name it with --ignore.",
            )
    if sum((codes < NOT_ASKED).any() for codes in items.values()) < 2:
        raise InputError(
            f"{table.name} needs at least two columns of scores: one for each item, "
            "with 1 for right, 0 for wrong and a blank where it was not asked."
        )
    grid = np.stack(list(items.values()))
    item, person = np.nonzero(grid < NOT_ASKED)
    scores = Scores(person, item, grid[item, person] == RIGHT, len(table.frame), len(items))
    return list(items), scores, others


def _groups(table: Table, column: str) -> dict[str, np.ndarray]:
    """Return each group's people, under its commonest spelling."""
    cells = table.column(column)
    spellings: dict[str, list[str]] = {}
    for text in cells[cells != ""].value_counts().index:
        spellings.setdefault(fold_code(text), []).append(text)
    if len(spellings) > MOST_GROUPS:
        raise InputError(
            f"{quoted(column)} has {len(spellings):,} different values, and the limit is "
            f"{MOST_GROUPS} groups; band them, or name another column."
        )
    return {texts[0]: cells.isin(texts).to_numpy() for _, texts in sorted(spellings.items())}


def _level(table: Table, column: str, groups: dict[str, np.ndarray], wanted: str) -> str:
    for name in groups:
        if fold_code(name) == fold_code(wanted):
            return name
    found = f"its groups are {listed(groups)}" if groups else "that column is blank"
    raise InputError(f"{table.name} has no {quoted(wanted)} under {quoted(column)}; {found}.")
