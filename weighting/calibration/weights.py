"""Find weights that meet the margins by the chosen method, or say why there are none."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import permutations

import numpy as np

from tabular.errors import InputError
from tabular.messages import listed, percent, quoted
from weighting.calibration import kornat
from weighting.calibration.bounded import Clipped, Logit, calibrate_within
from weighting.calibration.margins import Margin, indicators_of
from weighting.calibration.raking import Unreachable, rake
from weighting.run_options import Options

# Each step solves a dense system with one row per level.
MAX_LEVELS = 2000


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
    if options.bounds and _can_rake(margins, base):
        from weighting.calibration.tight_bounds import explain  # SciPy is slow to import.

        raise InputError(explain(margins, base, *options.bounds))
    raise InputError(_cause(_culprits(margins, base)))


def solve(margins: Sequence[Margin], base: np.ndarray, options: Options) -> np.ndarray:
    """Rake with or without bounds, or raise `Unreachable`.

    Post-stratification is raking on one margin.
    """
    indicators, shares = indicators_of(margins), np.concatenate([m.shares for m in margins])
    if not options.bounds:
        return rake(indicators, base, shares)
    curve = Logit if options.method == "logit" else Clipped
    return calibrate_within(indicators, base, shares, curve(*options.bounds))


def _can_rake(margins: Sequence[Margin], base: np.ndarray) -> bool:
    try:
        solve(margins, base, Options())
    except Unreachable:
        return False
    return True


def _culprits(margins: Sequence[Margin], base: np.ndarray) -> list[Margin]:
    """Margins that cannot be met together, but can once any one of them is left out."""
    culprits = list(margins)
    for margin in reversed(margins):
        if len(culprits) == 1:
            break
        others = [other for other in culprits if other is not margin]
        if not _can_rake(others, base):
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
