"""The bank's search form is also its address: `?q=rent&topic=Housing&status=draft`."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from items.bank import index
from items.bank.pagination import END
from items.bank.search import Found, Wanted, find
from items.drafting.models import Run
from items.kinds import KINDS
from items.models import Item
from items.topics.models import Topic
from items.topics.names import categories_of, topic_named
from items.wording import DIFFICULTIES
from studies.models import Study, User
from studies.words import MOST_WORDS, words_of
from tabular.messages import quoted

ANY = ("", "Any")


class BankFilter(forms.Form):
    """This form reads a search, its filters and the page's place from an address."""

    q = forms.CharField(
        label="Search",
        widget=forms.SearchInput({"placeholder": "Words or code"}),
    )
    topic = forms.CharField(
        widget=forms.TextInput(
            {"list": "topics", "placeholder": "Any topic", "autocomplete": "off"}
        )
    )
    kind = forms.ChoiceField(
        choices=[("", "Any kind"), *((kind.name, kind.label) for kind in KINDS.values())]
    )
    status = forms.ChoiceField(choices=[("", "Any status"), *Item.Status.choices])

    category = forms.ChoiceField()
    assignee: "forms.ModelChoiceField[User]" = forms.ModelChoiceField(
        None, label="Assigned to", empty_label="Any", to_field_name="username"
    )
    difficulty = forms.ChoiceField(choices=[ANY, *((each, each.title()) for each in DIFFICULTIES)])
    model = forms.ChoiceField(label="Drafted by")
    held = forms.TypedChoiceField(
        label="Quota",
        choices=[ANY, ("yes", "Held back"), ("no", "Not held back")],
        coerce=lambda said: said == "yes",
        empty_value=None,
    )
    misquotes = forms.BooleanField(label="Passage not in its source")

    source = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=END)
    run = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=END)
    added = forms.CharField(widget=forms.HiddenInput)
    after = forms.IntegerField(min_value=0, max_value=END)
    before = forms.IntegerField(min_value=1, max_value=END)

    MORE = ("category", "assignee", "difficulty", "model", "held", "misquotes")

    def __init__(self, study: Study, query: Mapping[str, Any]) -> None:
        super().__init__(query)
        self.study = study
        fields: dict[str, Any] = self.fields
        for field in fields.values():
            field.required = False
        index.catch_up(study.pk)
        for name, values in (
            ("category", categories_of(study)),
            ("model", index.drafting_models(study)),
        ):
            fields[name].choices = [ANY, *((value, value) for value in values)]
        staff = User.objects.filter(memberships__study=study)
        fields["assignee"].queryset = staff.distinct().order_by("username")

    def found(self) -> Found:
        """Return the items that match.

        A filter that cannot be read matches nothing, so that no action reaches too far.
        """
        if not self.is_valid():
            return Found(Item.objects.none())
        chosen = dict(self.cleaned_data)
        del chosen["after"], chosen["before"]
        return find(self.study, Wanted(words=chosen.pop("q"), **chosen))

    def is_filtered(self) -> bool:
        return any(self.data.get(name) for name in self.fields)

    def main(self) -> list[forms.BoundField]:
        """Return the fields that the page always shows."""
        return [self[name] for name in ("q", "topic", "kind", "status")]

    def more(self) -> list[forms.BoundField]:
        """Return the fields that the page folds away."""
        return [self[name] for name in self.MORE]

    def more_in_use(self) -> int:
        return sum(bool(field.data) for field in self.more())

    def clean_q(self) -> list[str]:
        typed = self.cleaned_data["q"]
        words = list(dict.fromkeys(words_of(typed)))
        if typed and not words:
            raise ValidationError("Search for letters or digits; other signs are not indexed.")
        if len(words) > MOST_WORDS:
            raise ValidationError(f"Search for at most {MOST_WORDS} words.")
        return words

    def clean_topic(self) -> Topic | None:
        if not (name := self.cleaned_data["topic"]):
            return None
        if topic := topic_named(self.study, name):
            return topic
        raise ValidationError(f"The study has no topic called {quoted(name)}.")

    def clean_source(self) -> Any:
        if (pk := self.cleaned_data["source"]) is None:
            return None
        if source := self.study.sources.only("study", "title").filter(pk=pk).first():
            return source
        raise ValidationError("The study has no such source.")

    def clean_run(self) -> Run | None:
        if (pk := self.cleaned_data["run"]) is None:
            return None
        if run := self.study.drafting_runs.filter(pk=pk).first():
            return run
        raise ValidationError("The study has no such drafting run.")

    def clean_added(self) -> range | None:
        if not (typed := self.cleaned_data["added"]):
            return None
        if ends := re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})", typed):
            return range(int(ends[1]), int(ends[2]) + 1)
        raise ValidationError("This address names no import.")
