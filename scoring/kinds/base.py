"""What every kind of item hands to scoring."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Marks:
    """One item under one score: what each option earns, and what each baseline earns."""

    by_option: np.ndarray
    baselines: dict[str, float | None]  # None where the baseline does not apply to the item

    def earned(self, option: int | None) -> float:
        return 0.0 if option is None else float(self.by_option[option - 1])
