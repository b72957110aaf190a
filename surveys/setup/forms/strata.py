"""Define the form for one stratum, with a row for each of its levels."""

from itertools import takewhile
from typing import Any

from django import forms

from surveys.models import Stratum
from surveys.setup import stale_forms, targets
from surveys.setup.forms.fields import SeenForm, SentenceField
from surveys.setup.strata import MOST_LEVELS, LevelPlan, Plan
from tabular.errors import InputError

SPARE_ROWS = 2
MORE_ROWS = 6


class LevelForm(forms.Form):
    place = forms.FloatField(required=False, label="Order")
    label = forms.CharField(max_length=200, required=False, label="Level")
    target = forms.CharField(
        max_length=30, required=False, widget=forms.TextInput({"inputmode": "decimal"})
    )
    quota = forms.IntegerField(min_value=1, max_value=1_000_000, required=False)
    is_hard = forms.BooleanField(required=False, label="Hard")
    remove = forms.BooleanField(required=False)


class StratumForm(SeenForm):
    question = SentenceField(max_length=200, help_text="As respondents read it.")
    name = forms.CharField(
        max_length=50, help_text="Its column in exports, such as age or carceral_history."
    )
    timing = forms.ChoiceField(
        choices=Stratum.Timing,
        required=False,
        label="When it is asked",
        help_text="Ask a personal one later. Whoever stops before it counts as having declined.",
    )
    unit = forms.ChoiceField(choices=targets.Unit, label="Targets are typed as")
    source = SentenceField(
        max_length=1000,
        required=False,
        label="Source of the targets",
        help_text="Who counted whom, and when. With no source, leave the targets blank.",
    )
    caveat = SentenceField(
        max_length=1000,
        required=False,
        label="Why they are a proxy, if they are",
        help_text="Such as: the table counts households, not adults.",
    )

    def __init__(self, data: Any, *, stored: Plan | None, is_fixed: bool) -> None:
        """Build a row for each level, and some spare ones.

        With `is_fixed`, the stored name and labels cannot be typed over.
        """
        shown = vars(stored) | {"seen": stale_forms.fingerprint(stored)} if stored else {}
        super().__init__(data, initial=shown)
        levels = stored.levels if stored else ()
        sent = len(list(takewhile(lambda n: f"{n}-label" in (data or ()), range(MOST_LEVELS))))
        count = sent or max(len(levels) + SPARE_ROWS, MORE_ROWS)
        count = min(count + MORE_ROWS * ("more" in (data or ())), MOST_LEVELS)
        self.rows = [
            _row(data if n < sent else None, n, levels[n] if n < len(levels) else None)
            for n in range(count)
        ]
        self.has_room = count < MOST_LEVELS
        if stored and is_fixed:
            self.fields["name"].widget.attrs["readonly"] = True
            for row, level in zip(self.rows, levels, strict=False):
                if row["label"].value() == level.label:
                    row.fields["label"].widget.attrs["readonly"] = True
                    del row.fields["remove"]

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(row.is_valid() for row in self.rows if row.is_bound)])

    def plan(self) -> Plan:
        """Return the stratum as typed, with its levels in order and its targets as shares."""
        kept = []
        for number, row in enumerate(self.rows, start=1):
            said = row.cleaned_data if row.is_bound else {"remove": True}
            if said.get("remove"):
                continue
            if said["label"]:
                # A level that is given another’s number passes it, in the direction it moved.
                place = number if said["place"] is None else said["place"]
                kept.append(((place, place - number, number), said))
            elif said["target"] or said["quota"]:
                raise InputError(f"Row {number} has a target or quota but no level. Name it.")
        rows = [said for _, said in sorted(kept)]
        own = self.cleaned_data
        typed = {said["label"]: said["target"] for said in rows}
        # A level that is listed twice is refused by name, which says more than a wrong sum.
        is_sound = len(typed) == len(rows)
        shares = targets.shares(typed, targets.Unit(own["unit"])) if is_sound else {}
        levels = tuple(
            LevelPlan(said["label"], shares.get(said["label"]), said["quota"], said["is_hard"])
            for said in rows
        )
        name = "_".join(own["name"].lower().split())
        timing = own["timing"] or self.initial.get("timing", Plan.timing)
        return Plan(name, own["question"], levels, own["source"], own["caveat"], timing)


def _row(data: Any, number: int, level: LevelPlan | None) -> LevelForm:
    shown = vars(level) | {"target": targets.as_percent(level.target)} if level else {}
    row = LevelForm(data, prefix=str(number), initial=shown | {"place": number + 1})
    if level is None:
        del row.fields["remove"]
    return row
