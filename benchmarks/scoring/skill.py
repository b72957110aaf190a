"""Measure skill on simulated items: the time that it takes, and how well its intervals hold."""

import argparse
import time
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from scoring.engine.plan import plan
from scoring.engine.protocol import Protocol
from scoring.engine.record import Record
from scoring.stats.constant_distributions import under_jensen_shannon
from scoring.stats.constant_replies import Showing, best_reply
from scoring.stats.scorecard import Settings, grade
from scoring.stats.scores import score_of
from scoring.stats.similarity import jensen_shannon
from weighting.dataset import DatasetItem

SCALE = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
LEANING = (1, 2, 1.5, 3, 1.5)
STUDIES = 1000


def values(shares: np.ndarray) -> list[DatasetItem]:
    return [
        DatasetItem(
            item_id=f"v{n}", text=f"Statement {n}.", options=SCALE, shares=tuple(own), n=219
        )
        for n, own in enumerate(shares.tolist())
    ]


def speed(rng: np.random.Generator) -> None:
    """Grade 10,000 items under five prompts, without and with whole distributions."""
    items = values(rng.dirichlet(LEANING, 4000)) + [
        DatasetItem(
            item_id=f"k{n}",
            kind="knowledge",
            text=f"Question {n}?",
            options=tuple(f"Answer {k}" for k in rng.choice(5000, 4, replace=False)),
            answer=n % 4 + 1,
        )
        for n in range(6000)
    ]
    for method in ("", "sampling"):
        calls = plan(items, Protocol(distribution=method, samples=2))
        calls = [replace(call, reply=f"({rng.integers(1, 5)})") for call in calls]
        began = time.process_time()
        grade(items, Record(model="m", calls=calls), Settings())
        print(
            f"Grading, {method or 'no'} distributions: {time.process_time() - began:.1f} s of CPU"
        )


def coverage(rng: np.random.Generator) -> None:
    """Score a model that knows the commonest answer of some items, and agrees with the rest."""
    shares = rng.dirichlet(LEANING, 200_000)
    for knows in (0, 0.5):
        picks = np.where(rng.random(len(shares)) < knows, shares.argmax(axis=1), 3)
        earned, best = shares[np.arange(len(shares)), picks], shares.max(axis=1)
        constant = shares.mean(axis=0).max()
        truth = round((earned.mean() - constant) / (best.mean() - constant), 9)
        for count in (44, 200):
            covered = named = 0
            for rows in rng.integers(len(shares), size=(STUDIES, count)):
                items, shown = values(shares[rows]), [[[Showing((1, 2, 3, 4, 5))]] * count]
                found = best_reply(items, shares[rows].tolist(), shown, are_scales=True)
                baselines = [{"best_possible": each} for each in best[rows]]
                skill = score_of(items, earned[rows, None], baselines, found, None, 0).skill
                assert skill
                covered += skill.low <= truth <= skill.high
                named += skill.sign > 0
            print(
                f"True skill {truth:.2f}, {count} items: covered in {covered / STUDIES:.1%}, "
                f"said to beat a constant in {named / STUDIES:.1%}"
            )


def solver(rng: np.random.Generator) -> None:
    """Set the best fixed distribution under Jensen-Shannon against SciPy's, in each resample."""
    for count in (44, 200):
        truths = rng.dirichlet(LEANING, count)
        counts = rng.multinomial(count, np.full(count, 1 / count), 200).T.astype(float)
        tested = np.hstack([np.ones((count, 1)), counts[:, 100:]])
        found = under_jensen_shannon(truths, counts[:, :100])(tested) / count
        gaps = np.array([_by_scipy(truths, own) for own in tested.T]) - found
        print(
            f"{count} items: under SciPy's by {gaps[0]:.0e}; in resamples by {gaps[1:].mean():.4f} "
            f"on average, and {gaps[1:].max():.4f} at most"
        )


def _by_scipy(truths: np.ndarray, counts: np.ndarray) -> float:
    start = np.log(truths.mean(axis=0))
    return -minimize(lambda x: -counts @ jensen_shannon(softmax(x), truths), start).fun / len(
        truths
    )


if __name__ == "__main__":
    parts = {each.__name__: each for each in (speed, coverage, solver)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part](np.random.default_rng(0))
