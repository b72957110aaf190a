"""Serve in the API what a lead or a researcher can do on an item's page."""

from django.urls import path
from rest_framework import serializers

from items import access
from items.bank.api import ItemSerializer, find_item
from items.models import Item, Revision
from items.review import lead_actions
from items.review.api import READ
from items.review.decisions import Decision, Stale
from items.review.forms import MAX_COMMENT_LENGTH
from studies.api.authentication import ApiRequest
from studies.api.inputs import Asked, one_of, whole
from studies.api.operations import operation, route


class ReopeningSerializer(serializers.Serializer):
    revision = whole(1, help_text=READ)


class ItemReasonSerializer(ReopeningSerializer):
    comment = serializers.CharField(max_length=MAX_COMMENT_LENGTH, help_text="For its history.")


class SettlementSerializer(ItemReasonSerializer):
    decision = one_of(Decision.values)


@operation(access.OVERSEE, body=ItemReasonSerializer, gives=ItemSerializer)
def retire_item(request: ApiRequest, item_id: int, asked: Asked) -> Item:
    """Reject it at any stage. Its answers are kept, and no longer counted."""
    seen = _current(request, item_id, asked)
    lead_actions.retire(item=seen.item, reason=asked["comment"], by=request.user)
    return find_item(request, item_id)


@operation(access.OVERSEE, body=ReopeningSerializer, gives=ItemSerializer)
def reopen_item(request: ApiRequest, item_id: int, asked: Asked) -> Item:
    """Return a rejected item to the first round. Any other stays as it is."""
    lead_actions.reopen(item=_current(request, item_id, asked).item, by=request.user)
    return find_item(request, item_id)


@operation(lead_actions.RECALL, body=ItemReasonSerializer, gives=ItemSerializer)
def recall_item(request: ApiRequest, item_id: int, asked: Asked) -> Item:
    """Take an approved item out of the survey, for two new rounds."""
    seen = _current(request, item_id, asked)
    lead_actions.recall(revision=seen, evidence=asked["comment"], by=request.user)
    return find_item(request, item_id)


@operation(access.OVERSEE, body=SettlementSerializer, gives=ItemSerializer)
def settle_item(request: ApiRequest, item_id: int, asked: Asked) -> Item:
    """End a dispute. Approving stands in for the second editor."""
    seen, decision = _current(request, item_id, asked), Decision(asked["decision"])
    lead_actions.settle(revision=seen, decision=decision, comment=asked["comment"], by=request.user)
    return find_item(request, item_id)


def _current(request: ApiRequest, item_id: int, asked: Asked) -> Revision:
    item = find_item(request, item_id)
    if item.revision.number != asked["revision"]:
        raise Stale(f"{item} is at revision {item.revision.number}. Read that one first.")
    return item.revision


ITEM = "studies/<slug:study>/items/<int:item_id>"

urlpatterns = [
    path(f"{ITEM}/retire/", route(post=retire_item)),
    path(f"{ITEM}/reopen/", route(post=reopen_item)),
    path(f"{ITEM}/recall/", route(post=recall_item)),
    path(f"{ITEM}/settle/", route(post=settle_item)),
]
