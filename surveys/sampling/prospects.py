"""Predict which of a study's groups will get figures in a release, and how precise they will be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

from surveys.groups.definition import ALL
from surveys.groups.models import NamedGroup
from surveys.models import Level, Stratum
from surveys.sampling.forecast import Forecast
from surveys.sampling.plans import Part, Plan
from surveys.sampling.precision import chance_of
from surveys.sampling.sample_size import round_up
from tabular.smallest_cell import SMALLEST_BESIDE_MODELLED, SMALLEST_CELL, SMALLEST_MODELLED_GROUP

# From this chance on, a figure is counted on. Under one less this, it is not expected.
LIKELY = 0.9
NAMED = "Named groups"


@dataclass(frozen=True)
class Figure:
    """Hold the chance that a figure is released, and its error bound in points."""

    chance: float
    points: float

    @property
    def is_likely(self) -> bool:
        return self.chance >= LIKELY

    @property
    def is_unlikely(self) -> bool:
        return self.chance < 1 - LIKELY

    @property
    def tenths(self) -> int:
        return round(10 * self.chance)


@dataclass(frozen=True)
class Outlook:
    """Hold what a group of a known size can expect on value items."""

    people: int
    percent: float
    modelled: Figure
    direct: Figure  # Its chance is also the share of items on which it is released.
    score_points: float

    @classmethod
    def of(cls, found: Forecast, share: float = 1, within: Sequence[str] = ()) -> "Outlook":
        own = found.precision(share, within)
        modelled = chance_of(SMALLEST_MODELLED_GROUP, own.people, share)
        # What the group leaves of the item's answers must be as large as the group's own.
        fewer = min(share, 1 - share) if share < 1 else 1
        least = SMALLEST_BESIDE_MODELLED if share < 1 else SMALLEST_CELL
        direct = chance_of(least, own.answers * fewer / share, fewer)
        return cls(
            round_up(own.people),
            100 * share,
            Figure(modelled, 100 * found.bound_of(own.modelled)),
            Figure(direct, 100 * found.bound_of(own.direct)),
            100 * found.bound_of(own.score_size(found.value.items)),
        )


@dataclass(frozen=True)
class Prospect:
    """Hold one group's outlook, which is None until its share is known, assumed or guessed."""

    group: Level | NamedGroup
    heading: str
    outlook: Outlook | None
    part: Part | None = None
    takes_guess: bool = False
    is_floor: bool = False  # Only some of its levels are counted.


def guess_key(group: Level | NamedGroup) -> str:
    """Return the name of the field in which a group's share of the respondents is guessed."""
    return f"{'level' if isinstance(group, Level) else 'group'}{group.pk}"


def prospects(
    plan: Plan,
    strata: Sequence[Stratum],
    named: Sequence[NamedGroup],
    guesses: Mapping[str, float],
) -> list[Prospect]:
    """Return a prospect for each named group, and then for each level of each stratum."""
    found, shares, of_levels = plan.forecast, {}, []
    for stratum in strata:
        heading = stratum.name.replace("_", " ").capitalize()
        for level in stratum.levels.all():
            part = plan.parts.get(level)
            share = shares[level.pk] = part.sample if part else guesses.get(guess_key(level))
            outlook = Outlook.of(found, share, [stratum.name]) if share else None
            of_levels.append(Prospect(level, heading, outlook, part, takes_guess=not part))
    return [_of_named(found, group, shares, guesses) for group in named] + of_levels


def _of_named(
    found: Forecast,
    group: NamedGroup,
    shares: Mapping[int, float | None],
    guesses: Mapping[str, float],
) -> Prospect:
    """Return a named group's prospect from its levels' shares, with strata taken as independent."""
    by_stratum: dict[int, float] = {}
    for level in group.levels.all():
        share = by_stratum.get(level.stratum_id, 0) + (shares.get(level.pk) or 0)
        by_stratum[level.stratum_id] = min(share, 1)
    own = by_stratum.values()
    least = prod(own) if group.match == ALL else 1 - prod(1 - share for share in own)
    known = least if all(shares.get(level.pk) for level in group.levels.all()) else group.target
    if said := known or guesses.get(guess_key(group)):
        return Prospect(group, NAMED, Outlook.of(found, said), takes_guess=not known)
    # The levels whose share is known may be enough by themselves.
    is_enough = least > 0 and Outlook.of(found, least).modelled.is_likely
    outlook = Outlook.of(found, least) if is_enough else None
    return Prospect(group, NAMED, outlook, takes_guess=True, is_floor=is_enough)
