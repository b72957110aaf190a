"""Who turns up: too young, too urban and too well educated, and alike within each event."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from benchmarks.survey.study import PRESET
from weighting.calibration.indicators import Indicators
from weighting.calibration.raking import Unreachable, rake

# For each stratum with targets: its levels' shares of arrivals, and its tie to social standing.
SKEW = {
    "age": ([0.36, 0.31, 0.21, 0.12], 0.2),
    "gender": ([0.36, 0.64], 0),
    "region": ([0.20, 0.15, 0.58, 0.07], 0),
    "urbanicity": ([0.54, 0.40, 0.06], -0.3),
    "education": ([0.07, 0.24, 0.37, 0.32], 0.7),
    "income": ([0.38, 0.28, 0.34], 0.7),
    "disability": ([0.13, 0.87], 0.3),
}
TARGETS = {stratum.name: stratum.targets for stratum in PRESET.strata if stratum.targets}
EVENT_SIZE, EVENT_PULL, MEAN_BLOCKS = 100, 0.3, 2


@dataclass(frozen=True)
class Arrivals:
    levels: np.ndarray  # strata × people
    blocks: np.ndarray  # how many each person answers

    @classmethod
    def draw(cls, count: int, *, most_blocks: int, seed: int) -> "Arrivals":
        rng = np.random.default_rng(seed)
        standing, event = rng.normal(size=count), np.arange(count) // EVENT_SIZE
        levels = []
        for shares, tie in (SKEW[name] for name in TARGETS):
            own = tie * standing + np.sqrt(1 - tie**2) * rng.normal(size=count)
            pulled = (own + EVENT_PULL * rng.normal(size=count)[event]) / np.hypot(1, EVENT_PULL)
            levels.append(np.searchsorted(np.cumsum(shares)[:-1], norm.cdf(pulled)))
        return cls(np.array(levels), np.minimum(rng.geometric(1 / MEAN_BLOCKS, count), most_blocks))

    def demographics(self, person: int) -> dict[str, str]:
        codes = zip(TARGETS, self.levels[:, person], strict=True)
        return {name: list(TARGETS[name])[code] for name, code in codes}

    def final_weights(self, people: int) -> np.ndarray | None:
        """By the solver of `civiq weigh`, had the survey closed after so many people."""
        shares = [np.array(list(targets.values())) for targets in TARGETS.values()]
        indicators = Indicators(tuple(self.levels[:, :people]), tuple(map(len, shares)))
        try:
            return rake(indicators, np.ones(people), np.concatenate([s / s.sum() for s in shares]))
        except Unreachable:
            return None
