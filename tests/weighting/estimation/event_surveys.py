"""Simulate surveys that are taken at events, from a population whose shares and means are known.

An answer is a normal score cut into five options. The score adds the person's age, sex and region,
the mood of their event on that item, and noise. Events draw different ages, and men come less
often, so the sample is raked.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from weighting.calibration.indicators import Indicators
from weighting.calibration.raking import rake
from weighting.estimation.answers import Answers
from weighting.estimation.uncertainty import Uncertainty, uncertainty
from weighting.estimation.variance import Design, Influence, Layout

PEOPLE, ITEMS, SPARSE_ANSWERS = 1200, 20, 219
CUTS = np.array([-1.2, -0.4, 0.3, 1.1])
AGES, SEXES = np.array([0.1, 0.3, 0.35, 0.25]), np.array([0.5, 0.5])
NUMBERS = np.arange(1, 6)


@dataclass(frozen=True)
class Scenario:
    """Say how people come: `sizes` is "equal", "lognormal" or "giant", where one event has half.

    `alike` is the part of a score's variance that is the event's. The share `alone` is at no event.
    Each event lies in one of `regions`, which is a margin too.
    """

    events: int
    sizes: str = "equal"
    alike: float = 0.05
    alone: float = 0
    regions: int = 1


@dataclass(frozen=True)
class Group:
    members: np.ndarray
    shares: np.ndarray  # the truth, as items × options

    @property
    def means(self) -> np.ndarray:
        return self.shares @ NUMBERS


@dataclass(frozen=True)
class Survey:
    """Hold one sample. Half its items were put to everyone, and half to 219 people each."""

    answers: Answers
    design: Design
    targets: np.ndarray
    groups: dict[str, Group]

    def answers_of(self, group: Group) -> Answers:
        return self.answers.take(group.members[self.answers.respondent])

    def means(self, group: Group) -> tuple[np.ndarray, Uncertainty]:
        answers, weights = self.answers_of(group), self.design.weights
        mean, item = means_of(answers, weights), answers.item
        total = np.bincount(item, answers.weighted(weights), ITEMS)
        z = (NUMBERS[answers.column % 5] - mean[item]) / total[item]
        return mean, uncertainty(Influence(Layout(self.design, answers.respondent, item, ITEMS), z))


def means_of(answers: Answers, weights: np.ndarray) -> np.ndarray:
    return answers.shares(weights).reshape(ITEMS, 5) @ NUMBERS


def surveys(scenario: Scenario, count: int, seed: int) -> Iterator[Survey]:
    """Yield samples, each from a population of its own."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        yield _survey(scenario, rng)


def _events(scenario: Scenario, rng: np.random.Generator) -> np.ndarray:
    """Return each person's event, and then a number of their own for each who is at none."""
    sizes = np.ones(scenario.events)
    if scenario.sizes == "lognormal":
        sizes = rng.lognormal(0, 1, scenario.events)
    elif scenario.sizes == "giant":
        sizes[0] = scenario.events - 1
    alone = round(PEOPLE * scenario.alone)
    counts = 1 + rng.multinomial(PEOPLE - alone - len(sizes), sizes / sizes.sum())
    return np.repeat(np.arange(len(sizes) + alone), np.append(counts, np.ones(alone, int)))


def _survey(scenario: Scenario, rng: np.random.Generator) -> Survey:
    event = _events(scenario, rng)
    units, regions = event.max() + 1, np.full(scenario.regions, 1 / scenario.regions)
    drawn = rng.dirichlet(12 * AGES, units).cumsum(axis=1)[event, :-1]
    age = (rng.random((PEOPLE, 1)) > drawn).sum(axis=1)
    sex, region = (rng.random(PEOPLE) < 0.35).astype(int), event % len(regions)
    sizes = (len(AGES), len(SEXES), len(regions))
    people = Indicators((age, sex, region), sizes)
    targets = np.concatenate([AGES, SEXES, regions])
    design = Design(rake(people, np.ones(PEOPLE), targets), np.ones(PEOPLE), people, event)

    cells = np.indices(sizes).reshape(3, -1)
    population = AGES[cells[0]] * SEXES[cells[1]] * regions[cells[2]]
    leaning = rng.normal(0, 0.4, (ITEMS, 1)) + sum(
        rng.normal(0, 0.2, (ITEMS, size))[:, codes]
        for size, codes in zip(sizes, cells, strict=True)
    )
    truth = np.diff(ndtr(CUTS - leaning[..., None]), prepend=0, append=1)

    def group(members: np.ndarray, of_cells: np.ndarray | int = 1) -> Group:
        return Group(members, np.average(truth, axis=1, weights=population * of_cells))

    asked = [rng.permutation(PEOPLE)[: SPARSE_ANSWERS if i % 2 else PEOPLE] for i in range(ITEMS)]
    who, item = np.concatenate(asked), np.repeat(np.arange(ITEMS), list(map(len, asked)))
    score = leaning[item, np.ravel_multi_index((age, sex, region), sizes)[who]]
    score += rng.normal(0, scenario.alike**0.5, (ITEMS, units))[item, event[who]]
    score += rng.normal(0, (1 - scenario.alike) ** 0.5, len(who))
    answers = Answers(who, 5 * item + np.searchsorted(CUTS, score), np.full(ITEMS, 5))
    groups = {
        "everyone": group(np.ones(PEOPLE, bool)),
        "men": group(sex == 1, cells[1] == 1),
        "young": group(age == 0, cells[0] == 0),
    }
    return Survey(answers, design, targets, groups)
