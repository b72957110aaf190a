import re
from datetime import date

import pytest
from django.contrib.sessions.models import Session
from django.db import connection

from studies import ratelimit
from surveys import keys
from surveys.models import Answer, Respondent, Tombstone
from tests.fixtures.study import JOIN, Phone


def code_of(phone):
    return phone.get(f"{JOIN}your-data/").context["code"]


@pytest.mark.parametrize(("replies", "said"), [({}, "Is this survey"), ({"s1": "no"}, "different")])
def test_nothing_is_stored_without_consent_and_the_screener(link, replies, said):
    phone = Phone()
    assert "Let’s start" in phone.get(JOIN).text
    assert phone.describe(age="Under 40").status_code == 409
    assert said in phone.post(f"{JOIN}consent/1/", replies, follow=True).text
    assert not Respondent.objects.exists()


def test_a_browser_that_keeps_no_cookie_is_told_so(link):
    assert "allow cookies" in Phone().post(f"{JOIN}consent/1/", {"s1": "yes"}).text
    assert not Respondent.objects.exists()


def test_a_level_that_was_not_offered_stores_nothing(link):
    phone = Phone()
    phone.join()
    assert phone.describe(age="Ancient", trade="Fishing").status_code == 400
    assert Respondent.objects.get().demographics is None


def test_a_ticket_works_once_however_it_is_typed(study, link):
    link.wave.links.update(needs_ticket=True)
    key = keys.ticket_key(salt=study.survey.salt, code="ABC012345678")
    link.tickets.create(pk=key, probability=0.25)
    first = Phone()
    assert "invitation code" in first.get(JOIN).text
    assert "Let’s start" in first.get(f"{JOIN}?ticket=abco-l234 5678").text
    assert [first.join("abco-l234 5678").status_code for _ in range(2)] == [302, 302]
    assert Phone().join("ABC012345678").status_code == Phone().join().status_code == 409
    assert Respondent.objects.get().probability == 0.25
    assert not link.tickets.exists()


def test_a_capped_link_takes_nobody_new_and_keeps_those_it_has(link, new_phone):
    link.wave.links.update(cap=1)
    phone = new_phone()
    assert "Enough people" in Phone().join().text
    phone.finish()
    assert phone.another_block().status_code == 302
    assert Respondent.objects.count() == 1


def test_nobody_joins_once_the_ethics_approval_has_run_out(study, link):
    study.waves.update(approved_until=date(2020, 1, 2))
    assert Phone().join().status_code == 409


def test_a_new_consent_can_be_asked_of_everyone_before_their_next_block(study, new_phone):
    phone = new_phone()
    study.consents.create(version=2, text="New terms.", asks_again=True)
    phone.finish(q1=1)
    assert "New terms." in phone.get(JOIN).text
    assert (phone.another_block().url, phone.join().status_code) == (JOIN, 409)
    assert Respondent.objects.get().blocks.count() == 1
    phone.post(f"{JOIN}consent/2/")
    assert phone.another_block().status_code == 302
    assert Respondent.objects.get().consent.version == 2


def test_a_recovery_code_resumes_elsewhere_and_shows_no_answer(new_phone):
    phone, other = new_phone(age="Under 40"), Phone()
    phone.save(q1=4, c1="roughly")
    other.post(f"{JOIN}recover/", {"code": code_of(phone).lower().replace("-", " ")})
    assert other.token() == phone.token()
    page = other.get(JOIN).text
    assert "You have answered this one" in page
    assert not re.search(r'type="radio"[^>]* checked', page)
    other.finish(q2=1)
    assert Answer.objects.get(position=1).value == 4


def test_guessing_is_slowed_and_shuts_nobody_out_of_the_survey(new_phone, monkeypatch):
    now = [1e9]
    monkeypatch.setattr(ratelimit, "monotonic", lambda: now[0])
    monkeypatch.setattr(ratelimit, "_whole_at", [0.0] * ratelimit.BUCKETS)
    guesses = [Phone().post(f"{JOIN}recover/", {"code": n}).status_code for n in range(70)]
    assert (guesses[0], guesses[-1]) == (404, 429)
    code = code_of(new_phone())
    now[0] += 1
    assert Phone().post(f"{JOIN}recover/", {"code": code}).status_code == 302


def test_withdrawal_deletes_everything_and_no_retry_brings_it_back(study, new_phone):
    phone = new_phone(age="Under 40")
    phone.finish(q1=4)
    phone.another_block()
    token = phone.token()
    study.waves.update(state="closed")
    assert phone.post(f"{JOIN}withdraw/").status_code == 400
    assert "have withdrawn" in phone.post(f"{JOIN}withdraw/", {"confirm": 1}, follow=True).text
    study.waves.update(state="open")
    assert phone.save(token, q1=1).status_code == phone.join().status_code == 409
    assert not Respondent.objects.exists()
    assert not Answer.objects.exists()
    assert Tombstone.objects.get().finished_blocks == 1


def test_a_shared_link_forgets_each_person_and_spares_the_owners_secret(link, new_phone):
    phone = new_phone()
    own_block = phone.token()
    phone.home = link.wave.links.create(slug="tablet", is_shared=True).get_absolute_url()
    for _ in range(2):
        phone.join()
        phone.post(f"{phone.home}leave/")
    phone.home = JOIN
    assert (Respondent.objects.count(), phone.token()) == (3, own_block)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's rowid")
def test_the_database_holds_no_secret_session_or_order_of_arrival(new_phone):
    phone = new_phone(age="Under 40")
    phone.finish(q1=4)
    assert not Session.objects.exists()
    with connection.cursor() as cursor:
        assert keys.as_typed(code_of(phone)) not in "".join(connection.connection.iterdump())
        for table in ("respondent", "block", "answer"):
            rows = cursor.execute(f"SELECT rowid, id FROM surveys_{table}").fetchall()
            assert {rowid == key > 2**32 for rowid, key in rows} == {True}
