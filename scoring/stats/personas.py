"""Score each persona against its own group's shares, beside the plain prompts on those."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import hypot, sqrt
from statistics import fmean

from scoring.engine.personas import Group, groups_of
from scoring.engine.protocol import CHOICE, PERSONA, PLAIN
from scoring.stats.breakdowns import LEAST_PUBLIC_ITEMS
from scoring.stats.comparison import Differences, differences
from scoring.stats.intervals import Estimate
from scoring.stats.scorecard import Graded, Scorecard, card_of
from scoring.stats.scores import BEST_CONSTANT, Score
from surveys.sampling.error_bound import Z
from weighting.estimation.shared_bound import MOST_SHARED


@dataclass(frozen=True)
class PersonaResult:
    """This holds a group's scores under its persona and under plain prompts.

    `effect` is the first less the second. All intervals allow for the survey's error in the group.
    """

    group: Group
    persona: str
    card: Scorecard
    plain: Scorecard
    effect: Differences


def asked_groups(graded: Graded) -> list[str]:
    """Return the keys of the groups for which a run had a persona."""
    conditions = dict.fromkeys(call.condition for call in graded.record.calls)
    return [each.removeprefix(PERSONA) for each in conditions if each.startswith(PERSONA)]


def persona_results(graded: Graded) -> Iterator[PersonaResult]:
    """Yield a result for each persona whose group has shares on enough of the run's items."""
    if not (keys := asked_groups(graded)):
        return
    groups, texts = groups_of(graded.items), graded.record.settings.get("personas", {})
    for key in keys:
        if (group := groups.get(key)) and len(group.cells) >= LEAST_PUBLIC_ITEMS:
            card, plain = (_card(graded, group, each) for each in (PERSONA + key, PLAIN))
            error = _shared_error(group)
            # Where the replies differ, one person moves the difference by up to 1 either way.
            of_effect = 2 * error * _disagreement(card, plain)
            effect = {n: _with_error(e, of_effect, -1) for n, e in differences(card, plain).items()}
            yield PersonaResult(
                group, texts.get(key, ""), _surveyed(card, error), _surveyed(plain, error), effect
            )


def _card(graded: Graded, group: Group, condition: str) -> Scorecard:
    calls = [
        call
        for call in graded.record.calls
        if call.condition == condition and call.task == CHOICE and call.item_id in group.cells
    ]
    items = group.own_items(graded.items)
    settings = replace(graded.settings, thresholds={})  # Those are for the whole community.
    card = card_of(items, calls, settings, is_sample=bool(graded.sample), with_distributions=False)
    shown = {name: s for name, s in card.scores.items() if s and s.items >= LEAST_PUBLIC_ITEMS}
    return replace(card, scores={name: shown.get(name) for name in card.scores})


def _shared_error(group: Group) -> float:
    """Return the standard error of a share of one half that is common to all the group's items.

    The same people answered them, so resampling items does not show it. Where a dataset does not
    state it, it is taken to be the most that it can be.
    """
    variances = []
    for cell in group.cells.values():
        if cell.get("shared_error") is not None:
            variances.append(cell["shared_error"] ** 2)
        elif group.is_modelled:
            widest = max(high - low for low, high in zip(cell["low"], cell["high"], strict=True))
            variances.append((widest / (2 * Z)) ** 2)
        else:
            variances.append(MOST_SHARED / 4 / max(cell["effective_n"], 1))
    return sqrt(fmean(variances))


def _disagreement(card: Scorecard, other: Scorecard) -> float:
    """Return the share of prompts under which the two chose otherwise, or 1 if they do not pair."""
    if card.prompts != other.prompts:
        return 1
    return fmean(
        own.option != theirs.option
        for item_id, readings in card.readings.items()
        for own, theirs in zip(readings, other.readings[item_id], strict=True)
    )


def _surveyed(card: Scorecard, error: float) -> Scorecard:
    def with_error(score: Score) -> Score:
        estimate, skill = _with_error(score.estimate, error, 0), score.skill
        if skill:
            room = score.baselines["best_possible"].value - score.baselines[BEST_CONSTANT].value
            skill = _with_error(skill, error / room, float("-inf"))
        return replace(score, estimate=estimate, skill=skill)

    return replace(card, scores={n: s and with_error(s) for n, s in card.scores.items()})


def _with_error(estimate: Estimate, error: float, least: float) -> Estimate:
    value = estimate.value
    low = max(value - hypot(value - estimate.low, Z * error), least)
    high = min(value + hypot(estimate.high - value, Z * error), 1)
    return Estimate(value, min(low, value), max(high, value))
