"""Fit the Rasch model, which puts people who saw different items on one scale."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

NODES = np.linspace(-4, 4, 41)  # in standard deviations of ability
# A weak prior, in logits, keeps finite the difficulty of an item that everyone got right.
DIFFICULTY_SPREAD = 3
SPREAD_LIMITS = (0.05, 5)
TOLERANCE = 1e-3
MOST_ROUNDS = 200


@dataclass(frozen=True)
class Scores:
    """Scores say who got what right. `person`, `item` and `right` have an entry per answer."""

    person: np.ndarray
    item: np.ndarray
    right: np.ndarray
    people: int
    items: int

    def by_person(self, values: np.ndarray | None = None) -> np.ndarray:
        """Sum a value per answer over each person, or count the answers."""
        return np.bincount(self.person, values, self.people)

    def by_item(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.item, values, self.items)

    @property
    def is_complete(self) -> bool:
        """Say whether everyone who answered at all answered the same items."""
        everything = np.count_nonzero(self.by_person()) * np.count_nonzero(self.by_item())
        return bool(len(self.right) == everything)


@dataclass(frozen=True)
class Rasch:
    """This is a fitted Rasch model.

    `difficulty` and `spread` are in logits. `posterior` is people × `NODES`.
    """

    difficulty: np.ndarray
    spread: float
    posterior: np.ndarray

    @property
    def ability(self) -> np.ndarray:
        """Return each person's expected ability a posteriori, in standard deviations."""
        return self.posterior @ NODES

    def rest_ability(self, scores: Scores) -> np.ndarray:
        """Return, for each answer, its person's ability by all their other answers."""
        odds = np.exp(self.spread * NODES[:, None] - self.difficulty)
        # One over each answer's likelihood: the items' wrong answers, then their right ones.
        undo = np.hstack([1 + odds, 1 + 1 / odds])
        column = scores.item + scores.items * scores.right
        mass, moment = np.zeros((2, len(column)))
        for node, belief, factor in zip(NODES, self.posterior.T, undo, strict=True):
            without = belief[scores.person] * factor[column]
            mass += without
            moment += node * without
        return moment / mass


def fit(scores: Scores) -> Rasch:
    """Fit the model by marginal maximum likelihood, with the EM algorithm.

    Everybody's ability has the same normal prior. A prior for each group would pull two people with
    the same answers apart, and matching on that would pass a gap in ability off as a fault of the
    items.
    """
    places = (scores.person, scores.item)
    asked = sparse.csr_array((np.ones(len(scores.right)), places), (scores.people, scores.items))
    totals, rights = scores.by_person(scores.right), scores.by_item(scores.right)
    difficulty = np.log((scores.by_item() - rights + 0.5) / (rights + 0.5))
    present, spread, precision = scores.by_person() > 0, 1.0, DIFFICULTY_SPREAD**-2
    for _ in range(MOST_ROUNDS):
        logit = spread * NODES - difficulty[:, None]
        likelihood = np.outer(totals, spread * NODES) - asked @ np.logaddexp(0, logit)
        posterior = softmax(likelihood - NODES**2 / 2, axis=1)
        people, chance = asked.T @ posterior, expit(logit)
        slope = (people * chance).sum(1) - rights - precision * difficulty
        step = np.clip(slope / ((people * chance * (1 - chance)).sum(1) + precision), -1, 1)
        # Moving the scale to the sample's own mean saves EM most of its rounds.
        everyone = posterior[present].mean(0)
        mean = everyone @ NODES
        step -= spread * mean
        before = spread
        spread = float(np.clip(spread * np.sqrt(everyone @ (NODES - mean) ** 2), *SPREAD_LIMITS))
        difficulty = difficulty + step
        if max(np.abs(step).max(), abs(spread - before)) < TOLERANCE:
            break
    return Rasch(difficulty - step, before, posterior)
