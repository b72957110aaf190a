"""Define the form for one named group, with a list of levels to tick for each stratum."""

from collections.abc import Sequence
from typing import Any

from django import forms

from surveys.groups.definition import ANY, LONGEST_NAME, Definition
from surveys.groups.models import NamedGroup
from surveys.groups.services import Plan
from surveys.models import Stratum
from surveys.setup import stale_forms, targets
from surveys.setup.forms.fields import SeenForm, SentenceField
from tabular.errors import InputError


class GroupForm(SeenForm):
    name = forms.CharField(
        max_length=LONGEST_NAME,
        help_text="As its members would say it. Results and releases show this name.",
    )
    match = forms.ChoiceField(
        label="If you ticked under several questions, a member has a ticked answer to",
        choices=NamedGroup.Match,
        widget=forms.RadioSelect,
        required=False,
    )
    target = forms.CharField(
        label="Percentage of the population (optional)",
        max_length=30,
        required=False,
        widget=forms.TextInput({"inputmode": "decimal"}),
        help_text="The weights will meet it. Without one, the group still gets its figures.",
    )
    source = SentenceField(
        max_length=1000,
        required=False,
        label="Source of the percentage",
        help_text="Who counted whom, and when.",
    )

    def __init__(self, data: Any, *, strata: Sequence[Stratum], stored: Plan | None) -> None:
        super().__init__(data, initial=_shown(stored) if stored else {})
        self.strata = strata
        for stratum in strata:
            self.fields[_field(stratum.name)] = forms.MultipleChoiceField(
                label=stratum.question,
                choices=[(level.label, level.label) for level in stratum.levels.all()],
                widget=forms.CheckboxSelectMultiple,
                required=False,
            )

    def questions(self) -> list[forms.BoundField]:
        return [self[_field(stratum.name)] for stratum in self.strata]

    def plan(self) -> Plan:
        """Return the group as typed, or raise `InputError` if it is no whole definition."""
        said = self.cleaned_data
        levels = {s.name: ticked for s in self.strata if (ticked := said[_field(s.name)])}
        if not levels:
            raise InputError("Tick at least one answer that puts a person in the group.")
        if len(levels) > 1 and not said["match"]:
            raise InputError(
                "You ticked under several questions. Choose whether a member needs a ticked "
                "answer to at least one of them, or to every one."
            )
        name = " ".join(said["name"].split())
        target = targets.share_of(name, said["target"]) if said["target"] else None
        match = said["match"] if len(levels) > 1 else ANY
        return Plan(Definition(name, levels, match, target), said["source"])


class DecisionForm(forms.Form):
    seen = forms.CharField(max_length=64)
    approves = forms.BooleanField(required=False)
    reason = SentenceField(max_length=1000, required=False)


def _field(stratum: str) -> str:
    return f"levels-{stratum}"


def _shown(plan: Plan) -> dict[str, Any]:
    definition = plan.definition
    return {
        "seen": stale_forms.fingerprint(plan),
        "name": definition.name,
        "match": definition.match if len(definition.levels) > 1 else None,
        "target": targets.as_percent(definition.target),
        "source": plan.source,
        **{_field(name): own for name, own in definition.levels.items()},
    }
