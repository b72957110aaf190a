"""These API operations list, add and fetch items."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers

from items import access
from items.bank.filters import BankFilter
from items.editor.api import WordingSerializer, filled_in
from items.editor.forms import NewItemForm
from items.editor.services import compose
from items.kinds import KINDS
from items.models import Item
from studies.api.authentication import ApiRequest
from studies.api.inputs import Asked, one_of, optional_text, texts, valid
from studies.api.operations import operation, route
from studies.api.pagination import PageQuery
from studies.api.replays import Once, once


class ItemSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    code = serializers.CharField(help_text="The item_id in every file.")
    kind = serializers.ChoiceField(list(KINDS))
    status = serializers.ChoiceField(Item.Status.values)
    topic = serializers.CharField(allow_null=True)
    twin = serializers.CharField(allow_null=True, help_text="The code of the item that it rewords.")
    source = serializers.CharField(source="source.title", allow_null=True)
    provenance = serializers.CharField()
    model = serializers.CharField(help_text="The model that drafted it, if one did.")
    assignee = serializers.CharField(allow_null=True)
    is_held = serializers.BooleanField(help_text="Its topic has enough items without it.")
    revision = serializers.IntegerField(source="revision.number")
    text = serializers.CharField(source="revision.text")
    options = texts(source="revision.options")
    answer = serializers.IntegerField(source="revision.answer", allow_null=True)
    rationale = serializers.CharField(source="revision.rationale")
    difficulty = serializers.CharField(source="revision.difficulty")
    passage = serializers.CharField(source="revision.passage")
    misquotes = serializers.BooleanField(source="revision.misquotes")
    is_reversed = serializers.BooleanField(source="revision.is_reversed")
    details = serializers.DictField(source="revision.details", child=serializers.CharField())


class ItemQuery(PageQuery):
    q = optional_text(help_text="Words of the text or options, or a code.")
    status = one_of(Item.Status.values, required=False)
    kind = one_of(KINDS, required=False)
    topic = optional_text(help_text="Its name.")


class NewItemSerializer(Once, WordingSerializer):
    kind = one_of(KINDS)
    text = serializers.CharField()
    topic = optional_text(help_text="Its name. A new one is added.")
    twin = optional_text(help_text="For a consistency check: the code of the value item.")
    source = optional_text(help_text="Words of its title.")


@operation(access.READ, query=ItemQuery, lists=ItemSerializer)
def list_items(request: ApiRequest, asked: Asked) -> QuerySet[Item]:
    """The items that match all the filters."""
    return _whole(valid(BankFilter(request.study, asked)).found().items)


@operation(access.WRITE, body=NewItemSerializer, gives=ItemSerializer, status=201)
def create_item(request: ApiRequest, asked: Asked) -> Item:
    """Add a draft. A value item without options takes the study's scale."""

    def write(given: Asked, _: object) -> Item:
        study, kind = request.study, KINDS[given.pop("kind")]
        data = filled_in(NewItemForm(None, kind=kind, study=study), given)
        form = NewItemForm(data, kind=kind, study=study)
        valid(form, **form.api_names)
        about = {name: form.cleaned_data.get(name) for name in ("source", "twin")}
        topic = form.cleaned_data.get("topic", "")
        return compose(
            study=study, kind=kind, wording=form.wording(), topic=topic, by=request.user, **about
        )

    return find_item(request, once(request, asked, write))


@operation(access.READ, gives=ItemSerializer)
def get_item(request: ApiRequest, item_id: int) -> Item:
    """An item in its present wording."""
    return find_item(request, item_id)


def find_item(request: ApiRequest, item_id: int) -> Item:
    """Return the item of the request's study with this id, or raise a 404."""
    return get_object_or_404(_whole(request.study.items.all()), pk=item_id)


def _whole(items: QuerySet[Item]) -> QuerySet[Item]:
    related = ("current_revision", "topic", "twin", "assignee", "source")
    return items.select_related(*related).defer("source__text")


urlpatterns = [
    path("studies/<slug:study>/items/", route(get=list_items, post=create_item)),
    path("studies/<slug:study>/items/<int:item_id>/", route(get=get_item)),
]
