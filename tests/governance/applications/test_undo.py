"""Taking back a vote, the decision that it made, or a return."""

import pytest

from governance.accounts.deletion import delete_account
from governance.applications import history, undo, votes
from governance.grants import downloads
from governance.grants.models import Grant
from studies.errors import Refused
from tests.governance.applicants import APPLY, Person, approve, offer, submit, take_mail


def steps(application, for_staff):
    return [step.what for step in history.steps(application, for_staff=for_staff)]


def test_a_vote_is_taken_back_unseen_by_the_applicant(application, board):
    voter, page = Person(board[0]), application.get_absolute_url()
    cast = {"submission": application.latest_id, "verdict": "reject", "reason": "Thin."}
    assert f'action="{page}undo/" data-undo' in voter.post(page, cast, follow=True).text
    assert "Their vote to reject" in voter.post(f"{page}undo/", follow=True).text
    assert votes.tally(application.latest).rejections == []
    assert steps(application, True) == ["Submitted", "Vote taken back"]
    assert steps(application, False) == ["Submitted"]


def test_an_approval_is_undone_with_its_grant_until_the_first_download(
    study, application, grant, offered, board, ada
):
    with pytest.raises(Refused, match="no vote"):
        undo.take_back(application=application, by=board[2])
    undo.take_back(application=application, by=board[1])
    assert application.is_in_review
    assert not Grant.objects.exists()
    assert "taken back" in take_mail(ada.user.email)[0].body
    assert downloads.attempt(release=offered, name="dataset.jsonl", by=ada.user) is not None

    approve(application, board)
    assert downloads.attempt(release=offered, name="dataset.jsonl", by=ada.user) is None
    with pytest.raises(Refused, match="has downloaded"):
        undo.take_back(application=application, by=board[1])
    assert Grant.objects.count() == 1


def test_an_undone_renewal_leaves_the_grant_on_its_old_terms(study, grant, board, ada, pass_days):
    before = Grant.objects.values().get()
    pass_days(100)
    renewal = submit(ada, offer(study), at=f"{APPLY}renew/{grant.pk}/")
    assert approve(renewal, board).versions == [1, 2]
    undo.take_back(application=renewal, by=board[0])
    assert Grant.objects.values().get() == before
    assert Grant.objects.get().versions == [1]


def test_a_rejection_or_return_is_undone_until_the_applicant_moves_on(
    application, offered, board, ada
):
    votes.send_back(submission=application.latest, reason="Say more.", by=board[0])
    undo.take_back(application=application, by=board[0])
    assert steps(application, False) == ["Submitted", "Returned for changes", "Undone"]

    def reject():
        for voter in board[:2]:
            votes.vote(submission=application.latest, approves=False, reason="No.", by=voter)

    reject()
    undo.take_back(application=application, by=board[0])
    assert (application.status, application.reason) == ("submitted", "")
    reject()
    submit(ada, offered)
    with pytest.raises(Refused, match="another request"):
        undo.take_back(application=application, by=board[0])


def test_deleting_an_account_erases_its_name_from_an_undone_grant(
    study, application, grant, board, ada
):
    undo.take_back(application=application, by=board[0])
    delete_account(user=ada.user, by=ada.user)
    assert "ada@" not in str(list(study.audit_trail.values()))
