"""One score: what each item earned, the mean with its interval, and the baselines beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean

import numpy as np

from scoring.stats.intervals import Estimate, clusters_of, resampled_counts, resampled_means
from scoring.stats.skill import Constant, skills_of
from scoring.stats.verdicts import BeatsConstant
from weighting.dataset import DatasetItem

BEST_CONSTANT, PERFECT_SAMPLED = "best_constant", "perfect_sampled"
BASELINES = {
    "best_possible": "Best possible",
    BEST_CONSTANT: "Best constant",
    "all_neutral": "Always neutral",
    "random_member": "A random member",
    "community": "The community",
    "halves": "Half the people against the rest",
    "chance": "Chance",
    "ceiling": "The survey’s ceiling",
    PERFECT_SAMPLED: "A perfect model, sampled (simulated)",
    "most_common": "Always the most common",
    "uniform": "Even shares",
}


@dataclass(frozen=True)
class Baseline:
    value: float
    items: int  # those of the score's items to which it applies


@dataclass(frozen=True)
class Score:
    estimate: Estimate
    resampled: str  # items, topics, stories or writers
    threshold: float | None
    baselines: dict[str, Baseline]
    by_prompt: list[float]
    earned: dict[str, float] = field(repr=False)  # by item id, as a mean over prompts
    draws: np.ndarray = field(repr=False)
    unranked: str = ""  # why it may neither be ranked nor pass a bar, in sentences
    skill: Estimate | None = None  # None without a best constant, or where that is perfect

    @property
    def items(self) -> int:
        return len(self.earned)

    @property
    def spread(self) -> float | None:
        """Return the standard deviation over prompts."""
        return float(np.std(self.by_prompt, ddof=1)) if len(self.by_prompt) > 1 else None

    @property
    def beats_constant(self) -> BeatsConstant | None:
        """Return the verdict on its skill, or None for a score that has no best constant."""
        if self.skill is None:
            return BeatsConstant.IMPOSSIBLE if BEST_CONSTANT in self.baselines else None
        if self.skill.value <= 0:
            return BeatsConstant.NO
        return BeatsConstant.YES if self.skill.sign > 0 else BeatsConstant.UNCLEAR

    def reaches(self, level: float) -> bool:
        """Tell whether `level` meets the threshold, allowing for rounding in a mean."""
        return self.threshold is None or level >= self.threshold - 1e-12


def score_of(
    items: Sequence[DatasetItem],
    earned: np.ndarray,
    baselines: Sequence[Mapping[str, float | None]],
    constant: Constant,
    threshold: float | None,
    seed: int,
) -> Score:
    """Return the mean of what the items earned, with its interval, baselines and skill.

    `earned` is items × prompts, and `baselines` has an entry for each item.
    """
    resampled, clusters = clusters_of(items)
    means = earned.mean(axis=1)
    draws = resampled_means(means, clusters, seed)
    best = np.array([each["best_possible"] for each in baselines])
    batches = chain([np.ones((len(items), 1))], resampled_counts(clusters, seed))
    levels = [np.array([means @ n, constant(n), best @ n]) / n.sum(axis=0) for n in batches]
    return Score(
        estimate=Estimate.of(float(means.mean()), draws),
        resampled=resampled,
        threshold=threshold,
        baselines=mean_baselines(baselines, constant),
        by_prompt=earned.mean(axis=0).tolist(),
        earned=dict(zip((item.item_id for item in items), means.tolist(), strict=True)),
        draws=draws,
        skill=skill_of(*np.hstack(levels)),
    )


def skill_of(score: np.ndarray, constant: np.ndarray, best: np.ndarray) -> Estimate | None:
    """Return the skill with its interval. The arguments are those of `skills_of`."""
    skills = skills_of(score, constant, best)
    return None if skills is None else Estimate.of(float(skills[0]), skills[1:])


def mean_baselines(
    by_item: Sequence[Mapping[str, float | None]], constant: Constant
) -> dict[str, Baseline]:
    """Return the mean of each baseline over the items that have it, and the best constant."""
    earned = {
        name: [level for each in by_item if (level := each[name]) is not None]
        for name in by_item[0]
    }
    found = {name: Baseline(fmean(own), len(own)) for name, own in earned.items() if own}
    count = len(by_item)
    found[BEST_CONSTANT] = Baseline(float(constant(np.ones((count, 1)))[0]) / count, count)
    return {name: found[name] for name in BASELINES if name in found}
