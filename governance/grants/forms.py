"""Define the forms for a usage report and for revoking a grant."""

from django import forms

from governance.applications.forms import LONGEST
from studies.forms import LinesField


class UsageForm(forms.Form):
    work = LinesField(
        label="What you did with the data",
        rows=5,
        max_length=LONGEST,
        help_text="Since your last report, and how it compares with your statement.",
    )
    outputs = LinesField(
        label="Papers, models and other outputs",
        rows=3,
        max_length=LONGEST,
        required=False,
        help_text="With links, and where each cites the covenant. Empty if there are none.",
    )
    incidents = LinesField(
        label="Incidents",
        rows=3,
        max_length=LONGEST,
        required=False,
        help_text="Any leak, loss or use outside your statement. Leave it empty if there was none.",
    )
    confirms = forms.BooleanField(label="This report is true and complete")


class RevokeForm(forms.Form):
    reason = LinesField(
        rows=3, max_length=LONGEST, help_text="The holder reads it. The register does not show it."
    )
