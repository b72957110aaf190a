"""Scoring runs in the API."""

import json
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from rest_framework import serializers

from scoring import access
from scoring.leaderboard import services
from scoring.runs import services as run_services
from scoring.runs.forms import RunForm
from scoring.runs.models import Condition, Run, Score
from scoring.runs.previews import preview
from scoring.runs.tasks import score_model
from studies.api.authentication import ApiRequest
from studies.api.errors import invalid_fields
from studies.api.inputs import Asked, choose_among, optional_text, valid, whole
from studies.api.jobs import RESULTS, JobProgressSerializer, JobSerializer
from studies.api.operations import operation, route
from studies.api.replays import Once, once
from studies.models import Job


class SkillSerializer(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class ScoreSerializer(serializers.Serializer):
    condition = serializers.ChoiceField(Condition.values)
    name = serializers.CharField()
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()
    refused = serializers.FloatField(help_text="The share of the replies behind it.")
    invalid = serializers.FloatField()
    skill = SkillSerializer(
        allow_null=True,
        help_text="Over the best constant. Null if it has none, or until an older run is rescored.",
    )


class DrawnSampleSerializer(serializers.Serializer):
    items = serializers.IntegerField()
    of = serializers.IntegerField()
    seed = serializers.IntegerField()


class ScoringRunSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    model = serializers.CharField()
    release = serializers.IntegerField(source="release.version")
    simulated = serializers.BooleanField(
        source="release.card.simulated", help_text="The community’s answers are."
    )
    ground_truth = serializers.CharField(
        source="release.card.ground_truth",
        default="measured",
        help_text="Whether the community’s shares are `measured` or `modelled`.",
    )
    is_sample = serializers.BooleanField()
    sample = DrawnSampleSerializer(allow_null=True, help_text="What `limit` drew.")
    custom = serializers.SerializerMethodField(
        help_text="Those of `system`, `template` and `extra_body` that the model was given."
    )
    personas = serializers.SerializerMethodField(help_text="As in `civiq score --json`.")
    source = serializers.ChoiceField(Run.Source.values)
    endpoint = serializers.CharField(source="endpoint.name", allow_null=True)
    made_by = serializers.CharField(allow_null=True)
    asked_on = serializers.DateField()
    is_published = serializers.BooleanField()
    progress = JobProgressSerializer(source="job")
    scores = ScoreSerializer(many=True, help_text="Empty until it is complete.")
    notes = serializers.SerializerMethodField(help_text="What to know about the scores.")

    def get_custom(self, run: Run) -> list[str]:
        return (run.summary or {}).get("custom", [])

    def get_personas(self, run: Run) -> list[dict[str, Any]]:
        return (run.summary or {}).get("personas", [])

    def get_notes(self, run: Run) -> list[str]:
        findings = gaps["findings"] if (gaps := run.gaps) else []
        return [*findings, *run.summary["notes"]] if run.summary else []


class NewScoringRunSerializer(Once):
    release = whole(1, help_text="Its version.")
    endpoint = serializers.CharField(help_text="Its name.")
    is_sample = serializers.BooleanField(required=False, help_text="This needs no approval.")
    distribution = optional_text(help_text="logprobs, sampling or stated.")
    max_tokens = whole(1, required=False)
    temperatures = serializers.ListField(child=serializers.FloatField(), required=False)
    texts = whole(required=False, help_text="Written answers, over all open prompts.")
    judge = optional_text(help_text="The name of the endpoint that judges stories.")
    personas = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="Whom to answer as, by group, such as `age=18-29`.",
    )
    limit = whole(1, required=False, help_text="Ask a stratified sample of so many items.")
    seed = whole(required=False, help_text="That of the sample.")
    system = optional_text(help_text="A system prompt.")
    template = optional_text(help_text="A Jinja template for the prompts.")
    extra_body = serializers.DictField(required=False, help_text="Further fields of each request.")
    call_budget = whole(1, required=False)
    dollar_budget = serializers.FloatField(min_value=0, required=False)


@operation(access.SEE_RUNS, lists=ScoringRunSerializer)
def list_scoring_runs(request: ApiRequest) -> QuerySet[Run]:
    """Runs in any state, with those that grant holders uploaded."""
    return _runs(request)


@operation(access.SCORE, body=NewScoringRunSerializer, gives=JobSerializer, status=202)
def start_scoring_run(request: ApiRequest, asked: Asked) -> Job:
    """Put a published release to a model. What is left out is as the page’s form offers it."""
    # The first form loads the numerics, which must not happen under the database's write lock.
    blank = RunForm(study=request.study)

    def order_of(given: Asked, nonce: UUID) -> run_services.Order:
        return valid(RunForm(_filled_in(blank, given, nonce), study=request.study)).order()

    def start(given: Asked, nonce: UUID) -> Job:
        return run_services.start(order=order_of(given, nonce), nonce=nonce, by=request.user).job

    if asked.get("personas") or asked.get("template"):  # Nor must the reading of the dataset.
        preview(order_of(asked, uuid4()))
    return request.study.jobs.get(pk=once(request, asked, start))


@operation(access.SEE_RUNS, gives=ScoringRunSerializer)
def get_scoring_run(request: ApiRequest, number: int) -> Run:
    """A run's progress, and then its scores."""
    return get_object_or_404(_runs(request), number=number)


@operation(access.PUBLISH, gives=ScoringRunSerializer)
def publish_scoring_run(request: ApiRequest, number: int) -> Run:
    """Put a complete run on the public leaderboard."""
    services.publish(run=get_object_or_404(_runs(request), number=number), by=request.user)
    return _runs(request).get(number=number)


def _runs(request: ApiRequest) -> QuerySet[Run]:
    runs = request.study.scoring_runs.select_related("release", "job", "made_by", "endpoint")
    return runs.prefetch_related(Prefetch("scores", Score.objects.defer("draws")))


def _filled_in(blank: RunForm, given: Asked, nonce: UUID) -> Asked:
    """What a browser would send, where the form has ids for versions and names."""
    data = {field.name: field.initial for field in blank} | given | {"nonce": nonce}
    if "temperatures" in given:
        data["temperatures"] = " ".join(map(str, given["temperatures"]))
    if "personas" in given:
        lines = (f'"{group}": {text}' for group, text in given["personas"].items())
        data["personas"] = "\n".join(" ".join(line.split()) for line in lines)
    if "extra_body" in given:
        data["extra_body"] = json.dumps(given["extra_body"])
    versions = blank.releases.values_list("version", "pk")
    names = blank.endpoints.values_list("name", "pk")
    offered: dict[str, Any] = {"release": versions, "endpoint": names, "judge": names}
    for name in filter(given.get, offered):
        if given[name] not in (ids := dict(offered[name])):
            raise invalid_fields({name: [choose_among(list(map(str, ids)))]})
        data[name] = ids[given[name]]
    return data


def _made_by(job: Job) -> str:
    return reverse("api-scoring-run", args=[job.study.slug, job.arguments["number"]])


RESULTS[score_model.name] = _made_by

RUNS = "studies/<slug:study>/scoring-runs"

urlpatterns = [
    path(f"{RUNS}/", route(get=list_scoring_runs, post=start_scoring_run)),
    path(f"{RUNS}/<int:number>/", route(get=get_scoring_run), name="api-scoring-run"),
    path(f"{RUNS}/<int:number>/publish/", route(post=publish_scoring_run)),
]
