"""Put weighting, the item analysis and imports of answers on the home page."""

from django.db.models import QuerySet
from django.urls import reverse

from studies import waiting
from studies.access import StaffRequest
from studies.home import roles, stages, steps
from studies.home.stages import Standing, State
from studies.models import Job, Role
from surveys.home_page import ANSWERED
from weighting import access
from weighting.analysis.finding_page import Sight
from weighting.imports.models import Import


@stages.add(
    "Weighting",
    "A researcher weighs the answers, so that they stand for the whole community.",
    order=50,
    doors={"weighting": "Go to the weighting"},
    pages=("weighting", "weighting-run"),
    figures_for=access.WEIGH,
)
def weighting_stage(request: StaffRequest) -> Standing:
    runs = request.study.weighting_runs.order_by("pk")
    if not (said := runs.values_list("summary__respondents", "summary__simulated").last()):
        return Standing(State.AHEAD)
    people, simulated = said
    return Standing(State.DONE, people, "respondent", "In the latest run", bool(simulated))


WEIGHED = steps.add(
    "Weigh the answers",
    why="Weights make the sample stand for the population. You can weigh again as more people "
    "answer, and nothing is published by it.",
    tab="weighting",
    by=access.WEIGH,
    order=40,
    done=lambda request: request.study.weighting_runs.exists(),
    after=(ANSWERED,),
    applies=waiting.until_answers_are_deleted,
)


@waiting.add(
    "Finish 1 import of answers that stopped",
    "Finish {count} imports of answers that stopped",
    why="Half an import is in no result. Go on with it, or remove it.",
    tab="answer-imports",
    rule=access.IMPORT,
    order=50,
    page=lambda request, found: reverse(
        "answer-import", args=[request.study.slug, found.earliest("pk").pk]
    ),
    applies=waiting.until_answers_are_deleted,
)
def stopped_imports(request: StaffRequest) -> QuerySet[Import]:
    halfway = [Import.State.STORING, Import.State.REMOVING]
    found = Import.objects.filter(study=request.study, state__in=halfway)
    return found.exclude(job__status__in=Job.ACTIVE)


roles.suggest(
    "See which items confused people",
    "analysis",
    Role.LEAD,
    Role.EDITOR,
    Role.EXPERT,
    order=5,
    applies=waiting.always,
    when=lambda request: Sight.of(request).analyses(request.study).exists(),
)
roles.suggest(
    "Analyse how the items performed",
    "analysis",
    Role.RESEARCHER,
    order=25,
    applies=waiting.until_answers_are_deleted,
    when=ANSWERED.is_done,
)
roles.suggest(
    "Export the answers",
    "exports",
    Role.RESEARCHER,
    order=26,
    applies=waiting.until_answers_are_deleted,
    when=ANSWERED.is_done,
)
