"""Work out the effective size that an error bound takes, and what oversampling adds to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, prod
from statistics import NormalDist

from surveys.sampling.error_bound import error_bound as bound_at


@dataclass(frozen=True)
class Group:
    """A group is a part of the population.

    It is recruited at `factor` times the usual rate, or to its own `bound`.
    """

    share: float
    factor: float = 1
    bound: float | None = None


@dataclass(frozen=True)
class Mix:
    """Hold each stratum's shares of the sample, and the design effect of recruiting so."""

    effective: int  # for each item, which groups' own bounds can raise
    shares: dict[str, list[float]]
    effects: dict[str, float]

    @property
    def effect(self) -> float:
        return prod(self.effects.values())


def error_bound(effective: float, confidence: float = 0.95) -> float:
    """Return the error bound of an effective size at any level of confidence."""
    return bound_at(effective, z=NormalDist().inv_cdf((1 + confidence) / 2))


def effective_size(bound: float, confidence: float) -> int:
    """Return the least n whose `error_bound` is within `bound`."""
    return round_up((error_bound(1, confidence) / bound) ** 2)


def kish(population: Sequence[float], sample: Sequence[float]) -> float:
    """Return Kish's design effect for weights of population share over sample share.

    For these weights, n·Σw² / (Σw)² comes to Σ P² / s.
    """
    return sum(share**2 / taken for share, taken in zip(population, sample, strict=True))


def mix_for(wanted: int, strata: Mapping[str, Sequence[Group]], confidence: float) -> Mix:
    """Share the sample among groups, so that items get the `wanted` effective size at least cost.

    Each stratum's groups must make up the whole population. Strata are taken to be independent, so
    their design effects multiply. One stratum's effect then falls alike on all groups of another,
    and each stratum's mix can be found on its own.
    """
    effective, shares, effects = wanted, {}, {}
    for name, groups in strata.items():
        needs = [effective_size(g.bound, confidence) if g.bound else 0 for g in groups]
        counts = _counts(groups, needs, wanted)
        shares[name] = [count / sum(counts) for count in counts]
        effects[name] = kish([group.share for group in groups], shares[name])
        if any(needs):
            # Where every group has a bound of its own, they can ask for more than the whole does.
            effective = max(effective, round_up(sum(counts) / effects[name]))
    return Mix(effective, shares, effects)


def _counts(groups: Sequence[Group], needs: Sequence[int], wanted: int) -> list[float]:
    """Return answers by group, at the lowest common rate that gives the wanted effective size."""

    def at(rate: float) -> list[float]:
        return [max(need, rate * g.factor * g.share) for g, need in zip(groups, needs, strict=True)]

    if not any(needs):  # Every rate gives the same mix.
        return at(1)
    shares = [group.share for group in groups]
    low, high = 0.0, wanted / min(group.factor for group in groups)
    for _ in range(60):
        middle = (low + high) / 2
        # Given counts for sample shares, Kish's sum is one over the effective size.
        low, high = (middle, high) if kish(shares, at(middle)) * wanted > 1 else (low, middle)
    return at(high)


def round_up(number: float) -> int:
    """Round up, but not what floating point has put a hair over, such as 400 × 1.1."""
    return ceil(round(number, 6))
