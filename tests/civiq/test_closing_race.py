"""Closing a study while someone joins or withdraws, each on a connection of their own."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from studies import closing
from surveys import keys, sql
from surveys.respondent import admission, withdrawal

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has only one writer"),
]


@pytest.mark.parametrize("deed", ["join", "withdraw"])
def test_closing_does_not_deadlock_with_a_respondent(study, link, monkeypatch, deed):
    def join():
        return admission.join(link=link, secret=keys.new_secret(), consent=study.consents.latest())

    key = join().pk
    deeds = {"join": join, "withdraw": lambda: withdrawal.withdraw(study=study, key=key)}
    has_survey, has_study, lock = threading.Event(), threading.Event(), sql.lock_survey

    def meet(study_id):
        """The respondent holds the survey until the closing, which holds the study, wants it."""
        if has_survey.is_set():
            has_study.set()
        lock(study_id)
        has_survey.set()
        assert has_study.wait(30)

    def on_own_connection(work, **arguments):
        try:
            work(**arguments)
        finally:
            connection.close()

    monkeypatch.setattr(sql, "lock_survey", meet)
    with ThreadPoolExecutor(2) as pool:
        doing = pool.submit(on_own_connection, deeds[deed])
        assert has_survey.wait(30)
        terms = {"study": study, "keep_until": study.today(), "by": None}
        pool.submit(on_own_connection, closing.close, **terms).result()
        doing.result()

    study.refresh_from_db()
    assert study.closed_on == study.today()
    assert study.respondents.count() == {"join": 2, "withdraw": 0}[deed]
