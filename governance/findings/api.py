"""Serve a release's findings in the API: what can be chosen, what waits and what is public."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers

from governance import access
from governance.findings import approved, services
from governance.findings.drafts import MOST, Drafter, Entry
from governance.findings.models import Selection
from governance.releases.api import RELEASES
from governance.releases.forms import ReasonForm
from governance.releases.models import Release
from studies.api.authentication import ApiRequest
from studies.api.inputs import Asked, one_of, read, valid, whole
from studies.api.operations import operation, route


def _by_language(help_text: str, **more: Any) -> serializers.DictField:
    text = serializers.CharField(allow_blank=True)
    return serializers.DictField(child=text, help_text=f"{help_text}, by language.", **more)


class CandidateSerializer(serializers.Serializer):
    key = serializers.CharField()
    item_id = serializers.CharField()
    drawn = _by_language("The sentence that is drawn from the figures")
    figure = _by_language("The figures and their margins")


class CandidatesSerializer(serializers.Serializer):
    candidates = CandidateSerializer(many=True, help_text="The best come first.")


class FindingSerializer(CandidateSerializer):
    words = _by_language("The staff’s own sentence")


class SelectionSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    status = serializers.CharField(help_text=f"One of: {', '.join(Selection.Status.values)}.")
    findings = FindingSerializer(many=True, source="entries")
    proposed_by = serializers.CharField(allow_null=True)
    proposed_at = serializers.DateTimeField()
    decided_by = serializers.CharField(allow_null=True)
    decided_at = serializers.DateTimeField(allow_null=True)
    reason = serializers.CharField(help_text="Why it was declined or taken down.")


class FindingsSerializer(serializers.Serializer):
    last = serializers.IntegerField(help_text="The newest version’s number, or 0.")
    public = SelectionSerializer(allow_null=True)
    waiting = SelectionSerializer(allow_null=True)
    withheld = serializers.ListField(
        child=serializers.CharField(),
        help_text="The keys among these that are not shown, as their items are not approved now.",
    )


class EntrySerializer(serializers.Serializer):
    key = serializers.CharField(trim_whitespace=False)
    words = _by_language("Your own sentence", required=False)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and self.parent:
            return read(EntrySerializer, data)  # This refuses a misspelt name.
        return super().to_internal_value(data)


class ChoiceSerializer(serializers.Serializer):
    after = whole(help_text="The `last` that you read. If it has changed since, this is refused.")
    findings = EntrySerializer(many=True, max_length=MOST)


class FindingsReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(help_text="It is mailed to whoever proposed them.")


class FindingsUndoSerializer(serializers.Serializer):
    undoes = one_of(list(map(str, services.BEFORE)), help_text="The status that you read.")


@operation(access.SEE_RELEASES, gives=FindingsSerializer)
def get_findings(request: ApiRequest, version: int) -> dict[str, Any]:
    """The findings of a release that are public, and those that wait for governance."""
    release = _release(request, version)
    public, waiting = approved.public(release), approved.waiting(release)
    keys = {each.key for chosen in (public, waiting) if chosen for each in chosen.worded}
    return {
        "last": services.last_number(release),
        "public": public,
        "waiting": waiting,
        "withheld": sorted(keys - set(approved.standing(release, keys))),
    }


@operation(access.SEE_RELEASES, gives=CandidatesSerializer)
def get_candidate_findings(request: ApiRequest, version: int) -> dict[str, Any]:
    """Every finding that the release’s public sample supports."""
    drafter = Drafter(_release(request, version))
    return {"candidates": [drafter.worded(Entry(key)) for key in drafter.supported]}


@operation(access.CHOOSE_FINDINGS, body=ChoiceSerializer, gives=SelectionSerializer)
def choose_findings(request: ApiRequest, version: int, asked: Asked) -> Selection:
    """Send findings to governance, in place of any that wait."""
    return services.choose(
        release=_release(request, version),
        entries=[Entry(**each) for each in asked["findings"]],
        by=request.user,
        after=asked["after"],
    )


@operation(access.CHOOSE_FINDINGS, gives=SelectionSerializer)
def take_back_findings(request: ApiRequest, version: int, number: int) -> Selection:
    """Take back findings that wait."""
    selection = _selection(request, version, number)
    services.take_back(selection=selection, by=request.user)
    return selection


@operation(access.GOVERN, gives=SelectionSerializer)
def approve_findings(request: ApiRequest, version: int, number: int) -> Selection:
    """Make findings of a published release public."""
    selection = _selection(request, version, number)
    services.approve(selection=selection, by=request.user)
    return selection


@operation(access.GOVERN, body=FindingsReasonSerializer, gives=SelectionSerializer)
def decline_findings(request: ApiRequest, version: int, number: int, asked: Asked) -> Selection:
    """Turn down findings that wait."""
    selection = _selection(request, version, number)
    services.decline(selection=selection, by=request.user, **valid(ReasonForm(asked)).cleaned_data)
    return selection


@operation(access.GOVERN, body=FindingsReasonSerializer, gives=SelectionSerializer)
def take_down_findings(request: ApiRequest, version: int, number: int, asked: Asked) -> Selection:
    """Take the public findings off the site."""
    selection, reason = _selection(request, version, number), valid(ReasonForm(asked)).cleaned_data
    services.take_down(selection=selection, by=request.user, **reason)
    return selection


@operation(access.GOVERN, body=FindingsUndoSerializer, gives=SelectionSerializer)
def undo_findings_decision(
    request: ApiRequest, version: int, number: int, asked: Asked
) -> Selection:
    """Undo the approval, the declining or the taking down of findings."""
    selection = _selection(request, version, number)
    services.undo(selection=selection, decision=asked["undoes"], by=request.user)
    return selection


def _release(request: ApiRequest, version: int) -> Release:
    return get_object_or_404(request.study.releases, status__in=services.STANDING, version=version)


def _selection(request: ApiRequest, version: int, number: int) -> Selection:
    return get_object_or_404(_release(request, version).selections, number=number)


FINDINGS = f"{RELEASES}/<int:version>/findings"

urlpatterns = [
    path(f"{FINDINGS}/", route(get=get_findings, post=choose_findings)),
    path(f"{FINDINGS}/candidates/", route(get=get_candidate_findings)),
    path(f"{FINDINGS}/<int:number>/take-back/", route(post=take_back_findings)),
    path(f"{FINDINGS}/<int:number>/approve/", route(post=approve_findings)),
    path(f"{FINDINGS}/<int:number>/decline/", route(post=decline_findings)),
    path(f"{FINDINGS}/<int:number>/take-down/", route(post=take_down_findings)),
    path(f"{FINDINGS}/<int:number>/undo/", route(post=undo_findings_decision)),
]
