"""Where the comprehension question is asked, and that nothing else counts as a reply to it."""

import random
from collections import Counter

import pytest
from django.db import IntegrityError

from surveys.assignment import comprehension
from surveys.export.tables import study_tables
from surveys.models import Answer, Survey, Wave
from tests.fixtures.study import JOIN


@pytest.mark.parametrize("share", [0, 0.1, 0.35, 1])
def test_every_place_has_the_same_chance_and_a_block_has_its_share(share):
    kinds, rng = ["value", "knowledge", "dilemma", "attention", "value"] * 2, random.Random(0)
    blocks = [comprehension.draw(kinds, share, rng) for _ in range(3000)]
    assert all(abs(sum(block) - 8 * share) < 1 for block in blocks)
    for kind, drawn in zip(kinds, zip(*blocks, strict=True), strict=True):
        assert sum(drawn) / 3000 == pytest.approx(share * (kind != "knowledge"), abs=0.03)


@pytest.mark.parametrize(("is_pilot", "share"), [(True, 0), (False, 0), (False, 1)])
def test_a_pilot_always_asks_and_a_main_wave_asks_its_share(link, new_phone, is_pilot, share):
    Wave.objects.update(is_pilot=is_pilot)
    Survey.objects.update(comprehension_share=share)
    page = new_phone().get(JOIN).text
    asked = Answer.objects.filter(item__kind="value").count() * (is_pilot or share)
    assert Answer.objects.filter(asks_comprehension=True).count() == asked
    assert page.count("How well do you understand") == asked
    assert page.count('value="unclear"') == 10


@pytest.mark.parametrize("is_asked", [True, False])
def test_only_those_who_were_asked_have_a_rating(study, new_phone, is_asked):
    Survey.objects.update(comprehension_share=int(is_asked))
    phone = new_phone()
    first, second, *_ = Answer.objects.filter(item__kind="value").values_list("position", flat=True)
    phone.finish(**{f"q{first}": "unclear", f"q{second}": 2, f"c{second}": "roughly"})
    rows = study_tables(study)["responses"].set_index("position").loc[[first, second]]
    assert rows["status"].tolist() == ["cannot_answer", "answered"]
    assert rows["comprehension"].tolist() == (["cannot", "roughly"] if is_asked else ["", ""])
    assert Counter(rows["asks_comprehension"]) == {str(is_asked).lower(): 2}


def test_an_answer_replaces_not_understanding_and_the_other_way_round(new_phone):
    phone = new_phone()
    for option, status in (
        ("unclear", "cannot_answer"),
        (1, "answered"),
        ("unclear", "cannot_answer"),
    ):
        phone.save(q1=option)
        answer = Answer.objects.get(position=1)
        assert (answer.status, answer.value is None) == (status, option == "unclear")


def test_the_database_takes_no_rating_that_was_not_asked_for(new_phone):
    new_phone()
    with pytest.raises(IntegrityError):
        Answer.objects.filter(asks_comprehension=False).update(comprehension="cannot")
