from datetime import date, timedelta

import pytest
from django.utils import timezone

from surveys.setup import links, strata, waves
from tests.fixtures.study import Phone, new_study
from tests.surveys.setup.conftest import actions

APPROVAL = {"board": "Harbour board", "reference": "7", "approved_on": "2020-01-01"}


def test_a_wave_waits_for_the_checklist(desk, study):
    wave = study.waves.get()
    page = desk().send(f"waves/{wave.pk}/open/").text
    assert "cannot open yet" in page
    assert page.count("To do") == 2
    assert 'consent/">Record the ethics board' in page
    assert study.waves.get().state == "ready"


def test_a_wave_is_added_once_and_closes_only_when_confirmed(desk, study, link):
    lead = desk()
    for _ in range(2):
        lead.send("waves/add/", name="Trial", is_pilot="on")
    assert "already a wave called Trial" in lead.send("waves/add/", name="trial").text
    path = f"waves/{study.waves.get(is_pilot=True).pk}/"
    for step in ("open/", "open/", "pause/", "close/"):
        lead.send(path + step)
    assert study.waves.get(is_pilot=True).state == "paused"
    for _ in range(2):
        lead.send(f"{path}close/", confirm="on")
    assert "closed for good" in lead.send(f"{path}open/").text
    assert actions(study, "wave.")[1:] == ["added", "opened", "paused", "closed"]


def test_a_lapse_is_announced_stops_the_survey_and_ends_with_a_renewal(desk, study, link):
    today = timezone.localdate()
    study.ethics_approvals.update(expires_on=today)
    assert "last day is" in desk().open("waves/").text
    study.ethics_approvals.update(expires_on=today - timedelta(1))
    study.waves.update(approved_until=today - timedelta(1))
    assert "Stopped: approval lapsed" in desk("field").open("waves/").text
    assert "approval lapsed after" in desk().open("consent/").text
    assert "not open" in Phone().get(link.get_absolute_url()).text
    for _ in range(2):
        page = desk("governance").send("consent/approvals/", APPROVAL)
    assert "lapsed" not in page.text
    assert study.ethics_approvals.count() == 2
    assert "Let’s start" in Phone().get(link.get_absolute_url()).text


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"approved_on": "03/04/2020"}, "year-month-day"),
        ({"approved_on": "2999-01-01"}, "in the future"),
        ({"expires_on": "31 December 2019"}, "expires before"),
    ],
)
def test_a_doubtful_approval_is_refused_and_kept_on_the_form(desk, study, typed, cause):
    page = desk().send("consent/approvals/", APPROVAL | typed).text
    assert cause in page
    assert 'value="Harbour board"' in page
    assert not study.ethics_approvals.exists()


def test_events_are_added_once_and_edited(desk, study):
    field, fair = desk("field"), {"name": "Fair", "held_on": "2030-05-01"}
    for _ in range(2):
        field.send("waves/events/add/", fair)
    assert "already an event" in field.send("waves/events/add/", fair, name="FAIR").text
    field.send(f"waves/events/{study.events.get().pk}/", fair, place="Quay")
    assert study.events.get().place == "Quay"
    assert actions(study, "event.") == ["added", "edited"]


def test_another_studys_rows_are_out_of_reach(desk):
    other = new_study("other")
    wave, day = other.waves.get(), date(2030, 1, 1)
    event = links.save_event(study=other, name="Fair", place="", held_on=day, by=None)
    for path in (
        f"waves/{wave.pk}/close/",
        f"waves/events/{event.pk}/",
        f"waves/links/{wave.links.get().pk}/pause/",
        f"strata/{other.strata.first().pk}/",
    ):
        assert desk().send(path, confirm="on").status_code == 404
    desk().send("waves/links/add/", name="Mine", wave=wave.pk)
    desk().send(f"strata/{other.strata.first().pk}/remove/")
    assert (wave.links.count(), other.strata.count()) == (1, 2)


@pytest.mark.usefixtures("without_counts")
def test_pages_cost_no_more_queries_as_the_study_grows(desk, study, link, spanish, count_queries):
    lead = desk()
    paths = ["waves/", "strata/", "consent/", "settings/", "languages/", "languages/es/strata/"]
    paths += [f"waves/links/{link.pk}/", f"waves/links/{link.pk}/poster/"]
    before = [count_queries(lead.open, path) for path in paths]
    for n in range(3):
        day = date(2020, 1, 2 + n)
        wave = waves.add_wave(study=study, name=f"W{n}", is_pilot=False, by=None)
        event = links.save_event(study=study, name=f"E{n}", place="", held_on=day, by=None)
        links.add_link(wave=wave, terms=links.Terms(f"L{n}", event.pk), by=None)
        waves.record_approval(study=study, board="B", reference="2", approved_on=day, by=None)
        levels = (strata.LevelPlan("A"), strata.LevelPlan("B"))
        strata.add_stratum(study=study, plan=strata.Plan(f"s{n}", "Which?", levels), by=None)
    assert [count_queries(lead.open, path) for path in paths] == before
    # That page also counts the public site's phrases, topics and groups in each language.
    assert before.pop(paths.index("languages/")) <= 23
    assert max(before) <= 15


def test_a_later_record_corrects_or_ends_an_approval(study, link):
    dates = {"approved_on": date(2020, 1, 1), "expires_on": date(2021, 1, 1)}
    waves.record_approval(study=study, board="Harbour board", reference="1", by=None, **dates)
    assert not study.waves.get().is_open
