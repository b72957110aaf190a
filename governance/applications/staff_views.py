"""Serve the queue of requests, and the page on which staff decide one."""

from django.db.models import Case, Count, Q, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from governance import access, notices
from governance.applications import history, votes
from governance.applications import undo as verdicts
from governance.applications.forms import CommentForm, VerdictForm
from governance.applications.models import Application, Submission
from governance.covenant.models import Policy
from governance.grants import permission
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.models import User
from studies.pages import page_of, refusals_on

Status = Application.Status


@staff_page(access.OVERSEE)
def applications(request: StaffRequest) -> HttpResponse:
    """List the requests, with those that have waited longest for a decision first."""
    rows = votes.visible(request.study, request.user).select_related("latest__signature", "study")
    if words := request.GET.get("q", "").replace("\0", "").strip():
        rows = rows.filter(
            Q(latest__title__icontains=words)
            | Q(latest__affiliation__icontains=words)
            | Q(latest__signature__name__icontains=words)
            | Q(latest__signature__email__icontains=words)
        )
    voters = notices.governors(request.study)
    counts = Q(latest__votes__voter__in=voters.values("pk"))
    in_review = Q(status=Status.SUBMITTED)
    rows = rows.annotate(
        has_voted=votes.has_voted(request.user),
        approvals=Count("latest__votes", filter=counts & Q(latest__votes__approves=True)),
        rejections=Count("latest__votes", filter=counts & Q(latest__votes__approves=False)),
    ).order_by(
        Case(When(in_review, then=0), When(status=Status.RETURNED, then=1), default=2),
        Case(When(in_review, then="latest__submitted_at")),
        "-pk",
    )
    context = {
        "page": page_of(request, rows),
        "words": words,
        "quorum": Policy.of(request.study).quorum,
        "voters": voters.count(),
        "may_govern": access.GOVERN.admits(request.roles),
    }
    return render(request, "governance/applications/queue.html", context)


@staff_page(access.OVERSEE)
def application(request: StaffRequest, application_id: int) -> HttpResponse:
    """Show one request to the staff, and take a comment, a vote or a return."""
    if own := request.user.applications.filter(study=request.study, pk=application_id).first():
        return redirect(own.own_url)
    found = get_object_or_404(votes.visible(request.study, request.user), pk=application_id)
    is_comment = "text" in request.POST
    comment = CommentForm(request.POST if is_comment else None)
    verdict = VerdictForm(None if is_comment else request.POST or None)
    if comment.is_valid():
        with refusals_on(comment):
            votes.comment(application=found, by=request.user, **comment.cleaned_data)
            return redirect(found)
    if verdict.is_valid():
        read = get_object_or_404(found.submissions, pk=verdict.cleaned_data["submission"])
        with refusals_on(verdict):
            address = reverse("application-undo", args=[request.study.slug, found.pk])
            undo.done(request, _judge(request, read, verdict), undo=address)
            return redirect(found)

    submission = found.submissions.latest("pk")
    if not verdict.is_bound and (mine := submission.votes.filter(voter=request.user).first()):
        verdict.initial["reason"] = mine.reason
    # Deleting an account and signing up again does not shed its record.
    deleted = Q(is_active=False, signatures__email=submission.signature.email)
    accounts = User.objects.filter(Q(pk=found.applicant_id) | deleted)
    grants = request.study.grants.filter(holder__in=accounts).select_related("study")
    others = votes.visible(request.study, request.user).filter(applicant__in=accounts)
    own_verdict = verdicts.own_verdict(found, request.user)
    tally = votes.tally(submission)
    context = {
        "own_verdict": own_verdict,
        "bar_to_undoing": own_verdict and verdicts.obstacle(found, own_verdict),
        "application": found,
        "submission": submission,
        "changes": history.changes(submission),
        "steps": history.steps(found, for_staff=True),
        "tally": tally,
        "approval_decides": tally.would_decide(request.user, approves=True),
        "rejection_decides": tally.would_decide(request.user, approves=False),
        "grants": permission.with_holds(grants.order_by("pk")),
        "others": others.exclude(pk=found.pk).select_related("study").order_by("pk"),
        "accusations": request.study.misuse_reports.filter(grant__holder__in=accounts).count(),
        "is_outdated": submission.signature.covenant != request.study.covenants.latest(),
        "next": votes.awaiting(request.study, request.user).exclude(pk=found.pk).first(),
        "may_govern": access.GOVERN.admits(request.roles),
        "comment": comment,
        "verdict": verdict,
    }
    return render(request, "governance/applications/application.html", context)


@staff_page(access.GOVERN)
@require_POST
def take_back(request: StaffRequest, application_id: int) -> HttpResponse:
    if own := request.user.applications.filter(study=request.study, pk=application_id).first():
        return redirect(own.own_url)
    found = get_object_or_404(votes.visible(request.study, request.user), pk=application_id)
    with undo.reported(request, f"{found} is in review."):
        verdicts.take_back(application=found, by=request.user)
    return redirect(found)


def _judge(request: StaffRequest, submission: Submission, form: VerdictForm) -> str:
    way, reason = form.cleaned_data["verdict"], form.cleaned_data["reason"]
    if way == "return":
        votes.send_back(submission=submission, reason=reason, by=request.user)
        return "Returned to the applicant, who is told by mail."
    voted = votes.vote(
        submission=submission, approves=way == "approve", reason=reason, by=request.user
    )
    if voted.is_open:
        return "Your vote is counted. You can change it until the request is decided."
    return "The request is decided, and the applicant is told by mail."
