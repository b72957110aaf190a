import random
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from items.editor.services import compose
from items.kinds import KINDS
from items.review import decisions
from items.translations.models import Approval
from items.wording import Wording
from surveys.assignment import leases, recount, wanted
from surveys.models import Answer, Lease, Level, Respondent, Survey
from tests.fixtures.study import JOIN, SCALE, Phone, value_row

YOUNG = {"age": "Under 40"}


def handed(**filters):
    asked = Answer.objects.filter(**filters).order_by("block__number", "position")
    return list(asked.values_list("item__code", flat=True))


def let_leases_lapse():
    Lease.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    leases.expire_everywhere()


def test_a_block_alternates_kinds_and_holds_only_approved_wordings(study, add_items, link):
    wanted.set_sizes(study=study, sizes={"value": 120, "knowledge": 100}, by=None)
    add_items(value_row("DRAFT"))
    revision = study.items.get(code="V0").revision
    decisions.revise(revision=revision, wording=replace(revision.wording, text="New."), by=None)
    phone = Phone()
    phone.join()
    phone.describe()
    assert "".join(code[0] for code in handed()) == "VK" * 5
    assert "V0" not in handed()


def test_nobody_gets_an_item_twice(new_phone):
    phone = new_phone()
    for _ in range(2):
        phone.finish()
        phone.another_block()
        phone.another_block()
    assert len(set(handed())) == len(handed()) == 12
    assert "no more questions" in phone.get(JOIN).text


def test_items_in_other_hands_count_until_their_lease_lapses(study, new_phone):
    Survey.objects.update(block_size=4, kind_sizes={"knowledge": 219})
    for _ in range(3):
        new_phone()
    assert len(set(handed())) == 12
    let_leases_lapse()
    assert set(study.tallies.values_list("size", flat=True)) == {0}


def test_a_hard_quota_holds_with_reservations_and_loses_no_late_answer(new_phone):
    Level.objects.filter(label="Under 40").update(quota=1, is_hard=True)
    slow = new_phone(**YOUNG)
    token = slow.token()
    turned_away = Phone()
    turned_away.join()
    assert "enough people in your group" in turned_away.describe(**YOUNG).text
    assert Respondent.objects.count() == 1

    let_leases_lapse()
    new_phone(**YOUNG).finish(q1=1)
    assert slow.finish(token, q1=5).status_code == 302
    assert sorted(Respondent.objects.values_list("place", flat=True)) == ["held", "over_quota"]
    assert Answer.objects.filter(status="answered").count() == 2


def test_a_soft_quota_turns_nobody_away(new_phone):
    Level.objects.update(quota=0)
    assert new_phone(**YOUNG).finish().status_code == 302


def test_a_block_holds_its_checks_and_a_rewording_comes_with_its_twin(
    study, staff, add_items, new_phone
):
    checks = {
        "attention": {"wording": Wording("Choose Agree.", tuple(SCALE), 4)},
        "consistency": {"wording": Wording("Again.", ()), "twin": study.items.get(code="V3")},
    }
    for kind, facts in checks.items():
        item = compose(study=study, kind=KINDS[kind], by=staff.editor, **facts)
        for editor in (staff.editor, staff.editor2):
            decisions.approve(revision=item.revision, by=editor)
    add_items(*(value_row(f"V{n}", f"Claim {n} holds.") for n in range(6, 12)), approved=True)
    Survey.objects.update(check_rate=0.2, wanted_size=125, kind_sizes={"knowledge": 100})
    phone = new_phone()
    codes = handed()
    assert (codes[0], codes[9][0]) == ("V3", "C")
    assert "".join(sorted(code[0] for code in codes[1:9])) == "AKKVVVVV"
    phone.finish()
    phone.another_block()
    assert [code[0] for code in handed()].count("A") == 2
    study.tallies.filter(kind="consistency").update(is_live=False)
    for _ in range(25):
        new_phone()
    assert not Answer.objects.filter(position=1, item__kind="attention").exists()


def test_another_language_gets_approved_translations_only(study, staff, link):
    study.other_languages = ["es"]
    study.save()
    study.consents.create(version=2, text="Terms.", translations={"es": "Condiciones."})
    for code in ("V1", "V2"):
        translation = study.items.get(code=code).revision.translations.create(
            language="es", text=f"Frase {code}.", options=list("abcde")
        )
    Approval.objects.create(translation=translation, editor=staff.editor)
    phone = Phone()
    phone.get(f"{JOIN}?language=es")
    assert "Condiciones." in phone.get(f"{JOIN}consent/2/").text
    phone.post(f"{JOIN}consent/2/", {"s1": "yes"})
    phone.describe()
    assert "Frase V2." in phone.get(JOIN).text
    assert Answer.objects.values_list("language", "translation").get() == ("es", translation.pk)
    phone.finish()
    assert "en este idioma" in phone.get(JOIN).text


@pytest.mark.parametrize("seed", range(3))
def test_running_tallies_and_places_equal_a_recount(study, new_phone, seed):
    rng, phones = random.Random(seed), []
    study.survey.block_size = 3
    study.survey.save()
    for _ in range(60):
        step = rng.choices(["arrive", "save", "finish", "lapse", "withdraw"], [3, 6, 5, 2, 1])[0]
        if step == "arrive" or not phones:
            phones.append(new_phone(age=rng.choice(["Under 40", "40 or over", ""])))
        elif step == "lapse":
            let_leases_lapse()
        elif step == "withdraw":
            phones.pop(rng.randrange(len(phones))).post(f"{JOIN}withdraw/", {"confirm": 1})
        elif 'name="block"' in (phone := rng.choice(phones)).get(JOIN).text:
            said = {f"q{rng.randint(1, 3)}": rng.choice([1, 2, "skip"])}
            (phone.save if step == "save" else phone.finish)(**said)
            phone.another_block()

    def counts():
        sums = study.tallies.order_by("pk").values_list("answers", "weights", "squares", "size")
        taken = Level.objects.order_by("pk").values_list("taken", flat=True)
        return [*(number for row in sums for number in row), *taken]

    running = counts()
    recount.recount_places(study)
    recount.recount_tallies(study)
    assert any(running)
    assert running == pytest.approx(counts(), abs=1e-6)
