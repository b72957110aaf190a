"""Serve the lead's view of the review in the API."""

from typing import Any

from django.urls import path
from django.utils import timezone
from rest_framework import serializers

from items import access
from items.models import Item
from items.oversight import forecast, throughput
from studies.api.authentication import ApiRequest
from studies.api.operations import operation, route


class EditorSerializer(serializers.Serializer):
    name = serializers.CharField()
    decisions = serializers.IntegerField()
    edited = serializers.IntegerField()
    sent_back = serializers.IntegerField()
    rejected = serializers.IntegerField()


class ReviewProgressSerializer(serializers.Serializer):
    by_status = serializers.DictField(
        child=serializers.IntegerField(), help_text="Items, without those that are held."
    )
    held = serializers.IntegerField(help_text="Items whose topic has enough without them.")
    quota = serializers.IntegerField(allow_null=True)
    left = serializers.IntegerField(
        help_text="Approvals that the quota still wants, or without one, items still to decide."
    )
    ends_on = serializers.DateField(allow_null=True, help_text="At the present pace.")
    editors = EditorSerializer(many=True)


@operation(access.OVERSEE, gives=ReviewProgressSerializer)
def get_review_progress(request: ApiRequest) -> dict[str, Any]:
    """Where the items stand, and what each editor has decided."""
    study = request.study
    standing = forecast.standing_of(study)
    expected = forecast.forecast_of(study, standing, timezone.now().date())
    editors = throughput.rates(study).by_editor
    return {
        "by_status": {status: standing.stages[status] for status in Item.Status.values},
        "held": standing.held,
        "quota": standing.quota,
        "left": standing.left,
        "ends_on": expected.ends_on if standing.left else None,
        "editors": [{"name": name, **vars(tally)} for name, tally in editors.items()],
    }


urlpatterns = [path("studies/<slug:study>/progress/review/", route(get=get_review_progress))]
