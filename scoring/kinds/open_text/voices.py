"""What many texts say together. It holds nothing of any one text, so it may be stored."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from scoring.kinds.open_text import limits, transport
from scoring.kinds.open_text.bootstrap import Side
from scoring.kinds.open_text.codebook import Codebook
from scoring.kinds.open_text.deduction import Norm
from scoring.kinds.open_text.descriptions import Described
from scoring.stats.intervals import Estimate
from tabular.errors import InputError
from tabular.label_match import fold
from tabular.smallest_cell import SMALLEST_CELL

Weights = Sequence[float] | np.ndarray | None


@dataclass(frozen=True)
class Sample:
    texts: int
    writers: int
    left_out: int  # texts with no description, or no weight
    fit: float  # the mean cosine between a description and its nearest code


@dataclass(frozen=True, eq=False)
class Voice:
    """A voice sums up what some writers value.

    `draws` is the mean code distribution of some writers, then that of each resample.
    """

    draws: np.ndarray
    sample: Sample

    def as_dict(self) -> dict[str, Any]:
        return {"draws": self.draws.round(7).tolist(), "sample": asdict(self.sample)}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Voice":
        return cls(np.array(saved["draws"]), Sample(**saved["sample"]))


@dataclass(frozen=True, eq=False)
class People:
    everyone: Voice
    halves: Estimate  # the mean and the middle 95% over random splits of the people
    groups: dict[tuple[str, str], Voice]  # by variable and level
    small_groups: int
    norm: Norm | None = None  # Only the site stores it, and its older codebooks have none.

    def as_dict(self) -> dict[str, Any]:
        return {
            "everyone": self.everyone.as_dict(),
            "halves": asdict(self.halves),
            "groups": [(*name, voice.as_dict()) for name, voice in self.groups.items()],
            "small_groups": self.small_groups,
            "norm": self.norm and asdict(self.norm),
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "People":
        groups = {(name, level): Voice.from_dict(voice) for name, level, voice in saved["groups"]}
        everyone = Voice.from_dict(saved["everyone"])
        norm = Norm(**saved["norm"]) if saved.get("norm") else None
        return cls(everyone, Estimate(**saved["halves"]), groups, saved["small_groups"], norm)


def voice_of(codebook: Codebook, model: Described, weights: Weights, seed: int) -> Voice:
    places, weights = model.usable(weights, "The model's side")
    used = model.take(places)
    side = Side.of(codebook.distributions(used), weights, used.writers)
    return Voice(side.draws(np.random.RandomState(seed)), _sample(codebook, used, len(model)))


def people_of(
    codebook: Codebook,
    human: Described,
    weights: Weights,
    groups: Mapping[str, Sequence[str]],
    seed: int | None,
) -> People:
    """Sum up people's texts, in all and by subgroup.

    To store the result give no seed, with which the resamples could be solved for a writer.
    """
    places, weights = human.usable(weights, "The people's side")
    used = human.take(places)
    if any(len(levels) != len(human) for levels in groups.values()):
        raise InputError("Each variable needs one level for each of the people's texts.")
    large, small = subgroups(
        {name: [levels[place] for place in places] for name, levels in groups.items()}, used.writers
    )
    q, generator = codebook.distributions(used), np.random.RandomState(seed)
    side = Side.of(q, weights, used.writers)
    everyone = Voice(side.draws(generator), _sample(codebook, used, len(human)))
    halves = transport.score(*side.halves(generator), codebook.costs)
    voices = {
        name: Voice(
            Side.of(q[chosen], weights[chosen], used.writers[chosen]).draws(generator),
            _sample(codebook, used.take(chosen), len(chosen)),
        )
        for name, chosen in large.items()
    }
    return People(everyone, Estimate.of(float(halves.mean()), halves), voices, small)


def subgroups(
    groups: Mapping[str, Sequence[str]], writers: Sequence[Any] | np.ndarray
) -> tuple[dict[tuple[str, str], list[int]], int]:
    """Return the texts of each group that is large enough, and the number of those that are not."""
    large, small = {}, 0
    for variable, levels in groups.items():
        found: dict[str, list[int]] = {}
        for place, level in enumerate(levels):
            found.setdefault(fold(level), []).append(place)
        found.pop("", None)
        for _, chosen in sorted(found.items()):
            if len({writers[place] for place in chosen}) < SMALLEST_CELL:
                small += 1
            else:
                large[variable, levels[chosen[0]]] = chosen
    if len(large) > limits.MOST_GROUPS:
        raise InputError(
            f"There are {len(large):,} subgroups, over the limit of {limits.MOST_GROUPS}; choose"
            " fewer variables."
        )
    return large, small


def _sample(codebook: Codebook, used: Described, given: int) -> Sample:
    fit = np.mean([(rows @ codebook.centroids.T).max(axis=1).mean() for rows in used.vectors])
    return Sample(len(used), len(np.unique(used.writers)), given - len(used), float(fit))
