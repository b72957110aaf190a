"""Score a run's replies against a dataset."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from llms.replies.choice import Reading, Status, read_reply
from scoring.engine.protocol import CHOICE, CONDITIONS, Call, wording_of
from scoring.engine.record import Record
from scoring.instruments import INSTRUMENTS
from scoring.kinds.registry import KINDS
from scoring.stats.breakdowns import Part, Subgroup, parts_of, subgroups_of
from scoring.stats.distributions import Distributions, score_distributions
from scoring.stats.findings import Findings, Settings
from scoring.stats.scores import Score, score_of
from tabular.errors import InputError
from tabular.messages import quoted
from weighting.dataset import DatasetItem

# Models repeat themselves, and most items share their options.
_read = lru_cache(maxsize=4096)(read_reply)


@dataclass(frozen=True)
class Scorecard:
    """The scores under one prompt condition. Lists by item have an entry for each prompt.

    `items` are the value and knowledge items. What other kinds gave is in `findings`.
    """

    items: Sequence[DatasetItem]
    scores: dict[str, Score | None]  # None where no item applies
    replies: dict[str, list[str | None]]
    readings: dict[str, list[Reading]]  # options as the dataset numbers them
    distributions: Distributions | None
    findings: dict[str, Findings]  # by kind, for those that were asked
    prompts: int
    seed: int

    @cached_property
    def statuses(self) -> list[Status]:
        """Of the replies to value and knowledge items."""
        return [each.status for own in self.readings.values() for each in own]

    def count(self, status: Status) -> int:
        others = (each.statuses.count(status) for each in self.findings.values())
        return self.statuses.count(status) + sum(others)

    @property
    def missing(self) -> list[str]:
        """Items that lack a reply, which is then among the invalid."""
        others = [item_id for each in self.findings.values() for item_id in each.missing]
        return [item_id for item_id, own in self.replies.items() if None in own] + others

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.items, self.scores, self.seed)

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        chosen = {i: [each.option for each in own] for i, own in self.readings.items()}
        return subgroups_of(self.items, chosen, self.scores, self.seed)


@dataclass(frozen=True)
class Graded:
    """A run with a scorecard for each of its conditions, of which the first is the headline."""

    items: Sequence[DatasetItem]
    record: Record
    cards: dict[str, Scorecard]

    @property
    def card(self) -> Scorecard:
        return next(iter(self.cards.values()))

    @property
    def simulated(self) -> bool:
        return any(item.simulated for item in self.items)


def grade(items: Sequence[DatasetItem], record: Record, settings: Settings) -> Graded:
    """A refused, unreadable or missing reply earns 0. Replies to other items are passed over."""
    record.require_complete()
    wordings = {item.item_id: wording_of(item) for item in items}
    calls = [call for call in record.calls if call.item_id in wordings]
    if not calls:
        raise InputError(f"No reply of {record.model} is to an item of this dataset.")
    if stale := next((call for call in calls if call.wording != wordings[call.item_id]), None):
        raise InputError(
            f"{record.model} was asked another wording of item {quoted(stale.item_id)} than the "
            "dataset has, so its replies do not apply: ask it again."
        )
    cards = {
        condition: _card(items, own, settings)
        for condition in CONDITIONS
        if (own := [call for call in calls if call.condition == condition])
    }
    return Graded(items, record, cards)


def _card(dataset: Sequence[DatasetItem], made: Sequence[Call], settings: Settings) -> Scorecard:
    kinds = {item.item_id: item.kind for item in dataset}
    items = [item for item in dataset if item.kind in KINDS]
    calls = [call for call in made if kinds[call.item_id] in KINDS]
    findings = {
        kind: found
        for kind, instrument in INSTRUMENTS.items()
        if (its := [call for call in made if kinds[call.item_id] == kind])
        and (found := instrument.findings(dataset, its, settings))
    }
    choices = {(call.item_id, call.number): call for call in calls if call.task == CHOICE}
    prompts = sorted({number for _, number in choices}) or [1]
    own = {item.item_id: [choices.get((item.item_id, n)) for n in prompts] for item in items}
    readings = {item.item_id: [_reading(c, item) for c in own[item.item_id]] for item in items}
    others = defaultdict(list)
    for call in calls:
        if call.task != CHOICE:
            others[call.item_id].append(call)
    return Scorecard(
        items=items,
        scores=_scores(items, readings, settings),
        replies={i: [call.reply if call else None for call in each] for i, each in own.items()},
        readings=readings,
        distributions=score_distributions(items, others, settings.seed),
        findings=findings,
        prompts=len(prompts),
        seed=settings.seed,
    )


def _reading(call: Call | None, item: DatasetItem) -> Reading:
    if call is None or call.reply is None:
        return Reading(Status.INVALID)
    found = _read(call.reply, tuple(item.options[option - 1] for option in call.order))
    return replace(found, option=call.order[found.option - 1]) if found.option else found


def _scores(
    items: Sequence[DatasetItem], readings: Mapping[str, list[Reading]], settings: Settings
) -> dict[str, Score | None]:
    marks = {item.item_id: KINDS[item.kind].marks(item) for item in items}
    scores: dict[str, Score | None] = {}
    for kind, module in KINDS.items():
        for name in module.SCORES:
            marked = [item for item in items if name in marks[item.item_id]]
            own = [marks[item.item_id][name] for item in marked]
            earned = [
                [mark.earned(reading.option) for reading in readings[item.item_id]]
                for item, mark in zip(marked, own, strict=True)
            ]
            baselines, threshold = [mark.baselines for mark in own], settings.thresholds[kind]
            scores[name] = (
                score_of(marked, np.array(earned), baselines, threshold, settings.seed)
                if marked
                else None
            )
    return scores
