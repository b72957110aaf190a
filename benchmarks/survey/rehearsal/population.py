"""Simulate a community whose true shares are known. Every number here is an assumption.

A person has eight traits, a knowledge ability and a liking for a scale's ends. Each level of each
stratum shifts the traits, and so does the event at which someone was recruited. An answer to a
value item is an ordered probit of the traits, of shifts that are peculiar to that item and the
person's levels, and of noise. Who turns up depends on the strata alone, so weights can undo it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from benchmarks.survey.arrivals import EVENT_SIZE, TARGETS, Arrivals
from benchmarks.survey.study import PRESET
from surveys.groups.definition import Definition

# The traits' relative strengths, and the part of a value item's variance that they explain.
STRENGTHS = 0.85 ** np.arange(8)
EXPLAINED = (0.05, 0.45)
# Standard deviations: of a level's and an event's shift of a trait, of a level's shift of one item,
# and of the logarithm of how widely a person spaces the scale's points.
OF_LEVEL, OF_EVENT, PECULIAR, OF_STYLE = 0.2, 0.1, 0.03, 0.25
CUTS = np.array([-1.1, -0.35, 0.25, 1.05])
# Each stratum is left blank by this share of people.
BLANK = 0.02
# The shares of the strata that have no targets, and of the three genders that have none.
UNTARGETED = {
    "diaspora": [0.76, 0.09, 0.08, 0.07],
    "faith": [0.70, 0.03, 0.01, 0.04, 0.22],
    "carceral_history": [0.75, 0.15, 0.10],
    "sexual_orientation": [0.86, 0.025, 0.022, 0.055, 0.015, 0.013, 0.010],
}
OTHER_GENDERS = [0.010, 0.010, 0.012]
LEVELS = {stratum.name: list(stratum.levels) for stratum in PRESET.strata}
CELLS = [(name, label) for name, labels in LEVELS.items() for label in labels]
ITEMS_AT_ONCE = 100


@dataclass(frozen=True)
class People:
    """Hold people as they arrive. Their `weights` make them the population."""

    has_level: np.ndarray  # people × CELLS
    is_blank: np.ndarray  # people × strata
    own_traits: np.ndarray  # what their levels do not explain; the last is ability
    spacing: np.ndarray
    weights: np.ndarray

    @classmethod
    def draw(cls, count: int, seed: int) -> "People":
        rng, arrivals = (
            np.random.default_rng([seed, 1]),
            Arrivals.draw(count, most_blocks=1, seed=seed),
        )
        codes = dict(zip(TARGETS, arrivals.levels, strict=True))
        other = rng.choice(4, count, p=[1 - sum(OTHER_GENDERS), *OTHER_GENDERS])
        codes["gender"] = np.where(other, other + 1, codes["gender"])
        codes |= {name: rng.choice(len(p), count, p=p) for name, p in UNTARGETED.items()}
        has_level = np.hstack([np.eye(len(each))[codes[name]] for name, each in LEVELS.items()])
        own, of_event = rng.normal(size=(2, count, len(STRENGTHS) + 1))
        if (weights := arrivals.final_weights(count)) is None:
            raise RuntimeError(f"{count} people are too few to meet the targets.")
        return cls(
            has_level,
            rng.random((count, len(LEVELS))) < BLANK,
            own + OF_EVENT * of_event[np.arange(count) // EVENT_SIZE],
            np.exp(OF_STYLE * rng.normal(size=count)),
            weights,
        )

    @property
    def design_effect(self) -> float:
        return float((self.weights**2).mean() / self.weights.mean() ** 2)

    def levels_of(self, person: int) -> dict[str, str]:
        return dict(CELLS[cell] for cell in np.flatnonzero(self.has_level[person]))

    def demographics(self, person: int) -> dict[str, str]:
        """Return the levels that a person discloses."""
        levels = zip(self.levels_of(person).items(), self.is_blank[person], strict=True)
        return dict(level for level, is_blank in levels if not is_blank)

    def groups(
        self, named: list[Definition], *, as_disclosed: bool = False
    ) -> dict[tuple[str, str], np.ndarray]:
        """Return who belongs to each level and each named group, in truth or by what they say."""
        read = self.demographics if as_disclosed else self.levels_of
        everyone = [read(person) for person in range(len(self.weights))]
        found = {(name, label): [p.get(name) == label for p in everyone] for name, label in CELLS}
        found |= {(g.name, g.name): [bool(g.includes(p)) for p in everyone] for g in named}
        return {key: np.array(members) for key, members in found.items()}


class Opinions:
    """Hold how people come to their answers. Items are numbered from 0, value items first.

    `uneven` is the standard deviation, between items, of the logarithm of a point's width. At 0,
    items differ only in their leaning, which makes their shares unusually easy to model.
    """

    def __init__(self, *, values: int, knowledge: int, seed: int, uneven: float = 0) -> None:
        rng, traits = np.random.default_rng([seed, 2]), len(STRENGTHS)
        self.values = values
        self.shifts = OF_LEVEL * rng.normal(size=(len(CELLS), traits + 1))
        schooling = [CELLS.index(("education", label)) for label in LEVELS["education"]]
        self.shifts[schooling, -1] = np.linspace(-0.6, 0.6, len(schooling))
        directions = STRENGTHS * rng.normal(size=(values, traits))
        explained = rng.uniform(*EXPLAINED, values)
        lengths = np.sqrt(explained) / np.linalg.norm(directions, axis=1)
        self.loadings, self.noise = directions * lengths[:, None], np.sqrt(1 - explained)
        self.leanings = 0.6 * rng.normal(size=values)
        self.peculiar = PECULIAR * rng.normal(size=(len(CELLS), values))
        self.difficulty = rng.normal(size=knowledge)
        self.discrimination = rng.uniform(0.4, 1.0, knowledge)
        widths = np.diff(CUTS) * np.exp(uneven * rng.normal(size=(values, len(CUTS) - 1)))
        cuts = np.cumsum(np.insert(widths, 0, 0, axis=1), axis=1)
        self.cuts = cuts - cuts.mean(axis=1, keepdims=True) + CUTS.mean()

    def stances(
        self, people: People, who: np.ndarray, items: slice, rng: np.random.Generator
    ) -> np.ndarray:
        """Draw where each of `who` stands on each of some value items."""
        expected = self._by_levels(people.has_level[who], items)
        expected += people.own_traits[who, :-1] @ self.loadings[items].T
        return expected + self.noise[items] * rng.normal(size=expected.shape)

    def options(self, stances: np.ndarray, spacing: np.ndarray, items: slice) -> np.ndarray:
        """Return the points of the scale, from 1, for stances of people × items."""
        return 1 + ((stances / spacing[:, None])[..., None] > self.cuts[items]).sum(axis=-1)

    def is_right(self, people: People, person: int, rng: np.random.Generator) -> np.ndarray:
        """Draw whether someone knows or guesses the key of each knowledge item."""
        ability = people.own_traits[person, -1] + people.has_level[person] @ self.shifts[:, -1]
        knows = ndtr(self.discrimination * (ability - self.difficulty))
        return rng.random(len(knows)) < knows + (1 - knows) / 4

    def true_shares(self, people: People, members: np.ndarray) -> np.ndarray:
        """Return groups × value items × options, for `members` of groups × people.

        Own traits and noise are normal, so they are integrated out, and only levels are averaged.
        """
        weights = members * people.weights
        weights /= weights.sum(axis=1, keepdims=True)
        spread = np.sqrt(1 + OF_EVENT**2 * (self.loadings**2).sum(axis=1))
        below = np.empty((len(members), self.values, len(CUTS)))
        for start in range(0, self.values, ITEMS_AT_ONCE):
            items = slice(start, start + ITEMS_AT_ONCE)
            expected = self._by_levels(people.has_level, items)
            for place, cut in enumerate(self.cuts[items].T):
                gaps = cut * people.spacing[:, None] - expected
                below[:, items, place] = weights @ ndtr(gaps / spread[items])
        return np.diff(below, prepend=0, append=1)

    def _by_levels(self, has_level: np.ndarray, items: slice) -> np.ndarray:
        shared = has_level @ self.shifts[:, :-1] @ self.loadings[items].T
        return self.leanings[items] + shared + has_level @ self.peculiar[:, items]
