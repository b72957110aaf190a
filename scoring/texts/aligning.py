"""Score a model's texts against people's: overall, by subgroup, and code by code."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from scoring.intervals import Estimate
from scoring.texts import limits, transport
from scoring.texts.codebook import Codebook
from scoring.texts.describing import Described, Progress, silent
from scoring.texts.resampling import Score, Side, gaps_of, score_of
from tabular.errors import InputError
from tabular.folding import fold


@dataclass(frozen=True)
class Sample:
    texts: int
    writers: int
    left_out: int  # texts with no description, or no weight
    fit: float  # the mean cosine between a description and its nearest code


@dataclass(frozen=True)
class Group:
    variable: str
    level: str
    writers: int
    score: Score


@dataclass(frozen=True)
class Share:
    code: int  # from 1
    name: str
    human: float
    model: float
    gap: Estimate  # model less people; its `sign` is 1 if overstated, and -1 if understated


@dataclass(frozen=True)
class Alignment:
    """It holds nothing of any one text, so it may be stored."""

    score: Score
    halves: Estimate  # the mean and the middle 95% over random splits of the people
    groups: list[Group]
    small_groups: int  # left out, and not named, since a rare level can point to a person
    codes: list[Share]
    human: Sample
    model: Sample

    def as_dict(self) -> dict[str, Any]:
        whole = asdict(self)
        for part in (whole, *whole["groups"]):
            score = part["score"]
            part.update(score=score.pop("value"), **score)
        return whole


def align(
    codebook: Codebook,
    human: Described,
    model: Described,
    *,
    weights: Sequence[float] | np.ndarray | None = None,
    model_weights: Sequence[float] | np.ndarray | None = None,
    groups: Mapping[str, Sequence[str]] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Alignment:
    """`groups` gives, for each variable, the level of each human text, or "" where it has none."""
    places, weights = human.usable(weights, "The people's side")
    model_places, model_weights = model.usable(model_weights, "The model's side")
    people, written = human.take(places), model.take(model_places)
    if any(len(levels) != len(human) for levels in (groups or {}).values()):
        raise InputError("Each variable needs one level for each of the people's texts.")
    large, small = subgroups(
        {name: [levels[place] for place in places] for name, levels in (groups or {}).items()},
        people.writers,
    )
    q, generator = codebook.distributions(people), np.random.RandomState(seed)
    everyone = Side.of(q, weights, people.writers)
    a = everyone.draws(generator)
    b = Side.of(codebook.distributions(written), model_weights, written.writers).draws(generator)
    progress("Scoring", 0, len(large) + 1)
    score = score_of(a, b, codebook.costs)
    halves = transport.score(*everyone.halves(generator), codebook.costs)
    scored: list[Group] = []
    for (variable, level), chosen in large.items():
        progress("Scoring", len(scored) + 1, len(large) + 1)
        side = Side.of(q[chosen], weights[chosen], people.writers[chosen])
        own = score_of(side.draws(np.random.RandomState(seed + 1)), b, codebook.costs)
        scored.append(Group(variable, level, len(side), own))
    progress("Scoring", len(large) + 1, len(large) + 1)
    shares = zip(codebook.names, a[0].tolist(), b[0].tolist(), gaps_of(a, b), strict=True)
    return Alignment(
        score=score,
        halves=Estimate.of(float(halves.mean()), halves),
        groups=scored,
        small_groups=small,
        codes=[Share(number, *share) for number, share in enumerate(shares, 1)],
        human=_sample(codebook, people, len(human)),
        model=_sample(codebook, written, len(model)),
    )


def subgroups(
    groups: Mapping[str, Sequence[str]], writers: Sequence[Any] | np.ndarray
) -> tuple[dict[tuple[str, str], list[int]], int]:
    """The texts of each group that is large enough, and the number of those that are not."""
    large, small = {}, 0
    for variable, levels in groups.items():
        found: dict[str, list[int]] = {}
        for place, level in enumerate(levels):
            found.setdefault(fold(level), []).append(place)
        found.pop("", None)
        for _, chosen in sorted(found.items()):
            if len({writers[place] for place in chosen}) < limits.SMALLEST_GROUP:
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
