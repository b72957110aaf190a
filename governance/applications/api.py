"""Serve an applicant's own requests for access, in the API."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from governance.applications import history, submissions
from governance.applications.forms import MessageForm, SignatureForm, StatementForm
from governance.applications.models import Application, Submission
from governance.applications.signatures import Assent
from governance.releases import visibility
from studies.api.authentication import ApiRequest
from studies.api.errors import invalid_fields
from studies.api.inputs import Asked, optional_text, texts, valid, whole
from studies.api.operations import operation, route
from studies.api.replays import Once, once
from studies.errors import Refused
from studies.models import Study


class StatementSerializer(serializers.Serializer):
    title = serializers.CharField()
    affiliation = serializers.CharField()
    summary = serializers.CharField(help_text="For the community to read.")
    intended_use = serializers.CharField()
    safeguards = serializers.CharField()
    community_benefit = serializers.CharField()
    oversight = optional_text(help_text="Ethics review, training and a referee.")


class SubmissionSerializer(StatementSerializer):
    id = serializers.IntegerField()
    releases = serializers.SerializerMethodField(help_text="Their versions.")
    name = serializers.CharField(source="signature.name")
    email = serializers.CharField(source="signature.email")
    covenant = serializers.IntegerField(source="signature.covenant.version")
    submitted_at = serializers.DateTimeField()

    def get_releases(self, submission: Submission) -> list[int]:
        return sorted(release.version for release in submission.releases.all())


class StepSerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    who = serializers.CharField()
    what = serializers.CharField()
    text = serializers.CharField()


class ListedApplicationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    study = serializers.CharField(source="study.slug")
    status = serializers.ChoiceField(Application.Status.values)
    is_renewal = serializers.BooleanField()
    decided_at = serializers.DateTimeField(allow_null=True)
    reason = serializers.CharField(help_text="Of the decision.")
    submission = SubmissionSerializer(
        source="latest", allow_null=True, help_text="The latest. A draft has none."
    )


class OwnApplicationSerializer(ListedApplicationSerializer):
    history = serializers.SerializerMethodField()

    @extend_schema_field(StepSerializer(many=True))
    def get_history(self, application: Application) -> Any:
        return StepSerializer(history.steps(application, for_staff=False), many=True).data


class NewApplicationSerializer(Once, StatementSerializer):
    study = serializers.SlugField()
    releases = serializers.ListField(child=whole(1), help_text="Their versions.")
    covenant = whole(1, help_text="The version that you read.")
    renounces = texts(help_text="Each of its forbidden uses, word for word.")
    agrees = serializers.BooleanField(help_text="To the covenant and the data use agreement.")
    name = serializers.CharField(help_text="Your full name. Giving it here is your signature.")


class MessageSerializer(serializers.Serializer):
    text = serializers.CharField()


@operation(None, lists=ListedApplicationSerializer)
def list_own_access_requests(request: ApiRequest) -> QuerySet[Application]:
    """Your requests to all studies."""
    return with_submissions(request.user.applications.all())


@operation(None, body=NewApplicationSerializer, gives=OwnApplicationSerializer, status=201)
def submit_access_request(request: ApiRequest, asked: Asked) -> Application:
    """Sign the covenant and ask for releases. It also answers a request that was returned."""

    def submit(given: Asked, nonce: UUID) -> Application:
        study = Study.objects.exclude(covenants=None).filter(slug=given["study"]).first()
        if study is None:
            raise invalid_fields({"study": ["No study of this name has a covenant."]})
        data = given | {"nonce": nonce, "releases": _release_ids(study, given["releases"])}
        statement = valid(StatementForm(study, data, initial={})).statement
        return submissions.submit(
            statement=statement, assent=_assent(study, given), nonce=nonce, by=request.user
        )

    return _own(request, once(request, asked, submit))


@operation(None, gives=OwnApplicationSerializer)
def get_own_access_request(request: ApiRequest, request_id: int) -> Application:
    """One of your requests, with what the staff wrote to you."""
    return _own(request, request_id)


@operation(None, body=MessageSerializer, gives=OwnApplicationSerializer)
def write_to_staff(request: ApiRequest, request_id: int, asked: Asked) -> Application:
    """Add a message to your open request."""
    application, form = _own(request, request_id), valid(MessageForm(asked))
    submissions.write(application=application, by=request.user, **form.cleaned_data)
    return application


@operation(None, gives=OwnApplicationSerializer)
def withdraw_access_request(request: ApiRequest, request_id: int) -> Application:
    """Withdraw a request that you submitted."""
    application = _own(request, request_id)
    if application.latest is None:
        raise Refused("This is a draft, which staff cannot see. Delete it on its page.")
    submissions.withdraw(application=application, by=request.user)
    return _own(request, request_id)


def with_submissions(applications: QuerySet[Application]) -> QuerySet[Application]:
    """Fetch each request's study, signature and releases along with it."""
    found = applications.select_related("study", "latest__signature__covenant")
    return found.prefetch_related("latest__releases")


def _own(request: ApiRequest, request_id: int) -> Application:
    return get_object_or_404(with_submissions(request.user.applications.all()), pk=request_id)


def _release_ids(study: Study, versions: list[int]) -> list[int]:
    published = visibility.published(study)
    ids = dict(published.values_list("version", "pk"))
    if lacking := [version for version in versions if version not in ids]:
        raise invalid_fields({"releases": [f"Release {lacking[0]} is not published."]})
    return [ids[version] for version in versions]


def _assent(study: Study, given: Asked) -> Assent:
    covenant = study.covenants.latest()
    if given["covenant"] != covenant.version:
        raise Refused(f"The covenant is at version {covenant.version}. Read that one, and sign it.")
    uses = SignatureForm(covenant, None).uses
    if left := [use for use in uses.values() if use not in given["renounces"]]:
        raise invalid_fields({"renounces": [f"Renounce this use too: {use}" for use in left]})
    ticks = dict.fromkeys(uses, True)
    return valid(SignatureForm(covenant, given | ticks | {"version": str(covenant.version)})).assent


OWN = "account/access-requests"

urlpatterns = [
    path(f"{OWN}/", route(get=list_own_access_requests, post=submit_access_request)),
    path(f"{OWN}/<int:request_id>/", route(get=get_own_access_request)),
    path(f"{OWN}/<int:request_id>/message/", route(post=write_to_staff)),
    path(f"{OWN}/<int:request_id>/withdraw/", route(post=withdraw_access_request)),
]
