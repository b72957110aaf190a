"""Define the forms of the topic pages."""

import re
from pathlib import Path
from typing import Any

from django import forms
from django.db.models.functions import Lower

from items.topics.limits import MAX_NAME_LENGTH
from items.topics.models import Topic
from items.topics.names import categories_of
from items.topics.pool import MAX_QUOTA, NewTopic
from items.topics.quotas import KEYWORDS
from studies.models import Study
from tabular import formats

NO_POOL = "none"

_BULLET = re.compile(r"^\s*(?:[-*•–]|[0-9]{1,5}[.)])\s+")


def _category_field(**options: Any) -> forms.CharField:
    widget = forms.TextInput({"list": "categories", "autocomplete": "off"})
    return forms.CharField(max_length=MAX_NAME_LENGTH, required=False, widget=widget, **options)


class _AmongCategories(forms.Form):
    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data)
        self.fields["category"] = forms.ChoiceField(
            required=False, choices=[("", "Any"), *((name, name) for name in categories_of(study))]
        )


class TopicFilter(_AmongCategories):
    q = forms.CharField(label="Search", required=False, widget=forms.SearchInput)
    pool = forms.ChoiceField(
        required=False, choices=[("", "Any"), *Topic.Pool.choices, (NO_POOL, "No pool")]
    )


class SpreadForm(_AmongCategories):
    total = forms.IntegerField(label="Approved items wanted", min_value=0, max_value=MAX_QUOTA)
    scope = forms.ChoiceField(
        label="Pool", choices=[(KEYWORDS, "All keywords: timely and conflict"), *Topic.Pool.choices]
    )


class AddForm(forms.Form):
    names = forms.CharField(
        label="Topics",
        required=False,
        widget=forms.Textarea({"rows": 7}),
        help_text="One on each line, such as: Rent rises",
    )
    file = forms.FileField(label="Or a table", required=False, help_text=f"{formats.NAMES}.")
    pool = forms.ChoiceField(
        required=False,
        choices=[("", "Choose"), *Topic.Pool.choices],
        help_text="The sort of topic: in the news now (timely), long disputed (social conflict), "
        "or a field of facts (knowledge theme). Add one sort at a time.",
    )
    category = _category_field(help_text="Optional. It groups topics, as Housing or Education.")
    overwrite = forms.BooleanField(
        label="Replace the details of topics that the study already has", required=False
    )

    def clean(self) -> None:
        names, file = self.cleaned_data.get("names"), self.cleaned_data.get("file")
        if not self.errors and bool(names) == bool(file):
            self.add_error(None, "Type topics or choose a table, one or the other.")
        if names and not self.cleaned_data.get("pool"):
            self.add_error("pool", "Choose the pool that these topics belong to.")
        if names and any("\t" in line for line in self._lines()):
            self.add_error("names", "This has several columns; save it as a table and choose that.")

    def topics(self) -> list[NewTopic]:
        shared = {name: self.cleaned_data[name] for name in ("pool", "category")}
        if upload := self.cleaned_data["file"]:
            # pandas stays out of the web process until someone brings a table.
            from items.topics.table import read_topics

            return read_topics(Path(upload.temporary_file_path()), name=upload.name, **shared)
        return [NewTopic(line, **shared) for line in self._lines()]

    def _lines(self) -> list[str]:
        lines = (_BULLET.sub("", line).strip() for line in self.cleaned_data["names"].splitlines())
        return list(filter(None, lines))


class EditForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    pool = forms.ChoiceField(choices=[("", "Choose"), *Topic.Pool.choices])
    category = _category_field()


class QuotaForm(forms.Form):
    quota = forms.IntegerField(
        label="Approved items wanted",
        help_text="The queue stops at this many. Leave it blank to review every draft.",
        required=False,
        min_value=0,
        max_value=MAX_QUOTA,
    )


class MergeForm(forms.Form):
    def __init__(self, data: Any, *, topic: Topic) -> None:
        super().__init__(data)
        others = topic.study.topics.exclude(pk=topic.pk).order_by(Lower("name"))
        self.fields["into"] = forms.ModelChoiceField(
            others, label="Merge into", empty_label="Choose"
        )
