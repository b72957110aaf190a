"""Scoring many items holds little for each, and working in parts changes no figure."""

import tracemalloc
from dataclasses import asdict

import numpy as np
import pytest

from scoring.engine.protocol import Call
from scoring.stats import constant_distributions, intervals
from scoring.stats.distributions import score_distributions
from weighting.dataset import DatasetItem

OPTIONS = ("Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree")


def simulated(count):
    rng = np.random.default_rng(0)
    items = [
        DatasetItem(item_id=f"s{n}", text="A", options=OPTIONS, shares=tuple(shares), n=500)
        for n, shares in enumerate(rng.dirichlet(np.ones(5), count).tolist())
    ]
    calls = {
        item.item_id: [
            Call(item_id=item.item_id, wording="", order=(1, 2, 3, 4, 5), label_logprobs=tuple(own))
        ]
        for item, own in zip(items, np.log(rng.dirichlet(np.ones(5), count)).tolist(), strict=True)
    }
    return items, calls


def test_smaller_batches_give_the_same_scores_and_intervals(monkeypatch):
    whole = score_distributions(*simulated(31), seed=3).scores
    monkeypatch.setattr(intervals, "_LARGE", 0)
    monkeypatch.setattr(constant_distributions, "_CELLS_AT_ONCE", 1000)
    for name, score in score_distributions(*simulated(31), seed=3).scores.items():
        assert score.draws.tolist() == whole[name].draws.tolist()
        assert asdict(score.skill) == pytest.approx(asdict(whole[name].skill), abs=1e-12)


def test_no_simulated_surveys_or_large_batches_are_held(monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 100)
    monkeypatch.setattr(intervals, "_LARGE", 0)
    monkeypatch.setattr(constant_distributions, "_CELLS_AT_ONCE", 1)
    monkeypatch.setattr(constant_distributions, "_TRIAL_CELLS", 20_000)
    items, calls = simulated(400)
    score_distributions(items[:3], calls, seed=0)  # This loads what is loaded only once.
    tracemalloc.start()
    try:
        score_distributions(items, calls, seed=0)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    # One item's simulated surveys alone take 8,000 bytes.
    assert peak / len(items) < 7000
