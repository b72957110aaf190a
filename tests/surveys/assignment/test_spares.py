"""Blocks dealt ahead count nowhere until they are opened, and are never refused for being late."""

import random
import re
from datetime import date

import pytest

from items.translations.models import Approval
from studies import closing
from surveys.assignment import mix, recount
from surveys.models import Answer, Block, Respondent, Spare
from surveys.setup import waves
from tests.fixtures.study import Phone, value_row


@pytest.fixture(autouse=True)
def bank(link, add_items):
    add_items(*(value_row(f"W{n}", f"Claim {n} holds.") for n in range(8)), approved=True)
    link.study.survey.block_size = 2
    link.study.survey.save()


def fetch(phone, **form):
    owner = re.search(r'data-owner="(\w*)"', phone.get(phone.home).text)[1]
    return phone.post(f"{phone.home}pack/", {"owner": owner, **form})


def tokens(phone, **form):
    return [spare["token"] for spare in fetch(phone, **form).json()["spares"]]


def tallies(study):
    return {pk: round(weights, 6) for pk, weights in study.tallies.values_list("pk", "weights")}


def steps(html):
    return re.search(r'<form id="block".*</form>', html, re.DOTALL)[0]


def test_unopened_spares_are_asked_nowhere_and_keep_no_item_from_anyone(study, new_phone):
    phone = new_phone()
    before = tallies(study)
    assert len(first := tokens(phone)) == 5
    assert tokens(phone) == first
    assert (Block.objects.count(), Answer.objects.count(), tallies(study)) == (1, 2, before)
    assert phone.get(phone.home).context["token"] not in first


def test_a_pack_does_not_work_the_mix_out_again_for_someone_with_nothing_left(
    link, new_phone, monkeypatch
):
    link.study.survey.block_size = 50
    link.study.survey.save()
    phone = new_phone()
    monkeypatch.delattr(mix, "afresh")
    assert tokens(phone) == []


def test_the_next_block_is_the_first_spare_just_as_the_phone_has_it(new_phone):
    phone = new_phone()
    spare, *_ = fetch(phone).json()["spares"]
    phone.finish()
    phone.another_block()
    assert steps(phone.get(phone.home).text) == steps(spare["html"])


def test_a_pack_is_only_for_its_owner_and_writes_no_cookie_of_theirs(study, new_phone):
    phone, other = new_phone(), new_phone()
    theirs = tokens(other)
    reply = fetch(phone, now=other.token(), unused=theirs)
    assert (reply.json()["now"], Spare.objects.count()) == (None, 10)
    assert f"civiq_{study.pk}" not in reply.cookies
    assert fetch(phone, owner="another").status_code == fetch(Phone()).status_code == 409


def test_spares_are_taken_after_their_wave_closed_but_not_after_the_study(study, link, new_phone):
    phone = new_phone()
    first, second, *_ = tokens(phone)
    waves.set_state(wave=link.wave, state="closed", by=None)
    assert tokens(phone) == []
    for _ in range(2):
        assert phone.finish(first, q1=1, quietly=1).status_code == 204
    closing.close(study=study, keep_until=date(2999, 1, 1), by=None)
    assert phone.finish(second, q1=1, quietly=1)["Civiq-Refused"] == "closed"
    assert (Block.objects.count(), Answer.objects.filter(status="answered").count()) == (2, 1)


def test_a_later_wave_opens_no_spare_of_an_earlier_one_until_nothing_else_is_left(
    study, link, new_phone
):
    phone = new_phone()
    earlier = tokens(phone)
    waves.set_state(wave=link.wave, state="closed", by=None)
    later = study.waves.create(name="2", state="open").links.create(slug="b")
    phone.home = later.get_absolute_url()
    for _ in range(9):
        phone.another_block()
        assert phone.token() not in earlier
        phone.finish()
    assert (Answer.objects.count(), Spare.objects.count()) == (20, 0)


def test_a_withdrawal_takes_the_spares_and_refuses_their_answers(new_phone):
    phone = new_phone()
    first, *_ = tokens(phone)
    phone.post(f"{phone.home}withdraw/", {"confirm": 1})
    assert phone.finish(first, q1=1, quietly=1)["Civiq-Refused"] == "withdrawn"
    assert (Spare.objects.count(), Answer.objects.count()) == (0, 0)


def test_a_spare_with_an_item_that_left_the_field_is_not_offered_but_still_taken(study, new_phone):
    phone = new_phone()
    first, *_ = tokens(phone)
    gone = Spare.objects.earliest("turn").revision_ids[0]
    study.tallies.filter(pk=gone).update(is_live=False)
    assert first not in tokens(phone)
    assert phone.finish(first, q1=1, quietly=1).status_code == 204


def test_a_change_of_language_replaces_the_spares(study, staff):
    study.other_languages = ["es"]
    study.save()
    study.consents.create(version=2, text="Terms.", translations={"es": "Condiciones."})
    for item in study.items.filter(kind="value"):
        spanish = item.revision.translations.create(
            language="es", text="Frase.", options=[*"abcde"]
        )
        Approval.objects.create(translation=spanish, editor=staff.editor)
    phone = Phone()
    phone.get(phone.home)
    phone.post(f"{phone.home}consent/2/", {"s1": "yes"})
    phone.describe()
    english = tokens(phone)
    phone.finish()
    phone.get(f"{phone.home}?language=es")
    assert not set(english) & set(tokens(phone))
    spanish = fetch(phone, unused=english[1:]).json()["spares"]
    assert [each["html"].count("Frase.") for each in spanish] == [2] * 5
    phone.finish(english[0], q1=1)
    phone.finish(spanish[0]["token"], q1=1)
    answered = Answer.objects.filter(status="answered").order_by("block__number")
    assert [(each.language, bool(each.translation)) for each in answered] == [
        ("en", False),
        ("es", True),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_however_spares_are_used_nobody_gets_an_item_twice_and_tallies_hold(study, new_phone, seed):
    rng, phones = random.Random(seed), [new_phone(), new_phone()]
    for _ in range(16):
        phone = rng.choice(phones)
        held, step = tokens(phone), rng.choice(["offline", "partly", "online", "unused"])
        if step == "online" or not held:
            if token := phone.get(phone.home).context.get("token"):
                phone.finish(token, q1=1)
            phone.another_block()
        elif step == "unused":
            tokens(phone, unused=held[:2])
        else:
            save = phone.finish if step == "offline" else phone.save
            assert save(rng.choice(held), q1=1, quietly=1).status_code == 204
    for person in Respondent.objects.all():
        items = [*person.answers.values_list("item", flat=True)]
        items += [item for spare in person.spares.all() for item, *_ in spare.questions]
        numbers = sorted(person.blocks.values_list("number", flat=True))
        assert (len(items), numbers) == (len(set(items)), list(range(1, len(numbers) + 1)))
    running = tallies(study)
    recount.recount_tallies(study)
    assert running == tallies(study)
