"""Score a run's replies against a dataset."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from llms.replies.choice import Reading, Status
from scoring.engine.datasets import ground_truth_of
from scoring.engine.protocol import CHOICE, CONDITIONS, PLAIN, Call, wording_of
from scoring.engine.record import Record
from scoring.engine.samples import Sample, sample_in
from scoring.kinds.registry import CHOICE_SCORES, CHOICES, SCORERS
from scoring.stats.breakdowns import Part, parts_of
from scoring.stats.distributions import Distributions, score_distributions
from scoring.stats.findings import Findings, Settings
from scoring.stats.groups import Subgroup, subgroups_of
from scoring.stats.option_mass import OptionMass, option_mass
from scoring.stats.sample_intervals import of_sample
from scoring.stats.scores import Score
from tabular.errors import InputError
from tabular.messages import quoted
from weighting.dataset import DatasetItem

if TYPE_CHECKING:
    from scoring.stats.personas import PersonaResult


@dataclass(frozen=True)
class Scorecard:
    """A scorecard holds the scores under one prompt condition.

    `items` are those that are scored by one choice, and lists by item have an entry for each
    prompt. What other kinds gave is in `findings`.
    """

    items: Sequence[DatasetItem]
    scores: dict[str, Score | None]  # None where no item applies
    replies: dict[str, list[str | None]]
    readings: dict[str, list[Reading]]  # options as the dataset numbers them
    distributions: Distributions | None
    findings: dict[str, Findings]  # by kind, for those that were asked
    prompts: int
    seed: int
    is_sample: bool = False
    option_mass: OptionMass | None = None  # Only a checkpoint's run has one.

    @cached_property
    def statuses(self) -> list[Status]:
        """Return the status of each reply to `items`."""
        return [each.status for own in self.readings.values() for each in own]

    def count(self, status: Status) -> int:
        others = (each.statuses.count(status) for each in self.findings.values())
        return self.statuses.count(status) + sum(others)

    @property
    def missing(self) -> list[str]:
        """Return the items that lack a reply, which is then among the invalid."""
        others = [item_id for each in self.findings.values() for item_id in each.missing]
        return [item_id for item_id, own in self.replies.items() if None in own] + others

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.items, self.scores, self.seed)

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        chosen = {i: [each.option for each in own] for i, own in self.readings.items()}
        return subgroups_of(self.items, chosen)


@dataclass(frozen=True)
class Graded:
    """A graded run has a scorecard for each condition, of which the first is the headline."""

    items: Sequence[DatasetItem]
    record: Record
    cards: dict[str, Scorecard]
    settings: Settings
    sample: Sample | None = None  # `items` are then those of the sample.

    @cached_property
    def personas(self) -> "list[PersonaResult]":
        from scoring.stats.personas import persona_results  # It builds on this module.

        return list(persona_results(self))

    def on_items_of(self, other: "Graded") -> "Graded":
        """Return this run on those of its items that another has too, as a sample."""
        theirs = {item.item_id for item in other.items}
        if len(items := [item for item in self.items if item.item_id in theirs]) == len(self.items):
            return self
        cards = _cards(items, self.record.calls, self.settings, is_sample=True)
        return replace(self, items=items, cards=cards)

    @property
    def card(self) -> Scorecard:
        return next(iter(self.cards.values()))

    @property
    def simulated(self) -> bool:
        return any(item.simulated for item in self.items)

    @property
    def ground_truth(self) -> str:
        return ground_truth_of(self.items)

    @property
    def wave(self) -> str | None:
        """Name the wave whose shares were scored against, unless it was all of them."""
        return self.items[0].wave or None


def grade(items: Sequence[DatasetItem], record: Record, settings: Settings) -> Graded:
    """Score a run's replies to `items`, and pass over any others.

    A refused, unreadable or missing reply earns 0. A run on a sample is scored on that sample.
    """
    record.require_complete()
    items, sample = sample_in(items, record.settings, {call.item_id for call in record.calls})
    wordings = {item.item_id: wording_of(item) for item in items}
    calls = [call for call in record.calls if call.item_id in wordings]
    if not calls:
        raise InputError(f"No reply of {record.model} is to an item of this dataset.")
    if stale := next((call for call in calls if call.wording != wordings[call.item_id]), None):
        raise InputError(
            f"{record.model} was asked another wording of item {quoted(stale.item_id)} than the "
            "dataset has, so its replies do not apply: ask it again."
        )
    cards = _cards(items, calls, settings, is_sample=bool(sample))
    if PLAIN not in cards and any(call.condition not in CONDITIONS for call in calls):
        raise InputError(f"{record.model} has no plain replies to set its personas beside.")
    return Graded(items, record, cards, settings, sample)


def _cards(
    items: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings, *, is_sample: bool
) -> dict[str, Scorecard]:
    ids = {item.item_id for item in items}
    return {
        condition: card_of(items, own, settings, is_sample=is_sample)
        for condition in CONDITIONS
        if (own := [call for call in calls if call.condition == condition and call.item_id in ids])
    }


def card_of(
    dataset: Sequence[DatasetItem],
    made: Sequence[Call],
    settings: Settings,
    *,
    is_sample: bool,
    with_distributions: bool = True,
) -> Scorecard:
    """Score the calls of one prompt condition."""
    kinds = {item.item_id: item.kind for item in dataset}
    by_kind, prompts, for_distributions = defaultdict(list), set(), defaultdict(list)
    for call in made:
        by_kind[kind := kinds[call.item_id]].append(call)
        if kind in CHOICES and call.task == CHOICE:
            prompts.add(call.number)
        is_whole = call.task != CHOICE or call.label_logprobs
        if with_distributions and is_whole and kind in CHOICES and CHOICES[kind].is_scale:
            for_distributions[call.item_id].append(call)
    settings = replace(settings, prompts=sorted(prompts) or [1])
    # A choice that was not asked earns 0, while any other kind that was not asked has no score.
    findings = {
        kind: found
        for kind, scorer in SCORERS.items()
        if (kind in CHOICES or by_kind[kind])
        and (found := scorer.findings(dataset, by_kind[kind], settings))
    }
    if is_sample:
        findings = {kind: of_sample(found) for kind, found in findings.items()}
    choices = {kind: findings.pop(kind) for kind in CHOICES}
    scores = {name: score for found in choices.values() for name, score in found.scores.items()}
    items = [item for item in dataset if item.kind in CHOICES]
    whole = score_distributions(items, for_distributions, settings.seed)
    return Scorecard(
        items=items,
        scores={name: scores.get(name) for name in CHOICE_SCORES},
        replies={item.item_id: choices[item.kind].replies[item.item_id] for item in items},
        readings={item.item_id: choices[item.kind].readings[item.item_id] for item in items},
        distributions=of_sample(whole) if whole and is_sample else whole,
        findings=findings,
        prompts=len(settings.prompts),
        seed=settings.seed,
        is_sample=is_sample,
        option_mass=option_mass({kind: by_kind[kind] for kind in SCORERS}),
    )
