"""Serve the queue of requests for access, and the staff's decisions, in the API."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from governance import access
from governance.applications import history, votes
from governance.applications.api import (
    ListedApplicationSerializer,
    StepSerializer,
    with_submissions,
)
from governance.applications.forms import CommentForm, VerdictForm
from governance.applications.models import Application, Submission
from studies.api.authentication import ApiRequest
from studies.api.errors import invalid_fields
from studies.api.inputs import Asked, one_of, texts, valid, whole
from studies.api.operations import operation, route
from studies.api.pagination import PageQuery


class TallySerializer(serializers.Serializer):
    quorum = serializers.IntegerField()
    approvals = serializers.IntegerField()
    rejections = serializers.IntegerField()
    awaited = texts(help_text="Who has yet to vote.")


class ApplicationSerializer(ListedApplicationSerializer):
    history = serializers.SerializerMethodField()
    votes = serializers.SerializerMethodField(help_text="Null unless it is in review.")

    @extend_schema_field(StepSerializer(many=True))
    def get_history(self, application: Application) -> Any:
        return StepSerializer(history.steps(application, for_staff=True), many=True).data

    @extend_schema_field(TallySerializer(allow_null=True))
    def get_votes(self, application: Application) -> Any:
        if not (application.is_in_review and application.latest):
            return None
        tally = votes.tally(application.latest)
        return {
            "quorum": tally.quorum,
            "approvals": len(tally.approvals),
            "rejections": len(tally.rejections),
            "awaited": list(map(str, tally.awaited)),
        }


class QueueQuery(PageQuery):
    status = one_of(Application.Status.values, required=False)


class CommentSerializer(serializers.Serializer):
    text = serializers.CharField()
    is_for_applicant = serializers.BooleanField(default=False)


class ReturnSerializer(serializers.Serializer):
    submission = whole(1, help_text="The id of the submission that you read.")
    reason = serializers.CharField(help_text="The applicant may read it, without your name.")


class VoteSerializer(ReturnSerializer):
    approves = serializers.BooleanField()


@operation(access.OVERSEE, query=QueueQuery, lists=ListedApplicationSerializer)
def list_access_requests(request: ApiRequest, asked: Asked) -> QuerySet[Application]:
    """The requests that were submitted, other than your own."""
    return _visible(request).filter(**asked)


@operation(access.OVERSEE, gives=ApplicationSerializer)
def get_access_request(request: ApiRequest, request_id: int) -> Application:
    """A request, with its history and votes."""
    return _application(request, request_id)


@operation(access.GOVERN, body=CommentSerializer, gives=ApplicationSerializer)
def comment_on_access_request(request: ApiRequest, request_id: int, asked: Asked) -> Application:
    """Comment, for the staff only unless you say otherwise."""
    application, form = _application(request, request_id), valid(CommentForm(asked))
    votes.comment(application=application, by=request.user, **form.cleaned_data)
    return application


@operation(access.GOVERN, body=ReturnSerializer, gives=ApplicationSerializer)
def return_access_request(request: ApiRequest, request_id: int, asked: Asked) -> Application:
    """Return it to the applicant for changes."""
    submission, reason = _verdict(request, request_id, asked, "return")
    votes.send_back(submission=submission, reason=reason, by=request.user)
    return _application(request, request_id)


@operation(access.GOVERN, body=VoteSerializer, gives=ApplicationSerializer)
def vote_on_access_request(request: ApiRequest, request_id: int, asked: Asked) -> Application:
    """Cast or change your vote. The one that completes the quorum decides."""
    approves = asked["approves"]
    submission, reason = _verdict(request, request_id, asked, "approve" if approves else "reject")
    votes.vote(submission=submission, approves=approves, reason=reason, by=request.user)
    return _application(request, request_id)


def _visible(request: ApiRequest) -> QuerySet[Application]:
    return with_submissions(votes.visible(request.study, request.user))


def _application(request: ApiRequest, request_id: int) -> Application:
    return get_object_or_404(_visible(request), pk=request_id)


def _verdict(
    request: ApiRequest, request_id: int, asked: Asked, way: str
) -> tuple[Submission, str]:
    submissions = _application(request, request_id).submissions
    form = valid(VerdictForm(asked | {"verdict": way}))
    if read := submissions.filter(pk=asked["submission"]).first():
        return read, form.cleaned_data["reason"]
    raise invalid_fields({"submission": ["Give the id of this request’s submission."]})


QUEUE = "studies/<slug:study>/access-requests"

urlpatterns = [
    path(f"{QUEUE}/", route(get=list_access_requests)),
    path(f"{QUEUE}/<int:request_id>/", route(get=get_access_request)),
    path(f"{QUEUE}/<int:request_id>/comment/", route(post=comment_on_access_request)),
    path(f"{QUEUE}/<int:request_id>/return/", route(post=return_access_request)),
    path(f"{QUEUE}/<int:request_id>/vote/", route(post=vote_on_access_request)),
]
