"""Two scorecards of one dataset, compared item by item."""

from scoring.stats.intervals import Estimate
from scoring.stats.sample_intervals import is_sampled, widened
from scoring.stats.scorecard import Graded, Scorecard
from scoring.stats.scores import Score
from scoring.stats.similarity import TITLES

Differences = dict[str, Estimate]


def differences(card: Scorecard, other: Scorecard) -> Differences:
    """Return the first less the second. Their resamples are the same, which pairs them."""
    theirs = every_score(other)
    if methods_differ(card, other):
        theirs = {name: score for name, score in theirs.items() if name not in TITLES}
    return {
        name: _difference(score, theirs[name], is_sample=card.is_sample or other.is_sample)
        for name, score in every_score(card).items()
        if name in theirs and score.earned.keys() == theirs[name].earned.keys()
    }


def _difference(score: Score, other: Score, *, is_sample: bool) -> Estimate:
    found = Estimate.of(score.estimate.value - other.estimate.value, score.draws - other.draws)
    return widened(found, score.items, -1, 1) if is_sample and is_sampled(score) else found


def methods_differ(card: Scorecard, other: Scorecard) -> bool:
    """Tell whether two runs got their whole distributions in different ways.

    The way of getting a distribution moves its scores, so a gap would not be the models'.
    """
    own, theirs = card.distributions, other.distributions
    return bool(own and theirs and own.method != theirs.method)


def on_common_items(graded: Graded, other: Graded) -> tuple[Graded, Graded]:
    """Return both runs on the items that both were asked."""
    if graded.sample or other.sample:
        return graded.on_items_of(other), other.on_items_of(graded)
    return graded, other


def compare(graded: Graded, other: Graded) -> dict[str, Differences]:
    """Compare two runs under each condition that both have, on the items that both were asked."""
    graded, other = on_common_items(graded, other)
    return {
        condition: differences(card, other.cards[condition])
        for condition, card in graded.cards.items()
        if condition in other.cards
    }


def effect_of_prompting(graded: Graded) -> Differences:
    """Return cross-group prompting less plain, or nothing for a run with one condition."""
    plain, *others = graded.cards.values()
    return differences(others[0], plain) if others else {}


def every_score(card: Scorecard) -> dict[str, Score]:
    whole = card.distributions.scores if card.distributions else {}
    others = {name: s for each in card.findings.values() for name, s in each.scores.items()}
    return {name: score for name, score in card.scores.items() if score} | whole | others
