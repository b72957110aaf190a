"""Ask how an upload's files are to be read, with a question on each value that was not."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms

from studies.forms import LinesField
from tabular import limits
from tabular.errors import InputError
from tabular.plurals import counted
from weighting.imports.forms import FilesForm, TableField
from weighting.imports.uploads import Upload
from weighting.inputs.bands import level_holding
from weighting.inputs.codes import code_number, end_text, overlapping, range_code, range_of
from weighting.inputs.layout import BASE_WEIGHT, CLUSTER, STRATUM, Layout, columns_from, names_from
from weighting.inputs.preview import ITEM, Column, Preview

MOST_CHOICES = 60
DESIGN_FIELDS = {"base_weight": BASE_WEIGHT, "stratum": STRATUM, "cluster": CLUSTER}
_NONE = "-"


@dataclass(frozen=True)
class Band:
    """Pair a level with the fields for the least and the greatest number that it takes."""

    level: str
    low: forms.BoundField
    high: forms.BoundField


class ReadingForm(FilesForm):
    """Ask how the uploaded files are to be read.

    It offers a choice for each value that could not be read, or was chosen before, and a range for
    each level of a stratum whose column holds numbers such as ages.
    """

    base_weight = forms.ChoiceField(
        label="Base weights", required=False, help_text="Weighting starts from them."
    )
    stratum = forms.ChoiceField(
        label="Sampling strata", required=False, help_text="Within which people were drawn."
    )
    cluster = forms.ChoiceField(
        label="Clusters", required=False, help_text="The places or groups that were drawn."
    )
    id_columns = forms.CharField(
        label="Column of ids",
        required=False,
        max_length=500,
        help_text="Blank for the tool’s own. Several as in year,id; or row to number the rows.",
    )
    header_rows = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=limits.HEADER_ROWS,
        help_text="Blank for as many as the tool writes.",
    )
    columns = LinesField(
        label="Columns to match",
        rows=2,
        required=False,
        max_length=500_000,
        help_text="One a line: a stratum or item, =, and its column. As in age = column 12",
    )
    missing = LinesField(
        label="Values that mean no answer",
        rows=2,
        required=False,
        max_length=5_000,
        help_text="One a line, such as -99",
    )
    value_labels = TableField(
        label="Add a file of value labels",
        required=False,
        help_text="A table of variable, code and label. Where files differ, the later one holds.",
    )
    without_labels = forms.MultipleChoiceField(
        label="Files of value labels", required=False, widget=forms.CheckboxSelectMultiple
    )
    codes_are_options = forms.BooleanField(
        label="Each code is the option’s number: 1 is the first option", required=False
    )

    def __init__(
        self, upload: Upload, preview: Preview, data: Any = None, files: Any = None
    ) -> None:
        self.before = layout = upload.layout
        initial = {
            "id_columns": ",".join(layout.id_columns),
            "columns": "\n".join(f"{name} = {column}" for name, column in layout.columns.items()),
            "missing": "\n".join(layout.missing),
            "codes_are_options": layout.codes_are_options,
            "header_rows": layout.header_rows,
        }
        super().__init__(data, files, initial=initial)
        labels = [(role, f"Remove {name}") for role, name in upload.labels_files.items()]
        self.fields["without_labels"].choices = labels  # type: ignore[attr-defined]
        self._offer_design([each for file in preview.files[:1] for each in file.columns])
        columns = [column for file in preview.files for column in file.columns if column.choices]
        self.asked: dict[str, tuple[list[str], str]] = {}
        for (value, label, *_), alike in list(self._questions(columns).items())[:MOST_CHOICES]:
            self._ask(value, label, alike)
        self.bands = {each.read_as: self._bands(each) for each in columns if each.bands is not None}

    @property
    def value_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.asked]

    def _offer_design(self, columns: list[Column]) -> None:
        """Columns go by their places, since a name may be a whole question on several lines."""
        names = {f"column {each.place}": each.name[:80] for each in columns if each.place}
        usual = next((place for place, name in names.items() if name == "base_weight"), "")
        chosen = {BASE_WEIGHT: usual, **self.before.design}
        for name, use in DESIGN_FIELDS.items():
            self.initial[name] = own = chosen.get(use) or _NONE
            offered = {own: own, _NONE: "None"} if own not in names else {_NONE: "None"}
            self.fields[name].choices = list((offered | names).items())  # type: ignore[attr-defined]

    def _questions(self, columns: list[Column]) -> dict[tuple[Any, ...], list[Column]]:
        """Items on one scale share a question about a word. A bare code may differ by item."""
        alike: dict[tuple[Any, ...], list[Column]] = {}
        for column, value, label in self._open_values(columns):
            words = label or value
            is_shared = column.role == ITEM and any(map(str.isalpha, words)) and len(words) > 2
            scale = tuple(column.choices) if is_shared else column.read_as
            chosen = self.before.recodes.get(column.read_as, {}).get(value)
            alike.setdefault((value, label, scale, chosen), []).append(column)
        return alike

    def _open_values(self, columns: list[Column]) -> Iterator[tuple[Column, str, str]]:
        for column in columns:
            chosen = self.before.recodes.get(column.read_as, {})
            for value in column.values:
                if value.read_as is None and not value.is_span and value.found not in chosen:
                    yield column, value.found, value.label
        for column in columns:
            labels = {value.found: value.label for value in column.values}
            for found in self.before.recodes.get(column.read_as, ()):
                if not range_of(found):
                    yield column, found, labels.get(found, "")

    def _ask(self, value: str, label: str, columns: list[Column]) -> None:
        column, *others = columns
        name = _field_name("value", column.read_as, value)
        chosen = self.before.recodes.get(column.read_as, {}).get(value)
        if chosen is None and column.role != ITEM and code_number(label or value) is None:
            chosen = level_holding(label or value, column.choices)
        self.asked[name] = ([each.read_as for each in columns], value)
        shown = f"{value[:80]} “{label[:80]}”" if label else f"“{value[:80]}”"
        more = f" and {counted(len(others), 'more item')}" if others else ""
        self.fields[name] = forms.ChoiceField(
            label=f"Read {shown} in {column.read_as}{more} as",
            required=False,
            initial=None if chosen is None else f"={chosen}",
            choices=[("", "Choose"), *((f"={c}", c) for c in column.choices), ("=", "No answer")],
        )

    def _bands(self, column: Column) -> list[Band]:
        chosen = self.before.recodes.get(column.read_as, {})
        codes = {level: code for code, level in chosen.items() if range_of(code)} or column.bands
        bands = []
        for level in column.choices:
            names = [_field_name(end, column.read_as, level) for end in ("from", "to")]
            ends = range_of((codes or {}).get(level, "")) or (-math.inf, math.inf)
            for name, word, end in zip(names, ("from", "to"), ends, strict=True):
                self.fields[name] = forms.FloatField(
                    required=False,
                    min_value=-1e12,
                    max_value=1e12,
                    initial=end_text(end),
                    widget=forms.NumberInput({"aria-label": f"{column.read_as} {level}, {word}"}),
                )
            bands.append(Band(level, self[names[0]], self[names[1]]))
        return bands

    def clean_columns(self) -> dict[str, str]:
        try:
            return columns_from(self.cleaned_data["columns"].splitlines())
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> None:
        self.ranges = {variable: self._ranges(bands) for variable, bands in self.bands.items()}

    def _ranges(self, bands: list[Band]) -> dict[str, str]:
        """Return the level for each range that was filled in, and mark those that are at fault."""
        ranges: dict[str, str] = {}
        for band in bands:
            low, high = (self.cleaned_data.get(end.name) for end in (band.low, band.high))
            if low is None and high is None:
                continue
            ends = (-math.inf if low is None else low, math.inf if high is None else high)
            code = range_code(*ends)
            if ends[0] > ends[1]:
                self.add_error(band.high.name, "This band ends before it starts.")
            elif other := (code if code in ranges else overlapping(code, ranges)):
                fault = f"This band overlaps {ranges[other]}. A band includes both its ends."
                self.add_error(band.low.name, fault)
            else:
                ranges[code] = band.level
        return ranges

    @property
    def layout(self) -> Layout:
        given = self.cleaned_data
        recodes = {variable: dict(values) for variable, values in self.before.recodes.items()}
        for name, (variables, value) in self.asked.items():
            for variable in variables:
                recodes.setdefault(variable, {}).pop(value, None)
                if given[name]:
                    recodes[variable][value] = given[name].removeprefix("=")
        for variable, ranges in self.ranges.items():
            singles = {c: to for c, to in recodes.get(variable, {}).items() if not range_of(c)}
            recodes[variable] = singles | ranges
        # A choice that was left as it stood is not recorded, so the usual one can still apply.
        changed = (name for name in DESIGN_FIELDS if given[name] not in ("", self.initial[name]))
        design = {DESIGN_FIELDS[name]: given[name].removeprefix(_NONE) for name in changed}
        return Layout(
            names_from(given["id_columns"]),
            given["columns"],
            [line.strip() for line in given["missing"].splitlines() if line.strip()],
            given["codes_are_options"],
            given["header_rows"],
            {variable: values for variable, values in recodes.items() if values},
            dict(self.before.design) | design,
        )


def _field_name(kind: str, variable: str, value: str) -> str:
    return f"{kind}-{hashlib.sha256(repr((variable, value)).encode()).hexdigest()[:12]}"
