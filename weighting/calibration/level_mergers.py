"""Merge a margin's levels: those that a researcher names, and those with too few people."""

from collections.abc import Sequence

import numpy as np

from tabular.errors import InputError
from tabular.messages import listed, quoted
from weighting.inputs.targets import Target, level_key, variable_keys
from weighting.run_options import Options


def require_margins(options: Options, targets: Sequence[Target]) -> None:
    known = {variable_keys(target.variable) for target in targets}
    for variable, *_ in options.merge:
        if variable_keys(variable) not in known:
            raise InputError(
                f"The levels of {quoted(variable)} cannot be merged, since the margins are "
                f"{listed(target.variable for target in targets)}."
            )


def merge(
    target: Target, codes: np.ndarray, options: Options
) -> tuple[Target, np.ndarray, list[str]]:
    """Merge a target's levels as the options ask.

    Return the new target, each respondent's place in it, and a note on each merger.
    """
    group = _groups(target, [codes], options)
    firsts, place = np.unique(group, return_inverse=True)
    if len(firsts) == len(group):
        return target, codes, []
    members = [[target.levels[i] for i in np.flatnonzero(group == first)] for first in firsts[:-1]]
    merged = Target(
        target.variable,
        tuple(" + ".join(levels) for levels in members),
        np.bincount(place[:-1], target.shares),
        rounding=target.rounding * max(map(len, members)),
    )
    notes = [
        f"The levels {listed(levels)} of {target.variable} were merged, so only their sum meets "
        "its target."
        for levels in members
        if len(levels) > 1
    ]
    return merged, place[codes], notes


def common(target: Target, samples: Sequence[np.ndarray], options: Options) -> list[list[str]]:
    """Return mergers, as in `Options.merge`, that leave no thin level in any of the samples.

    Each sample is given as its respondents' places in the target.
    """
    group = _groups(target, samples, options)
    joined = (np.flatnonzero(group == first) for first in np.unique(group))
    return [[target.variable, *(target.levels[i] for i in own)] for own in joined if len(own) > 1]


def _groups(target: Target, samples: Sequence[np.ndarray], options: Options) -> np.ndarray:
    """Give each level the place of its group's first level. The blank comes last, and stays."""
    group = np.arange(len(target.levels) + 1)
    for variable, *levels in options.merge:
        if variable_keys(variable) == variable_keys(target.variable):
            _join(group, [_place(target, level) for level in levels])
    for codes in samples if options.merge_under else ():
        _join_thin(group, target, np.bincount(codes, minlength=len(group)), options.merge_under)
    return group


def _place(target: Target, level: str) -> int:
    keys = [level_key(each) for each in target.levels]
    if level_key(level) not in keys:
        raise InputError(
            f"{target.variable} has no level {quoted(level)} to merge, "
            f"only {listed(target.levels)}."
        )
    place = keys.index(level_key(level))
    if np.isnan(target.shares[place]):
        raise InputError(
            f"{target.variable} {quoted(level)} keeps its share, so it has no target to merge."
        )
    return place


def _join(group: np.ndarray, places: Sequence[int]) -> None:
    joined = group[list(places)]
    group[np.isin(group, joined)] = joined.min()


def _join_thin(group: np.ndarray, target: Target, counts: np.ndarray, least: int) -> None:
    """Join the thinnest group to its nearest, until none is thin or one is left.

    The nearest differs in the fewest parts of a joint level, then stands closest in the targets,
    then has the fewest people.
    """
    places = np.flatnonzero(target.shares > 0)
    parts = [level_key(level).split(":") for level in target.levels]
    while len(groups := np.unique(group[places])) > 1:
        sizes = np.bincount(group, counts)
        thinnest = groups[sizes[groups].argmin()]
        if sizes[thinnest] >= least:
            return
        inside = group[places] == thinnest
        *_, nearest = min(
            (sum(map(str.__ne__, parts[a], parts[b])), abs(a - b), sizes[group[b]], b)
            for a in places[inside]
            for b in places[~inside]
        )
        _join(group, [thinnest, nearest])
