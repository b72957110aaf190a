"""A consistency check is approved, asked and counted only while it fits its twin."""

import random
from dataclasses import replace

import pytest
from django.urls import reverse

from items.models import Item, Revision
from items.review import decisions, lead_actions, steps, undo
from items.twins import scale_mismatch
from items.wording import Wording
from studies.errors import Refused
from surveys.assignment.item_choice import Pool, choose
from surveys.assignment.mix import Queue
from surveys.models import Answer, Survey
from surveys.quality import settings, study_flags
from tests.civiq.api.callers import Script
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import SCALE, value_row
from tests.surveys.quality.test_stored import approve, evidence_of, reword

APPROVE = decisions.Decision.APPROVE
WRITE = "/studies/harbour/items/write/consistency/"


def check_row(code="C1", twin="V0", **more):
    return value_row(code, f"Statement {code} holds.", twin=twin, **more)


def retire(item, staff):
    lead_actions.retire(item=item, reason="It is out of date.", by=staff.lead)


def turn_round(check):
    """Give an approved check a scale that the first release let through."""
    Revision._base_manager.filter(pk=check.revision.pk).update(options=SCALE[::-1])


@pytest.mark.parametrize(
    ("own", "twins", "cause"),
    [
        (SCALE, SCALE, ""),
        ([label.upper() for label in SCALE], SCALE, ""),
        (["Oppose", "Neutral", "Support"], ["Disagree", "Neutral", "Agree"], ""),
        (SCALE[::-1], SCALE, "run against"),
        (["Support", "Neutral", "Oppose"], ["Disagree", "Neutral", "Agree"], "run against"),
        (["Ndiyo", "Labda", "Hapana"], ["Hapana", "Labda", "Ndiyo"], "run against"),
        (["Don't know", "No", "Yes"], ["No", "Yes", "Don't know"], "run against"),
        (["Kweli", "Sijui", "Uongo"], ["Hapana", "Labda", "Ndiyo"], "do not tell"),
        (SCALE[1:4], SCALE, "3 options"),
    ],
)
def test_each_place_must_mean_the_same_in_both(own, twins, cause):
    said = scale_mismatch(Wording("It is so.", tuple(own)), Wording("So it is.", tuple(twins)))
    assert cause in said
    assert bool(said) == bool(cause)


@pytest.mark.parametrize("cause", ["run against", "was rejected", "no order"])
def test_no_route_approves_a_broken_pair(client, staff, add_items, cause):
    twin, check, disputed = add_items(value_row("V0"), check_row(), check_row("C2"))
    if cause == "no order":
        reword(twin, staff, details={"ordered": "no"})
    elif cause == "run against":
        reword(twin, staff, options=tuple(SCALE[::-1]))
    else:
        retire(twin, staff)
    Item.objects.filter(pk=disputed.pk).update(status="disputed", first_editor=staff.editor)
    edit = replace(check.revision.wording, text="Other words.")
    for wording in (None, edit):
        with pytest.raises(Refused, match=cause):
            decisions.approve(revision=check.revision, wording=wording, by=staff.editor)
    refusal = Script(staff.editor).call(f"items/{check.pk}/approve/", {"revision": 1}, 409)
    assert cause in refusal["detail"]
    with pytest.raises(Refused, match=cause):
        lead_actions.settle(
            revision=disputed.revision, decision=APPROVE, comment="Fine.", by=staff.lead
        )
    client.force_login(staff.editor)
    assert cause in client.get(check.get_absolute_url()).text


def test_a_check_is_written_beside_its_twin_and_mended_with_one_tick(staff, add_items, open_as):
    twin, _ = add_items(value_row("V0", "Nets cost too much.", off_scale="3"), value_row("V1"))
    page = open_as(staff.editor, WRITE, PHONE)
    page.get_by_label("Words of a value item").fill("nets")
    page.get_by_role("button", name="Find").click()
    assert "Sundays" not in page.inner_text("main")
    page.get_by_role("link", name="Nets cost too much.").click()
    assert page.get_by_label("The twin’s options").locator("li").all_inner_texts() == SCALE
    assert_usable(page)
    page.get_by_label("Wording").fill("Nets are dear.")
    page.get_by_role("button", name="Save the draft").click()
    page.locator("[data-ready]").wait_for()
    reword(twin, staff, options=("Pass", *SCALE[::-1]), details={"off_scale": "1"})
    page.reload()
    page.locator("[data-ready]").wait_for()
    page.get_by_text("Revise the wording").click()
    page.get_by_label("Give it its twin’s options").check()
    page.get_by_role("button", name="Save and approve").click()
    page.get_by_text("approved once.").first.wait_for()
    mended = twin.rewordings.get().revision
    assert (mended.options, mended.details) == (["Pass", *SCALE[::-1]], {"off_scale": "1"})


def test_no_check_is_written_for_a_rejected_item(client, study, staff, add_items):
    (twin,) = add_items(value_row("V0"))
    retire(twin, staff)
    client.force_login(staff.editor)
    assert "V0 was rejected" in client.get(f"{WRITE}?twin=V0").text
    page = client.post(WRITE, {"twin": "V0", "text": "Close it."}).text
    assert "V0 was rejected" in page
    assert "Close it." in page
    assert study.items.count() == 1


@pytest.mark.parametrize("breaks", ["scale", "twin"])
def test_a_broken_pair_flags_nobody(client, study, staff, link, add_items, new_phone, breaks):
    Survey.objects.update(check_rate=0.2)
    (check,) = add_items(check_row(), approved=True)
    phone = new_phone()
    places = dict(Answer.objects.values_list("item__code", "position"))
    phone.finish(**{f"q{places['V0']}": 5, f"q{places['C1']}": 1})
    assert evidence_of(study)["pairs_failed"] == 1
    counted_by = settings.basis_of(study)
    turn_round(check) if breaks == "scale" else retire(check.twin, staff)
    assert evidence_of(study)["pairs"] == 0
    assert settings.basis_of(study) != counted_by
    client.force_login(staff.lead)
    assert "not asked, and flags nobody" in client.get(check.get_absolute_url()).text
    assert check.get_absolute_url() in client.get(reverse("quality", args=["harbour"])).text


def test_broken_pairs_are_not_asked_and_hold_up_no_sound_one(study, staff, link, add_items):
    twins = ("V0", "V0", "V0", "V1", "V2")
    checks = add_items(*(check_row(f"C{n}", twin) for n, twin in enumerate(twins)), approved=True)
    retire(checks[0].twin, staff)
    turn_round(checks[3])
    study.tallies.filter(item=checks[4]).update(turn=2**31 - 1)
    pool, rng = Pool(study.pk, 0, None), random.Random(1)
    dealt = choose(pool, {Queue("value"): 1.0}, size=5, check_rate=1, rng=rng)
    assert [each.item_id for each in dealt if each.kind == "consistency"] == [checks[4].pk]


def test_a_pair_holds_for_the_wording_that_an_undo_brought_back(study, staff, link, add_items):
    twin = study.items.get(code="V0")
    reword(twin, staff, text="Another matter.")
    undo.undo(step=steps.latest(twin, staff.editor), by=staff.editor)
    (check,) = add_items(check_row())
    approve(check, staff)
    assert study_flags.bank_of(study).pairs == [(check.revision.pk, twin.revision.pk, False)]
