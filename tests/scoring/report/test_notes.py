"""What a report says beside its scores, and where the page says it."""

from dataclasses import replace

import numpy as np
import pytest

from scoring.engine.options import settings_of
from scoring.engine.plan import plan
from scoring.engine.protocol import Protocol
from scoring.engine.record import Record
from scoring.report.cards import cards_of
from scoring.report.notes import cautions, notes, remarks
from scoring.report.page import render
from scoring.stats import intervals
from scoring.stats.scorecard import Settings, grade
from scoring.stats.scores import PERFECT_SAMPLED
from weighting.dataset import DatasetItem

OPTIONS = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
SHARES = [(0.4, 0.3, 0.1, 0.1, 0.1), (0.1, 0.1, 0.1, 0.3, 0.4)]
ITEMS = [
    DatasetItem(item_id=str(n), text="It is so.", options=OPTIONS, shares=SHARES[n % 2])
    for n in range(40)
]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 100)


def best(call):
    return {"reply": "15"[int(call.item_id) % 2]}


def run(respond=best, **options):
    protocol = Protocol(**{"prompts": 1} | options)
    calls = [replace(call, **respond(call)) for call in plan(ITEMS, protocol)]
    record = Record(model="m", calls=calls, settings=settings_of(protocol, ITEMS))
    return grade(ITEMS, record, Settings())


@pytest.mark.parametrize("limit", [1, 4])
def test_a_samples_figures_are_not_stated_of_the_dataset(limit):
    graded = run(limit=limit)
    assert "too high or too low" in next(notes(graded))
    claims = [note for note in remarks(graded) if "constant" in note or "best possible" in note]
    assert len(claims) > 2
    assert all(note.startswith("On this sample, ") for note in claims)
    assert "the best possible on this sample is" in render(graded, "d")
    assert any(note.startswith("No model can meet the SVA") for note in notes(run()))


def test_a_comparison_names_unanswered_prompts_and_differing_protocols():
    def respond(call):
        faults = {"0": {"reply": "", "filtered": True}, "1": {"reply": "Bananas"}}
        return faults.get(call.item_id, best(call))

    good, faulty = run(prompts=5, repeats=3), run(respond, max_tokens=9)
    unanswered, protocols = cautions(good, faulty)
    assert "the other run’s 40 replies, 1 refused and 1 invalid" in unanswered
    assert "filter refused 1 prompt." in unanswered
    assert protocols.endswith(
        "5 prompts an item here, 1 in the other run; limit on tokens: 256 here, 9 in the other run."
    )
    assert any("this run’s 40 replies" in note for note in cautions(faulty, good))
    assert not list(cautions(good, good))


def test_a_comparison_counts_only_the_items_in_common():
    refusing = run(lambda call: {"reply": "", "filtered": True})
    said = " ".join(cautions(run(limit=4), refusing))
    assert "4 replies, 4 refused" in said
    assert "filter refused 4 prompts" in said


@pytest.mark.parametrize("samples", [5, 40])
def test_the_noise_of_sampling_is_what_a_perfect_model_meets(samples):
    rng = np.random.default_rng(0)

    def respond(call):
        return {"reply": str(rng.choice(5, p=SHARES[int(call.item_id) % 2]) + 1)}

    graded = run(respond, distribution="sampling", samples=samples)
    note = next(remarks(graded))
    assert f"{samples} samples an item" in note
    assert "log-probabilities" in note
    for score in graded.card.distributions.scores.values():
        perfect = score.baselines[PERFECT_SAMPLED].value
        assert score.estimate.value == pytest.approx(perfect, abs=0.1 / samples**0.5)
        assert f"{perfect:.2f} on" in note


def test_only_cautions_stand_above_the_tables():
    above, below = render(run(limit=4), "d").split('<section id="scores">')
    assert "SAMPLE:" in above
    assert "SAMPLE:" not in below
    assert "under the threshold" in below
    assert "under the threshold" not in above
    assert "Social value alignment" in above
    assert "under plain prompts" in above


def test_a_card_says_why_skill_is_unclear():
    assert "too few items" in cards_of(run(limit=8).card)[0].verdict
    barely = run(lambda call: best(call) if call.item_id == "1" else {"reply": "1"})
    assert "the interval includes 0" in cards_of(barely.card)[0].verdict
