"""Work out how many people to draw from each stratum of a frame."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import floor

from surveys.sampling import limits, sample_size
from tabular.errors import InputError
from tabular.messages import quoted


@dataclass(frozen=True)
class Census:
    """Hold all that leaves the process which read a frame, apart from the invitation list."""

    id_columns: list[str]
    columns: list[str]
    labels: list[str]
    people: list[int]
    fingerprint: str


@dataclass(frozen=True)
class FrameStratum:
    label: str
    people: int
    factor: float | None = None
    exact: int | None = None
    drawn: int = 0

    @property
    def probability(self) -> float:
        return self.drawn / self.people

    @property
    def base_weight(self) -> float:
        return self.people / self.drawn


@dataclass(frozen=True)
class Allocation:
    strata: list[FrameStratum]

    @property
    def sizes(self) -> list[int]:
        return [stratum.drawn for stratum in self.strata]

    @property
    def size(self) -> int:
        return sum(self.sizes)

    @property
    def people(self) -> int:
        return sum(stratum.people for stratum in self.strata)

    @property
    def design_effect(self) -> float:
        """Return Kish's design effect of drawing the strata at unequal rates."""
        people, size = self.people, self.size
        shares = [stratum.people / people for stratum in self.strata]
        return sample_size.kish(shares, [drawn / size for drawn in self.sizes])

    @property
    def exposed(self) -> list[str]:
        """Return the strata whose probability so few tickets share that it points to a person."""
        sharing: Counter[float] = Counter()
        for stratum in self.strata:
            sharing[stratum.probability] += stratum.drawn
        return [each.label for each in self.strata if sharing[each.probability] < limits.CROWD]

    @property
    def stratum_numbers(self) -> list[int | None]:
        """Return the number that each stratum's tickets carry, or None where there is one stratum.

        A number must point to a person no more than the probability does. So strata of too few
        tickets share theirs with others of the same probability, until there are enough.
        """
        if len(self.strata) == 1:
            return [None]
        sizes, alike = self.sizes, defaultdict(list)
        for place in sorted(range(len(sizes)), key=sizes.__getitem__):
            alike[self.strata[place].probability].append(place)
        numbers: list[int | None] = [place + 1 for place in range(len(sizes))]
        for places in alike.values():
            pool: list[int] = []
            for place in places:
                if min(sizes[place], sum(sizes[each] for each in pool)) < limits.CROWD:
                    pool.append(place)
            for place in pool:
                numbers[place] = min(pool) + 1
        return numbers


def allocate(strata: Sequence[FrameStratum], total: int) -> Allocation:
    """Share `total` among strata: exact sizes first, and the rest in proportion to people × factor.

    Each stratum gives at least one person, and at most all that it has.
    """
    _check(strata, total)
    free = [stratum for stratum in strata if not stratum.exact]
    left = total - sum(stratum.exact or 0 for stratum in strata)
    shared = iter(_whole_numbers(_ideal_sizes(free, left)) if free else [])
    return Allocation(
        [
            FrameStratum(s.label, s.people, s.factor, s.exact, s.exact or next(shared))
            for s in strata
        ]
    )


def _check(strata: Sequence[FrameStratum], total: int) -> None:
    for each in strata:
        if each.exact and each.factor:
            raise InputError(f"Give {quoted(each.label)} a factor or an exact size, not both.")
        if each.exact and each.exact > each.people:
            raise InputError(
                f"The frame has {each.people:,} in {quoted(each.label)}, so {each.exact:,}"
                " cannot be drawn there."
            )
    least = sum(each.exact or 1 for each in strata)
    most = sum(each.exact or each.people for each in strata)
    given = " with these exact sizes" if any(each.exact for each in strata) else ""
    if total < least:
        raise InputError(f"Draw at least {least:,} people{given}, so that no stratum is left out.")
    if total > most:
        raise InputError(f"At most {most:,} people can be drawn from this frame{given}.")


def _ideal_sizes(strata: Sequence[FrameStratum], total: int) -> list[Fraction]:
    """Return each stratum's share of `total` as a fraction, which every machine rounds alike."""
    pulls = [(each.people * Fraction(str(each.factor or 1)), each.people) for each in strata]

    def at(rate: Fraction) -> list[Fraction]:
        return [min(max(rate * pull, Fraction(1)), Fraction(people)) for pull, people in pulls]

    # The sum is linear in the rate between the rates at which some stratum meets a bound.
    bends = sorted({bound / pull for pull, people in pulls for bound in (1, people)})
    place = bisect_left(bends, Fraction(total), key=lambda rate: sum(at(rate), Fraction(0)))
    if place == 0:
        return at(bends[0])
    low, high = bends[place - 1 : place + 1]
    below, above = sum(at(low)), sum(at(high))
    return at(low + (high - low) * (total - below) / (above - below))


def _whole_numbers(ideal: list[Fraction]) -> list[int]:
    """Round by largest remainders, with ties going to the earlier stratum."""
    sizes = list(map(floor, ideal))
    by_remainder = sorted(range(len(ideal)), key=lambda place: sizes[place] - ideal[place])
    for place in by_remainder[: int(sum(ideal)) - sum(sizes)]:
        sizes[place] += 1
    return sizes
