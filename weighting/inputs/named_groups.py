"""Find each named group's members among the respondents, and the targets that groups bring."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from surveys.groups.definition import MEMBERSHIP, NO, YES, Definition
from tabular.errors import InputError
from tabular.header import name_key
from tabular.messages import listed, quoted
from tabular.table import Table
from weighting.calibration.margins import is_blank, spellings_of
from weighting.estimation.subgroups import Grouping
from weighting.inputs.targets import Target, level_key, variable_keys


def with_membership(table: Table, groups: Sequence[Definition]) -> Table:
    """Add a column for each group: yes, no, or blank where a person's blanks leave it open.

    An export has these columns already, so one that agrees with its definition is no clash.
    """
    added = {}
    for group in groups:
        members = _membership(table, group)
        if (column := table.find(group.name)) is None:
            added[group.name] = members
        elif (differs := table.frame[column].astype(str).str.lower() != members).any():
            raise table.error(
                differs.idxmax(),
                f"the column {quoted(column)} has the name of a group, and disagrees with its "
                "definition: rename the group or the column",
            )
    return replace(table, frame=table.frame.assign(**added)) if added else table


def unmatched_levels(table: Table, groups: Sequence[Definition]) -> list[str]:
    """Warn of levels that nobody has, since a misspelt one would shrink its group unnoticed."""
    warnings = []
    for group in groups:
        for variable, levels in group.levels.items():
            found = sorted(filter(None, _column(table, variable, group).unique()))
            keys = set(map(level_key, found))
            if lost := [level for level in levels if level_key(level) not in keys]:
                warnings.append(
                    f"The group {quoted(group.name)} names {variable} {listed(lost)}, which nobody "
                    f"in {table.name} has. Check the spelling against {listed(found)}."
                )
    return warnings


def groupings_of(table: Table, groups: Sequence[Definition]) -> tuple[list[Grouping], list[str]]:
    """Return a grouping of one level for each group with members, and a warning for each other."""
    groupings, warnings = [], []
    for name in (group.name for group in groups):
        if (is_member := _are(table, name, YES)).any():
            groupings.append(Grouping(name, [name], np.where(is_member, 0, -1)))
        else:
            warnings.append(
                f"Nobody who counts is in the group {quoted(name)}, so it has no figures."
            )
    return groupings, warnings


def targets_of(
    table: Table, groups: Sequence[Definition], others: Sequence[Target], method: str
) -> tuple[list[Target], list[str]]:
    """Return the groups' targets as margins of yes and no, and say which cannot be weighted on."""
    targets, warnings = [], []
    for group in groups:
        if group.target is None:
            continue
        if obstacle := _obstacle(table, group, others, method):
            warnings.append(f"The target of {quoted(group.name)} was not weighted on: {obstacle}.")
        else:
            shares = np.array([group.target, 1 - group.target])
            targets.append(Target(group.name, (YES, NO), shares, is_group=True))
    return targets, warnings


def _obstacle(table: Table, group: Definition, others: Sequence[Target], method: str) -> str:
    if method == "existing":
        return "the existing weights are used as they are"
    if method == "poststratify":
        return "post-stratification takes one margin only"
    if not (_are(table, group.name, YES).any() and _are(table, group.name, NO).any()):
        return "that takes respondents both inside and outside the group"
    (variable, levels), *more = group.levels.items()
    own = set(map(level_key, levels))
    for other in others:
        keys = variable_keys(other.variable)
        if keys == (name_key(group.name),):
            return "the targets have a variable of the same name, which was used instead"
        if not more and name_key(variable) in keys:
            place = keys.index(name_key(variable))
            cells = (level_key(level) for level in other.levels)
            parts = [cell.split(":")[place] if keys[1:] else cell for cell in cells]
            if any(p in own and s > 0 for p, s in zip(parts, other.shares, strict=True)):
                return f"the targets of {other.variable} already settle its share"
    return ""


def _are(table: Table, name: str, answer: str) -> np.ndarray:
    return (table.column(name).astype(str).str.lower() == answer).to_numpy()


def _column(table: Table, variable: str, group: Definition) -> pd.Series:
    if table.find(variable) is None:
        raise InputError(
            f"The group {quoted(group.name)} needs the column {quoted(variable)}, but "
            f"{table.name} has only {listed(table.frame.columns)}."
        )
    return table.column(variable)


def _membership(table: Table, group: Definition) -> pd.Series:
    cells = pd.DataFrame({name: _column(table, name, group) for name in group.levels})
    if cells.empty:
        return pd.Series([], cells.index, dtype=str)
    spelled = {name: {level_key(each): each for each in own} for name, own in group.levels.items()}

    def level(name: str, text: str) -> str:
        return spelled[name].get(level_key(text), "" if is_blank([text]) else text)

    pattern, examples = spellings_of(cells)
    found = [
        MEMBERSHIP[group.includes({name: level(name, text) for name, text in person.items()})]
        for person in examples.to_dict("records")
    ]
    return pd.Series(np.array(found)[pattern], cells.index, dtype=str)
