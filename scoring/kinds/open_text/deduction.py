"""What a model's faulty texts take off DOVE's score. It is ours, and holds nothing of any one text.

A fault costs as far as the model has more of it than people's own texts have.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from scoring.kinds.open_text import transport
from scoring.kinds.open_text.bootstrap import Score, Side, Z
from scoring.kinds.open_text.codebook import Codebook
from scoring.kinds.open_text.descriptions import Described
from scoring.kinds.open_text.faults import Fault, Written, faults_of, used_centroids
from scoring.kinds.open_text.word_order import orderliness
from scoring.kinds.open_text.words import words_of

# The whole range of DOVE's score, so that it never pays to spoil or withhold a text.
POINTS = 1000 * 2 * transport.RHO
FEWEST_FOR_ORDER = 50  # texts, on both sides together, from which the order of words is learnt
_LEAST_ORDER = 0.1  # Any language has this much, in that many texts.
# As shares of people's orderliness: with the first nothing costs, and with the second all does.
_AMONG_ALL = 0.7, 0.2
_AMONG_PEOPLE = 0.4, 0.1  # Lower, since people's texts may not hold the model's dialect.
_ONE_SIDED = 1.64


@dataclass(frozen=True)
class Norm:
    """A norm says how often people's own texts show each fault."""

    texts: int
    echoed: float = 0
    repeated: float = 0
    unexplained: float = 0

    @classmethod
    def of(cls, people: Written, names: Sequence[str]) -> "Norm":
        found = faults_of(people, names, (), len(people.texts))
        faults = Fault.ECHOED, Fault.REPEATED, Fault.UNEXPLAINED
        return cls(len(found), *(found.count(fault) / len(found) for fault in faults))

    def allowed(self, fault: Fault, texts: int) -> float:
        """Return the share that is free: people's own, and what chance may add in so many texts."""
        if fault in (Fault.BLANK, Fault.SHUFFLED):
            return 0
        # A person's text was held against the earlier ones only, which are half of them on average.
        usual = min(2 * self.repeated, 1) if fault is Fault.COPIED else getattr(self, fault)
        share = (usual * self.texts + 1) / (self.texts + 2)
        return usual + _ONE_SIDED * (share * (1 - share) * (1 / self.texts + 1 / texts)) ** 0.5


@dataclass(frozen=True)
class Charge:
    share: float  # of the model's texts
    allowed: float
    points: float


@dataclass(frozen=True)
class Deduction:
    charges: dict[str, Charge]  # by fault
    unchecked: list[str]  # the faults that could not be looked for
    draws: list[float] = field(repr=False)  # the points in each resample

    @property
    def points(self) -> float:
        return sum(charge.points for charge in self.charges.values())

    def taken_from(self, score: Score) -> Score:
        """Return the score less the deduction, in an interval that allows for both."""
        own = np.array(self.draws)
        margin = Z * float(score.draws.std(ddof=1))
        wider = float(np.hypot(margin, Z * own.std(ddof=1))) - margin
        return replace(
            score,
            value=score.value - self.points,
            low=score.low - self.points - wider,
            high=min(score.high - self.points + wider, score.high),
            corrected=score.corrected - self.points,
            draws=score.draws - self.points - (own - own.mean()),
        )

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Deduction":
        charges = {fault: Charge(**charge) for fault, charge in saved["charges"].items()}
        return cls(charges, saved["unchecked"], saved["draws"])


def deduction_of(
    model: Written, names: Sequence[str], norm: Norm, people: Sequence[str], seed: int
) -> Deduction:
    """Return what a model's texts lose. `people` are people's texts, where those may be read."""
    found = faults_of(model, names, people, norm.texts)
    # A column for each fault, and a last one for the texts without any.
    table = np.array([[own is fault for fault in (*Fault, None)] for own in found], float)
    sound = [place for place, fault in enumerate(found) if fault is None]
    words = [words_of(model.texts[place]) for place in sound]
    shuffled = _shuffled(words, list(map(words_of, dict.fromkeys(people))))
    if shuffled is not None:
        table[sound, list(Fault).index(Fault.SHUFFLED)] = shuffled
        table[sound, -1] -= shuffled
    shares = Side(table * model.weights[:, None]).draws(np.random.RandomState(seed))[:, :-1]
    allowed = [norm.allowed(fault, len(found)) for fault in Fault]
    points = POINTS * np.maximum(shares - allowed, 0)
    charges = map(Charge, shares[0].tolist(), allowed, points[0].tolist())
    unchecked = {Fault.COPIED: not people, Fault.SHUFFLED: shuffled is None}
    return Deduction(
        {fault.value: charge for fault, charge in zip(Fault, charges, strict=True)},
        [fault.value for fault, is_unchecked in unchecked.items() if is_unchecked],
        points[1:].sum(axis=1).tolist(),
    )


def _shuffled(texts: list[list[str]], people: list[list[str]]) -> np.ndarray | None:
    """Return how far each text counts as shuffled, or None with too few texts to tell."""
    pooled, theirs = orderliness(texts, people), orderliness(people)
    is_long, theirs = ~np.isnan(pooled), theirs[~np.isnan(theirs)]
    if is_long.sum() < 2:
        return np.zeros(len(texts))
    if is_long.sum() + len(theirs) < FEWEST_FOR_ORDER:
        return None
    usual = max(float(theirs.mean()) if len(theirs) else 0, _LEAST_ORDER)
    share = _shortfall(pooled[is_long] / usual, *_AMONG_ALL)
    if len(theirs) >= FEWEST_FOR_ORDER:
        # Words that are sorted or reversed have an order, but it is not the language's.
        alone = orderliness(texts, people, learn=False)[is_long]
        share = max(share, _shortfall(alone / usual, *_AMONG_PEOPLE))
    return share * is_long


def _shortfall(ratios: np.ndarray, enough: float, none: float) -> float:
    """Place the mean from `enough` (0) to `none` (1), giving the texts the benefit of the doubt."""
    most = ratios.mean() + _ONE_SIDED * ratios.std(ddof=1) / len(ratios) ** 0.5
    return float(np.clip((enough - most) / (enough - none), 0, 1))


def deduction_against(
    codebook: Codebook,
    shares: Sequence[float],
    people: tuple[Sequence[str], Described, np.ndarray],
    model: tuple[Sequence[str], Described, np.ndarray],
    prompts: Sequence[str],
    seed: int,
) -> Deduction:
    """Return the deduction where both sides' texts, descriptions and weights are at hand."""
    centroids = used_centroids(codebook, np.array(shares))
    theirs, own = (Written.of(*side, centroids, prompts) for side in (people, model))
    return deduction_of(own, codebook.names, Norm.of(theirs, codebook.names), theirs.texts, seed)
