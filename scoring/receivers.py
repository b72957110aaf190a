"""Hand the community's attitudes to the drafting of stories, one draw at a time."""

import random
import re
from collections.abc import Sequence
from functools import partial

from items.kinds.story import ATTITUDES
from items.stories import attitudes
from items.stories.attitudes import Attitudes, Statement
from studies.models import Study
from tabular.smallest_cell import SMALLEST_CELL

# By their place in ATTITUDES. "Neither agree nor disagree" has to be tried first.
_SIDES = {1: r"\b(?:neutral|neither)\b", 0: r"\bdisagree\b", 2: r"\bagree\b"}


@attitudes.provider
def of_latest_weighting(study: Study) -> Attitudes | None:
    from weighting.dataset import read_dataset  # Every web process loads this module.

    run = study.weighting_runs.select_related("job").order_by("number").last()
    if run is None or not (path := run.folder / "dataset.jsonl").exists():
        return None
    statements = [
        Statement(item.text, item.item_id, item.topic, item.simulated, partial(_draw, by_side))
        for item in read_dataset(path)
        if item.kind == "value" and item.shares and item.n >= SMALLEST_CELL
        if (by_side := sides(item.options, item.shares))
    ]
    return Attitudes(f"weighting run {run.number}", statements)


def sides(options: Sequence[str], shares: Sequence[float]) -> list[float] | None:
    """Return the share of each attitude, or None where the options are no scale of agreement.

    It goes by the labels, since an imported scale may start at either end.
    """
    totals = [0.0] * len(ATTITUDES)
    for option, share in zip(options, shares, strict=True):
        fitting = [side for side, words in _SIDES.items() if re.search(words, option, re.I)]
        if not fitting or re.search(r"\bnot\b|n['’]t\b", option, re.I):
            return None
        totals[fitting[0]] += share
    return totals


def _draw(by_side: list[float], seed: str) -> str:
    return random.Random(seed).choices(ATTITUDES, by_side)[0]
