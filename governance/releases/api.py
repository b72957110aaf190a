"""Serve releases in the API. They go by version, which a declined proposal gives up to the next."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from governance import access
from governance.releases import decisions, page_context, tasks
from governance.releases.forms import ProposalForm, ReasonForm
from governance.releases.models import CONTROLLED, PUBLIC, Release
from studies.api.authentication import ApiRequest
from studies.api.errors import invalid_fields
from studies.api.inputs import Asked, optional_text, valid, whole
from studies.api.jobs import RESULTS, JobSerializer
from studies.api.operations import operation, route
from studies.api.replays import Once, once
from studies.errors import Refused
from studies.models import Job
from studies.site_address import site_of

DECLINED = Release.Status.DECLINED


class ListedReleaseSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    status = serializers.ChoiceField(Release.Status.values)
    run = serializers.IntegerField(source="run.number", help_text="The weighting run.")
    simulated = serializers.BooleanField(source="card.simulated")
    items = serializers.IntegerField(source="card.contents.items")
    public_items = serializers.IntegerField(source="card.contents.sampled")
    proposed_by = serializers.CharField(allow_null=True)
    proposed_at = serializers.DateTimeField()
    decided_by = serializers.CharField(allow_null=True)
    decided_at = serializers.DateTimeField(allow_null=True)
    reason = serializers.CharField(help_text="Why it was declined or withdrawn.")


class ReleaseFileSerializer(serializers.Serializer):
    name = serializers.CharField()
    bytes = serializers.IntegerField()
    sha256 = serializers.CharField()


class ModelledGroupSerializer(serializers.Serializer):
    name = serializers.CharField()
    items = serializers.IntegerField(help_text="On how many it has a modelled figure.")
    bound = serializers.IntegerField(help_text="Half its typical 95% interval, in points.")
    check = serializers.CharField(
        help_text="How the model did against the measured shares on held-out answers: `helped`, "
        "`harmed`, `unclear` or `unchecked`."
    )
    removed = serializers.IntegerField(
        allow_null=True, help_text="The percentage of their squared error, rounded down to tens."
    )
    differs = serializers.BooleanField(
        help_text="Whether evidence was found that the group differs from everyone."
    )


class ModelledSerializer(serializers.Serializer):
    items = serializers.IntegerField(help_text="How many have modelled figures.")
    groups = ModelledGroupSerializer(many=True)
    too_small = serializers.ListField(
        child=serializers.CharField(), help_text="Groups with too few respondents for figures."
    )
    inseparable = serializers.ListField(
        child=serializers.CharField(), help_text="Groups that overlap others too closely."
    )
    waiting = serializers.ListField(
        child=serializers.CharField(), help_text="Groups that are new since the figures were made."
    )


class ReleaseSerializer(ListedReleaseSerializer):
    authors = serializers.CharField(source="card.authors")
    limits = serializers.CharField(source="card.limits")
    constraints = serializers.CharField(source="card.constraints")
    notes = serializers.CharField(source="card.notes")
    ground_truth = serializers.CharField(
        source="card.ground_truth",
        default="measured",
        help_text="What the items’ `shares` are: `measured` or `modelled`.",
    )
    small_measured_cells = serializers.BooleanField(
        source="card.small_measured_cells",
        default=False,
        help_text="Whether measured subgroups of 30 answers stand beside modelled figures. That "
        "makes it easier to guess how a known person answered.",
    )
    modelled = ModelledSerializer(
        source="card.modelled", allow_null=True, help_text="Null without modelled figures."
    )
    checksum = serializers.CharField(source="digest", help_text="Of all its files together.")
    public_files = serializers.SerializerMethodField()
    controlled_files = serializers.SerializerMethodField()

    @extend_schema_field(ReleaseFileSerializer(many=True))
    def get_public_files(self, release: Release) -> Any:
        return ReleaseFileSerializer(page_context.listing(release, PUBLIC), many=True).data

    @extend_schema_field(ReleaseFileSerializer(many=True))
    def get_controlled_files(self, release: Release) -> Any:
        return ReleaseFileSerializer(page_context.listing(release, CONTROLLED), many=True).data


class ProposalSerializer(Once):
    run = whole(1, help_text="The number of a weighting run.")
    authors = serializers.CharField()
    limits = serializers.CharField(help_text="Who is missing, and what the data cannot show.")
    constraints = serializers.CharField(help_text="What users owe the community.")
    notes = optional_text(help_text="What is new.")
    sample_percent = whole(
        1, required=False, help_text="The share of items to make public. A sample never shrinks."
    )
    modelled_truth = serializers.BooleanField(
        required=False, help_text="Make the modelled figure for everyone the ground truth."
    )
    small_measured_cells = serializers.BooleanField(
        required=False,
        help_text="Beside modelled figures, release measured subgroups from 30 answers, not 150.",
    )


class PublicationSerializer(serializers.Serializer):
    checksum = serializers.CharField(help_text="That of the proposal that you read.")
    findings = whole(
        default=0,
        help_text="The `number` of the waiting findings that you read, which are approved with "
        "the release. Without it they go on waiting.",
    )


class WithdrawalSerializer(serializers.Serializer):
    reason = serializers.CharField(help_text="It is public, and mailed to those who hold it.")


@operation(access.SEE_RELEASES, lists=ListedReleaseSerializer)
def list_releases(request: ApiRequest) -> QuerySet[Release]:
    """Releases and proposals, with those that were declined."""
    return request.study.releases.select_related("run", "proposed_by", "decided_by")


@operation(access.PROPOSE, body=ProposalSerializer, gives=JobSerializer, status=202)
def propose_release(request: ApiRequest, asked: Asked) -> Job:
    """Prepare a release of a weighting run, for governance staff to decide on."""

    def propose(given: Asked, _: object) -> Job:
        study = request.study
        if not (run := study.weighting_runs.filter(number=given["run"]).first()):
            raise invalid_fields({"run": [f"There is no weighting run {given['run']}."]})
        usual = {"sample_percent": ProposalForm(study=study)["sample_percent"].initial}
        form = valid(ProposalForm(usual | given | {"run": run.pk}, study=study))
        return tasks.propose(study=study, proposal=form.proposal(site_of(request)), by=request.user)

    return request.study.jobs.get(pk=once(request, asked, propose))


@operation(access.SEE_RELEASES, gives=ReleaseSerializer)
def get_release(request: ApiRequest, version: int) -> Release:
    """A release, or the proposal that waits to be one."""
    return _release(request, version)


@operation(access.SEE_RELEASES)
def get_release_file_as_staff(request: ApiRequest, version: int, name: str) -> FileResponse:
    """A file of a release or proposal. A controlled one is audited, and is not for a lead."""
    return page_context.staff_download(
        release=_release(request, version), name=name, by=request.user
    )


@operation(access.GOVERN, body=PublicationSerializer, gives=ReleaseSerializer)
def publish_release(request: ApiRequest, version: int, asked: Asked) -> Release:
    """Publish a proposal. What people have seen cannot be made secret again."""
    release = _release(request, version)
    if asked["checksum"] != release.digest:
        raise Refused(f"{release} has another checksum, so it is not what you read. Read it again.")
    decisions.publish(release=release, by=request.user, findings_read=asked["findings"])
    return release


@operation(access.GOVERN, body=WithdrawalSerializer, gives=ReleaseSerializer)
def withdraw_release(request: ApiRequest, version: int, asked: Asked) -> Release:
    """Stop a release's downloads for good."""
    release = _release(request, version)
    decisions.withdraw(release=release, by=request.user, **valid(ReasonForm(asked)).cleaned_data)
    return release


def _release(request: ApiRequest, version: int) -> Release:
    return get_object_or_404(request.study.releases.exclude(status=DECLINED), version=version)


def _made_by(job: Job) -> str:
    release = Release.objects.filter(job=job).exclude(status=DECLINED).first()
    return reverse("api-release", args=[job.study.slug, release.version]) if release else ""


RESULTS[tasks.build_release.name] = _made_by

RELEASES = "studies/<slug:study>/releases"

urlpatterns = [
    path(f"{RELEASES}/", route(get=list_releases, post=propose_release)),
    path(f"{RELEASES}/<int:version>/", route(get=get_release), name="api-release"),
    path(f"{RELEASES}/<int:version>/staff-files/<str:name>", route(get=get_release_file_as_staff)),
    path(f"{RELEASES}/<int:version>/publish/", route(post=publish_release)),
    path(f"{RELEASES}/<int:version>/withdraw/", route(post=withdraw_release)),
]
