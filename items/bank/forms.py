"""These forms ask what an import, an export or a bulk action needs to know."""

from typing import Any

from django import forms

from items import access
from items.topics.limits import MAX_NAME_LENGTH
from studies.models import Study, User
from tabular import formats

FORMATS = {"xlsx": "Excel", "csv": "CSV", "tsv": "TSV", "parquet": "Parquet"}


class ImportForm(forms.Form):
    file = forms.FileField(label="Table", help_text=f"{formats.NAMES}.")
    revise = forms.BooleanField(
        label="Let rows change the wording and topic of items that the study already has",
        required=False,
    )


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=FORMATS, initial="xlsx", widget=forms.RadioSelect)


class BulkForm(forms.Form):
    """This form confirms a bulk action.

    It names the very items that were shown, since what matches a search may change meanwhile.
    """

    item_ids = forms.RegexField(r"^[0-9]{1,18}( [0-9]{1,18})*$", widget=forms.HiddenInput)

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

    def clean_item_ids(self) -> set[int]:
        return set(map(int, self.cleaned_data["item_ids"].split()))


class MoveForm(BulkForm):
    topic = forms.CharField(
        max_length=MAX_NAME_LENGTH,
        help_text="One of the study’s topics, or the name of a new one.",
        widget=forms.TextInput({"list": "topics", "autocomplete": "off", "autofocus": True}),
    )


class AssignForm(BulkForm):
    to = forms.ModelChoiceField(
        User.objects.none(),
        label="Editor",
        required=False,
        empty_label="Nobody: release them to every editor",
    )

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(study, *args, **kwargs)
        field: Any = self.fields["to"]
        field.queryset = access.editors_of(study)


class RejectForm(BulkForm):
    reason = forms.CharField(
        max_length=1_000,
        help_text="It goes into each item’s history.",
        widget=forms.Textarea({"rows": 3, "autofocus": True}),
    )
