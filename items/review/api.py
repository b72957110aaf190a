"""Serve the two review rounds in the API. Each decision names the revision that it was made on."""

from django.db.models import QuerySet
from django.urls import path
from rest_framework import serializers

from items import access
from items.bank.api import ItemSerializer, find_item
from items.editor.api import WordingSerializer, filled_in
from items.editor.forms import WordingForm
from items.models import Item, Revision
from items.review import decisions, queue, undo
from items.review.forms import NotesForm
from items.review.models import Review, Step
from studies.api.authentication import ApiRequest
from studies.api.errors import invalid_fields
from studies.api.inputs import Asked, optional_text, texts, valid, whole
from studies.api.operations import operation, route

READ = "The number of the revision that you read."


class ReviewSerializer(serializers.Serializer):
    revision = serializers.IntegerField(source="revision.number")
    editor = serializers.CharField()
    as_expert = serializers.BooleanField()
    decision = serializers.ChoiceField(Review.Decision.values)
    round = serializers.IntegerField(
        help_text="3 confirms a colleague’s edit; 4 is outside the rounds."
    )
    faults = texts()
    comment = serializers.CharField()
    created_at = serializers.DateTimeField()


class ItemStepSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    action = serializers.CharField(help_text=f"One of: {', '.join(Step.Action.values)}.")
    by = serializers.CharField(allow_null=True, help_text="Null for the command line.")
    revision = serializers.IntegerField(source="revision.number")
    rewords = serializers.BooleanField(help_text="It made that revision.")
    review = ReviewSerializer(allow_null=True)
    created_at = serializers.DateTimeField()
    undone_by = serializers.CharField(allow_null=True)
    undone_at = serializers.DateTimeField(allow_null=True)


class UndoSerializer(serializers.Serializer):
    step = whole(1, help_text="The `id` of one of the item’s steps.")


class ClaimSerializer(serializers.Serializer):
    item = ItemSerializer(allow_null=True, help_text="Null if nothing waits for you.")


class RevisionSerializer(WordingSerializer):
    revision = whole(1, help_text=READ)


class ApprovalSerializer(serializers.Serializer):
    revision = whole(1, help_text=READ)
    comment = optional_text()


class RejectionSerializer(ApprovalSerializer):
    faults = texts(required=False, help_text="The lines of its kind’s checklist that it fails.")


@operation(access.READ, lists=ReviewSerializer)
def list_reviews(request: ApiRequest, item_id: int) -> QuerySet[Review]:
    """The decisions on all of an item's wordings, without those that were undone."""
    found = Review.objects.filter(revision__item=find_item(request, item_id))
    return found.select_related("revision", "editor")


@operation(access.READ, lists=ItemStepSerializer)
def list_steps(request: ApiRequest, item_id: int) -> QuerySet[Step]:
    """All that was done to an item, with who undid it, if anyone did."""
    related = ("revision", "by", "undone_by", "review__revision", "review__editor")
    return find_item(request, item_id).steps.select_related(*related)


@operation(access.READ, body=UndoSerializer, gives=ItemSerializer)
def undo_step(request: ApiRequest, item_id: int, asked: Asked) -> Item:
    """Undo a step of your own, or as a lead anyone's, unless it was answered or built on."""
    step = find_item(request, item_id).steps.filter(pk=asked["step"]).first()
    if step is None:
        raise invalid_fields({"step": [f"The item has no step {asked['step']}."]})
    undo.undo(step=step, by=request.user)
    return find_item(request, item_id)


@operation(access.REVIEW, gives=ClaimSerializer)
def claim_item(request: ApiRequest) -> dict[str, Item | None]:
    """Take your next item, and keep it out of colleagues' queues for a while."""
    drawn = queue.draw(study=request.study, editor=request.user)
    return {"item": drawn and find_item(request, drawn.pk)}


@operation(access.WRITE, body=RevisionSerializer, gives=ItemSerializer)
def revise_item(request: ApiRequest, item_id: int, asked: Asked) -> Item:
    """Change the parts that you give. The new wording needs two approvals.

    Only a lead can reword an item that is in dispute.
    """
    seen = _seen(request, item_id, asked.pop("revision"))
    kind, before = seen.item.rules, seen.wording
    data = filled_in(WordingForm(None, kind=kind, before=before), asked)
    # The form lets an untouched key follow its option. One that is given stands, though unchanged.
    initial = {"answer": None} if "answer" in asked else {}
    form = WordingForm(data, kind=kind, before=before, initial=initial)
    valid(form, **form.api_names)
    decisions.revise(revision=seen, wording=form.wording(), by=request.user)
    return find_item(request, item_id)


@operation(access.REVIEW, body=ApprovalSerializer, gives=ItemSerializer)
def approve_item(request: ApiRequest, item_id: int, asked: Asked) -> Item:
    """Give one of the two approvals that a wording needs."""
    seen = _seen(request, item_id, asked["revision"])
    decisions.approve(revision=seen, notes=_notes(seen, asked), by=request.user)
    return find_item(request, item_id)


@operation(access.REVIEW, body=RejectionSerializer, gives=ItemSerializer)
def reject_item(request: ApiRequest, item_id: int, asked: Asked) -> Item:
    """Reject it, with a comment or faults. If a colleague approved it, the lead decides."""
    seen = _seen(request, item_id, asked["revision"])
    decisions.reject(revision=seen, notes=_notes(seen, asked), by=request.user)
    return find_item(request, item_id)


def _seen(request: ApiRequest, item_id: int, number: int) -> Revision:
    if revision := find_item(request, item_id).revisions.filter(number=number).first():
        return revision
    raise invalid_fields({"revision": [f"The item has no revision {number}."]})


def _notes(seen: Revision, asked: Asked) -> decisions.Notes:
    return valid(NotesForm(asked, kind=seen.item.rules)).notes()


ITEM = "studies/<slug:study>/items/<int:item_id>"

urlpatterns = [
    path("studies/<slug:study>/review/claim/", route(post=claim_item)),
    path(f"{ITEM}/reviews/", route(get=list_reviews)),
    path(f"{ITEM}/steps/", route(get=list_steps)),
    path(f"{ITEM}/undo/", route(post=undo_step)),
    path(f"{ITEM}/revise/", route(post=revise_item)),
    path(f"{ITEM}/approve/", route(post=approve_item)),
    path(f"{ITEM}/reject/", route(post=reject_item)),
]
