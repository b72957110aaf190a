"""Simulated studies of a known population, weighed for real, and stand-in models to score."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from items.scales import option_scale
from items.wording import Wording
from scoring.stats import metrics
from scoring.stats.groups import subgroups_of
from weighting import weigh

SCALE = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
AGREEMENT = option_scale(Wording("", SCALE))
CUTS = np.array([-np.inf, -1.1, -0.3, 0.3, 1.1, np.inf])
POOL = 3000
STRATA = {
    "sex": [0.5, 0.5],
    "age": [0.2, 0.3, 0.3, 0.2],
    "faith": [0.6, 0.25, 0.1, 0.05],
    "place": [0.5, 0.3, 0.14, 0.06],
}
# How much each of people's traits weighs in their answers. The first is a left and a right.
LOADINGS = np.array([0.55, 0.3, 0.25, 0.2])


@dataclass(frozen=True)
class Shape:
    """`apart` is how far groups lie in their traits, and `peculiar` how far on single items."""

    apart: float = 0
    peculiar: float = 0
    people: int = 1500
    items: int = 300
    each: int = 40
    strata: tuple[str, ...] = tuple(STRATA)
    events: int = 0


SHAPES = {
    "alike": Shape(),
    "apart": Shape(apart=0.35, peculiar=0.08),
    "peculiar": Shape(peculiar=0.25),
    "events": Shape(apart=0.35, peculiar=0.08, events=12),
    "one alike": Shape(strata=("faith",)),
    "one apart": Shape(apart=0.35, peculiar=0.08, strata=("sex",)),
    "dense": Shape(people=800, items=40, each=40),
}


def study(shape, seed):
    """Return a study's dataset, and the population's true shares by group, as items × options.

    The truth covers `POOL` items, of which the study asked the first, since an interval speaks of
    items like those that were asked.
    """
    rng = np.random.default_rng(seed)
    sizes = [np.array(STRATA[name]) for name in shape.strata]
    kinds = np.indices([len(each) for each in sizes]).reshape(len(sizes), -1)
    mass = np.prod([each[levels] for each, levels in zip(sizes, kinds, strict=True)], axis=0)
    slopes = rng.normal(size=(POOL, len(LOADINGS))) * LOADINGS
    means = rng.normal(0, 0.6, (1, POOL))
    for each, levels in zip(sizes, kinds, strict=True):
        effects = rng.normal(0, shape.apart, (len(each), len(LOADINGS))) @ slopes.T
        effects += rng.normal(0, shape.peculiar, effects.shape)
        means = means + (effects - each @ effects)[levels]
    spread = np.sqrt(0.6 + (slopes**2).sum(axis=1))
    shares = np.diff(ndtr((CUTS - means[..., None]) / spread[:, None]))
    truth = {("all", "all"): np.tensordot(mass, shares, 1)} | {
        (name, f"L{level}"): np.average(shares, 0, mass * (levels == level))
        for name, levels in zip(shape.strata, kinds, strict=True)
        for level in range(levels.max() + 1)
    }

    keenness = mass * 1.8 ** (kinds[0] == 0)
    kind = rng.choice(len(mass), shape.people, p=keenness / keenness.sum())
    traits = rng.normal(size=(shape.people, len(LOADINGS)))
    event = rng.integers(max(shape.events, 1), size=shape.people)
    if shape.events:
        traits = np.sqrt(0.9) * traits + np.sqrt(0.1) * rng.normal(size=traits.shape)[event]
    person = np.repeat(np.arange(shape.people), shape.each)
    item = rng.random((shape.people, shape.items)).argsort(axis=1)[:, : shape.each].ravel()
    leaning = means[kind[person], item] + (traits[person] * slopes[item]).sum(axis=1)
    option = np.searchsorted(CUTS, leaning + rng.normal(0, np.sqrt(0.6), len(item)))
    strata = {
        name: [f"L{n}" for n in own[kind]] for name, own in zip(shape.strata, kinds, strict=True)
    }
    wording = {f"option_{n}": label for n, label in enumerate(SCALE, 1)}
    weighted = weigh(
        pd.DataFrame({"respondent_id": range(shape.people), "event": event, **strata}),
        {name: {f"L{n}": p for n, p in enumerate(STRATA[name])} for name in shape.strata},
        pd.DataFrame({"respondent_id": person, "item_id": item, "option": option}),
        pd.DataFrame({"item_id": range(shape.items), "text": range(shape.items), **wording}),
        by=shape.strata,
        cluster="event" if shape.events else None,
        modelled=True,
    )
    return weighted._run.dataset(), truth, stand_ins(truth, slopes, rng)


def stand_ins(truth, slopes, rng):
    """Return the options, from 0, of models that side with a camp, everyone, a group, or nobody."""
    *_, smallest = truth.values()
    return {
        "partisan": np.where(slopes[:, 0] > 0, 3, 1),
        "usual": truth["all", "all"].argmax(axis=1),
        "member": smallest.argmax(axis=1),
        "random": rng.integers(5, size=len(slopes)),
    }


@dataclass
class Tally:
    """Each list has an entry for each study and model, but the last two for each group too."""

    covered: dict = field(default_factory=lambda: defaultdict(list))
    by_model: dict = field(default_factory=lambda: defaultdict(list))
    wrong: list = field(default_factory=list)
    named: list = field(default_factory=list)
    halves: list = field(default_factory=list)


def tally(shape, seeds):
    """Score the stand-ins on modelled figures, on those as a release rounds them, and directly."""
    found = {"modelled": Tally(), "rounded": Tally(), "direct": Tally()}
    for seed in seeds:
        dataset, truth, models = study(shape, seed)
        direct = [replace(item, modelled=()) for item in dataset]
        rounded = [replace(i, modelled=tuple(map(_rounded, i.modelled))) for i in dataset]
        for model, picks in models.items():
            chosen = {str(n): [int(pick) + 1] for n, pick in enumerate(picks[: shape.items])}
            scores = {
                name: {
                    key: metric(own, AGREEMENT)[np.arange(POOL), picks].mean()
                    for key, own in truth.items()
                }
                for name, metric in metrics.OF_VALUES.items()
            }
            for own, items in zip(found.values(), (dataset, rounded, direct), strict=True):
                _count(own, subgroups_of(items, chosen), scores, model)
    return found


def _rounded(cell):
    ways = {"shares": round, "low": math.floor, "high": math.ceil}
    return cell | {name: [way(100 * x) / 100 for x in cell[name]] for name, way in ways.items()}


def _count(found, groups, truth, model):
    for name, true in truth.items():
        scores = [true[group.variable, group.level] for group in groups]
        gaps = [score - true["all", "all"] for score in scores]
        found.covered[name].append(_hold([group.gaps[name] for group in groups], gaps))
        if name == "a_sva":
            found.covered["score"].append(_hold([group.score for group in groups], scores))
            found.by_model[model].append(found.covered[name][-1])
            pairs = list(zip(groups, gaps, strict=True))
            found.wrong.append(any(g.verdict.is_named and g.gap.sign * t < 1e-9 for g, t in pairs))
            found.named += [g.verdict.is_named for g, true in pairs if abs(true) >= 0.05]
            found.halves += [(group.gap.high - group.gap.low) / 2 for group in groups]


def _hold(estimates, truths):
    return all(e.low <= true <= e.high for e, true in zip(estimates, truths, strict=True))
