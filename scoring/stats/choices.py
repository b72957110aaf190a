"""Read and score the replies to items that are answered with one choice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from llms.replies.choice import Reading, Status, read_reply
from scoring.engine.protocol import CHOICE, Call
from scoring.kinds.base import ChoiceScorer, Marks
from scoring.stats.findings import Findings, Settings
from scoring.stats.scores import Baseline, mean_baselines, score_of
from weighting.dataset import DatasetItem

# Models repeat themselves, and most items share their options.
_read = lru_cache(maxsize=4096)(read_reply)


def findings(
    scorer: ChoiceScorer, dataset: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings
) -> Findings:
    """Score each of the scorer's items under each prompt. A missing reply is an invalid one."""
    items = [item for item in dataset if item.kind == scorer.kind]
    made = {(call.item_id, call.number): call for call in calls if call.task == CHOICE}
    own = {item.item_id: [made.get((item.item_id, n)) for n in settings.prompts] for item in items}
    readings = {item.item_id: [_reading(c, item) for c in own[item.item_id]] for item in items}
    scores = {}
    for name, marked in _marked(scorer, items):
        earned = [
            [marks.earned(reading.option) for reading in readings[item.item_id]]
            for item, marks in marked
        ]
        scores[name] = score_of(
            [item for item, _ in marked],
            np.array(earned),
            [marks.baselines for _, marks in marked],
            settings.thresholds.get(scorer.kind),
            settings.seed,
        )
    return Findings(
        scores,
        [reading.status for each in readings.values() for reading in each],
        replies={i: [call.reply if call else None for call in each] for i, each in own.items()},
        readings=readings,
    )


def baselines(
    scorer: ChoiceScorer, dataset: Sequence[DatasetItem]
) -> dict[str, dict[str, Baseline]]:
    """Return each score's baselines, without the resampling that `findings` does."""
    items = [item for item in dataset if item.kind == scorer.kind]
    return {
        name: mean_baselines([marks.baselines for _, marks in marked])
        for name, marked in _marked(scorer, items)
    }


def _marked(
    scorer: ChoiceScorer, items: Sequence[DatasetItem]
) -> Iterator[tuple[str, list[tuple[DatasetItem, Marks]]]]:
    """Yield each score that applies to any item, with those items and their marks."""
    marks = [(item, scorer.marks(item)) for item in items]
    for name in (metric.name for metric in scorer.metrics):
        if marked := [(item, own[name]) for item, own in marks if name in own]:
            yield name, marked


def _reading(call: Call | None, item: DatasetItem) -> Reading:
    if call is None or call.reply is None:
        return Reading(Status.INVALID)
    found = _read(call.reply, tuple(item.options[option - 1] for option in call.order))
    return replace(found, option=call.order[found.option - 1]) if found.option else found
