"""Read the targets file, or a population table, as each level's share of the population."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from tabular.errors import InputError
from tabular.header import name_key
from tabular.label_match import fold, fold_code
from tabular.messages import listed, quoted
from tabular.reader import read_table
from tabular.table import Table

COLUMNS = ("variable", "level", "target")
AMOUNTS = ("target", "count", "freq", "n", "population", "share", "percent")
REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments")

# Stands for the targets of a run that has none, and so uses the base weights as they are.
NO_TARGETS = Table("the targets", pd.DataFrame(columns=COLUMNS, dtype=str))

KEEP = "keep"
# Numbers with a sum in this range may be percentages with a level missing or mistyped.
NEAR_100 = (50, 150)
# Nobody publishes shares more coarsely than in whole percentages, however round they look.
MOST_ROUNDING = 0.005


def read_target_table(path: Path, name: str | None = None) -> Table:
    """Read a file in either layout, as a table of `COLUMNS`."""
    try:
        return read_table(path, required=COLUMNS, name=name)
    except InputError as error:
        try:
            table = read_table(path, required=(), name=name)
        except InputError:
            raise error from None
        if joint := as_joint_margin(table):
            return joint
        raise


def as_joint_margin(table: Table) -> Table | None:
    """Return a population table as the targets of one joint margin, and any other as None."""
    amounts = list(filter(None, map(table.find, AMOUNTS)))
    variables = [name for name in table.frame if name not in amounts and fold(name) not in REMARKS]
    if table.find("variable") or table.find("level") or not (amounts and variables):
        return None
    if len(amounts) > 1:
        raise InputError(f"{table.name} has the columns {listed(amounts)}: keep one as the target.")
    for name in variables:
        for row, level in table.frame[name].drop_duplicates().items():
            if not level:
                raise table.error(row, f"{name} is blank, but each row needs all its levels.")
            # Summed over a variable, subtotals would count people twice.
            if fold(level) in ("total", "all", "sum") and len(variables) > 1:
                raise table.error(row, f"{name} {quoted(level)} marks a row of totals: remove it.")
    first, *others = (table.frame[name] for name in variables)
    levels = first.str.cat(others, sep=":") if others else first
    columns = ":".join(variables), levels, table.frame[amounts[0]]
    return replace(table, frame=pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))))


@dataclass(frozen=True)
class Target:
    """Hold one variable's levels and their shares of the population.

    `shares` sum to 1 over the levels that have a number, and are NaN for `keep`.
    `is_group` marks the target of a named group, whose levels are yes and no.
    """

    variable: str
    levels: tuple[str, ...]
    shares: np.ndarray
    is_group: bool = False
    assumed: frozenset[str] = frozenset()  # the levels whose share is a guess
    rounding: float = 0  # how far the rounding of its digits may have moved any one share


def level_key(level: str) -> str:
    """Return what a level is matched by, in the respondents file and in the targets."""
    return ":".join(fold_code(part) for part in level.split(":"))


def variable_keys(variable: str) -> tuple[str, ...]:
    """Return what each part of a variable's name is matched by."""
    return tuple(name_key(part.strip()) for part in variable.split(":"))


def parse_targets(
    table: Table, margins: Sequence[str] | None, sample_size: int
) -> tuple[list[Target], list[str]]:
    """Return the targets of `margins` (of every variable if None), and warnings about them."""
    if table is NO_TARGETS:
        return [], []
    if not margins:
        return _parsed(_chosen(table, None), sample_size)
    names = table.column("variable").unique()
    wanted = {variable_keys(margin): source_of(margin, names) for margin in margins}
    found, warnings = _parsed(_chosen(table, list(wanted.values())), sample_size)
    sources = {variable_keys(target.variable): target for target in found}
    warnings += [
        f"{name} has assumed targets, as an oversampled group does, but is not a margin. That "
        "group may count for too much in every figure: add it to the margins."
        for name in assumed_variables(table)
        if variable_keys(name) not in sources
    ]
    return [_summed(sources[variable_keys(name)], keys) for keys, name in wanted.items()], warnings


def assumed_variables(table: Table) -> list[str]:
    """Return the variables in which some level's share is a guess."""
    return list(table.column("variable")[_is_assumed(table)].unique())


def source_of(margin: str, variables: Collection[str]) -> str:
    """Return the margin itself, or else the smallest joint one that can be summed to it."""
    keys = variable_keys(margin)
    holders = [name for name in variables if set(keys) <= set(variable_keys(name))]
    if len(set(keys)) < len(keys) or keys in map(variable_keys, holders):
        return margin
    return min(holders, key=lambda name: name.count(":"), default=margin)


def _summed(joint: Target, keys: tuple[str, ...]) -> Target:
    """The margin of a joint target on those of its variables."""
    own = variable_keys(joint.variable)
    if keys == own:
        return joint

    def picked(name: str) -> str:
        if len(parts := name.split(":")) != len(own):
            raise InputError(f"{joint.variable} {quoted(name)} does not have {len(own)} parts.")
        return ":".join(parts[own.index(key)].strip() for key in keys)

    variable = picked(joint.variable)
    if len(keys) < len(own) and np.isnan(joint.shares).any():
        raise InputError(
            f"{joint.variable} has a level marked keep, so it cannot be summed to {variable}."
        )
    levels = pd.Series(map(picked, joint.levels))
    spellings = levels.map(level_key)
    places = pd.factorize(spellings)[0]
    return Target(
        variable,
        tuple(levels[~spellings.duplicated()]),
        np.bincount(places, joint.shares),
        rounding=joint.rounding * np.bincount(places).max(),
    )


def _parsed(variables: list[Table], sample_size: int) -> tuple[list[Target], list[str]]:
    # Read together, one variable's numbers may show what another's commas and points mean.
    frame = pd.concat([rows.frame for rows in variables])
    frame = frame[frame["target"].map(fold) != KEEP]
    numbers = pd.Series(replace(variables[0], frame=frame).numbers("target"), frame.index)
    amounts = [_amounts(rows, numbers) for rows in variables]
    sums = [float(np.nansum(values)) for _, values in amounts]
    targets, warnings = [], []
    for (rows, values), total in zip(amounts, sums, strict=True):
        # A population is no smaller than its sample, and its counts agree across variables.
        may_count = sums.count(total) == len(sums) > 1 or (
            total >= sample_size and not any(abs(other - 100) <= 2 for other in sums)
        )
        warnings += _check_sum(rows, values, may_count)
        levels = rows.column("level")
        assumed = list(levels[_is_assumed(rows)])
        target = Target(_name(rows), tuple(levels), values / (total or 1))
        targets.append(replace(target, assumed=frozenset(assumed), rounding=_rounding(values)))
        if assumed:
            warnings.append(
                f"In {_name(rows)}, the population share is assumed, not counted, for "
                f"{listed(assumed)}. The figures for everyone rest on that assumption."
            )
    return targets, warnings + _check_alike(targets, sums)


def _rounding(values: np.ndarray) -> float:
    """Return half a unit of the last digit given, as a share, with what rescaling adds to it."""
    numbers = values[values > 0]
    total = numbers.sum()
    units = 10.0 ** np.arange(6, -7, -1)[:, None]
    fits = np.isclose((numbers / units).round() * units, numbers, 1e-12, 0).all(axis=1)
    if not (len(numbers) and fits.any()):
        return 0
    whole = next((each for each in (1, 100) if _sums_to_one(numbers / each)), total)
    rescaling = abs(1 - total / whole) * numbers.max() / total
    return float(min(units[fits.argmax(), 0] / 2 / total, MOST_ROUNDING) + rescaling)


def _name(rows: Table) -> str:
    return rows.column("variable").iloc[0]


def _chosen(table: Table, margins: Sequence[str] | None) -> list[Table]:
    names = table.column("variable")
    if names.empty:
        raise InputError(f"{table.name} has no targets.")
    if (names == "").any():
        raise table.error((names == "").idxmax(), "variable is blank.")
    rows: dict[tuple[str, ...], list[int]] = {}
    for row, name in names.items():
        rows.setdefault(variable_keys(name), []).append(row)
    for margin in margins or ():
        if variable_keys(margin) not in rows:
            raise InputError(
                f"{table.name} has no targets for {quoted(margin)}, only for "
                f"{listed(names.unique())}."
            )
    keys = dict.fromkeys(map(variable_keys, margins)) if margins else rows
    return [replace(table, frame=table.frame.loc[rows[key]]) for key in keys]


def _amounts(rows: Table, numbers: pd.Series) -> tuple[Table, np.ndarray]:
    """One variable's rows and numbers, less a last row that only adds up the others."""
    levels, cells, name = rows.column("level"), rows.column("target"), _name(rows)
    values = numbers.reindex(cells.index).to_numpy()
    seen: dict[str, int] = {}
    for (row, level), value in zip(levels.items(), values, strict=True):
        if not level:
            raise rows.error(row, f"a level of {name} is blank (blanks need no target).")
        if (first := seen.setdefault(level_key(level), row)) != row:
            raise rows.error(row, f"{name} {quoted(level)} already has a target in row {first}.")
        if row in numbers.index and not 0 <= value < 1e100:
            found = quoted(cells[row]) if cells[row] else "blank"
            raise rows.error(
                row,
                f"the target of {name} {quoted(level)} is {found}: "
                "give a number from 0 up, or keep.",
            )
    others = np.nansum(values[:-1])
    if fold(levels.iloc[-1]) == "total" and others > 0 and abs(values[-1] / others - 1) < 0.02:
        return replace(rows, frame=rows.frame.iloc[:-1]), values[:-1]
    return rows, values


def _check_sum(rows: Table, values: np.ndarray, may_count: bool) -> list[str]:
    """Refuse numbers that are neither shares, percentages nor counts; warn where in doubt."""
    numbers = values[~np.isnan(values)]
    total = numbers.sum()
    if not len(numbers) or _sums_to_one(numbers) or _sums_to_one(numbers / 100):
        return []
    found = f"targets of {_name(rows)} sum to {total:.6g}"
    if total > 0 and not rows.column("target").str.contains("%").any():
        whole = (numbers == numbers.round()).all()
        if total > NEAR_100[1] or (whole and total < NEAR_100[0]):
            return []
        if whole and may_count:
            return [f"The {found} and were read as counts. If they are percentages, correct them."]
    if len(numbers) < len(values) and (0 < total < 1 or NEAR_100[0] <= total < 100):
        return [f"The {found}. They were scaled to fill what the levels marked keep leave."]
    raise InputError(
        f"{rows.name}: the {found}, but shares must sum to 1 and percentages to 100, "
        "so a level is missing or mistyped."
    )


def _is_assumed(rows: Table) -> pd.Series:
    """Mark the rows that the optional column `assumed` calls guesses."""
    if not rows.find("assumed"):
        return pd.Series(False, rows.frame.index)
    return rows.column("assumed").map(fold).isin(("true", "yes", "1"))


def _check_alike(targets: list[Target], sums: list[float]) -> list[str]:
    """Counts have no fixed sum, so a slipped digit shows only beside the other variables."""
    sizes = {t.variable: total for t, total in zip(targets, sums, strict=True) if total}
    if all(abs(total - 1) <= 0.05 or abs(total - 100) <= 5 for total in sizes.values()):
        return []
    low, high = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
    if sizes[high] <= 1.05 * sizes[low]:
        return []
    return [
        f"The targets of {low} sum to {sizes[low]:,.10g} and those of {high} to "
        f"{sizes[high]:,.10g}. Each was scaled by itself, so check that no number is mistyped."
    ]


def _sums_to_one(shares: np.ndarray) -> bool:
    """Within what rounding explains: half a unit of the last digit, for each share."""
    digits = next((d for d in (2, 3, 4) if np.allclose(shares, shares.round(d), 0, 1e-12)), 5)
    allowed = np.clip(len(shares) * 0.5 * 10.0**-digits, 0.001, 0.05)
    return bool(abs(shares.sum() - 1) <= allowed + 1e-12)
