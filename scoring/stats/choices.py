"""Read and score the replies to items that are answered with one choice."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from llms.replies.choice import Reading, answered
from scoring.engine.choices import order_of
from scoring.engine.protocol import CHOICE, CONDITIONS, PARAPHRASES, Call
from scoring.engine.readings import choice_in
from scoring.kinds.base import ChoiceScorer, Marks
from scoring.kinds.registry import CHOICES
from scoring.stats.constant_replies import Showing, best_reply
from scoring.stats.findings import Findings, Settings
from scoring.stats.scores import Baseline, mean_baselines, score_of
from scoring.stats.skill import Constant
from weighting.dataset import DatasetItem

# By item id, an entry for each prompt.
Showings = Mapping[str, Sequence[Showing]]
_REPORT_EVERY = 500  # items


def findings(
    scorer: ChoiceScorer, dataset: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings
) -> Findings:
    """Score each of the scorer's items under each prompt. A missing reply is an invalid one."""
    items = [item for item in dataset if item.kind == scorer.kind]
    made = {(call.item_id, call.number): call for call in calls if call.task == CHOICE}
    own = {item.item_id: [made.get((item.item_id, n)) for n in settings.prompts] for item in items}
    readings = {}
    for done, item in enumerate(items, 1):
        readings[item.item_id] = [_reading(call, item, settings) for call in own[item.item_id]]
        if done % _REPORT_EVERY == 0:
            settings.progress(f"Reading the replies to {scorer.kind} items", done, len(items))
    # A missing reply must not lower the best constant, so it stands in the order that it was due.
    is_rotated = any(order != tuple(sorted(order)) for order in {c.order for c in made.values()})
    showings = {
        item.item_id: [
            Showing.of(call, reading.option) if call else _unasked(scorer, item, n, is_rotated)
            for n, call, reading in zip(
                settings.prompts, own[item.item_id], readings[item.item_id], strict=True
            )
        ]
        for item in items
    }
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
            _constant(scorer, marked, showings),
            settings.thresholds.get(scorer.kind),
            settings.seed,
        )
    return Findings(
        scores,
        [reading.status for each in readings.values() for reading in each],
        replies={i: [call.reply if call else None for call in each] for i, each in own.items()},
        readings=readings,
    )


def replies_to_read(
    items: Sequence[DatasetItem], calls: Sequence[Call]
) -> Iterator[tuple[str, tuple[str, ...], bool]]:
    """Yield each written choice as `llms.replies.ahead` takes it, in the order of grading."""
    for condition, kind in product(CONDITIONS, CHOICES):
        options = {item.item_id: item.options for item in items if item.kind == kind}
        for call in calls:
            if call.condition == condition and call.task == CHOICE and call.reply:
                own = options.get(call.item_id, ())
                if len(own) == len(call.order):  # Grading refuses a call to another wording.
                    yield call.reply, _in_order(own, call.order), call.cut_short


def baselines(
    scorer: ChoiceScorer, dataset: Sequence[DatasetItem]
) -> dict[str, dict[str, Baseline]]:
    """Return each score's baselines under all five prompts, without resampling."""
    items = [item for item in dataset if item.kind == scorer.kind]
    numbers = range(1, PARAPHRASES + 1)
    showings = {item.item_id: [_unasked(scorer, item, n, True) for n in numbers] for item in items}
    return {
        name: mean_baselines(
            [marks.baselines for _, marks in marked], _constant(scorer, marked, showings)
        )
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


def _unasked(scorer: ChoiceScorer, item: DatasetItem, number: int, is_rotated: bool) -> Showing:
    in_place = tuple(range(1, len(item.options) + 1))
    return Showing(order_of(item, number, scorer.is_scale) if is_rotated else in_place)


def _constant(
    scorer: ChoiceScorer, marked: list[tuple[DatasetItem, Marks]], showings: Showings
) -> Constant:
    by_prompt = zip(*(showings[item.item_id] for item, _ in marked), strict=True)
    return best_reply(
        [item for item, _ in marked],
        [marks.by_option for _, marks in marked],
        [[[showing] for showing in own] for own in by_prompt],
        are_scales=scorer.is_scale,
    )


def _reading(call: Call | None, item: DatasetItem, settings: Settings) -> Reading:
    order = call.order if call else ()
    found = choice_in(call, _in_order(item.options, order), settings.known)
    return answered(order[found.option - 1]) if found.option else found


@lru_cache(maxsize=64)  # Most items share their scale, and so one tuple of its labels.
def _in_order(options: tuple[str, ...], order: tuple[int, ...]) -> tuple[str, ...]:
    return tuple([options[option - 1] for option in order])
