"""Find weights that meet the margins by the chosen method, or say why there are none."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

import numpy as np

from tabular.errors import InputError
from tabular.messages import listed, percent, quoted
from weighting.calibration import kornat
from weighting.calibration.bounded import Clipped, Logit, calibrate_within
from weighting.calibration.indicators import Indicators
from weighting.calibration.margins import Margin, indicators_of
from weighting.calibration.raking import Unreachable, rake
from weighting.calibration.trimming import AT_CAP, calibrate_under, least_cap
from weighting.run_options import Options

# Each step solves a dense system with one row per level.
MAX_LEVELS = 2000


class Contradiction(InputError):
    """No positive weights meet the targets, with or without bounds."""


def calibrate(margins: Sequence[Margin], base: np.ndarray, options: Options) -> np.ndarray:
    """Return the weights of the chosen method, or raise an `InputError` that says why not."""
    levels = sum(len(margin.levels) for margin in margins)
    if levels > MAX_LEVELS:
        raise InputError(
            f"The margins have {levels:,} levels in all, and the limit is {MAX_LEVELS:,}: "
            "merge levels or use fewer margins."
        )
    if options.method == "kornat":
        return kornat.person_weights(margins)
    if options.method == "poststratify" and len(margins) > 1:
        raise InputError(
            f"Post-stratification takes one margin, usually a joint one such as age:sex, but there "
            f"are {listed(m.variable for m in margins)}: choose one, or rake."
        )
    with suppress(Unreachable):
        return solve(margins, base, options)
    if options.trim:
        untrimmed = calibrate(margins, base, replace(options, trim=None))
        raise InputError(_too_low(margins, base, options, untrimmed.max()))
    if options.bounds and _can_meet(margins, base, Options()):
        from weighting.calibration.tight_bounds import explain  # SciPy is slow to import.

        raise InputError(explain(margins, base, *options.bounds))
    raise Contradiction(_cause(_culprits(margins, base, Options())))


def solve(
    margins: Sequence[Margin],
    base: np.ndarray,
    options: Options,
    multipliers: np.ndarray | None = None,
) -> np.ndarray:
    """Rake with or without bounds and a cap, or raise `Unreachable`.

    Post-stratification is raking on one margin, and with no margins only the mean is set.

    A replicate counts each person `multipliers` times, and the cap holds for each such copy. A cap
    on their sum would trim the resampling itself, and so shrink every standard error.
    """
    copies = np.ones(len(base)) if multipliers is None else multipliers
    base = base * copies
    if margins:
        indicators, shares = indicators_of(margins), np.concatenate([m.shares for m in margins])
    else:
        indicators, shares = Indicators((np.zeros(len(base), np.intp),), (1,)), np.ones(1)
    curve = (Logit if options.method == "logit" else Clipped)(*options.bounds or (0, math.inf))
    caps = (options.trim or math.inf) * copies / copies.mean()
    if options.bounds:
        weights = calibrate_within(indicators, base, shares, curve)
    else:
        weights = rake(indicators, base, shares)
    if (weights <= caps * (1 + AT_CAP)).all():
        return np.minimum(weights, caps)
    return calibrate_under(indicators, base, shares, curve, caps)


def _can_meet(margins: Sequence[Margin], base: np.ndarray, options: Options) -> bool:
    try:
        solve(margins, base, options)
    except Unreachable:
        return False
    return True


def _too_low(margins: Sequence[Margin], base: np.ndarray, options: Options, enough: float) -> str:
    """Say why no weights under the cap meet the targets, and which cap would do."""
    assert options.trim
    least = least_cap(
        lambda cap: _can_meet(margins, base, replace(options, trim=cap)), options.trim, enough
    )
    averages = [
        (share * len(base) / count, f"{margin.variable} {quoted(level)}")
        for margin in margins
        for level, share, count in zip(margin.levels, margin.shares, margin.counts, strict=True)
    ]
    average, name = max(averages, default=(1, ""))
    if average > options.trim:
        cause = f"the people in {name} need an average weight of {average:.2f} to meet their target"
    else:
        culprits = " and ".join(margin.variable for margin in _culprits(margins, base, options))
        within = " and within the bounds" if options.bounds else ""
        cause = f"no weights under it{within} meet the targets of {culprits}"
    return (
        f"The cap of {options.trim:g} is too low: {cause}, so trim at {least:g} or more, or merge "
        "levels."
    )


def _culprits(margins: Sequence[Margin], base: np.ndarray, options: Options) -> list[Margin]:
    """Margins that cannot be met together, but can once any one of them is left out."""
    culprits = list(margins)
    for margin in reversed(margins):
        if len(culprits) == 1:
            break
        others = [other for other in culprits if other is not margin]
        if not _can_meet(others, base, options):
            culprits = others
    return culprits


def _cause(culprits: Sequence[Margin]) -> str:
    if len(culprits) == 1:
        (margin,) = culprits
        level = margin.levels[(margin.shares / margin.totals()).argmin()]
        return (
            f"The target of {margin.variable} {quoted(level)} is so small that its respondents "
            "would count for nothing: correct it, or exclude them."
        )
    *firsts, last = (margin.variable for margin in culprits)
    reason = next(
        filter(None, (_squeeze(*pair) for pair in permutations(culprits, 2))),
        "too few combinations of their levels occur for positive weights to meet them all",
    )
    return (
        f"The targets of {', '.join(firsts)} and {last} contradict each other in this sample: "
        f"{reason}, so merge levels or leave one of these margins out."
    )


def _squeeze(inner: Margin, outer: Margin) -> str | None:
    """Find levels whose people all sit in levels of `outer` that have no room for them."""
    occurs = np.zeros((len(inner.levels), len(outer.levels)), dtype=bool)
    occurs[inner.codes, outer.codes] = True
    for hosts in sorted(np.unique(occurs, axis=0), key=np.count_nonzero):
        guests = occurs[:, ~hosts].sum(axis=1) == 0
        needed, room = inner.shares[guests].sum(), outer.shares[hosts].sum()
        shared = occurs[~guests][:, hosts].any()
        if needed > room + (-1e-9 if shared else 1e-9):
            return (
                f"everyone in {_describe(inner, guests)} is also in {_describe(outer, hosts)}"
                + (", along with others" if shared else "")
            )
    return None


def _describe(margin: Margin, chosen: np.ndarray) -> str:
    levels = listed(margin.levels[index] for index in np.flatnonzero(chosen))
    return f"{margin.variable} {levels} (target {percent(margin.shares[chosen].sum())})"
