"""Fit a run's model again, and take its figures at totals that isolate nobody."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from governance.releases.disclosure import Key
from governance.releases.figures import Basis, Comparison, Shown
from governance.releases.modelled.cover import Blur, noise_needed
from governance.releases.modelled.figures import ALL_PEOPLE, Modelled, rounded
from governance.releases.modelled.totals import safe_totals
from governance.releases.proposals import STALE
from studies.errors import Refused
from tabular.smallest_cell import SMALLEST_MODELLED_GROUP
from tabular.steps import steps
from weighting import model_verdicts
from weighting.estimation.modelled.mean_scores import shared_error
from weighting.runs import model_inputs
from weighting.runs.models import Run

# What the ledger keeps of one fit: the `variables` that it was offered, the `checks` of the groups
# that got figures, and the groups that were `inseparable` from others.
Fit = dict[str, Any]


def work_out(
    run: Run, comparison: Comparison, items: Mapping[str, Shown], version: int
) -> tuple[dict[str, Modelled], Fit]:
    """Return new figures for the items, whose direct cells are given, and what is known of the fit.

    No figure gets a residual of its group's own, which would hold the group's direct answers.
    """
    basis, people = comparison.basis, comparison.basis.people
    traits = [each.codes for each in (*basis.subgroups, *basis.pooled.margins)]
    if (model := model_inputs.refit(run.folder, people, traits)) is None:
        raise Refused(STALE)
    groups, rng = _groups(basis), _lots(basis, version)
    totals = safe_totals(np.array(list(groups.values())), people.weights, rng)
    counted = {key: own for key, own in zip(groups, totals.members, strict=True) if own.any()}
    scale = totals.weights / people.weights
    figures = [
        model.figures(own * scale, with_own=False) for own in steps(counted.values(), "group")
    ]

    places = {key: shown.place for key, shown in items.items() if shown.place is not None}
    noise = np.zeros(len(model.n))
    for key, place in steps(places.items(), "item"):
        noise[place] = noise_needed(comparison.weights_of(items[key]))
    blur = Blur(model.answers, figures[0].share, noise, rng)
    percents = np.array([rounded(blur.applied(each)) for each in figures])
    blocks = np.split(percents, model.answers.starts[1:], axis=2)

    design = replace(model.design, weights=totals.weights * counted[ALL_PEOPLE])
    errors = {
        key: shared_error(model.factors, design, model.n, own | (key == ALL_PEOPLE))
        for key, own in counted.items()
    }
    verdicts = {verdict.name: verdict for verdict in model_verdicts.load(run.folder)}
    fit = {
        "checks": [[*key, _check(verdicts[name_of(key)])] for key in counted],
        "inseparable": [
            key
            for key, own in groups.items()
            if key not in counted and own.sum() >= SMALLEST_MODELLED_GROUP
        ],
    }
    return {key: Modelled(version, errors, blocks[place]) for key, place in places.items()}, fit


def name_of(group: Key) -> str:
    return model_verdicts.name_of(*group, is_everyone=group == ALL_PEOPLE)


def _groups(basis: Basis) -> dict[Key, np.ndarray]:
    return {ALL_PEOPLE: np.ones(len(basis.people.ids), bool)} | {
        (grouping.variable, level): grouping.codes == code
        for grouping in basis.subgroups
        for code, level in enumerate(grouping.levels)
    }


def _lots(basis: Basis, version: int) -> np.random.Generator:
    """Return random numbers that are the same for a repeated proposal, and new for each release.

    They follow from respondents' ids, which nobody has who does not also have their answers.
    """
    digest = hashlib.sha256(" ".join(basis.people.ids).encode()).digest()
    return np.random.default_rng([version, *digest])


def _check(verdict: model_verdicts.Verdict) -> dict[str, Any]:
    """Return a group's check without its counts, and with its gain rounded down to a tenth."""
    effect = "helped" if verdict.helped else "harmed" if verdict.harmed else "unclear"
    return {
        "check": effect if verdict.is_checked else "unchecked",
        "removed": min(int(10 * (verdict.quoted or 0)), 9) * 10 if verdict.helped else None,
        "differs": verdict.differs,
    }
