"""A closed study's respondents go when their time has really passed, whatever a clock says."""

from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from studies import closing
from studies.closing import retention
from studies.jobs import chores
from studies.models import Mail, Study
from tests.fixtures.instruments import add_people
from tests.fixtures.site import PHONE, assert_usable
from tests.scoring.runs.site import signed_in, work

CLOSED_AT = datetime(2031, 3, 1, 20, tzinfo=UTC)
LAST_DAY = date(2031, 3, 4)
CLOSING = "/studies/harbour/closing/"


class Clocks:
    """The calendar, which can be set, and the steady clock, which cannot."""

    def __init__(self):
        self.calendar, self.steady = CLOSED_AT, 0.0

    def run_for(self, hours, workers):
        """Let each worker do its round once an hour. A worker is its memory of the count."""
        for _ in range(hours):
            self.calendar += timedelta(hours=1)
            self.steady += 3600
            for memory in workers:
                retention._last_seen = memory
                retention.delete_when_due()
            work()


@pytest.fixture
def clocks(monkeypatch, study, staff, link):
    add_people(link, 3)
    staff.lead.email = "lead@example.org"
    staff.lead.save()
    clocks = Clocks()
    monkeypatch.setattr(timezone, "now", lambda: clocks.calendar)
    monkeypatch.setattr(retention, "time", SimpleNamespace(monotonic=lambda: clocks.steady))
    monkeypatch.setattr(retention, "_last_seen", {})
    Study.objects.update(time_zone="America/Chicago")
    closing.close(study=study, keep_until=LAST_DAY, by=staff.lead)
    return clocks


def test_a_running_site_deletes_after_midnight_in_the_studys_own_zone(clocks, study):
    memory = {}
    clocks.run_for(81, [memory])  # To 23:00 in Chicago, which is the next day in UTC.
    assert study.respondents.count() == 3
    clocks.run_for(2, [memory])
    assert (study.respondents.count(), Mail.objects.count()) == (0, 0)


def test_a_clock_that_jumps_a_year_deletes_nobody_and_the_leads_hear_once(clocks, study):
    clocks.calendar += timedelta(days=365)
    chores.do_all()
    clocks.run_for(40, [{}, {}, {}])  # Three workers' hours do not add up.
    assert study.respondents.count() == 3
    mail = Mail.objects.get()
    assert (mail.to, "today is 29 February 2032" in mail.body) == ("lead@example.org", True)

    clocks.calendar = CLOSED_AT + timedelta(hours=40)
    closing.close(study=study, keep_until=LAST_DAY + timedelta(days=1), by=None)
    clocks.run_for(60, [{}])
    assert study.respondents.count() == 3


def test_a_deletion_that_is_queued_looks_at_the_count_again(clocks, study):
    clocks.calendar += timedelta(days=365)
    closing.forget.start(study=study, by=None)
    work()
    assert (study.respondents.count(), study.jobs.get().status) == (3, "failed")


def test_after_an_outage_the_lead_confirms_with_a_date_of_their_own(clocks, study, staff):
    clocks.calendar += timedelta(days=10)
    clocks.run_for(1, [{}])
    lead = signed_in(staff.lead)
    assert "are not deleted yet" in lead.get("/studies/harbour/").text
    assert "nothing was deleted" in lead.post(CLOSING, {"today": LAST_DAY}).text
    assert signed_in(staff.researcher).post(CLOSING, {"today": "2031-03-11"}).status_code == 403
    work()
    assert study.respondents.count() == 3
    lead.post(CLOSING, {"today": "2031-03-11"})
    work()
    assert study.respondents.count() == 0
    assert study.audit_trail.get(action="study.deletion_confirmed").who == "lead"


def test_the_confirmation_works_on_a_phone(study, staff, open_as):
    Study.objects.update(closed_on=date(2020, 1, 1), keep_until=date(2020, 2, 1))
    page = open_as(staff.lead, CLOSING, PHONE)
    assert_usable(page)
    page.get_by_label("Today’s date").fill("2020-02-02")
    page.get_by_role("button", name="Delete all individual answers").tap()
    page.get_by_role("heading", name="Deleting individual answers").wait_for()
    work()
    page.get_by_text("and are deleted").first.wait_for()


def test_a_cancelled_deletion_is_not_said_to_run_and_starts_again(clocks, study, staff):
    clocks.calendar += timedelta(days=10)
    lead = signed_in(staff.lead)
    address = lead.post(CLOSING, {"today": "2031-03-11"}).url
    assert f'are being deleted. <a href="{address}">' in lead.get(CLOSING).text

    assert "delete the rest by itself" in lead.post(f"{address}cancel/", follow=True).text
    page = lead.get(CLOSING).text
    assert "are being deleted" not in page
    assert f'<a href="{address}">See why it stopped' in page

    clocks.run_for(1, [{}])
    assert study.respondents.count() == 0
    assert "See why it stopped" not in lead.get(CLOSING).text
