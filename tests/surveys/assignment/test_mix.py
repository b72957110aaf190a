"""Blocks hold each kind by what it still lacks, and audited items get their answers."""

import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.survey.study import open_survey
from studies.errors import Refused
from surveys import keys
from surveys.assignment import dif_audit, item_choice, mix, next_block, wanted
from surveys.assignment.item_choice import Pool, choose
from surveys.assignment.mix import Queue
from surveys.models import Answer, Respondent, Survey
from surveys.respondent import answers
from tests.fixtures.instruments import prompt_row, story_row


@pytest.fixture
def bank(db):
    """Sixty value items and sixty knowledge items."""
    return open_survey("bank", items=120)


def field(link, people):
    """Put one block to each of so many people, and count its questions by kind."""
    rng, consent, blocks = random.Random(0), link.study.consents.get(), []
    for _ in range(people):
        person = Respondent.objects.create(
            pk=keys.random_key(), study=link.study, link=link, consent=consent
        )
        blocks.append(next_block.hand_out(respondent=person, link=link, language="en", rng=rng))
        said = dict.fromkeys(range(1, 11), answers.Said(1))
        answers.save(block_id=blocks[-1], said=said, finish=True)
    return Counter(Answer.objects.filter(block__in=blocks).values_list("item__kind", flat=True))


def test_a_kind_with_a_key_wants_only_a_baseline_unless_the_study_says_otherwise(study, staff):
    def sizes():
        return wanted.sizes(Survey.objects.get())

    assert sizes() == {"value": 219, "knowledge": 30, "dilemma": 219, "prompt": 219, "story": 219}
    for is_news in (True, False):
        asked = {"value": 100, "knowledge": 50}
        assert wanted.set_sizes(study=study, sizes=asked, by=staff.lead) == is_news
    assert sizes() == {"value": 100, "knowledge": 50, "dilemma": 100, "prompt": 100, "story": 100}
    with pytest.raises(Refused, match="story items must be from 10"):
        wanted.set_sizes(study=study, sizes={"value": 80, "story": 0}, by=staff.lead)
    wanted.set_sizes(study=study, sizes={"knowledge": None}, by=staff.lead)
    assert (sizes()["value"], sizes()["knowledge"]) == (100, 30)


def test_every_kind_and_the_audit_reach_their_sizes_together(bank, monkeypatch):
    monkeypatch.setattr(dif_audit, "ANSWERS", 60)
    study = bank.study
    wanted.set_sizes(study=study, sizes={"value": 30, "knowledge": 10}, by=None)
    audited = dif_audit.chosen(study)
    assert len(audited) == 2
    # The sizes take 60 × 30 + 58 × 10 + 2 × 60 = 2,500 answers, which are 250 blocks.
    assert field(bank, 30)["value"] == pytest.approx(0.72 * 300, abs=10)
    field(bank, 222)
    for item, kind, count in study.tallies.values_list("item", "kind", "answers"):
        goal = 60 if item in audited else 30 if kind == "value" else 10
        assert goal <= count <= goal + 2


def test_a_change_of_sizes_shows_in_the_next_block(bank):
    dif_audit.set_count(study=bank.study, count=0, by=None)
    assert field(bank, 1)["knowledge"] <= 2
    wanted.set_sizes(study=bank.study, sizes={"value": 10, "knowledge": 90}, by=None)
    assert field(bank, 1)["knowledge"] == 9


def test_a_long_kind_is_never_dealt(link, add_items):
    add_items(prompt_row("P1"), story_row("S1"), approved=True)
    pool, shares, rng = Pool(link.study.pk, 0, None), mix.afresh(link.study.pk), random.Random(0)
    blocks = [choose(pool, shares, size=10, check_rate=0, rng=rng) for _ in range(30)]
    assert {len(block) for block in blocks} == {10}
    assert {each.kind for block in blocks for each in block} == {"value", "knowledge"}


@given(st.lists(st.floats(1e-4, 1), min_size=1, max_size=5), st.integers(1, 30), st.randoms())
def test_places_are_all_given_out_and_each_is_within_one_of_its_share(parts, places, rng):
    shares = {Queue(str(number)): part for number, part in enumerate(parts)}
    counts = item_choice._apportion(shares, places, rng)
    assert sum(counts.values()) == places
    for queue, part in shares.items():
        assert abs(counts.get(queue, 0) - places * part / sum(parts)) <= 1 + 1e-9
