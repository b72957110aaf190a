from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from governance.applications import votes
from governance.applications.models import Submission, Vote
from governance.covenant.services import set_policy
from governance.grants import reminders
from governance.releases import decisions as releasing
from studies.accounts import staff as staffing
from studies.errors import Refused
from tests.governance.applicants import (
    APPLY,
    GOVERNANCE,
    Person,
    actions,
    applicant,
    approve,
    subjects,
    submit,
    take_mail,
)


def judge(user, application, verdict, reason="It is sound."):
    """Press a button on the page as it was when `application` was loaded."""
    form = {"submission": application.latest_id, "verdict": verdict, "reason": reason}
    return Person(user).post(application.get_absolute_url(), form, follow=True)


def status(application):
    return application.study.applications.get(pk=application.pk).status


def test_the_quorum_decides_and_the_decision_carries_its_sides_reasons(
    study, application, board, ada
):
    take_mail(ada.user.email)
    judge(board[0], application, "approve", "Useful work.")
    judge(board[0], application, "approve", "Useful work.")
    judge(board[1], application, "reject", "I have doubts.")
    assert status(application) == "submitted"
    assert take_mail(ada.user.email) == []
    judge(board[2], application, "approve", "Safe enough.")
    judge(board[2], application, "approve", "Safe enough.")
    assert "no longer in review" in judge(board[1], application, "approve").text
    (mail,) = take_mail(ada.user.email)
    for told in (mail.body, ada.get(application.own_url).text):
        assert "Useful work.\n\nSafe enough." in told
        assert "doubts" not in told
    assert study.grants.get().holder == ada.user
    assert actions(study, "access.") == [
        "access.requested",
        *["access.voted"] * 3,
        "access.approved",
    ]


def test_a_changed_vote_can_reject_and_no_grant_is_made(study, application, board, ada):
    judge(board[0], application, "approve")
    judge(board[1], application, "reject", "This is credit scoring.")
    judge(board[0], application, "reject", "This is credit scoring.")
    assert status(application) == "rejected"
    assert take_mail(ada.user.email)[-1].body.count("This is credit scoring.") == 1
    assert not study.grants.exists()


def test_a_verdict_needs_a_reason_the_role_and_a_release(offered, application, board, staff):
    for verdict in ("approve", "reject", "return"):
        assert "required" in judge(board[0], application, verdict, " \n").text
        assert judge(staff.lead, application, verdict).status_code == 403
    with pytest.raises(Refused, match="Give your reason"):
        votes.vote(submission=application.latest, approves=True, reason=" ", by=board[0])
    releasing.withdraw(release=offered, reason="A slip.", by=None)
    assert "asks for is withdrawn" in judge(board[0], application, "approve").text
    assert status(application) == "submitted"
    assert not Vote.objects.exists()


def test_nobody_judges_their_own_request_or_reads_what_colleagues_say_of_it(offered, board):
    own = Person(board[0])
    application = submit(own, offered)
    assert subjects(board[0].email) == ["Your signed copy"]
    votes.comment(application=application, text="Awkward.", is_for_applicant=False, by=board[1])
    assert "Awkward." not in judge(board[0], application, "approve").text
    assert "Awkward." not in own.get("/studies/harbour/audit-trail/").text
    assert application.title not in own.get(f"{GOVERNANCE}requests/").text
    with pytest.raises(PermissionDenied, match="your own request"):
        votes.vote(submission=application.latest, approves=True, reason="Mine.", by=board[0])
    with pytest.raises(PermissionDenied, match="your own request"):
        votes.send_back(submission=application.latest, reason="Mine.", by=board[0])
    assert not Vote.objects.exists()
    assert approve(application, board[1:]).holder == board[0]


def test_a_return_keeps_the_answers_and_a_revision_voids_the_votes(
    offered, application, board, ada
):
    judge(board[0], application, "approve")
    judge(board[1], application, "return", "Who has the key?")
    judge(board[1], application, "return", "Who has the key?")
    assert subjects(ada.user.email) == ["Your signed copy", "Your request needs changes"]
    assert "no longer in review" in judge(board[2], application, "approve").text
    assert "The staff ask for changes" in ada.get(application.own_url).text
    form = ada.get(APPLY).text
    assert "Who has the key?" in form
    assert "One locked laptop." in form

    revised = submit(ada, offered, safeguards="One locked laptop. Only I have the key.")
    assert revised == application
    assert "changed this request while you" in judge(board[2], application, "approve").text
    page = judge(board[2], revised, "approve")
    assert list(page.context["changes"]) == ["Safeguards"]
    assert "Vote to approve (void)" in page.text
    assert status(application) == "submitted"
    assert ada.user.signatures.count() == 2


def test_only_present_staff_count_and_a_stuck_vote_says_why(study, application, board):
    judge(board[0], application, "approve")
    staffing.set_roles(study=study, user=board[0], roles=[], by=None)
    judge(board[1], application, "approve")
    assert "The votes are split" in judge(board[2], application, "reject").text
    for quorum, advice in ((3, "2 of the staff can vote"), (1, "The quorum was lowered")):
        set_policy(study=study, quorum=quorum, grant_days=365, report_days=180, by=None)
        assert advice in Person(board[1]).get(application.get_absolute_url()).text
    assert status(application) == "submitted"
    judge(board[1], application, "approve")
    assert status(application) == "approved"


def test_the_applicant_reads_only_messages_and_no_names(application, board, ada):
    governor, address = Person(board[1]), application.get_absolute_url()
    governor.post(address, {"text": "I know this lab."})
    governor.post(address, {"text": "Which <b>models</b>?", "is_for_applicant": "on"})
    page = ada.get(application.own_url).text
    assert "Which &lt;b&gt;models" in page
    assert "this lab" not in page
    assert board[1].username not in page
    assert subjects(ada.user.email) == ["Your signed copy", "A message about your request"]
    for _ in range(2):
        ada.post(application.own_url, {"text": "Three small ones."})
    assert governor.get(address).text.count("Three small ones.") == 1
    assert subjects(board[1].email)[1:] == [f"A message on request {application.pk}"]


def test_the_queue_puts_the_longest_wait_first_in_a_fixed_number_of_queries(
    offered, application, board, count_queries
):
    governor, queue = Person(board[0]), f"{GOVERNANCE}requests/"
    queries = count_queries(governor.get, queue)
    later = [submit(applicant(f"{n}@example.org"), offered, title=f"Kelp {n}") for n in "ab"]
    approve(application, board)
    assert list(governor.get(queue).context["page"]) == [*later, application]
    assert list(governor.get(queue, {"q": "kelp B"}).context["page"]) == later[1:]
    assert count_queries(governor.get, queue) == queries


def test_staff_are_reminded_once_of_a_request_that_has_waited_a_week(application, board):
    take_mail(board[0].email)
    for days, expected in ((6, []), (8, [f"{application} is still undecided"]), (9, [])):
        Submission.objects.update(submitted_at=timezone.now() - timedelta(days=days))
        reminders.send_due()
        assert subjects(board[0].email) == expected


def test_a_voter_sees_their_own_vote_and_whether_the_next_would_decide(application, board):
    def page(user):
        return Person(user).get(application.get_absolute_url()).text

    assert "decide this request" not in page(board[0])
    judge(board[0], application, "approve")
    assert "You voted to approve" in page(board[0])
    assert "decide this request" not in page(board[0])
    assert "You voted" not in page(board[1])
    assert "Your vote to approve would decide this request" in page(board[1])
    judge(board[1], application, "reject")
    assert "You voted to reject" in page(board[1])
    assert "Your vote to reject would decide this request" in page(board[0])
    assert "Your vote decides this request" in page(board[2])
