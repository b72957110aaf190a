"""Two votes at one moment, each on its own connection. CI runs these on PostgreSQL too."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress

import pytest
from django.db import connection

from governance.applications import lock, votes
from governance.applications.models import Submission
from governance.covenant.services import set_policy
from studies.errors import Refused
from tests.governance.applicants import actions, take_mail

pytestmark = pytest.mark.django_db(transaction=True)

DECISIONS = ("access.approved", "access.rejected")


@pytest.mark.parametrize("second_approves", [True, False])
@pytest.mark.parametrize(("is_guarded", "decisions"), [(True, 1), (False, 2)])
def test_two_deciding_votes_give_one_decision_and_two_without_the_guard(
    study, application, board, monkeypatch, second_approves, is_guarded, decisions
):
    if second_approves:
        votes.vote(submission=application.latest, approves=True, reason="Yes.", by=board[2])
    else:
        set_policy(study=study, quorum=1, grant_days=365, report_days=180, by=None)
    take_mail("ada@example.org")
    # Each vote waits between its count and its decision for the other, which a guard holds back.
    meeting, decide = threading.Barrier(2, timeout=0.5 if is_guarded else 30), votes._decide
    one_by_one = threading.Lock()

    def meet_then_decide(application, *rest):
        with suppress(threading.BrokenBarrierError):
            meeting.wait()
        with one_by_one:
            # The database itself refuses a second grant, which would hide the second decision.
            application.grant = study.grants.first()
            decide(application, *rest)

    def vote(voter, approves):
        try:
            read = Submission.objects.get(pk=application.latest_id)
            return bool(votes.vote(submission=read, approves=approves, reason="So.", by=voter))
        except Refused:
            return False
        finally:
            connection.close()

    monkeypatch.setattr(votes, "_decide", meet_then_decide)
    if not is_guarded:
        monkeypatch.setattr(lock, "exclusive", lambda applicant_id: nullcontext())
    with ThreadPoolExecutor(2) as pool:
        assert sum(pool.map(vote, board[:2], [True, second_approves])) == decisions
    assert sum(action in DECISIONS for action in actions(study, "access.")) == decisions
    assert len(take_mail("ada@example.org")) == decisions
    if is_guarded:
        application.refresh_from_db()
        assert study.grants.count() == (application.status == "approved")


def test_two_votes_that_make_the_quorum_together_decide(study, application, board, monkeypatch):
    """Unless one waits for the other's commit, each counts only itself and nothing is decided."""
    meeting, tally = threading.Barrier(2, timeout=0.5), votes.tally

    def count_then_meet(submission):
        counted = tally(submission)
        with suppress(threading.BrokenBarrierError):
            meeting.wait()
        return counted

    def vote(voter):
        try:
            read = Submission.objects.get(pk=application.latest_id)
            return votes.vote(submission=read, approves=True, reason="Yes.", by=voter).status
        finally:
            connection.close()

    monkeypatch.setattr(votes, "tally", count_then_meet)
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(vote, board[:2])) == ["approved", "submitted"]
    assert study.grants.count() == 1
