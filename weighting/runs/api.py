"""Serve weighting runs in the API."""

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from rest_framework import serializers

from studies.api.authentication import ApiRequest
from studies.api.inputs import Asked, one_of, optional_text, texts, valid, whole
from studies.api.jobs import RESULTS, JobSerializer
from studies.api.operations import operation, route
from studies.api.replays import Once, once
from studies.models import Job
from weighting import access
from weighting.run_options import METHODS
from weighting.runs import storage
from weighting.runs.choices import Choices
from weighting.runs.forms import RunForm
from weighting.runs.models import Run
from weighting.runs.tasks import weigh_study


class ChoicesSerializer(serializers.Serializer):
    label = optional_text()
    method = one_of(METHODS, required=False)
    bounds = serializers.ListField(
        child=serializers.FloatField(), min_length=2, max_length=2, required=False, allow_null=True
    )
    trim = serializers.FloatField(
        required=False, allow_null=True, help_text="The greatest weight, where the average is 1."
    )
    margins = texts(required=False, help_text="By default, every stratum with targets.")
    subgroups = texts(required=False, help_text="By default, every stratum.")
    by_items = texts(required=False, help_text="Codes of items by whose answers to group people.")
    groups = texts(
        source="group_names", required=False, help_text="Named groups. By default, all of them."
    )
    modelled = serializers.BooleanField(
        required=False,
        help_text="Also model every group’s shares. On by default, except in kornat.",
    )
    merge = serializers.ListField(
        child=texts(), required=False, help_text="Each is a stratum, then the levels to merge."
    )
    merge_under = whole(required=False, help_text="Merge levels with fewer people than this.")
    by_event = serializers.BooleanField(
        required=False, help_text="Allow for events and imported clusters. On where there are any."
    )
    by_stratum = serializers.BooleanField(
        required=False,
        help_text="Allow for the strata of draws and imports. On where there are any.",
    )
    by_wave = serializers.BooleanField(
        required=False, help_text="Weight each wave by itself, and estimate the changes."
    )
    replicates = whole(required=False)
    with_pilot = serializers.BooleanField(required=False)
    with_flagged = serializers.BooleanField(required=False)
    without_links = texts(required=False, help_text="Their slugs.")


class NewWeightingRunSerializer(Once, ChoicesSerializer):
    pass


class TrimmingSerializer(serializers.Serializer):
    cap = serializers.FloatField()
    capped = serializers.IntegerField(help_text="How many respondents are at the cap.")
    max_weight_before = serializers.FloatField()
    design_effect_before = serializers.FloatField()


class WeightingRunSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    started_by = serializers.CharField(source="job.started_by", allow_null=True)
    choices = ChoicesSerializer(source="chosen")
    has_own_targets = serializers.SerializerMethodField(help_text="They were uploaded on the page.")
    input_hash = serializers.CharField()
    simulated = serializers.BooleanField(source="summary.simulated")
    respondents = serializers.IntegerField(source="summary.respondents")
    excluded = serializers.IntegerField(source="summary.excluded")
    items = serializers.IntegerField(source="summary.items")
    answers = serializers.IntegerField(source="summary.answers")
    effective_n = serializers.FloatField(source="summary.effective_n")
    design_effect = serializers.FloatField(source="summary.design_effect")
    min_weight = serializers.FloatField(source="summary.min_weight")
    max_weight = serializers.FloatField(source="summary.max_weight")
    trimming = TrimmingSerializer(source="summary.trimming", allow_null=True)
    clusters = serializers.IntegerField(source="summary.clusters", allow_null=True)
    unclustered = serializers.IntegerField(
        source="summary.unclustered",
        allow_null=True,
        help_text="People who share no cluster. Each counts as one in `clusters`.",
    )
    interval_degrees_of_freedom = serializers.IntegerField(
        source="summary.interval_degrees_of_freedom",
        allow_null=True,
        help_text="Those of a clustered run’s interval for an item that everyone answered.",
    )
    strata = serializers.IntegerField(source="summary.strata", allow_null=True)
    degrees_of_freedom = serializers.IntegerField(
        source="summary.degrees_of_freedom", allow_null=True
    )
    warnings = texts(source="summary.warnings")
    files = serializers.SerializerMethodField()

    def get_has_own_targets(self, run: Run) -> bool:
        return bool(run.choices["targets"])

    def get_files(self, run: Run) -> list[str]:
        return list(storage.offered(run))


@operation(access.WEIGH, lists=WeightingRunSerializer)
def list_weighting_runs(request: ApiRequest) -> QuerySet[Run]:
    """The finished runs."""
    return _runs(request)


@operation(access.WEIGH, body=NewWeightingRunSerializer, gives=JobSerializer, status=202)
def start_weighting_run(request: ApiRequest, asked: Asked) -> Job:
    """Weigh the answers. With no choices, it rakes to the targets and models every stratum."""

    def start(given: Asked, _: object) -> Job:
        usual = Choices.usual(request.study)
        data = vars(usual) | given
        data["groups"] = given.get("group_names", usual.group_names)
        data["low"], data["high"] = data["bounds"] or (None, None)
        data["by_items"] = ",".join(data["by_items"])
        data["merge"] = "\n".join(" | ".join(merger) for merger in data["merge"])
        form = valid(RunForm(data, study=request.study, start=usual), low="bounds", high="bounds")
        return weigh_study.start(study=request.study, by=request.user, **vars(form.choices()))

    return request.study.jobs.get(pk=once(request, asked, start))


@operation(access.WEIGH, gives=WeightingRunSerializer)
def get_weighting_run(request: ApiRequest, number: int) -> Run:
    """A run's choices, its summary and the names of its files."""
    return get_object_or_404(_runs(request), number=number)


@operation(access.WEIGH)
def get_weighting_file(request: ApiRequest, number: int, name: str) -> FileResponse:
    """One of a run's files. The download enters the audit trail."""
    run = get_object_or_404(_runs(request), number=number)
    return storage.download(run=run, name=name, by=request.user)


def _runs(request: ApiRequest) -> QuerySet[Run]:
    return request.study.weighting_runs.select_related("job__started_by")


def _made_by(job: Job) -> str:
    run = Run.objects.filter(job=job).first()
    return reverse("api-weighting-run", args=[job.study.slug, run.number]) if run else ""


RESULTS[weigh_study.name] = _made_by

RUNS = "studies/<slug:study>/weighting-runs"

urlpatterns = [
    path(f"{RUNS}/", route(get=list_weighting_runs, post=start_weighting_run)),
    path(f"{RUNS}/<int:number>/", route(get=get_weighting_run), name="api-weighting-run"),
    path(f"{RUNS}/<int:number>/files/<str:name>", route(get=get_weighting_file)),
]
