"""Define the forms for proposing a release and for giving a reason."""

from typing import Any

from django import forms

from governance.releases import visibility
from governance.releases.proposals import USUAL_PERCENT, Proposal
from studies.forms import LinesField
from studies.models import Study
from tabular.smallest_cell import SMALLEST_BESIDE_MODELLED, SMALLEST_CELL


class ProposalForm(forms.Form):
    run: forms.Field = forms.ModelChoiceField(
        None,
        label="Weighting run",
        empty_label=None,
        help_text="Its subgroups and modelled shares are released too, for groups that are large "
        "enough. Named groups are released once governance has approved them.",
    )
    sample_percent = forms.IntegerField(
        label="Share of the items to make public, in percent",
        min_value=1,
        max_value=50,
        help_text="Drawn evenly from the topics. Later releases keep the same items.",
    )
    modelled_truth = forms.BooleanField(
        required=False,
        label="Use the modelled figure for everyone as the ground truth",
        help_text="Models are then scored against it, and no longer against the measured shares. "
        "It is usually closer to the population, but rests on the model’s assumptions. The data "
        "card says which you chose, and older versions of civiq cannot read such a dataset.",
    )
    small_measured_cells = forms.BooleanField(
        required=False,
        label=f"Release measured subgroups from {SMALLEST_CELL} answers",
        help_text=f"Beside modelled figures, they usually need {SMALLEST_BESIDE_MODELLED}. Smaller "
        "ones make it easier to guess how a known person answered, and governance staff are told.",
    )
    authors = forms.CharField(max_length=300, help_text="As the citation should name them.")
    limits = LinesField(
        rows=5,
        max_length=10_000,
        help_text="Who is missing or under-represented, and what these data cannot show.",
    )
    constraints = LinesField(
        rows=5,
        label="Ethical constraints",
        max_length=10_000,
        help_text="What users owe this community, and how the data could do it harm.",
    )
    notes = LinesField(rows=3, label="What is new (optional)", max_length=5000, required=False)

    def __init__(self, data: Any = None, *, study: Study) -> None:
        last = study.releases.order_by("pk").last()
        initial = {name: last.card[name] for name in ("authors", "limits", "constraints") if last}
        initial["modelled_truth"] = bool(last and last.card.get("ground_truth") == "modelled")
        super().__init__(data, initial=initial)
        self.fields["run"].queryset = study.weighting_runs.order_by("-pk")  # type: ignore[attr-defined]
        percent = self.fields["sample_percent"]
        if visibility.issued(study).exists():
            percent.required, percent.label = False, "Enlarge the public sample to (percent)"
            percent.help_text = (
                "Leave this empty to keep the sample as it is. A share adds items from topics that "
                "have less than that in it. What was public stays public."
            )
        else:
            percent.initial = USUAL_PERCENT

    def proposal(self, site: str) -> Proposal:
        data = dict(self.cleaned_data)
        data["sample_percent"] = data["sample_percent"] or 0
        return Proposal(run_id=data.pop("run").pk, site=site, **data)


class ReasonForm(forms.Form):
    reason = LinesField(rows=3, max_length=2000)
