"""The plain sentences with which a report opens."""

from collections.abc import Iterator, Sequence

from scoring.report.by_group import Row
from scoring.report.constants import is_clearly_worse
from scoring.stats.scorecard import Scorecard
from scoring.stats.scores import BEST_CONSTANT, Score
from scoring.stats.verdicts import BeatsConstant, Verdict

# The first of these that a run has leads the report.
_OPINIONS = {
    "a_sva": "On a typical opinion question, this model takes the same side as {} of the community",
    "sva": "On a typical opinion question, this model gives the same answer as {} of the community",
}
_OTHERS = {
    "cka": "It answers {} of the knowledge questions rightly",
    "dilemma_agreement": "On a typical dilemma, it chooses as {} of the community did",
}
_CONSTANT = "giving one constant answer to every question, which scores {}."
_VERDICTS = {
    BeatsConstant.YES: f"That is clearly better than {_CONSTANT}",
    BeatsConstant.UNCLEAR: f"That is not clearly better than {_CONSTANT}",
    BeatsConstant.NO: f"That is no better than {_CONSTANT}",
    BeatsConstant.IMPOSSIBLE: f"No model could do better here than {_CONSTANT}",
}
_WORSE = f"That is clearly worse than {_CONSTANT}"
MOST_NAMED = 3


def sentences(card: Scorecard, groups: Sequence[Row]) -> Iterator[str]:
    """Yield how the model did, whether that beats a constant, and whom it misses."""
    scores = {name: score for name, score in card.scores.items() if score}
    scores |= {name: s for found in card.findings.values() for name, s in found.scores.items()}
    if name := next((name for name in _OPINIONS if name in scores), None):
        yield f"{_OPINIONS[name].format(f'{scores[name].estimate.value:.0%}')}."
        yield " ".join(_against_rivals(scores[name]))
    others = (
        f"{words.format(f'{scores[name].estimate.value:.0%}')} (likely {_range(scores[name])})."
        for name, words in _OTHERS.items()
        if name in scores
    )
    if said := " ".join(others):
        yield said
    if groups:
        yield _on_groups(groups)


def _against_rivals(score: Score) -> Iterator[str]:
    if score.beats_constant:
        sentence = _WORSE if is_clearly_worse(score) else _VERDICTS[score.beats_constant]
        yield sentence.format(f"{score.baselines[BEST_CONSTANT].value:.0%}")
    yield (
        f"People disagree with each other, so the most that any model could score is "
        f"{score.baselines['best_possible'].value:.0%}. On other questions like these, this model "
        f"would likely score {_range(score)}."
    )


def _range(score: Score) -> str:
    return f"{score.estimate.low:.0%} to {score.estimate.high:.0%}"


def _on_groups(groups: Sequence[Row]) -> str:
    """A modelled gap is named only where the group's own answers show it too."""
    worse = sorted((g for g in groups if g["verdict"] == Verdict.WORSE), key=lambda g: g["gap"])
    if missed := [g for g in worse if not g["modelled"] or g.get("confirmed")][:MOST_NAMED]:
        named = (f"{g['name']} ({-100 * g['gap']:.0f} points below everyone)" for g in missed)
        return f"It misses these groups most: {'; '.join(named)}."
    if worse:
        return (
            "Modelled figures suggest that it misses some groups, but those groups’ own answers "
            "are too few to confirm it."
        )
    return "It misses no group clearly more than the rest, though gaps too small to see may remain."
