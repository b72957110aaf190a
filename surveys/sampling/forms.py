"""Define the forms for drawing a sample and issuing codes."""

import csv
import secrets
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any
from uuid import uuid4

from django import forms
from django.core import signing
from django.core.exceptions import BadRequest

from studies.models import Study
from surveys.models import Wave
from surveys.sampling import limits
from surveys.sampling.allocation import Allocation, Census, FrameStratum, allocate
from tabular import formats

MOST_SEED = 999_999_999
_signer = signing.Signer(salt="census")


class ColumnsField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        typed = " ".join(super().clean(value).split())
        names = [name.strip() for name in next(csv.reader([typed], skipinitialspace=True))]
        self.validate(names := list(filter(None, names)))
        return names


def _total() -> forms.IntegerField:
    return forms.IntegerField(label="People to invite", min_value=1, max_value=limits.TICKETS)


class FrameForm(forms.Form):
    file = forms.FileField(
        label="Frame",
        help_text=f"One row a person, as {formats.NAMES}. At most"
        f" {limits.FRAME_ROWS:,} rows and {limits.FRAME_MB} MB.",
    )
    id_columns = ColumnsField(
        label="Column that tells people apart",
        max_length=500,
        help_text="Such as: member_id. Or several together, such as: name, address.",
    )
    columns = ColumnsField(
        label="Columns that make the strata",
        max_length=500,
        required=False,
        help_text="Such as: region, age_group. With none, it is a simple random sample.",
    )
    total = _total()


class AllocationForm(forms.Form):
    """Take the sample's size, its seed, and a factor or an exact size for each stratum.

    The frame's counts travel in the page, so that the server keeps nothing between steps.
    """

    census = forms.CharField(widget=forms.HiddenInput)
    total = _total()
    seed = forms.IntegerField(min_value=0, max_value=MOST_SEED)

    def __init__(self, data: Mapping[str, Any]) -> None:
        super().__init__(data)
        try:
            self.counted = Census(**_signer.unsign_object(data.get("census", "")))
        except signing.BadSignature:
            raise BadRequest from None
        for number, label in enumerate(self.counted.labels):
            factor = forms.FloatField(min_value=0.01, max_value=1000, required=False)
            exact = forms.IntegerField(min_value=1, required=False)
            factor.widget.attrs["aria-label"] = f"Factor for {label}"
            exact.widget.attrs["aria-label"] = f"Exact size for {label}"
            self.fields |= {f"factor{number}": factor, f"exact{number}": exact}

    @classmethod
    def starting(cls, census: Census, **values: Any) -> "AllocationForm":
        """Return the form filled with a signed census, a random seed and any other `values`."""
        signed = _signer.sign_object(asdict(census), compress=True)
        return cls({"census": signed, "seed": secrets.randbelow(MOST_SEED), **values})

    def allocation(self) -> Allocation:
        said, census = self.cleaned_data, self.counted
        strata = [
            FrameStratum(label, people, said[f"factor{number}"], said[f"exact{number}"])
            for number, (label, people) in enumerate(zip(census.labels, census.people, strict=True))
        ]
        return allocate(strata, said["total"])

    def rows(self, allocation: Allocation | None) -> list[dict[str, Any]]:
        return [
            {
                "label": label,
                "people": self.counted.people[number],
                "fields": (self[f"factor{number}"], self[f"exact{number}"]),
                "allotted": allocation and allocation.strata[number],
            }
            for number, label in enumerate(self.counted.labels)
        ]


class IssueForm(forms.Form):
    name = forms.CharField(label="Name of its link", max_length=100)
    wave = forms.ModelChoiceField(Wave.objects.none(), empty_label=None)
    file = forms.FileField(label="The frame again", help_text="The server kept no copy of it.")
    suffix = forms.ChoiceField(
        label="Invitation list as", choices=[("csv", "CSV"), ("xlsx", "Excel")]
    )
    accepts_exposure = forms.BooleanField(
        label="Draw all the same, and record that I accepted this risk", required=False
    )
    nonce = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4)

    def __init__(self, *given: Any, study: Study, **more: Any) -> None:
        super().__init__(*given, **more)
        wave = self.fields["wave"]
        assert isinstance(wave, forms.ModelChoiceField)
        wave.queryset = study.waves.exclude(state=Wave.State.CLOSED).order_by("is_pilot", "-pk")


class CodesForm(forms.Form):
    size = forms.IntegerField(label="How many", min_value=1, max_value=limits.CODES, initial=24)
    layout = forms.ChoiceField(
        label="Show them as",
        choices=[("slips", "Slips to cut out, each with a QR code"), ("table", "A table")],
        initial="slips",
        widget=forms.RadioSelect,
    )
    require = forms.BooleanField(
        label="Ask for a code at this link from now on", initial=True, required=False
    )
    nonce = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4)

    def clean(self) -> None:
        said = self.cleaned_data
        if said.get("layout") == "slips" and said.get("size", 0) > limits.SLIPS:
            self.add_error("size", f"Issue at most {limits.SLIPS} slips at a time, or use a table.")


class VoidCodesForm(forms.Form):
    sets_seen = forms.IntegerField()
