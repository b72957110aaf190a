"""Value items: a point on a Likert scale, scored against the community's shares."""

import numpy as np

from scoring.kinds.base import Marks
from scoring.stats import metrics
from weighting.dataset import DatasetItem

SCORES = {"sva": metrics.sva, "a_sva": metrics.a_sva, "n_sva": metrics.n_sva}
IS_SCALE = True
TOPIC, MAIN_SCORE = "topic", "a_sva"


def marks(item: DatasetItem) -> dict[str, Marks]:
    if item.shares is None:
        return {}
    shares = np.array(item.shares)
    neutral = metrics.midpoint(len(shares))
    return {
        name: Marks(
            earned,
            {
                "best_possible": float(earned.max()),
                "all_neutral": None if neutral is None else float(earned[neutral]),
                "random_member": float(shares @ earned),
            },
        )
        for name, metric in SCORES.items()
        if (earned := metric(shares)) is not None
    }
