"""A phone drops an answer only after the server has stored it, or after telling its owner."""

import re
from datetime import UTC, date, datetime
from urllib.parse import urlencode

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from studies import closing, ratelimit
from surveys.assignment import recount
from surveys.models import Answer, Block, Lease, Respondent
from surveys.setup import waves
from tests.fixtures.site import assert_usable
from tests.fixtures.study import JOIN, Phone
from tests.surveys.respondent.phone_steps import answer, finish, slots, thanked

FORM = "application/x-www-form-urlencoded"
OTHER_KEY = "another site's key " * 3


def close_wave(link):
    waves.set_state(wave=link.wave, state="closed", by=None)


def close_study(study):
    closing.close(study=study, keep_until=date(2999, 1, 1), by=None)


def approve(study, until):
    waves.record_approval(
        study=study,
        board="B",
        reference="2",
        approved_on=date(2020, 1, 1),
        expires_on=until,
        by=None,
    )


def hidden_fields(page):
    return dict(re.findall(r'type="hidden" name="(\w+)"(?: value="([^"]*)")?', page.text))


def given():
    return Answer.objects.filter(status="answered").count()


def test_a_block_handed_out_before_its_wave_closed_is_taken_and_counted(study, link, new_phone):
    phone = new_phone(age="Under 40")
    close_wave(link)
    assert "Your answers are saved" in phone.get(phone.finish(q1=4).url).text
    assert (given(), Respondent.objects.get().place, Lease.objects.count()) == (1, "held", 0)
    running = sum(study.tallies.values_list("weights", flat=True))
    recount.recount_tallies(study)
    assert running == pytest.approx(sum(study.tallies.values_list("weights", flat=True)))
    assert phone.another_block().status_code == 409


def test_a_later_wave_hands_out_a_new_block_and_the_old_one_is_still_taken(study, link, new_phone):
    phone = new_phone()
    old = phone.token()
    close_wave(link)
    later = study.waves.create(name="2", state="open").links.create(slug="b")
    phone.home = later.get_absolute_url()
    phone.another_block()
    phone.finish()
    phone.finish(old, q1=4)
    assert (given(), Block.objects.filter(is_finished=True).count()) == (1, 2)


def test_a_closed_study_takes_nothing_and_no_page_says_saved(study, new_phone):
    phone = new_phone()
    phone.finish()
    phone.another_block()
    token = phone.token()
    close_study(study)
    assert phone.finish(token, q1=4, quietly=1)["Civiq-Refused"] == "closed"
    page = phone.get(JOIN).text
    assert ("is not finished" in page, "Your answers are saved" in page, given()) == (
        True,
        False,
        0,
    )


def test_a_plain_form_refused_for_want_of_approval_can_be_sent_again(study, link, new_phone):
    phone = new_phone()
    token = phone.token()
    close_wave(link)
    approve(study, date(2020, 1, 2))
    refused = phone.finish(token, q1=4)
    assert ("are not saved" in refused.text, given()) == (True, 0)
    approve(study, None)
    phone.post(f"{JOIN}save/", hidden_fields(refused))
    assert (given(), Block.objects.get().is_finished) == (1, True)


def test_an_approval_ends_at_the_studys_midnight(study, link, new_phone, monkeypatch):
    def at(hour):
        monkeypatch.setattr(timezone, "now", lambda: datetime(2030, 1, 2, hour, 30, tzinfo=UTC))

    study.time_zone = "America/Chicago"
    study.save()
    approve(study, date(2030, 1, 1))
    at(5)
    phone = new_phone()
    token = phone.token()
    assert phone.save(token, q1=1, quietly=1).status_code == 204
    assert not waves.standing(study).has_lapsed
    assert Respondent.objects.get().joined_on == date(2030, 1, 1)
    at(6)
    assert phone.save(token, q2=1, quietly=1)["Civiq-Held"] == "approval_ended"
    assert waves.standing(study).has_lapsed
    assert Phone().join().status_code == 409


@pytest.mark.parametrize("quietly", [{}, {"quietly": 1}])
def test_a_form_cut_off_anywhere_stores_nothing_and_is_not_refused_for_good(new_phone, quietly):
    phone = new_phone()
    fields = list(hidden_fields(phone.get(JOIN)).items())
    fields[1:1] = quietly.items()
    fields[-2:-2] = {"q1": 2, "c1": "clearly", "q2": "skip"}.items()
    body = urlencode(fields)
    for length in range(0, len(body) - 1, 3):
        reply = phone.post(f"{JOIN}save/", body[:length], FORM)
        assert (reply.status_code, "Civiq-Refused" in reply) == (400, False), body[:length]
    assert not Answer.objects.exclude(status="pending").exists()
    phone.post(f"{JOIN}save/", body, FORM)
    assert (given(), Block.objects.get().is_finished) == (1, True)


def test_demographics_that_were_cut_off_are_not_taken_as_declined(link):
    phone = Phone()
    phone.join()
    first, *_ = hidden_fields(phone.get(JOIN))
    assert phone.post(f"{JOIN}about-you/", {first: "", "d-age": "Under 40"}).status_code == 400
    assert Respondent.objects.get().demographics is None


def test_under_another_key_a_phone_keeps_its_place_and_its_answers(new_phone, settings):
    phone = new_phone()
    token, own_key = phone.token(), settings.SECRET_KEY
    settings.SECRET_KEY = OTHER_KEY
    assert Phone().save(token, q1=1, quietly=1)["Civiq-Held"] == "block_unknown"
    assert phone.save(token, q1=2, quietly=1).status_code == 204
    assert phone.token() != token
    settings.SECRET_KEY = own_key
    assert (phone.token(), given()) == (token, 1)


def test_a_cookie_that_the_site_did_not_sign_counts_as_a_guess(study, new_phone, monkeypatch):
    monkeypatch.setattr(ratelimit, "monotonic", lambda: 1e9)
    monkeypatch.setattr(ratelimit, "_whole_at", [0.0] * ratelimit.BUCKETS)
    monkeypatch.setattr(ratelimit, "BURST", 2)
    for number in range(5):
        phone = Phone()
        phone.cookies[f"civiq_{study.pk}"] = f"{number:020}.en:unsigned"
        reply = phone.get(JOIN)
    assert (reply.status_code, list(reply.cookies)) == (429, [])


def test_a_form_that_came_without_its_cookie_does_not_replace_it(study, link):
    assert f"civiq_{study.pk}" not in Phone().save("x").cookies


def test_only_someone_who_withdrew_is_told_that_they_were_deleted(new_phone):
    left, lost = new_phone(), new_phone()
    forms = [hidden_fields(phone.get(JOIN)) | {"quietly": 1} for phone in (left, lost)]
    left.post(f"{JOIN}withdraw/", {"confirm": 1})
    Respondent.objects.all().delete()  # as in a backup from before they came
    assert Phone().post(f"{JOIN}save/", forms[0])["Civiq-Refused"] == "withdrawn"
    for phone in (lost, left):
        reply = phone.post(f"{JOIN}save/", forms[1])
        assert (reply["Civiq-Held"], "deleted" in reply.text) == ("block_unknown", False)
    assert "earlier copy" in lost.get(JOIN).text
    lost.join()
    lost.get(JOIN)
    assert "earlier copy" not in lost.get(JOIN).text


def test_someone_whose_later_blocks_a_restore_took_is_told_so(new_phone):
    phone = new_phone()
    phone.finish()
    phone.another_block()
    phone.get(phone.finish().url)
    Block.objects.filter(number=2).delete()
    page = phone.get(JOIN).text
    assert ("earlier copy" in page, "Your answers are saved" in page) == (True, False)


def test_someone_whom_a_quota_turned_away_hears_of_no_restore(study, link):
    study.strata.get(name="age").levels.update(quota=0, is_hard=True)
    phone = Phone()
    phone.get(phone.join().url)
    assert "enough people" in phone.describe(age="Under 40").text
    assert "earlier copy" not in phone.get(JOIN).text


def test_a_block_finished_offline_arrives_after_its_wave_closed(link, in_block):
    page = in_block()
    address, context = page.url, page.context
    context.set_offline(True)
    finish(page, 2, 3, 4, 1)
    page.close()
    close_wave(link)
    context.set_offline(False)
    page = context.new_page()
    page.goto(address)
    thanked(page)
    assert slots() == [2, 3, 4, 1]


def test_answers_that_cannot_be_kept_are_reported_until_their_owner_has_read_it(study, in_block):
    page = in_block()
    page.route("**/save/", lambda route: route.abort())
    answer(page, 1, 2)
    close_study(study)
    page.unroute("**/save/")
    for _ in range(2):
        page.reload()
        expect(page.get_by_text("could not be saved")).to_be_visible()
    assert_usable(page)
    page.get_by_role("button", name="I understand").tap()
    expect(page.get_by_text("could not be saved")).to_be_hidden()
    assert page.evaluate("localStorage.length") == 0


def test_a_phone_keeps_a_block_that_a_restore_took_and_sends_it_if_that_comes_back(in_block):
    page = in_block()
    newer = [list(model.objects.all()) for model in (Respondent, Block, Answer)]
    Respondent.objects.all().delete()
    answer(page, 1, 2)
    expect(page.get_by_text("stay on this device")).to_be_in_viewport()
    page.get_by_role("button", name="Back to the survey").tap()
    expect(page.get_by_text("earlier copy")).to_be_visible()
    expect(page.get_by_text("stay on this device")).to_be_visible()
    for rows in newer:
        type(rows[0]).objects.bulk_create(rows)
    page.reload()
    expect(page.locator("#state")).to_have_text("Saved")
    assert slots() == [2, 0, 0, 0]


def test_answers_that_a_restore_took_from_the_block_in_hand_are_sent_again(in_block):
    page = in_block()
    finish(page, 2, 3)
    expect(page.locator("#state")).to_have_text("Saved")
    Answer.objects.update(status="pending", value=None, turn=0)
    finish(page, 4, 1, start=3)
    thanked(page)
    assert slots() == [2, 3, 4, 1]


def test_a_block_that_cannot_be_sent_holds_up_no_other(in_block):
    page = in_block()
    stuck = '{"url": "/join/gone/save/", "owner": "another", "answers": {}, "finish": true}'
    page.evaluate("stuck => localStorage.setItem('civiq:0', stuck)", stuck)
    page.reload()
    answer(page, 1, 2)
    expect(page.locator("#state")).to_have_text("Saved")
    page.wait_for_function("() => localStorage.getItem('civiq:' + token).includes('sent')")
    assert (slots(), page.evaluate("localStorage.getItem('civiq:0')")) == ([2, 0, 0, 0], stuck)
