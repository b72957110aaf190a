"""Read what is typed or chosen for an action on the item's page."""

from typing import Any

from django import forms

from items import access
from items.review.forms import MAX_COMMENT_LENGTH, SettleForm
from studies.forms import LinesField
from studies.models import Study


class ActionForm(forms.Form):
    """Name the wording that the person had on screen."""

    revision = forms.IntegerField(min_value=1, max_value=2**31 - 1)

    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(*args)


class ReasonForm(ActionForm):
    reason = LinesField(
        rows=2, max_length=MAX_COMMENT_LENGTH, error_messages={"required": "Say why."}
    )


class SettlingForm(ReasonForm):
    decision = SettleForm.base_fields["decision"]


class AssigningForm(ActionForm):
    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(study, *args)
        self.fields["to"] = forms.ModelChoiceField(access.editors_of(study), required=False)


class MovingForm(ActionForm):
    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(study, *args)
        unchosen = dict.fromkeys(
            ("required", "invalid_choice"), "Choose one of the study’s topics."
        )
        self.fields["topic"] = forms.ModelChoiceField(study.topics.all(), error_messages=unchosen)
