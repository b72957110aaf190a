"""Say in words whether a model does better than a constant."""

from collections.abc import Iterator, Mapping

from scoring.stats.scores import BEST_CONSTANT, Score
from scoring.stats.verdicts import BeatsConstant

HOW_TO_READ = (
    "A constant gives one reply, or one distribution, to every item on a scale. Skill is 0 for the "
    "best constant and 1 for the best possible score."
)
_SENTENCES = {
    BeatsConstant.NO: "This model does no better than a constant on {}.",
    BeatsConstant.UNCLEAR: (
        "It is unclear whether this model does better than a constant on {}: the interval of its "
        "skill includes 0."
    ),
    BeatsConstant.IMPOSSIBLE: (
        "No model can show skill on {}: a constant already earns the best possible score."
    ),
}


def is_clearly_worse(score: Score) -> bool:
    """Tell whether the whole interval of a score's skill is below zero."""
    return score.skill is not None and round(score.skill.high, 9) < 0


def findings(by_title: Mapping[str, Score], *, is_sample: bool) -> Iterator[str]:
    """Yield a sentence for each way in which these scores fail to beat a constant."""
    for sentence in _findings(by_title):
        yield f"On this sample, {sentence[0].lower()}{sentence[1:]}" if is_sample else sentence


def _findings(by_title: Mapping[str, Score]) -> Iterator[str]:
    for verdict, sentence in _SENTENCES.items():
        if titles := [title for title, s in by_title.items() if s.beats_constant is verdict]:
            yield sentence.format(_joined(titles))
    if titles := [title for title, score in by_title.items() if _is_met_by_constant(score)]:
        yield (
            f"A constant meets the threshold on {_joined(titles)}, so meeting it says little. "
            "Judge by skill."
        )


def _is_met_by_constant(score: Score) -> bool:
    constant = score.baselines.get(BEST_CONSTANT)
    return constant is not None and score.threshold is not None and score.reaches(constant.value)


def _joined(titles: list[str]) -> str:
    return " and ".join(", ".join(titles).rsplit(", ", 1))
