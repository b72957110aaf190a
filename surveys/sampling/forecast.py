"""Work out what a survey takes and gives: its people, their minutes, and its items' precision.

Any two of the three decide the third. Where all are given, or the third is out of reach, the
forecast says what stands in the way, and `alternatives` finds the nearest plans that can be done.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from math import ceil

from surveys.sampling.limits import LEAST_SIZE, MOST_SIZE, SECONDS_AN_ANSWER
from surveys.sampling.precision import Precision, Sample, predict
from surveys.sampling.sample_size import Group, Mix, effective_size, error_bound, mix_for, round_up
from tabular.smallest_cell import SMALLEST_CELL

# Nobody can be counted on for longer than the first. Alternatives to such a plan take the second.
MOST_MINUTES, USUAL_MINUTES = 60, 20
MOST_RESPONDENTS = 10_000_000
# Alternatives aim for the first where no bound was asked for. Beyond the second, items say little.
USEFUL_BOUND, ROUGH_BOUND = 0.1, 0.15


@dataclass(frozen=True)
class Kind:
    """Hold the items of one kind, and the effective size that each of them wants."""

    name: str
    items: int
    size: int
    seconds: float | None = None  # for one answer, where that is not the usual pace
    parts: int = 1  # each of which is put to different people
    is_keyed: bool = False  # It can be audited for DIF.


@dataclass(frozen=True, kw_only=True)
class Design:
    """Hold a survey as it is planned. One of `people`, `minutes` and `bound` may be None."""

    people: int | None
    minutes: float | None
    bound: float | None  # on a value item's shares for everyone
    by_model: bool = False  # The bound is for the modelled shares, and not the direct ones.
    items: int  # value items
    others: Sequence[Kind] = ()
    audited: int = 0  # for DIF, among the items with a key
    audit_answers: int  # usable ones, for each audited item
    seconds: float = SECONDS_AN_ANSWER
    opening: float = 0  # minutes for consent and demographics
    lost: float = 0  # to checks, skips and excluded people
    design_effect: float = 1  # from every cause but the oversampling
    confidence: float = 0.95
    strata: Mapping[str, Sequence[Group]] = field(default_factory=dict)


@dataclass(frozen=True)
class Load:
    """Hold what some items ask of the respondents. `usable` and `asked` are for each item."""

    items: int
    effective: int
    usable: int
    asked: int
    seconds: float  # for one answer

    @property
    def answers(self) -> int:
        return self.items * self.asked


class Obstacle(StrEnum):
    TIME = "time"  # It takes longer than people have.
    FEW_PEOPLE = "few_people"  # An item needs more answers than there are people.
    MANY_PEOPLE = "many_people"
    THIN = "thin"  # Value items would have too few answers for a release.
    SIZE = "size"  # They would want more than a survey can be set to.


@dataclass(frozen=True)
class Forecast:
    """Hold a design with its open quantity worked out. The audited items are not in `others`."""

    design: Design
    mix: Mix
    people: int
    value: Load
    others: dict[str, Load]
    audit: Load

    @property
    def loads(self) -> list[Load]:
        return [self.value, *self.others.values(), self.audit]

    @property
    def answers(self) -> int:
        return sum(load.answers for load in self.loads)

    @property
    def minutes(self) -> float:
        """Return the minutes that each person gives."""
        return self.design.opening + sum(map(self.minutes_on, self.loads))

    def minutes_on(self, load: Load) -> float:
        return load.answers * load.seconds / 60 / self.people

    @property
    def design_effect(self) -> float:
        return self.design.design_effect * self.mix.effect

    def precision(self, share: float = 1, within: Sequence[str] = ()) -> Precision:
        """Predict a value item's precision for everyone, or for `share` of the respondents.

        The group lies `within` one level of these strata, whose oversampling costs it nothing.
        """
        effect = self.design_effect
        for name in within:
            effect /= self.mix.effects.get(name, 1)
        return predict(Sample(self.people, self.value.usable, self.design_effect), share, effect)

    def bound_of(self, effective: float) -> float:
        return error_bound(effective, self.design.confidence)

    @property
    def bound(self) -> float:
        """Return the error bound for everyone, on the shares that the design goes by."""
        found = self.precision()
        return self.bound_of(found.modelled if self.design.by_model else found.direct)

    @property
    def is_rough(self) -> bool:
        return self.bound > ROUGH_BOUND

    @property
    def obstacle(self) -> Obstacle | None:
        """Return why the plan cannot be done, if it cannot."""
        if self.people > MOST_RESPONDENTS:
            return Obstacle.MANY_PEOPLE
        if round(self.minutes, 6) > min(self.design.minutes or MOST_MINUTES, MOST_MINUTES):
            return Obstacle.TIME
        if _most_asked(self.loads) > self.people:
            return Obstacle.FEW_PEOPLE
        if self.value.usable < SMALLEST_CELL or self.value.effective < LEAST_SIZE:
            return Obstacle.THIN
        return Obstacle.SIZE if self.value.effective > MOST_SIZE else None


def forecast(design: Design) -> Forecast:
    """Work out whichever of the people, the minutes and the bound the design leaves open."""
    if design.bound is None:
        return _most_precise(design)
    size = effective_size(design.bound, design.confidence)
    if design.by_model:
        bound = design.bound
        size = _first(1, MOST_SIZE + 1, lambda size: _at(design, size).bound <= bound)
    return _at(design, size)


def _most_precise(design: Design) -> Forecast:
    """Return the best that the people can do, or else the least that a release would need."""

    def is_enough(size: int) -> bool:
        return _at(design, size).value.usable >= SMALLEST_CELL

    least = _first(LEAST_SIZE, SMALLEST_CELL, is_enough)
    # With more than an hour, the plan is judged as it was asked for, and not quietly cut short.
    minutes = design.minutes or MOST_MINUTES

    def is_too_much(size: int) -> bool:
        found = _at(design, size)
        return round(found.minutes, 6) > minutes or found.value.asked > found.people

    return _at(design, max(_first(least, MOST_SIZE + 1, is_too_much) - 1, least))


def _at(design: Design, size: int) -> Forecast:
    """Return the forecast in which value items have this effective size."""
    mix = mix_for(size, design.strata, design.confidence)
    effect = design.design_effect * mix.effect

    def load(items: int, effective: int, seconds: float | None, usable: int = 0) -> Load:
        usable = max(round_up(effective * effect), usable)
        asked = round_up(usable / (1 - design.lost))
        return Load(items, effective, usable, asked, seconds or design.seconds)

    others, left, baseline = {}, design.audited, 0
    for kind in design.others:
        audited = min(left, kind.items) if kind.is_keyed else 0
        left, baseline = left - audited, max(baseline, kind.size if audited else 0)
        each = load(kind.items - audited, kind.size, kind.seconds)
        others[kind.name] = replace(each, asked=each.asked * kind.parts)
    audit = load(design.audited - left, baseline, None, design.audit_answers)
    audit = replace(audit, effective=int(audit.usable / effect))
    value = load(design.items, mix.effective, None)
    people = design.people or _people(design, [value, *others.values(), audit])
    return Forecast(design, mix, people, value, others, audit)


def _people(design: Design, loads: Sequence[Load]) -> int:
    assert design.minutes is not None
    seconds = sum(load.answers * load.seconds for load in loads)
    return max(round_up(seconds / 60 / (design.minutes - design.opening)), _most_asked(loads))


def _most_asked(loads: Sequence[Load]) -> int:
    """Return the fewest people that will do, since nobody answers an item twice."""
    return max(load.asked for load in loads if load.items)


def _first(low: int, high: int, holds: Callable[[int], bool]) -> int:
    """Return the least number from `low` for which a rising test holds, or else `high`."""
    return low + bisect_left(range(low, high), True, key=holds)


class Change(StrEnum):
    """Name what an alternative gives up."""

    MODEL = "model"
    BOUND = "bound"
    AUDIT = "audit"
    BASELINE = "baseline"
    KNOWLEDGE = "knowledge"  # both of those
    ITEMS = "items"
    MINUTES = "minutes"
    PEOPLE = "people"


def alternatives(found: Forecast) -> dict[Change, Forecast]:
    """Return plans that can be done, each of which gives up one thing, as little as it must.

    Where people were asked for more than an hour, each also goes back to the usual minutes.
    """
    tried = ((change, forecast(design)) for change, design in _changes(found))
    return {change: each for change, each in tried if each.obstacle is None}


def _changes(found: Forecast) -> Iterator[tuple[Change, Design]]:
    asked = found.design
    is_in_reach = asked.minutes is not None and asked.minutes <= MOST_MINUTES
    design = asked if is_in_reach else replace(asked, minutes=USUAL_MINUTES)
    if asked.people is None and not is_in_reach:
        yield Change.PEOPLE, design
        return
    if asked.bound and not asked.by_model:
        yield Change.MODEL, replace(design, by_model=True)
    yield Change.BOUND, replace(design, bound=None if asked.people else _nearest_bound(found))
    yield from _less_knowledge(design)
    # With the bound left open, the least change would buy only the roughest figures there are.
    aimed = replace(design, bound=asked.bound or USEFUL_BOUND)
    fewer = _most(design.items, partial(_with_items, aimed), least=1)
    if forecast(fewer).obstacle:
        fewer = _most(design.items, partial(_with_items, design), least=1)
    yield Change.ITEMS, fewer
    if asked.people:
        minutes = round_up(forecast(replace(aimed, minutes=None)).minutes)
        bound = asked.bound if minutes <= MOST_MINUTES else None
        yield Change.MINUTES, replace(design, minutes=min(minutes, MOST_MINUTES), bound=bound)
        yield Change.PEOPLE, replace(design, people=forecast(replace(aimed, people=None)).people)


def _less_knowledge(design: Design) -> Iterator[tuple[Change, Design]]:
    """Cut the audit or the baseline of the items with a key, or both if neither is enough.

    Where the bound is open, they are cut all the way, since all that is saved goes to value items.
    """

    def cut(count: int, design_with: Callable[[int], Design], least: int) -> Design:
        return _most(count, design_with, least) if design.bound else design_with(least)

    def less_audit(start: Design) -> Design:
        return cut(start.audited, lambda count: replace(start, audited=count), 0)

    if not (sizes := [kind.size for kind in design.others if kind.is_keyed and kind.items]):
        return
    each = {
        Change.AUDIT: less_audit(design),
        Change.BASELINE: cut(max(sizes), partial(_with_baseline, design), LEAST_SIZE),
    }
    yield from each.items()
    if all(forecast(one).obstacle for one in each.values()):
        yield Change.KNOWLEDGE, less_audit(_with_baseline(design, LEAST_SIZE))


def _nearest_bound(found: Forecast) -> float:
    """Return the bound, in tenths of a point, nearest to the wanted one that sizes allow."""
    size = min(max(found.value.effective, SMALLEST_CELL), MOST_SIZE)
    return ceil(_at(found.design, size).bound * 1000) / 1000


def _most(count: int, design_with: Callable[[int], Design], least: int = 0) -> Design:
    """Return the design with the largest count that can be done, or else with the least."""
    over = _first(least, count, lambda each: forecast(design_with(each)).obstacle is not None)
    return design_with(max(over - 1, least))


def _with_baseline(design: Design, size: int) -> Design:
    others = [replace(k, size=min(k.size, size)) if k.is_keyed else k for k in design.others]
    return replace(design, others=others)


def _with_items(design: Design, items: int) -> Design:
    """Return the design with so many value items, and the rest cut in the same proportion."""
    others = [replace(kind, items=kind.items * items // design.items) for kind in design.others]
    return replace(
        design, items=items, others=others, audited=design.audited * items // design.items
    )
