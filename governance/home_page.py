"""Put the covenant, releases and access to the data on the home page."""

from django.db.models import QuerySet
from django.urls import reverse

from governance import access, notices
from governance.applications import votes
from governance.applications.models import Application
from governance.covenant.models import Policy
from governance.findings import approved
from governance.findings.models import Selection
from governance.grants.models import Grant
from governance.register import misuse
from governance.register.models import MisuseReport
from governance.releases import visibility
from governance.releases.models import Release
from studies import waiting
from studies.access import MANAGE_STAFF, StaffRequest
from studies.home import colleagues, roles, stages, steps
from studies.home.stages import Standing, State
from studies.models import Role
from weighting.home_page import WEIGHED

Status = Release.Status
STANDING = (Status.PROPOSED, Status.PUBLISHED)


@waiting.once_a_request
def is_released(request: StaffRequest) -> bool:
    return visibility.published(request.study).exists()


@stages.add(
    "Release",
    "A researcher proposes the weighted results, and governance decides whether to publish them.",
    order=60,
    doors={"releases": "See the releases"},
    pages=("releases", "release"),
    figures_for=access.SEE_RELEASES,
)
def release_stage(request: StaffRequest) -> Standing:
    standing = request.study.releases.filter(status__in=STANDING)
    columns = ("version", "status", "card__contents__items", "run__summary__simulated")
    if not (latest := standing.order_by("version").values_list(*columns).last()):
        return Standing(State.AHEAD)
    version, status, items, simulated = latest
    state = State.DONE if status == Status.PUBLISHED else State.UNDER_WAY
    return Standing(state, items, "item", f"Release {version}, {status}", bool(simulated))


# The steps

COVENANT = steps.add(
    "Publish a covenant: the terms for the data",
    why="A covenant says what the community expects of its data’s users. There is a draft to "
    "start from, and nothing can be released without it.",
    tab="covenant",
    by=access.GOVERN,
    order=50,
    done=lambda request: request.study.covenants.exists(),
    applies=waiting.until_answers_are_deleted,
)
PROPOSED = steps.add(
    "Propose a release",
    why="A release is a fixed snapshot of one weighting run. Governance decides on it.",
    tab="releases",
    by=access.PROPOSE,
    order=51,
    done=lambda request: request.study.releases.filter(status__in=STANDING).exists(),
    after=(WEIGHED, COVENANT),
    applies=waiting.until_answers_are_deleted,
)
RELEASED = steps.add(
    "Publish the release",
    tab="releases",
    by=access.GOVERN,
    order=52,
    done=is_released,
    after=(PROPOSED,),
    applies=waiting.until_answers_are_deleted,
    is_a_duty=False,
)


# What waits on a person


@waiting.add(
    "Handle 1 report of misuse",
    "Handle {count} reports of misuse",
    why="Someone says that the data were used against the covenant. Record what you do about it.",
    tab="misuse-reports",
    rule=access.GOVERN,
    order=5,
    applies=waiting.always,
)
def misuse_reports(request: StaffRequest) -> QuerySet[MisuseReport]:
    return misuse.visible(request.study, request.user).filter(is_closed=False)


@waiting.add(
    "Vote on 1 request for the data",
    "Vote on {count} requests for the data",
    why="Read the intended use, check who is asking, and vote with a reason. "
    "The longest wait comes first.",
    tab="applications",
    rule=access.GOVERN,
    order=30,
    page=lambda request, found: reverse("application", args=[request.study.slug, found[0].pk]),
    applies=waiting.always,
)
def requests_to_vote_on(request: StaffRequest) -> QuerySet[Application]:
    return votes.awaiting(request.study, request.user)


@waiting.add(
    "Publish or decline a proposed release",
    "Publish or decline {count} proposed releases",
    why="Read its findings, data card and public sample first. What is public cannot be recalled.",
    tab="releases",
    rule=access.GOVERN,
    order=33,
    page=lambda request, found: found.earliest("version").get_absolute_url(),
    applies=waiting.always,
)
def proposals(request: StaffRequest) -> QuerySet[Release]:
    return request.study.releases.filter(status=Status.PROPOSED)


@waiting.add(
    "Approve or decline new findings",
    "Approve or decline new findings for {count} releases",
    why="Read each sentence beside its figures. The public site stays as it is until you approve.",
    tab="findings",
    rule=access.GOVERN,
    order=33,
    page=lambda request, found: found.latest("release__version").get_absolute_url(),
    applies=waiting.always,
)
def new_findings(request: StaffRequest) -> QuerySet[Selection]:
    return Selection.objects.filter(
        release__study=request.study,
        release__status=Status.PUBLISHED,
        status=Selection.Status.PROPOSED,
    )


@waiting.add(
    "Choose findings for the public site",
    why="The newest release has no approved findings, so its front page claims nothing. "
    "A few are drawn for you to start from.",
    tab="findings",
    rule=access.CHOOSE_FINDINGS,
    order=150,
    page=lambda request, _: reverse(
        "findings-choose", args=[request.study.slug, visibility.published(request.study)[0].pk]
    ),
    applies=waiting.always,
)
def missing_findings(request: StaffRequest) -> int:
    newest = visibility.published(request.study).only("study", "status").first()
    return int(bool(newest and not (approved.public(newest) or approved.waiting(newest))))


@waiting.add(
    "Follow up 1 late usage report",
    "Follow up {count} late usage reports",
    why="A holder who is late cannot download. Remind them, or revoke their grant.",
    tab="grants",
    rule=access.GOVERN,
    order=34,
    applies=waiting.always,
)
def late_reports(request: StaffRequest) -> QuerySet[Grant]:
    study = request.study
    return study.grants.filter(revoked_at=None, report_due_on__lt=study.today())


@waiting.add(
    "Add governance staff",
    why="A decision on a request for the data takes more votes than the study has voters.",
    tab="staff",
    rule=MANAGE_STAFF,
    order=35,
    applies=waiting.always,
)
@waiting.add(
    "Lower the quorum, or ask the lead for more voters",
    why="A decision on a request for the data takes more votes than the study has voters.",
    tab="covenant",
    rule=access.GOVERN,
    order=35,
    applies=waiting.always,
)
def too_few_voters(request: StaffRequest) -> int:
    study = request.study
    return int(is_released(request) and notices.governors(study).count() < Policy.of(study).quorum)


@waiting.add(
    "Set your email address",
    why="Without one, you do not hear of requests for the data or reports of misuse.",
    tab="home",
    rule=access.GOVERN,
    order=210,
    page=lambda request, _: reverse("password"),
    applies=waiting.always,
)
def missing_address(request: StaffRequest) -> int:
    return int(not request.user.email)


# What waits on a colleague


@colleagues.add(
    "A proposed release to publish or decline",
    "{count} proposed releases to publish or decline",
    by=access.GOVERN,
    seen_by=access.SEE_RELEASES,
    applies=waiting.always,
)
def proposals_for_governance(request: StaffRequest) -> QuerySet[Release] | int:
    return 0 if access.GOVERN.admits(request.roles) else proposals(request)


@colleagues.add(
    "New findings to approve or decline",
    "New findings for {count} releases to approve or decline",
    by=access.GOVERN,
    seen_by=access.SEE_RELEASES,
    applies=waiting.always,
)
def findings_for_governance(request: StaffRequest) -> QuerySet[Selection] | int:
    return 0 if access.GOVERN.admits(request.roles) else new_findings(request)


@colleagues.add(
    "1 request for the data to vote on",
    "{count} requests for the data to vote on",
    by=access.GOVERN,
    seen_by=access.OVERSEE,
    applies=waiting.always,
)
def requests_for_other_voters(request: StaffRequest) -> QuerySet[Application]:
    found = votes.visible(request.study, request.user).filter(status=Application.Status.SUBMITTED)
    return (
        found.filter(votes.has_voted(request.user)) if Role.GOVERNANCE in request.roles else found
    )


roles.suggest(
    "See who holds the data",
    "grants",
    Role.GOVERNANCE,
    order=27,
    applies=waiting.always,
    when=is_released,
)
roles.suggest(
    "Read the covenant",
    "covenant",
    Role.GOVERNANCE,
    order=28,
    applies=waiting.always,
    when=COVENANT.is_done,
)
