"""Work out whom the exclusions took out, and what the results would have been with them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tabular.errors import InputError
from tabular.table import Table
from weighting.calibration.by_wave import fit_by_wave
from weighting.calibration.margins import level_codes
from weighting.estimation.answers import Answers
from weighting.inputs.respondents import Respondents, parse_respondents
from weighting.inputs.targets import Target
from weighting.run_options import Options


@dataclass(frozen=True)
class Loss:
    variable: str
    level: str
    excluded: int
    people: int


@dataclass(frozen=True)
class Sensitivity:
    """Hold each level's losses to exclusions, and the shares with nobody excluded.

    `obstacle` says why there are no `shares`: excluded rows need not be fit to weigh.
    """

    losses: list[Loss] = field(default_factory=list)
    shares: np.ndarray | None = None
    obstacle: str = ""


def with_everyone(
    table: Table,
    weighed: Respondents,
    targets: Sequence[Target],
    options: Options,
    answers_with: Callable[[Respondents], Answers] | None,
) -> Sensitivity:
    """Weigh again with the excluded people left in.

    `answers_with` gives everyone's answers, for people who start with those of `weighed`.
    """
    kept = weighed.table.frame.index
    frame = table.frame.loc[kept.append(table.frame.index.difference(kept))]
    found = Sensitivity()
    try:
        ordered = replace(table, frame=frame.drop(columns=table.column("excluded").name))
        found = Sensitivity([loss for t in targets for loss in _losses(t, ordered, len(kept))])
        if answers_with is None:
            return found
        everyone = parse_respondents(ordered, weighed.base_column)
        _, fitted = fit_by_wave(everyone, targets, options)
        return replace(found, shares=fitted.shares(answers_with(everyone)))
    except InputError as error:
        return replace(found, obstacle=str(error))


def _losses(target: Target, table: Table, weighed: int) -> list[Loss]:
    codes, size = level_codes(target, table), len(target.levels) + 1
    people, lost = np.bincount(codes, minlength=size), np.bincount(codes[weighed:], minlength=size)
    return [
        Loss(target.variable, level, int(lost[code]), int(people[code]))
        for code, level in enumerate(target.levels)
        if people[code]
    ]
