"""Match each variable's targets to the respondents' levels, and find margins that overlap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surveys.sampling.population import OTHERS
from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import flag, listed, message, percent, quoted
from tabular.plurals import counted
from tabular.table import Table
from weighting.calibration.indicators import Indicators
from weighting.calibration.raking import ROUNDING
from weighting.inputs.respondents import Respondents
from weighting.inputs.targets import Target, level_key, variable_keys

BLANK = "(blank or declined)"
# These count as blank unless the targets name them.
DECLINED = frozenset(
    {"prefer not to say", "prefer not to answer", "decline to answer", "declined", "refused"}
)


def without_implied(targets: Sequence[Target]) -> tuple[list[Target], list[str]]:
    """Drop each target that a joint one implies, and say which went."""
    kept, notes = list(targets), []
    for target in reversed(targets):
        joint = next((t for t in kept if t is not target and _implies(t, target)), None)
        if joint:
            kept = [other for other in kept if other is not target]
            gap = max(abs(share - implied) for _, share, implied, _ in _sums(joint, target))
            close = f", to within rounding ({100 * gap:.2g} points)" if gap > ROUNDING else ""
            notes.append(
                f"{target.variable} is not raked by itself: {joint.variable} implies it{close}."
            )
    return kept, notes[::-1]


def _implies(joint: Target, target: Target) -> bool:
    wide, narrow = variable_keys(joint.variable), variable_keys(target.variable)
    cells = [level_key(level).split(":") for level in joint.levels]
    if not set(narrow) <= set(wide) or any(len(cell) != len(wide) for cell in cells):
        return False
    for level, share, implied, rounding in _sums(joint, target):
        if abs(implied - share) <= rounding + ROUNDING:
            continue
        # Levels marked keep leave room, and only raking can tell whether it is enough.
        if np.isnan(joint.shares).any() or np.isnan(target.shares).any():
            return False
        raise InputError(
            f"The targets of {target.variable} and {joint.variable} contradict each other: "
            f"{quoted(level)} is {percent(share)} in the first and {percent(implied)} in the "
            "second, so correct them or use only one."
        )
    return True


def _sums(joint: Target, target: Target) -> Iterator[tuple[str, float, float, float]]:
    """Yield each level, its share, the joint target's sum for it, and the rounding in both."""
    wide, narrow = variable_keys(joint.variable), variable_keys(target.variable)
    cells: dict[str, list[float]] = defaultdict(list)
    for level, share in zip(joint.levels, np.nan_to_num(joint.shares), strict=True):
        parts = level_key(level).split(":")
        cells[":".join(parts[wide.index(part)] for part in narrow)].append(share)
    for level, share in zip(target.levels, np.nan_to_num(target.shares), strict=True):
        own = cells[level_key(level)]
        yield level, share, sum(own), target.rounding + len(own) * joint.rounding


class Unmatched(InputError):
    """The targets and the respondents name different things. `cause` mentions no flag."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


class EmptyMargin(InputError):
    """Nobody has any level of a margin, so no merger can help."""

    def __init__(self, variable: str, file: str) -> None:
        self.variable = variable
        super().__init__(
            message(
                f"Everyone to weigh in {file} is blank in {variable}, so its targets cannot be "
                "met: leave it out of the margins",
                flag("--margins"),
                ".",
            )
        )


class EmptyLevel(InputError):
    def __init__(self, variable: str, level: str, share: float, file: str) -> None:
        self.cause = f"{variable} {quoted(level)} has a target of {share:.1%}"
        super().__init__(
            f"{self.cause}, but nobody to weigh in {file} has that level: merge it with another "
            f"(--merge or --merge-under), or leave {variable} out of the margins."
        )


@dataclass(frozen=True)
class Margin:
    """Hold one variable's levels, their target shares and each respondent's level.

    Every level has people in it. A `kept` level's target is its base-weighted share.
    """

    variable: str
    levels: tuple[str, ...]
    codes: np.ndarray
    shares: np.ndarray
    kept: np.ndarray
    counts: np.ndarray
    assumed: frozenset[str] = frozenset()
    rounding: float = 0

    def totals(self, weights: np.ndarray | None = None) -> np.ndarray:
        return (
            self.counts if weights is None else np.bincount(self.codes, weights, len(self.levels))
        )


def indicators_of(margins: Sequence[Margin]) -> Indicators:
    return Indicators(tuple(m.codes for m in margins), tuple(len(m.levels) for m in margins))


def columns_of(variable: str, table: Table) -> list[str]:
    """Return the column that a variable names, or the several that a joint one does."""
    names = [variable] if table.find(variable) else [p.strip() for p in variable.split(":")]
    for name in names:
        if table.find(name) is None:
            cause = (
                f"{table.name} has no column {quoted(name)}, which the targets name (it has "
                f"{listed(table.frame.columns)})"
            )
            advice = "say which column holds it (--column), or choose other margins (--margins)"
            raise Unmatched(f"{cause}: {advice}.", cause)
    return [table.column(name).name for name in names]


def margin_of(target: Target, codes: np.ndarray, respondents: Respondents) -> Margin:
    """Build the margin of a target, or refuse a level that cannot be weighted.

    `codes` are as `level_codes` gives them.
    """
    levels, shares = (*target.levels, BLANK), np.append(target.shares, np.nan)
    counts = np.bincount(codes, minlength=len(levels))
    if not counts[:-1].any() and (shares > 0).any():
        raise EmptyMargin(target.variable, respondents.table.name)
    for level, share, count in zip(levels, shares, counts, strict=True):
        if share > 0 and not count:
            raise EmptyLevel(target.variable, level, share, respondents.table.name)
        if share == 0 and count:
            raise InputError(
                f"{target.variable} {quoted(level)} has a target of 0 but "
                f"{counted(count, 'respondent')} in {respondents.table.name}: exclude them, "
                "or give it a target or keep."
            )
    kept = np.isnan(shares)
    base_shares = np.bincount(codes, respondents.base, len(levels)) / respondents.base.sum()
    shares = np.where(kept, base_shares, shares * base_shares[~kept].sum())
    used = counts > 0
    return Margin(
        variable=target.variable,
        levels=tuple(level for level, count in zip(levels, counts, strict=True) if count),
        codes=codes if used[:-1].all() else (np.cumsum(used) - 1)[codes],
        shares=shares[used],
        kept=kept[used],
        counts=counts[used],
        assumed=target.assumed,
        rounding=target.rounding,
    )


def level_codes(target: Target, table: Table) -> np.ndarray:
    """Return each respondent's place in the target's levels. A blank is one past the last."""
    cells = table.frame[columns_of(target.variable, table)]
    pattern, examples = spellings_of(cells)
    known = {level_key(level): code for code, level in enumerate(target.levels)}
    places = []
    unknown: dict[str, tuple[int, str]] = {}
    for row, *parts in examples.itertuples(name=None):
        level = ":".join(parts)
        if (key := level_key(level)) in known:
            places.append(known[key])
        elif is_blank(parts):
            places.append(len(known))
        elif OTHERS in target.levels:
            places.append(target.levels.index(OTHERS))
        else:
            unknown.setdefault(key, (row, level))
    if unknown:
        raise _without_target(target, table, sorted(unknown.values()))
    return np.array(places)[pattern]


def _without_target(target: Target, table: Table, found: list[tuple[int, str]]) -> InputError:
    (row, level), *others = found
    more = f", nor {'have' if others[1:] else 'has'} {listed(text for _, text in others)}"
    if len(found) > len(target.levels) and all(text.isdecimal() for _, text in found):
        more = f", nor have {len(others):,} other numbers" if others[1:] else more
        advice = (
            "put the numbers into levels with --value-labels, whose codes may be ranges such "
            "as 18..29"
        )
    else:
        advice = "correct or relabel it (--value-labels), or give it a target or keep"
    cause = (
        f"{target.variable} {quoted(level)} has no target{more if others else ''} (the targets "
        f"name {listed(target.levels)})"
    )
    return Unmatched(str(table.error(row, f"{cause}: {advice}")), cause)


def spellings_of(cells: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Return which distinct row each row is, and the first row of each."""
    pattern = np.zeros((), dtype=np.intp)
    for _, column in cells.items():
        is_coded = isinstance(column.dtype, pd.CategoricalDtype)
        codes = column.cat.codes.to_numpy(np.intp) if is_coded else pd.factorize(column)[0]
        pattern = pd.factorize(pattern * (codes.max() + 1) + codes)[0] if pattern.ndim else codes
    first = np.full(pattern.max() + 1, -1)
    first[pattern[::-1]] = np.arange(len(pattern) - 1, -1, -1)
    # A category that only excluded people have is in no row.
    if (first < 0).any():
        pattern, first = (np.cumsum(first >= 0) - 1)[pattern], first[first >= 0]
    return pattern, cells.iloc[first]


def is_blank(parts: Sequence[str]) -> bool:
    return any(not part or fold(part) in DECLINED for part in parts)
