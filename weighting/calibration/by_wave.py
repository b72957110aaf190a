"""Calibrate each wave to the targets by itself, so that a shift in who came is no change of mind.

The waves' margins are then joined, as `wave:age`. One calibration on those would give the same
weights, so standard errors and replicates treat them like any other joint margins.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tabular.errors import InputError
from tabular.messages import flag, message, quoted
from tabular.plurals import counted
from weighting.calibration import level_mergers
from weighting.calibration.fit import Fit, fit
from weighting.calibration.margins import EmptyLevel, Margin, level_codes
from weighting.calibration.weights import MAX_LEVELS
from weighting.estimation.subgroups import Grouping
from weighting.inputs.respondents import Respondents
from weighting.inputs.targets import Target, variable_keys
from weighting.inputs.waves import waves_of
from weighting.run_options import Options


class ThinWave(InputError):
    """A wave has nobody in a level that has a target."""


def fit_by_wave(
    respondents: Respondents, targets: Sequence[Target], options: Options
) -> tuple[Respondents, Fit]:
    """Fit each wave, if there are waves and targets, and otherwise everyone at once.

    Base weights and weights have a mean of 1 in each wave, so a later wave changes no earlier
    one's. The respondents are returned with those base weights.
    """
    if not (options.wave and targets):
        return respondents, fit(respondents, targets, options)
    waves = waves_of(respondents.table, options)
    _check(waves, targets)
    means = np.bincount(waves.codes, respondents.base) / np.bincount(waves.codes)
    respondents = replace(respondents, base=respondents.base / means[waves.codes])
    rows = [np.flatnonzero(waves.codes == code) for code in range(len(waves.levels))]
    options = _with_common_mergers(respondents, rows, targets, options)
    fits = [
        _fit_wave(name, _take(respondents, own), targets, options)
        for name, own in zip(waves.levels, rows, strict=True)
    ]
    order = np.concatenate(rows).argsort()
    weights = np.concatenate([each.weights for each in fits])[order]
    untrimmed = np.concatenate([each.untrimmed for each in fits])[order]
    by_variable = zip(*(each.margins for each in fits), strict=True)
    margins = [_joined(waves, rows, own) for own in by_variable]
    notes = list(dict.fromkeys(note for each in fits for note in each.notes))
    return respondents, Fit(options.method, margins, weights, notes, untrimmed)


def _check(waves: Grouping, targets: Sequence[Target]) -> None:
    for target in targets:
        if set(variable_keys(waves.variable)) <= set(variable_keys(target.variable)):
            raise InputError(
                f"The targets of {target.variable} name the waves, but every wave is weighted to "
                "the same targets: leave that margin out."
            )
    levels = len(waves.levels) * sum(len(target.levels) for target in targets)
    if levels > MAX_LEVELS:
        raise InputError(
            f"Over {len(waves.levels)} waves the margins have {levels:,} levels, and the limit is "
            f"{MAX_LEVELS:,}: use fewer waves or fewer margins."
        )


def _with_common_mergers(
    respondents: Respondents, rows: list[np.ndarray], targets: Sequence[Target], options: Options
) -> Options:
    """Merge a level that is thin in any wave in all of them, so that they meet the same targets."""
    level_mergers.require_margins(options, targets)
    mergers = [
        merger
        for target in targets
        for codes in [level_codes(target, respondents.table)]
        for merger in level_mergers.common(target, [codes[own] for own in rows], options)
    ]
    return replace(options, merge=mergers, merge_under=0)


def _take(respondents: Respondents, rows: np.ndarray) -> Respondents:
    table = replace(respondents.table, frame=respondents.table.frame.iloc[rows])
    simulated = respondents.simulated[rows]
    return replace(respondents, table=table, base=respondents.base[rows], simulated=simulated)


def _fit_wave(name: str, people: Respondents, targets: Sequence[Target], options: Options) -> Fit:
    wave = f"The wave {quoted(name)}, with {counted(len(people.base), 'respondent')},"
    try:
        return fit(people, targets, options)
    except EmptyLevel as empty:
        raise ThinWave(
            message(
                f"{wave} is too thin for the targets: {empty.cause}, but nobody in the wave has "
                "that level. Merge thin levels",
                flag("--merge-under"),
                ", use fewer margins, or leave the wave’s people out.",
            )
        ) from None
    except InputError as error:
        raise InputError(message(f"{wave} cannot meet the targets. ", error.args[0])) from None


def _joined(waves: Grouping, rows: list[np.ndarray], margins: Sequence[Margin]) -> Margin:
    """Join one variable's margins. Each wave holds its share of the respondents."""
    codes, start = np.empty(len(waves.codes), np.intp), 0
    for own, margin in zip(rows, margins, strict=True):
        codes[own], start = start + margin.codes, start + len(margin.levels)
    named = list(zip(waves.levels, margins, strict=True))
    return Margin(
        variable=f"{waves.variable}:{margins[0].variable}",
        levels=tuple(f"{wave}:{level}" for wave, margin in named for level in margin.levels),
        codes=codes,
        shares=np.concatenate([m.shares * len(m.codes) / len(codes) for m in margins]),
        kept=np.concatenate([margin.kept for margin in margins]),
        counts=np.concatenate([margin.counts for margin in margins]),
        assumed=frozenset(f"{wave}:{level}" for wave, m in named for level in m.assumed),
    )
