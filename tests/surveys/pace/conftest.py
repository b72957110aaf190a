from datetime import timedelta

import pytest
from django.utils import timezone

from benchmarks.survey.study import open_survey
from surveys.models import Respondent


class Clock:
    """The server's clock. It stands still between waits, however busy the machine is."""

    def __init__(self):
        self.now = timezone.now()

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


@pytest.fixture
def long_link(db):
    """An open survey with items enough for twelve blocks."""
    link = open_survey("long", items=120)
    survey = link.study.survey
    survey.screener = survey.screener[:1]  # as many questions as `Phone` answers
    survey.save()
    return link


@pytest.fixture
def new_script(new_phone, clock):
    """A phone for which no time passes unless the test says so. Its `person` is its respondent."""

    def start(*link, **demographics):
        others = list(Respondent.objects.values_list("pk", flat=True))
        phone = new_phone(*link, **demographics)
        phone.seconds, phone.person = 0, Respondent.objects.exclude(pk__in=others).get()
        return phone

    return start
