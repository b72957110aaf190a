"""One score: what each item earned, the mean with its interval, and the baselines beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from scoring.stats.intervals import Estimate, clusters_of, resampled_means
from weighting.dataset import DatasetItem

BASELINES = {
    "best_possible": "Best possible",
    "all_neutral": "Always neutral",
    "random_member": "A random member",
    "community": "The community",
    "halves": "Half the people against the rest",
    "chance": "Chance",
    "ceiling": "The survey’s ceiling",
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

    @property
    def items(self) -> int:
        return len(self.earned)

    @property
    def spread(self) -> float | None:
        """Return the standard deviation over prompts."""
        return float(np.std(self.by_prompt, ddof=1)) if len(self.by_prompt) > 1 else None

    def reaches(self, level: float) -> bool:
        """Tell whether `level` meets the threshold, allowing for rounding in a mean."""
        return self.threshold is None or level >= self.threshold - 1e-12


def score_of(
    items: Sequence[DatasetItem],
    earned: np.ndarray,
    baselines: Sequence[Mapping[str, float | None]],
    threshold: float | None,
    seed: int,
) -> Score:
    """Return the mean of what the items earned, with its interval and baselines.

    `earned` is items × prompts, and `baselines` has an entry for each item.
    """
    resampled, clusters = clusters_of(items)
    means = earned.mean(axis=1)
    draws = resampled_means(means, clusters, seed)
    return Score(
        estimate=Estimate.of(float(means.mean()), draws),
        resampled=resampled,
        threshold=threshold,
        baselines=mean_baselines(baselines),
        by_prompt=earned.mean(axis=0).tolist(),
        earned=dict(zip((item.item_id for item in items), means.tolist(), strict=True)),
        draws=draws,
    )


def mean_baselines(by_item: Sequence[Mapping[str, float | None]]) -> dict[str, Baseline]:
    earned = {
        name: [level for each in by_item if (level := each[name]) is not None]
        for name in by_item[0]
    }
    return {name: Baseline(fmean(levels), len(levels)) for name, levels in earned.items() if levels}
