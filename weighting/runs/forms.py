"""Ask for a run's choices."""

import re
from pathlib import Path
from typing import Any

from django import forms
from django.core.files.uploadedfile import TemporaryUploadedFile

from items.kinds import CHECKS
from items.models import Item
from studies.forms import LinesField
from studies.models import Study
from surveys.groups.models import definitions_of
from surveys.models import Link
from tabular.errors import InputError
from tabular.messages import listed
from weighting.run_options import MAX_REPLICATES, METHODS
from weighting.runs.choices import Choices
from weighting.runs.small_waves import small_waves

MAX_TARGETS_BYTES = 1_000_000
MOST_ITEMS = 10


def _ticks(label: str, help_text: str = "") -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(
        label=label, help_text=help_text, widget=widget, required=False
    )


class RunForm(forms.Form):
    label = forms.CharField(label="Name (optional)", max_length=80, required=False)
    method = forms.ChoiceField(choices=METHODS, widget=forms.RadioSelect)
    low = forms.FloatField(label="Lower bound", required=False)
    high = forms.FloatField(label="Upper bound", required=False)
    trim = forms.FloatField(
        label="Trim the weights at",
        required=False,
        help_text="At 5, nobody counts for more than five average people. The targets still hold.",
    )
    margins = _ticks("Margins", "Post-stratification takes one. KorNAT’s cells are the first.")
    upload = forms.FileField(
        label="Other targets",
        required=False,
        help_text="A table of variable, level and target, in which every variable becomes a "
        "margin. For one joint margin, a table of age, gender and count will do.",
    )
    keeps_upload = forms.BooleanField(label="Use the uploaded targets again", required=False)
    merge_under = forms.IntegerField(
        label="Merge levels with fewer people than",
        min_value=0,
        max_value=1_000_000,
        required=False,
        help_text="Each joins its neighbour in the list, which suits levels that have an order.",
    )
    merge = LinesField(
        rows=2,
        label="Merge these levels",
        required=False,
        max_length=5000,
        help_text="One merger a line, such as: region | Northeast | Midwest",
    )
    subgroups = _ticks("Subgroups", "Each level gets figures of its own, against everyone else.")
    groups = _ticks("Named groups", "Each gets figures of its own. The weights meet any target.")
    by_items = forms.CharField(
        label="Also group people by their answer to",
        required=False,
        max_length=500,
        help_text="The codes of items, such as V012, K003.",
    )
    by_wave = forms.BooleanField(label="Compare the waves", required=False)
    modelled = forms.BooleanField(label="Model every group’s shares", required=False)
    by_event = forms.BooleanField(label="Allow for events and other clusters", required=False)
    by_stratum = forms.BooleanField(label="Allow for how the sample was drawn", required=False)
    replicates = forms.IntegerField(
        label="Bootstrap replicate weights",
        min_value=0,
        max_value=MAX_REPLICATES,
        required=False,
        help_text="For standard errors of your own statistics. 200 is usual.",
    )
    with_pilot = forms.BooleanField(label="Count pilot answers", required=False)
    with_flagged = forms.BooleanField(label="Count people flagged as careless", required=False)
    without_links = _ticks("Leave out those who came by")

    def __init__(
        self, data: Any = None, files: Any = None, *, study: Study, start: Choices
    ) -> None:
        low, high = start.bounds or (None, None)
        initial = {name: value or None for name, value in vars(start).items()}
        initial |= {"low": low, "high": high, "label": "", "keeps_upload": True}
        # KorNAT's method goes without the model, which says nothing of what its user wants.
        initial["modelled"] = start.modelled or start.method == "kornat"
        initial["merge"] = "\n".join(" | ".join(group) for group in start.merge)
        initial["groups"] = start.group_names
        initial["by_items"] = ", ".join(start.by_items)
        usual = Choices.usual(study)
        if start.method == "existing":
            initial["margins"] = usual.margins
        super().__init__(data, files, initial=initial)
        self.study, self.start, self.definitions = study, start, definitions_of(study)
        self.has_strata = usual.by_stratum
        self.has_waves = study.waves.filter(is_pilot=False).count() > 1
        self.small_waves = small_waves(study) if self.has_waves else []
        links = Link.objects.filter(wave__study=study, exclusion="").order_by("pk")
        offered = {
            "margins": [(name, name) for name in usual.margins],
            "subgroups": [(name, name) for name in study.strata.values_list("name", flat=True)],
            "groups": [(each.name, each.name) for each in self.definitions],
            "without_links": [(link.slug, str(link)) for link in links],
        }
        for name, choices in offered.items():
            self.fields[name].choices = choices  # type: ignore[attr-defined]
        if not start.targets:
            del self.fields["keeps_upload"]

    @property
    def has_rare_choices(self) -> bool:
        """Say whether the page must unfold the choices that few runs need."""
        used = (self[name].value() for name in ("low", "high", "merge", "merge_under"))
        return self.is_bound or bool(self.start.targets) or any(used)

    def clean_by_items(self) -> list[str]:
        typed = re.findall(r"[^\s,;]+", self.cleaned_data["by_items"])
        if not typed:
            return []
        items = self.study.items.exclude(status=Item.Status.REJECTED).exclude(kind__in=CHECKS)
        asked = items.values_list("code", "approved_revision__options")
        codes = {code.casefold(): code for code, options in asked if options}
        if unknown := [code for code in typed if code.casefold() not in codes]:
            raise forms.ValidationError(
                f"No approved item with options has the code {listed(unknown)}."
            )
        chosen = list(dict.fromkeys(codes[code.casefold()] for code in typed))
        if len(chosen) > MOST_ITEMS:
            raise forms.ValidationError(f"Name at most {MOST_ITEMS} items.")
        return chosen

    def choices(self) -> Choices:
        """Return the choices, or raise `InputError` if they do not go together."""
        data = dict(self.cleaned_data)
        bounds = [bound for bound in (data.pop("low"), data.pop("high")) if bound is not None]
        earlier = self.start.targets if data.pop("keeps_upload", False) else []
        data["targets"] = _target_rows(upload) if (upload := data.pop("upload")) else earlier
        lines = filter(str.strip, data["merge"].splitlines())
        data["merge"] = [[part.strip() for part in line.split("|")] for line in lines]
        data |= {name: data[name] or 0 for name in ("merge_under", "replicates")}
        data["modelled"] &= data["method"] != "kornat"
        data["groups"] = [g.as_json() for g in self.definitions if g.name in data["groups"]]
        has_targets = data["method"] != "existing"
        if not has_targets:
            if upload:
                raise InputError("Existing weights take no targets. Choose raking to use these.")
            data |= {"margins": [], "targets": []}
        chosen = Choices(bounds=bounds or None, **data)
        if has_targets and not chosen.margins and not chosen.targets:
            raise InputError("Choose at least one margin, or upload targets.")
        chosen.options().for_targets(has_targets)
        return chosen


def _target_rows(upload: TemporaryUploadedFile) -> list[list[str]]:
    from weighting.calibration.weights import MAX_LEVELS
    from weighting.inputs.targets import COLUMNS, read_target_table

    if (upload.size or 0) > MAX_TARGETS_BYTES:
        raise InputError(f"{upload.name} is over the limit of 1 MB for targets.")
    table = read_target_table(Path(upload.temporary_file_path()), upload.name)
    if not 0 < len(table.frame) <= MAX_LEVELS:
        raise InputError(f"{table.name} needs from 1 to {MAX_LEVELS:,} rows of targets.")
    return table.frame[list(COLUMNS)].to_numpy().tolist()
