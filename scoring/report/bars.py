"""The bars of `civiq score --fail-under`: how they are spelt, and whether a run passes them."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from scoring.engine.protocol import CONDITIONS
from scoring.kinds.registry import CHOICE_SCORES, CHOICES, METRICS, SCORERS
from scoring.report.notes import NAMES
from scoring.stats.comparison import every_score
from scoring.stats.distributions import can_show_skill
from scoring.stats.intervals import Estimate
from scoring.stats.scorecard import Graded
from scoring.stats.scores import BEST_CONSTANT, Score
from scoring.stats.similarity import MEASURES
from scoring.stats.skill import has_room
from scoring.stats.verdicts import BeatsConstant
from tabular.errors import InputError
from tabular.messages import listed, quoted
from weighting.dataset import DatasetItem

SKILL, DISTRIBUTION = "skill", "distribution"
GATED = [*(name for name, metric in METRICS.items() if metric.takes_bar), *MEASURES]
_SHORT = {"asva": "a_sva", "nsva": "n_sva", "js": "jensen_shannon", "tv": "total_variation"}
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Bar:
    """A bar is the least that a score, or its skill, may be. Its `name` may be blank."""

    name: str
    level: float
    is_skill: bool = False

    @classmethod
    def parse(cls, text: str) -> "Bar":
        """Read `0.5`, `cka=0.7`, `skill=0.1`, `a_sva_skill=0.1` or a key of the JSON as a path."""
        spelt, _, number = text.rpartition("=")
        words = re.findall(r"[^\W_]+", spelt.lower())
        is_skill = SKILL in words
        name = "_".join(word for word in words if word != SKILL).removeprefix(f"{DISTRIBUTION}_")
        name = _SHORT.get(name, name)
        if name not in ("", DISTRIBUTION, *GATED):
            raise InputError(
                f"the scores are {', '.join(GATED)}, or {DISTRIBUTION} for the last three; for "
                "skill, write skill=X or, say, a_sva_skill=X"
            )
        try:
            level = float(number)
        except ValueError:
            level = math.nan
        if not (math.isfinite(level) and level <= 1 and (is_skill or level >= 0)):
            span = "of at most 1" if is_skill else "from 0 to 1"
            raise InputError(f"{quoted(number)} is not a number {span}")
        return cls(name, level, is_skill)

    def among(self, names: Collection[str]) -> list[str]:
        """Return those of the scores that it applies to, or refuse a bar that could never fail."""
        groups = {"": GATED if self.is_skill else CHOICE_SCORES, DISTRIBUTION: MEASURES}
        if found := [name for name in groups.get(self.name, [self.name]) if name in names]:
            return found
        lacks_method = self.name in (DISTRIBUTION, *MEASURES) and not MEASURES.keys() & names
        needs = " It takes --distribution or --checkpoint, and value items with shares."
        why = needs if lacks_method else ""
        raise InputError(f"This run gives no {self.name or 'score'} to hold to a bar.{why}")


@dataclass(frozen=True)
class Check:
    """A check holds one score, or its skill, against a level."""

    name: str
    score: Score
    is_skill: bool
    level: float

    @property
    def title(self) -> str:
        return f"{NAMES[self.name]} skill" if self.is_skill else NAMES[self.name]

    @property
    def estimate(self) -> Estimate | None:
        return self.score.skill if self.is_skill else self.score.estimate

    @property
    def margin(self) -> float:
        """Return by how much it is over the level. A skill that is null is under any."""
        return self.estimate.value - self.level if self.estimate else -math.inf

    @property
    def failure(self) -> str:
        """Return why it fails, or nothing. A bar of 0 on skill asks for more than a constant."""
        title = NAMES[self.name]
        if self.score.unranked:
            return f"{title} is unranked"
        if self.is_skill and not self.score.skill:
            return f"{title} has no skill, since a constant earns the best possible score"
        if self.margin < -_ROUNDING:
            return f"{self.title} is {self.level + self.margin:.4f}, under {self.level:g}"
        if self.is_skill and self.level == self.margin == 0:
            return f"{title} is no better than a constant"
        return ""


def require_possible(bars: Sequence[Bar], items: Sequence[DatasetItem], distribution: str) -> None:
    """Refuse, before a model is asked, a bar on something that the run cannot give."""
    if not bars:
        return
    is_open = {
        name: has_room(own[BEST_CONSTANT].value, own["best_possible"].value)
        for scorer in SCORERS.values()
        for name, own in scorer.baselines(items).items()
        if name in GATED and BEST_CONSTANT in own
    }
    if distribution:
        scales = [i for i in items if i.shares and i.kind in CHOICES and CHOICES[i.kind].is_scale]
        is_open |= can_show_skill(scales)
    for bar in bars:
        shut = [NAMES[name] for name in bar.among(is_open) if not is_open[name]]
        if shut and bar.is_skill:
            raise InputError(
                f"No model can pass a bar on the skill of {listed(shut)}: on these items a "
                "constant earns the best possible score."
            )


def checks(graded: Graded, bars: Sequence[Bar]) -> list[Check]:
    """Return what the bars ask of a run's headline condition."""
    scores = every_score(graded.card)
    return [
        Check(name, scores[name], bar.is_skill, bar.level)
        for bar in bars
        for name in bar.among(scores)
    ]


def what_passed(graded: Graded, found: Sequence[Check]) -> str:
    """Say which scores passed which bars, under which prompts, and which prompts went untested."""
    tested, *others = (f"{CONDITIONS[condition].lower()} prompts" for condition in graded.cards)
    if graded.personas:
        others.append("groups’ personas")
    passed = dict.fromkeys(
        f"{check.title} {check.level + check.margin:.4f} (bar {check.level:g})" for check in found
    )
    untested = f" It does not test {' or '.join(others)}." if others else ""
    return f"The gate passed under {tested}: {', '.join(passed)}.{untested}"


def in_doubt(found: Sequence[Check]) -> list[str]:
    """Describe each passed check that would fail at the low end of its interval."""
    doubts = []
    for check in found:
        if check.failure or not check.estimate:
            continue
        low = check.estimate.low
        if low < check.level - _ROUNDING or (check.is_skill and check.level == low == 0):
            doubts.append(f"{check.title} could be as low as {low:.4f} (bar {check.level:g})")
    return list(dict.fromkeys(doubts))


def passed_by_constant(found: Sequence[Check]) -> list[str]:
    """Return the titles of the scores whose bar the model passes, with no more than a constant."""
    titles = (
        NAMES[check.name]
        for check in found
        if not check.is_skill and not check.failure
        if check.score.beats_constant is BeatsConstant.NO
    )
    return list(dict.fromkeys(titles))
