"""Put endpoints, scoring runs and the leaderboard on the home page."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from governance.home_page import RELEASED, is_released
from governance.releases import visibility
from governance.releases.models import Release
from items.kinds.prompt import KIND as PROMPT
from llms import approvals
from llms.models import StoredEndpoint, endpoints_in_use
from scoring import access
from scoring.codebooks.models import Codebook
from scoring.judging.models import Mark, Verdict
from scoring.leaderboard.services import obstacle
from scoring.runs.models import Run
from studies import waiting
from studies.access import SEE_STUDY, StaffRequest
from studies.home import roles, stages, steps
from studies.home.stages import Standing, State
from studies.models import Job, Role

# Leaving a run unpublished is a decision that nothing records, so it is asked for only this long.
NEW_FOR = timedelta(days=14)


def _runs(request: StaffRequest) -> QuerySet[Run]:
    """Find the runs that have scores on a release which is public now."""
    runs = request.study.scoring_runs
    return runs.filter(release__status=Release.Status.PUBLISHED, summary__isnull=False)


@waiting.once_a_request
def has_published_run(request: StaffRequest) -> bool:
    return _runs(request).filter(is_published=True).exists()


@stages.add(
    "Leaderboard",
    "A researcher scores models against the release, and publishes their runs for all to see.",
    order=70,
    doors={"scoring": "See the scoring runs", "scoring-new": "Score a model"},
    figures_for=SEE_STUDY,
)
def leaderboard_stage(request: StaffRequest) -> Standing:
    published = _runs(request).filter(is_published=True)
    if models := published.values("model").distinct().count():
        public = reverse("public-leaderboard", args=[request.study.slug])
        return Standing(State.DONE, models, "model", "Public", url=public)
    return Standing(State.UNDER_WAY if _runs(request).exists() else State.AHEAD)


# The steps

ENDPOINT = steps.add(
    "Approve a model’s endpoint",
    why="Scoring a model sends it every item, so approve only an operator whom you trust. "
    "An administrator adds the endpoint first.",
    tab="endpoint-approvals",
    by=approvals.APPROVE,
    order=60,
    # A study whose only runs are uploads needs none.
    done=lambda request: request.study.endpoint_approvals.exists() or has_published_run(request),
    after=(RELEASED,),
    applies=waiting.always,
)
SCORED = steps.add(
    "Score a model",
    why="The form estimates the calls and their cost before anything is sent.",
    tab="scoring-new",
    by=access.SCORE,
    order=61,
    done=lambda request: _runs(request).filter(is_sample=False).exists(),
    after=(RELEASED, ENDPOINT),
    applies=waiting.always,
)
steps.add(
    "Publish a run on the leaderboard",
    tab="leaderboard",
    by=access.PUBLISH,
    order=62,
    done=has_published_run,
    after=(SCORED,),
    applies=waiting.always,
    is_a_duty=False,
)


# What waits on a person


@waiting.add(
    "Add a model’s endpoint",
    why="The release is public, but the study has no model to score. Only an administrator, "
    "as you are, can add one.",
    tab="home",
    rule=SEE_STUDY,
    order=steps.FIRST_ORDER + 59,
    page=lambda request, _: reverse("endpoints"),
    applies=waiting.always,
)
def missing_endpoint(request: StaffRequest) -> int:
    is_needed = request.user.is_superuser and ENDPOINT.is_due(request)
    return int(is_needed and not endpoints_in_use(request.study).exists())


@waiting.add(
    "Decide on 1 more endpoint",
    "Decide on {count} more endpoints",
    why="No item is sent to an endpoint until you approve it. If you do not trust one, ask an "
    "administrator to take it off this study.",
    tab="endpoint-approvals",
    rule=approvals.APPROVE,
    order=36,
    applies=waiting.always,
)
def unapproved_endpoints(request: StaffRequest) -> QuerySet[StoredEndpoint] | int:
    if not (is_released(request) and ENDPOINT.is_done(request)):
        return 0
    approved = approvals.standing(request.study).values("endpoint")
    return endpoints_in_use(request.study).exclude(pk__in=approved)


@waiting.add(
    "Decide whether to publish 1 run",
    "Decide whether to publish {count} runs",
    why="Read a run’s report first. Once it is published, anyone can see its scores.",
    tab="leaderboard",
    rule=access.PUBLISH,
    order=52,
    applies=waiting.always,
)
def unpublished_runs(request: StaffRequest) -> int:
    """Count the runs that could be published and never were. With none public, age is no bar."""
    study = request.study
    runs = _runs(request).filter(is_published=False, is_sample=False, exit="")
    if has_published_run(request):
        runs = runs.filter(asked_on__gt=study.today() - NEW_FOR)
    return sum(not obstacle(run) for run in runs.select_related("release"))


@waiting.add(
    "Ask 1 model what is new in the release",
    "Ask {count} models what is new in the release",
    why="A model joins the new release’s leaderboard once it has replied to every prompt. Its "
    "old replies are kept, and nothing is sent until you give a budget.",
    tab="leaderboard",
    rule=access.SCORE,
    order=53,
    applies=waiting.always,
)
def carried_runs_that_wait(request: StaffRequest) -> QuerySet[Run]:
    """Find the newest release's carried runs that need calls, unless the model is there anyway."""
    runs = request.study.scoring_runs.filter(
        release__in=visibility.published(request.study).values("pk")[:1]
    )
    placed = runs.filter(is_published=True).values("model")
    stopped = runs.filter(carried_from__isnull=False, job__status=Job.Status.OUT_OF_BUDGET)
    return stopped.exclude(model__in=placed)


@waiting.add(
    "Check 1 of the judge’s verdicts",
    "Check {count} of the judge’s verdicts",
    why="A judge graded a model’s answers on stories. Your own grades show how reliable it is.",
    tab="scoring",
    rule=access.SCORE,
    order=220,
    page=lambda request, found: reverse(
        "verdicts", args=[request.study.slug, found.latest("run").run.number]
    ),
    applies=waiting.always,
)
def unchecked_verdicts(request: StaffRequest) -> QuerySet[Verdict]:
    """Find the verdicts that nobody has marked, in the latest run that has any."""
    judged = _runs(request).filter(Exists(Verdict.objects.filter(run=OuterRef("pk"))))
    marked = Exists(Mark.objects.filter(verdict=OuterRef("pk")))
    return Verdict.objects.filter(~marked, run=judged.order_by("-pk").values("pk")[:1])


@waiting.add(
    "Build the codebook",
    why="The release has open prompts. Models’ written answers are scored against a codebook, "
    "which is built from people’s own.",
    tab="codebooks",
    rule=access.SCORE,
    order=221,
    applies=waiting.until_answers_are_deleted,
)
def missing_codebook(request: StaffRequest) -> int:
    newest = visibility.published(request.study).values_list("pk", "card__contents__kinds").first()
    release_id, kinds = newest or (None, None)
    has_prompts = PROMPT.name in dict(kinds or ())
    return int(has_prompts and not Codebook.objects.filter(release=release_id).exists())


roles.suggest(
    "Score another model",
    "scoring-new",
    Role.RESEARCHER,
    order=24,
    applies=waiting.always,
    when=SCORED.is_done,
)
