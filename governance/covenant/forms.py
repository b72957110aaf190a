"""Define the forms for a new version of the covenant and for the access policy."""

from typing import Any

from django import forms

from governance.covenant.services import LIMITS
from governance.covenant.terms import LONGEST_CHANGES, Terms
from studies.forms import LinesField


class VersionForm(forms.Form):
    text = LinesField(
        rows=14,
        label="Covenant",
        help_text="What the community expects of anyone who uses its data.",
    )
    forbidden_uses = LinesField(
        rows=6, help_text="One on each line. An applicant renounces them one by one."
    )
    agreement = LinesField(
        rows=14, label="Data use agreement", help_text="What an applicant signs to get the data."
    )
    changes = LinesField(
        rows=3,
        label="What changed, and why",
        help_text="It is public, in the covenant’s history.",
        max_length=LONGEST_CHANGES,
        required=False,
    )
    seen = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: Any, *, start: Terms, seen: int) -> None:
        uses = "\n".join(start.forbidden_uses)
        super().__init__(data, initial={**vars(start), "forbidden_uses": uses, "seen": seen})
        if not seen:
            del self.fields["changes"]

    def terms(self) -> Terms:
        return Terms.typed(
            text=self.cleaned_data["text"],
            forbidden_uses=self.cleaned_data["forbidden_uses"].splitlines(),
            agreement=self.cleaned_data["agreement"],
        )

    def has_seen(self, version: int) -> None:
        """Carry a newer version's number, so that sending the form again replaces that version."""
        self.data = {**dict(self.data.items()), "seen": version}


def _setting(name: str, help_text: str = "") -> forms.IntegerField:
    label, least, most = LIMITS[name]
    return forms.IntegerField(label=label, min_value=least, max_value=most, help_text=help_text)


class PolicyForm(forms.Form):
    quorum = _setting("quorum", "This many governance staff must vote the same way.")
    grant_days = _setting("grant_days", "After that it has to be renewed.")
    report_days = _setting("report_days", "An overdue report suspends access.")
