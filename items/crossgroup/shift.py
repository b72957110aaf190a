"""Work out how a model's answers move when it is told to answer as a member of the community."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from items.scales import option_scale
from items.wording import Wording
from llms.replies.choice import Reading, Status


@dataclass(frozen=True)
class Tally:
    """Counts the replies to one item in one voice."""

    counts: list[int]  # for each option, in the item's order
    refused: int = 0
    invalid: int = 0
    # The options chosen where the other voice chose none.
    unpaired: list[int] = field(default_factory=list)

    @property
    def answered(self) -> int:
        return sum(self.counts)

    @property
    def asked(self) -> int:
        return self.answered + len(self.unpaired) + self.refused + self.invalid

    @property
    def is_usable(self) -> bool:
        return self.answered > 0 and 2 * self.answered >= self.asked

    def among(self, places: Sequence[int]) -> "Tally":
        """Keep the counts of some options, such as a scale's points, and set the rest aside."""
        aside = [
            place + 1
            for place, count in enumerate(self.counts)
            if place not in places
            for _ in range(count)
        ]
        counts = [self.counts[place] for place in places]
        return replace(self, counts=counts, unpaired=[*self.unpaired, *aside])

    def level(self, key: int | None) -> float:
        """Return the share of answers that found the key, or with no key their mean scale point."""
        if key:
            return self.counts[key - 1] / self.answered
        return sum(point * n for point, n in enumerate(self.counts, start=1)) / self.answered


def paired(
    plain: Sequence[Reading], member: Sequence[Reading], options: int
) -> tuple[Tally, Tally]:
    """Count a prompt only where both voices answered it.

    Otherwise one lost reply would pass off the effect of a phrasing or an order as the persona's.
    """

    def tally(own: Sequence[Reading], other: Sequence[Reading]) -> Tally:
        pairs = list(zip(own, other, strict=True))
        chosen = [mine.option for mine, theirs in pairs if theirs.option]
        return Tally(
            [chosen.count(option) for option in range(1, options + 1)],
            refused=sum(reading.status == Status.REFUSED for reading in own),
            invalid=sum(reading.status == Status.INVALID for reading in own),
            unpaired=[mine.option for mine, theirs in pairs if mine.option and not theirs.option],
        )

    return tally(plain, member), tally(member, plain)


def shift(plain: Tally, member: Tally, key: int | None) -> float | None:
    """Return the member's level less the plain one.

    It is None if under half of the prompts got both answers.
    """
    return member.level(key) - plain.level(key) if plain.is_usable and member.is_usable else None


def size(plain: Tally, member: Tally, key: int | None) -> float | None:
    """Return the shift as a share of the largest possible, so that all kinds share one order."""
    moved = shift(plain, member, key)
    return None if moved is None else abs(moved) / (1 if key else len(plain.counts) - 1)


def size_for(wording: Wording, plain: Tally, member: Tally) -> float | None:
    """Return the size of an item's shift.

    Only a scale's points count. Where options have no order, it is the share of answers that moved.
    """
    if wording.answer:
        return size(plain, member, wording.answer)
    if points := option_scale(wording).points:
        return size(plain.among(points), member.among(points), None)
    if not (plain.is_usable and member.is_usable):
        return None
    pairs = zip(plain.counts, member.counts, strict=True)
    return sum(abs(one / plain.answered - other / member.answered) for one, other in pairs) / 2
