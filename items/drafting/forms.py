"""Define the forms that say what to draft, and for how much."""

from typing import Any

from django import forms

from items.dilemmas.grid import Cell
from items.dilemmas.study_grid import grid_of
from items.drafting.orders import Order
from items.drafting.recipes import RECIPES
from items.kinds import KINDS
from items.sources.models import Source
from items.topics.models import Topic
from items.topics.names import categories_of
from llms.budget import Budget
from llms.models import StoredEndpoint, endpoints_in_use
from studies.models import Study

# The fields whose names in an address are not those of an order.
_SETTINGS = {"topic": "topics", "source": "sources"}
_OF_EVERY_KIND = ("kind", "endpoint", "tries", "afresh", "reasoning_tokens")


def _all_or_one(names: list[str]) -> list[tuple[str, str]]:
    return [("", "All"), *((name, name) for name in names)]


class OrderForm(forms.Form):
    """Reads what is to be drafted.

    Every field has a default, so that a link needs to name only a source or a topic.
    """

    kind = forms.ChoiceField(
        label="Kind of item", choices=[(name, KINDS[name].label) for name in RECIPES]
    )
    endpoint = forms.ModelChoiceField(
        StoredEndpoint.objects.none(),
        label="Model",
        empty_label=None,
    )
    category = forms.ChoiceField(required=False)
    topic = forms.ModelMultipleChoiceField(
        Topic.objects.none(),
        label="Topics",
        required=False,
        help_text="Choose none for all. Hold Ctrl or ⌘ to choose several.",
        widget=forms.SelectMultiple({"size": 6}),
    )
    source = forms.ModelChoiceField(Source.objects.none(), required=False, widget=forms.HiddenInput)
    again = forms.BooleanField(
        label="Include sources that another model or prompt has drafted from", required=False
    )
    per_source = forms.IntegerField(label="Items from each source", min_value=1, max_value=30)
    count = forms.IntegerField(label="How many", min_value=0, max_value=1_000)
    domain = forms.ChoiceField(required=False)
    role = forms.ChoiceField(required=False)
    facet = forms.ChoiceField(required=False)
    turns = forms.IntegerField(
        label="Turns in a conversation",
        min_value=1,
        max_value=25,
        help_text="Of 25 to 30 words each. A story under 400 words is flagged.",
    )
    tries = forms.IntegerField(
        min_value=1, max_value=10, help_text="Calls for a step whose replies fall short."
    )
    afresh = forms.BooleanField(label="Try again what this model gave up on", required=False)
    reasoning_tokens = forms.IntegerField(
        label="Tokens for reasoning",
        min_value=0,
        max_value=100_000,
        help_text="Extra room in each reply, for a model that thinks before it answers.",
    )

    def __init__(self, study: Study, asked: Any, first: StoredEndpoint) -> None:
        data = asked.copy()
        themes = study.topics.filter(pool=Topic.Pool.KNOWLEDGE).values_list("pk", flat=True)
        is_theme = data.get("topic") in map(str, themes)
        data.setdefault("kind", "knowledge" if is_theme else Order.kind)
        data.setdefault("endpoint", first.pk)
        for name in ("per_source", "count", "turns", "tries", "reasoning_tokens"):
            data.setdefault(name, getattr(Order, name))
        super().__init__(data)
        fields: dict[str, Any] = self.fields
        fields["endpoint"].queryset = endpoints_in_use(study)
        fields["category"].choices = _all_or_one(categories_of(study))
        fields["topic"].queryset = study.topics.order_by("name")
        fields["source"].queryset = study.sources.all()
        self.recipe = RECIPES.get(data["kind"], RECIPES[Order.kind])
        for name in list(fields):
            if _SETTINGS.get(name, name) not in (*_OF_EVERY_KIND, *self.recipe.settings):
                del fields[name]
        if "facet" in fields:
            known = grid_of(study).names
            for label in Cell._fields:
                fields[label].choices = _all_or_one(known[label])

    @property
    def order(self) -> Order:
        chosen = dict(self.cleaned_data)
        topics, source, _ = (chosen.pop(name, ()) for name in ("topic", "source", "endpoint"))
        sources = [source.pk] if source else []
        return Order(topics=[topic.pk for topic in topics], sources=sources, **chosen)


class BudgetForm(forms.Form):
    dollars = forms.FloatField(
        label="Budget in US dollars", required=False, min_value=0, max_value=10**6
    )
    tokens = forms.IntegerField(
        label="Budget in tokens", required=False, min_value=0, max_value=10**12
    )

    @property
    def budget(self) -> Budget:
        return Budget(self.cleaned_data["dollars"], self.cleaned_data["tokens"])


class StartForm(BudgetForm):
    nonce = forms.UUIDField(widget=forms.HiddenInput)
