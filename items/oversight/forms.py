"""The form that draws a sample."""

import secrets
from typing import Any

from django import forms

from items.access import editors_of
from items.kinds import KINDS
from items.oversight.samples import MOST_ITEMS
from studies.models import Study


class DrawForm(forms.Form):
    field_order = ("size", "kind", "only_drafts", "editors", "seed")

    size = forms.IntegerField(
        label="Items",
        initial=50,
        min_value=2,
        max_value=MOST_ITEMS,
        help_text="Four times as many make the interval about half as wide.",
    )
    kind = forms.ChoiceField(
        required=False, choices=[("", "Any"), *((kind.name, kind.label) for kind in KINDS.values())]
    )
    only_drafts = forms.BooleanField(label="Only drafts, which nobody has approved", required=False)
    seed = forms.IntegerField(
        initial=lambda: secrets.randbelow(1_000_000),
        min_value=0,
        max_value=2**31 - 1,
        help_text="The same seed draws the same items from the same bank.",
    )

    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data)
        self.fields["editors"] = forms.ModelMultipleChoiceField(
            editors_of(study),
            widget=forms.CheckboxSelectMultiple,
            help_text="Each rates every item.",
            error_messages={"required": "Choose at least two editors."},
        )
        self.order_fields(self.field_order)
