"""Work out all that a task's scores need beforehand, since it does not depend on the model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from scoring.engine.protocol import CHOICE, Call
from scoring.harnesses.tallies import AnswerKey, Community, Scale, Standard
from scoring.kinds.base import ChoiceScorer
from scoring.kinds.registry import CHOICES
from scoring.stats.constant_replies import Showing, best_reply, scales_of
from scoring.stats.distributions import applies, fixed_distributions, places_of, truth_of
from scoring.stats.findings import Settings
from scoring.stats.similarity import MEASURES
from scoring.stats.skill import Constant
from tabular.label_match import fold
from weighting.dataset import DatasetItem


def answer_key(
    items: Sequence[DatasetItem], calls: Sequence[Call], *, with_distributions: bool
) -> AnswerKey:
    """Return the standard of each score that the items give, and any shares to compare with."""
    # Options stand in the same order under every condition.
    orders: dict[str, dict[int, tuple[int, ...]]] = defaultdict(dict)
    for call in calls:
        if call.task == CHOICE:
            orders[call.item_id][call.number] = call.order
    showings = {item_id: list(map(Showing, own.values())) for item_id, own in orders.items()}
    standards = {
        name: standard
        for scorer in CHOICES.values()
        for name, standard in _of_choices(scorer, items, showings)
    }
    compared = [i for i in items if with_distributions and i.shares and CHOICES[i.kind].is_scale]
    for measure in MEASURES:
        if own := [item for item in compared if applies(measure, item)]:
            fixed = fixed_distributions(measure, own, Settings.seed)
            scales = [_scale([own[row] for row in rows], [best]) for rows, best in fixed]
            standards[measure] = {"best_possible": 1.0, "scales": scales}
    return {"standards": standards, "shares": {i.item_id: _community(i) for i in compared}}


def _of_choices(
    scorer: ChoiceScorer, items: Sequence[DatasetItem], showings: dict[str, list[Showing]]
) -> Iterator[tuple[str, Standard]]:
    marks = {item.item_id: scorer.marks(item) for item in items if item.kind == scorer.kind}
    for name in (metric.name for metric in scorer.metrics):
        if not (marked := [item for item in items if name in marks.get(item.item_id, ())]):
            continue
        scales = []
        for rows in scales_of(marked, are_scales=scorer.is_scale):
            own = [marked[row] for row in rows]
            earns = [marks[item.item_id][name].by_option for item in own]
            constants = [
                best_reply(own, earns, [[[each] for each in shown]], are_scales=scorer.is_scale)
                for shown in zip(*(showings[item.item_id] for item in own), strict=True)
            ]
            scales.append(_scale(own, constants))
        best = fmean(max(marks[item.item_id][name].by_option) for item in marked)
        yield name, {"best_possible": best, "scales": scales}


def _scale(items: Sequence[DatasetItem], constants: Sequence[Constant]) -> Scale:
    once = np.ones((len(items), 1))
    return {
        "items": [item.item_id for item in items],
        "best_constant": [float(constant(once)[0]) for constant in constants],
    }


def _community(item: DatasetItem) -> Community:
    return {
        "shares": truth_of(item).tolist(),
        "labels": list(map(fold, item.options)),
        "places": {name: places_of(name, item) for name in MEASURES if applies(name, item)},
    }
