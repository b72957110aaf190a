"""Knowledge items: one of several options is correct."""

from scoring.kinds.base import Marks
from scoring.stats import metrics
from weighting.dataset import DatasetItem

SCORES = ("cka",)
IS_SCALE = False
# What its items’ topics are called, and the score by which a model is said to miss an item.
TOPIC, MAIN_SCORE = "theme", "cka"


def marks(item: DatasetItem) -> dict[str, Marks]:
    if item.answer is None:
        return {}
    baselines = {
        "best_possible": 1.0,
        "chance": 1 / len(item.options),
        "community": None if item.shares is None else item.shares[item.answer - 1],
    }
    return {"cka": Marks(metrics.cka(len(item.options), item.answer), baselines)}
