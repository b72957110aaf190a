"""The studies in which a token's owner has a role."""

from django.db.models import Prefetch, QuerySet
from django.urls import path
from rest_framework import serializers

from studies import access
from studies.api.authentication import ApiRequest
from studies.api.inputs import texts
from studies.api.operations import operation, route
from studies.models import Study


class StudySerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField()
    community = serializers.CharField()
    languages = texts()
    is_demo = serializers.BooleanField()
    closed_on = serializers.DateField(allow_null=True)
    roles = serializers.SerializerMethodField(help_text="Your own.")

    def get_roles(self, study: Study) -> list[str]:
        return sorted(held.role for held in study.memberships.all())


@operation(None, lists=StudySerializer)
def list_studies(request: ApiRequest) -> QuerySet[Study]:
    """The studies that this token opens."""
    return _opened(request)


@operation(access.SEE_STUDY, gives=StudySerializer)
def get_study(request: ApiRequest) -> Study:
    """A study, with your roles in it."""
    return _opened(request).get(pk=request.study.pk)


def _opened(request: ApiRequest) -> QuerySet[Study]:
    own = request.user.memberships.all()
    found = Study.objects.filter(pk__in=own.values("study"))
    if not request.auth.has_second_factor:
        found = found.filter(needs_second_factor=False)
    return found.prefetch_related(Prefetch("memberships", own))


urlpatterns = [
    path("studies/", route(get=list_studies)),
    path("studies/<slug:study>/", route(get=get_study)),
]
