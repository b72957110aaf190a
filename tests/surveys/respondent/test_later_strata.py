"""Strata that wait for the first block, and the places and weights that follow from them."""

import random
from collections import Counter

import pytest
from lxml import html

from surveys.assignment import provisional_weights
from surveys.assignment.recount import recount_places, recount_tallies
from surveys.models import Level, Respondent, Stratum
from tests.fixtures.study import JOIN, Phone

ABOUT = f"{JOIN}about-you/"


def asked(page):
    return list(dict.fromkeys(html.fromstring(page.text).xpath("//input[@type='radio']/@name")))


def send(phone, page, **said):
    """Post a page's own form, with these levels chosen."""
    fields = html.fromstring(page.text).xpath("//form//input[@type='hidden']")
    form = {field.name: [] for field in fields}
    for field in fields:
        form[field.name].append(field.value or "")
    return phone.post(ABOUT, form | {f"d-{name}": label for name, label in said.items()})


def started(**said):
    phone = Phone()
    phone.join()
    send(phone, phone.get(JOIN), **said)
    return phone


def taken():
    return +Counter(dict(Level.objects.values_list("label", "taken")))


@pytest.mark.parametrize(
    ("timing", "level", "is_first"),
    [
        ("as_needed", {}, False),
        ("as_needed", {"target": 0.5}, True),
        ("as_needed", {"assumed_share": 0.2}, True),
        ("as_needed", {"quota": 20}, True),
        ("first", {}, True),
        ("later", {"target": 0.5}, False),
        ("later", {"quota": 20}, True),
    ],
)
def test_what_weights_or_quotas_need_comes_first(link, timing, level, is_first):
    Stratum.objects.filter(name="trade").update(timing=timing)
    Level.objects.filter(label="Fishing").update(position=0, **level)
    phone = Phone()
    phone.join()
    assert ("d-trade" in asked(phone.get(JOIN))) == is_first


def test_the_rest_are_asked_once_after_the_first_block(link):
    phone = started(age="Under 40")
    assert phone.get(ABOUT).url == JOIN
    phone.finish(q1=1)
    assert taken() == {"Under 40": 1}
    page = phone.get(phone.another_block().url)
    assert asked(page) == ["d-trade"]
    send(phone, page, trade="Fishing", age="40 or over")
    send(phone, page, trade="Other")
    person = Respondent.objects.get()
    assert person.demographics == {"age": "Under 40", "trade": "Fishing"}
    assert (person.blocks.count(), taken()) == (2, {"Under 40": 1, "Fishing": 1})
    phone.finish()
    assert phone.another_block().url == JOIN
    phone.post(f"{JOIN}withdraw/", {"confirm": 1})
    assert taken() == {}


def test_a_quota_set_meanwhile_turns_away_nobody_who_has_answered(link):
    phone = started()
    phone.finish(q1=1)
    Level.objects.filter(label="Fishing").update(quota=10, is_hard=True, taken=10)
    assert send(phone, phone.get(ABOUT), trade="Fishing").status_code == 302
    assert (Respondent.objects.get().blocks.count(), taken()) == (2, {"Fishing": 11})


def test_no_form_can_put_off_a_stratum_with_a_quota(link):
    Level.objects.filter(label="Fishing").update(quota=10, is_hard=True, taken=10)
    phone = Phone()
    phone.join()
    phone.post(ABOUT, {"later": ["trade", "nothing"]})
    assert Respondent.objects.get().unasked is None


def test_places_tallies_and_weights_hold_whether_or_not_the_later_strata_arrive(study, link):
    study.survey.block_size = 3
    study.survey.save()
    Stratum.objects.filter(name="trade").update(timing="later")
    Level.objects.filter(stratum__name="trade").update(target=0.5)
    rng = random.Random(0)
    for trade in ["Fishing"] * 6 + ["Other"] * 2 + [None] * 4:
        phone = started()
        phone.finish(q1=1, q2=rng.choice([1, "skip"]))
        if trade:
            send(phone, phone.get(ABOUT), trade=trade)
    provisional_weights.reweigh(study.pk, pause=0)
    weights = set(study.respondents.values_list("demographics__trade", "blocks__weight"))
    assert weights == {("Fishing", 0.67), ("Other", 2), (None, 1)}

    def counts():
        tallies = study.tallies.order_by("pk").values_list("answers", "weights", "squares")
        return taken(), [round(each, 6) for row in tallies for each in row]

    running = counts()
    recount_places(study)
    recount_tallies(study)
    assert running == counts()
