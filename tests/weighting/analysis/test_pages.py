from dataclasses import replace

import numpy as np
import pytest
from django.core.exceptions import PermissionDenied

from items.review import decisions, queue
from studies.accounts import staff as staffing
from studies.errors import Refused
from studies.jobs import worker
from studies.models import Role
from surveys.assignment.models import Tally
from surveys.models import Survey
from surveys.setup import waves
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import new_study
from tests.weighting.analysis.conftest import ANALYSIS, OLD, YOUNG
from weighting.analysis.services import send_back


@pytest.fixture
def found(answer, analyse):
    """V0 is often skipped, V1 is sound, and only twelve people were asked V2."""
    answer(21, YOUNG, V0=0, V1=1)
    answer(21, OLD, V0=4, V1=4)
    answer(12, OLD, V2=[1, 5, 5, 5, 5, 0])
    return analyse()


def codes(response):
    return [finding.item.code for finding, _ in response.context["rows"]]


def test_the_button_says_when_nobody_has_answered(client, staff, link):
    client.force_login(staff.researcher)
    assert "has not been analysed" in client.get(ANALYSIS).text
    job = client.post(f"{ANALYSIS}pilot/start/").url
    worker.run_next()
    assert "The pilot has no answers to analyse yet" in client.get(job).text


def test_a_real_phones_answers_and_skips_are_counted(new_phone, analyse):
    Survey.objects.update(comprehension_share=1)
    new_phone(age=YOUNG).finish(q1=4, c1="cannot", q2=1, q3=2, c3="roughly")
    findings = analyse().values()
    totals = [sum(getattr(f, name) for f in findings) for name in ("asked", "rated", "answers")]
    assert totals == [10, 2, 2]
    assert sum(finding.skipped for finding in findings) == 7


def test_shares_are_raked_to_the_targets(found):
    young, old = 0.25, 0.75 * 21 / 33
    assert found["V0"].skipped == pytest.approx(young / (young + old))
    assert found["V1"].polarisation == pytest.approx(2 * young / (young + old))


def test_a_pilot_stands_apart_and_is_unweighted_where_it_cannot_be_raked(
    client, study, staff, answer, analyse, found
):
    answer(4, YOUNG, waves.add_wave(study=study, name="Try", is_pilot=True, by=None), V1=[1, 5])
    pilot = analyse("pilot")
    assert (list(pilot), pilot["V1"].answers, pilot["V1"].polarisation) == (["V1"], 4, 1)
    assert analyse()["V1"].polarisation == pytest.approx(found["V1"].polarisation)
    assert study.item_analyses.filter(detail="exact").count() == 2
    for user, names_the_level in ((staff.researcher, True), (staff.lead, False)):
        client.force_login(user)
        page = client.get(f"{ANALYSIS}pilot/").text
        assert "could not be raked" in page
        assert (OLD in page) == names_the_level


@pytest.mark.usefixtures("without_counts")
def test_the_list_filters_and_sorts_in_a_fixed_number_of_queries(
    client, staff, found, django_assert_max_num_queries
):
    client.force_login(staff.researcher)
    assert codes(client.get(ANALYSIS, {"flag": "skipped"})) == ["V0"]
    assert codes(client.get(ANALYSIS, {"flag": "any", "kind": "value"})) == ["V0"]
    assert "No item matches" in client.get(ANALYSIS, {"kind": "knowledge"}).text
    with django_assert_max_num_queries(12):
        assert codes(client.get(ANALYSIS, {"sort": "skipped", "topic": "x"})) == ["V0", "V2", "V1"]
    with django_assert_max_num_queries(5):
        client.get(f"{ANALYSIS}main/{found['V0'].item_id}/")


def test_editors_see_no_figure_on_under_thirty_people_not_even_by_sorting(client, staff, found):
    small = found["V2"]
    client.force_login(staff.editor)
    assert codes(client.get(ANALYSIS, {"sort": "skipped"})) == ["V0", "V1", "V2"]
    pages = {ANALYSIS: "17%", small.get_absolute_url(): "80%", small.item.get_absolute_url(): "80%"}
    for user, sees in ((staff.editor, False), (staff.lead, False), (staff.researcher, True)):
        client.force_login(user)
        for url, figure in pages.items():
            assert (figure in client.get(url).text) == sees, (user, url)
        assert client.get(ANALYSIS).context["people"] == ("54" if sees else "50")


def test_an_analysis_that_was_cut_short_is_never_shown_and_is_replaced(
    client, study, staff, found, analyse
):
    study.item_analyses.update(is_ready=False)
    client.force_login(staff.researcher)
    assert "has not been analysed" in client.get(ANALYSIS).text
    assert client.get(found["V0"].get_absolute_url()).status_code == 404
    assert "How it fared" not in client.get(found["V0"].item.get_absolute_url()).text
    assert analyse().keys() == found.keys()
    assert not study.item_analyses.filter(is_ready=False).exists()


def test_another_studys_finding_is_out_of_reach(client, found):
    client.force_login(staffing.add(study=new_study("other"), username="o", roles=Role, by=None))
    url = found["V0"].get_absolute_url().replace("harbour", "other")
    assert client.get(url).status_code == client.post(f"{url}send-back/").status_code == 404


def test_a_sent_item_leaves_the_survey_for_two_new_rounds_once(study, staff, found):
    item = found["V0"].item
    assert send_back(finding=found["V0"], by=staff.lead)
    assert not Tally.objects.get(item=item).is_live
    assert queue.draw(study=study, editor=staff.editor) == item
    assert decisions.approve(revision=item.revision, by=staff.editor).status == "reviewed"
    decisions.approve(revision=item.revision, by=staff.editor2)
    assert not send_back(finding=found["V0"], by=staff.lead)
    assert Tally.objects.get(item=item).is_live
    assert study.audit_trail.filter(action="item.sent_back").count() == 1


def test_only_a_flagged_present_wording_goes_back_and_not_by_an_editor(staff, found, analyse):
    with pytest.raises(Refused, match="has no flag"):
        send_back(finding=found["V1"], by=staff.lead)
    with pytest.raises(PermissionDenied):
        send_back(finding=found["V0"], by=staff.editor)
    old = found["V0"].revision
    item = decisions.revise(revision=old, wording=replace(old.wording, text="New."), by=staff.lead)
    with pytest.raises(Refused, match="earlier wording"):
        send_back(finding=found["V0"], by=staff.lead)
    for editor in (staff.editor, staff.editor2):
        decisions.approve(revision=item.revision, by=editor)
    assert sorted(analyse()) == ["V1", "V2"]


def test_one_click_puts_the_evidence_before_the_editors(
    transactional_db, staff, answer, analyse, open_as
):
    rng = np.random.default_rng(0)
    for age in (YOUNG, OLD):
        knows = rng.logistic(size=(6, 60)) < rng.normal(0, 2, 60)
        knows[0] &= (age == OLD) | (rng.random(60) < 0.1)
        chosen = np.where(knows, 2, rng.choice([1, 3, 4], knows.shape))
        answer(60, age, **{f"K{n}": options for n, options in enumerate(chosen)})
    assert "dif" in analyse()["K0"].reasons
    page = open_as(staff.researcher, f"{ANALYSIS}?flag=dif", PHONE)
    assert_usable(page)
    page.get_by_role("link", name="K0").click()
    assert_usable(page)
    page.get_by_role("button", name="Send back to the editors").click()
    page.get_by_text("K0 is back with the editors").wait_for()
    review = open_as(staff.editor, "/studies/harbour/review/")
    told = review.locator(".notice.warning", has_text="Sent back").inner_text()
    assert "on simulated answers" in told
    assert f"harder for “{YOUNG}” than for “{OLD}”" in told
    assert review.get_by_role("link", name="Main wave: all the evidence").is_visible()


def test_it_says_which_items_had_enough_answers_to_be_audited(client, staff, answer, analyse):
    answer(499, OLD, K0=[1, 2], K1=[2, 3], V0=[1, 5])
    answer(1, YOUNG, K0=2, V0=1)
    found = analyse()
    client.force_login(staff.researcher)
    assert client.get(ANALYSIS).context["audit"] == {"audited": 1, "unaudited": 1}
    for name, code in (("audited", "K0"), ("unaudited", "K1")):
        assert codes(client.get(ANALYSIS, {"audit": name})) == [code]
        assert ("Not audited" in client.get(found[code].get_absolute_url()).text) == (code == "K1")
