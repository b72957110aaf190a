import random
import statistics
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from items.oversight import forecast, throughput
from items.oversight.throughput import Fault, Tally
from items.review import decisions, lead_actions
from items.review.decisions import Notes
from items.review.models import Review
from items.topics.pool import NewTopic, add_topics
from tests.fixtures.study import new_study, value_row

PROGRESS = "/studies/harbour/review/progress/"


@pytest.fixture
def today():
    return timezone.now().date()


@pytest.fixture
def reviewed(study, staff, add_items):
    """A approved, B edited, C rejected, D untouched, and E retired by the lead."""
    a, b, c, _, e = add_items(*(value_row(code) for code in "ABCDE"))
    study.items.filter(code__in="BC").update(model="smol", prompt_version="v1")
    decisions.approve(revision=a.revision, by=staff.editor, notes=Notes(seconds=10))
    decisions.approve(revision=a.revision, by=staff.expert)
    edit = replace(b.revision.wording, text="Better.")
    notes = Notes(faults=("Direct",), seconds=90)
    decisions.approve(revision=b.revision, wording=edit, by=staff.editor, notes=notes)
    notes = Notes(faults=("Current", "Direct"), seconds=20)
    decisions.reject(revision=c.revision, by=staff.editor, notes=notes)
    lead_actions.retire(item=e, reason="Old.", by=staff.lead)


def outlook(study, today):
    standing = forecast.standing_of(study)
    return standing, forecast.forecast_of(study, standing, today)


def test_decisions_are_counted_by_editor_round_and_model(study, reviewed):
    rates = throughput.rates(study)

    def outcomes(tallies):
        return {name: tally.outcomes for name, tally in tallies.items()}

    assert outcomes(rates.by_editor) == {"editor": (1, 1, 0, 1), "expert": (1, 0, 0, 0)}
    assert outcomes(rates.by_round) == {
        "First round": (1, 1, 0, 1),
        "Second round": (1, 0, 0, 0),
        "Outside the rounds": (0, 0, 0, 1),
    }
    assert outcomes(rates.by_origin) == {("", ""): (1, 0, 0, 0), ("smol", "v1"): (0, 1, 0, 1)}
    assert [tally.median_seconds for tally in rates.by_editor.values()] == [20, None]
    assert throughput.faults(study) == [Fault("Value", "Direct", 2), Fault("Value", "Current", 1)]
    assert throughput.rates(new_study("other")).by_round == {}


def test_the_median_from_counts_is_the_median():
    rng = random.Random(1)
    for size in range(1, 40):
        seconds = rng.choices(range(12), k=size)
        assert Tally(seconds=Counter(seconds)).median_seconds == statistics.median(seconds)


def test_a_decision_counts_on_its_own_day(study, staff, reviewed, today):
    midnight = throughput.start_of(today)
    Review.objects.update(created_at=midnight)
    Review.objects.filter(editor=staff.expert).update(created_at=midnight - timedelta(seconds=1))
    days = {day: counts for day, counts in throughput.daily(study, today).items() if counts}
    assert days == {today - timedelta(1): {"expert": 1}, today: {"editor": 3}}


def test_without_quotas_the_forecast_is_for_the_undecided(study, reviewed, today):
    Review.objects.update(created_at=throughput.start_of(today - timedelta(5)))
    standing, found = outlook(study, today)
    assert (standing.quota, standing.left) == (None, 2)
    assert (found.finished, found.days, found.days_left) == (3, 6, 4)
    assert outlook(study, today + timedelta(9))[1].days_left is None


def test_one_topics_surplus_does_not_fill_anothers_quota(study, add_items, today):
    topics = {"A": "Tolls", "B": "Tolls", "C": "Fares", "D": "Nets"}
    add_items(*(value_row(code, topic=name) for code, name in topics.items()), approved=True)
    add_items(value_row("E", topic="Tolls"), value_row("F", topic="Fares"))
    quotas = [NewTopic("Tolls", "timely", quota=1), NewTopic("Fares", "timely", quota=7)]
    add_topics(study=study, topics=quotas, by=None)
    Review.objects.update(created_at=throughput.start_of(today))
    standing, found = outlook(study, today)
    assert (standing.quota, standing.toward_quota, standing.left) == (8, 2, 6)
    assert (standing.held, standing.stages["draft"], standing.undrafted) == (1, 1, 5)
    assert (found.finished, found.ends_on) == (3, today + timedelta(2))


def test_an_empty_study_is_told_what_to_do_first(client, staff):
    client.force_login(staff.lead)
    assert "nothing to review yet" in client.get(PROGRESS).text


def test_more_reviews_take_no_more_queries(client, staff, reviewed, add_items):
    client.force_login(staff.lead)

    def queries():
        with CaptureQueriesContext(connection) as made:
            assert "Decisions by model and prompt" in client.get(PROGRESS).text
        return len(made)

    before = queries()
    for item in add_items(*(value_row(f"N{n}", topic=f"Topic {n}") for n in range(8))):
        decisions.approve(revision=item.revision, by=staff.editor2)
    assert queries() == before
