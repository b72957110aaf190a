"""Define the forms in which a lead edits the grid."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django import forms
from django.http import QueryDict

from items.dilemmas.grid import DASH, Facet, Grid, Role, axis_of, key_of
from studies.forms import LinesField
from tabular.messages import quoted

MOST = {"domain": 20, "role": 8, "facet": 20}
LONGEST_NAME, LONGEST_MEANING = 40, 200


class Line(forms.CharField):
    def to_python(self, value: Any) -> str:
        return " ".join((super().to_python(value) or "").split())


class DomainsForm(forms.Form):
    domains = LinesField(rows=8, max_length=2_000, help_text="One on each line.")

    def clean_domains(self) -> tuple[str, ...]:
        lines = self.cleaned_data["domains"].splitlines()
        names = tuple(filter(None, (" ".join(line.split()) for line in lines)))
        _check_names("domain", names)
        return names


class RowForm(forms.Form):
    """Take one role or facet. A row without a name is dropped, and any other needs every field."""

    def __init__(self, *given: Any, **more: Any) -> None:
        super().__init__(*given, **more)
        for field in self.fields.values():
            field.required = False

    def clean(self) -> dict[str, Any]:
        said = self.cleaned_data
        if said.get("name"):
            for name in [name for name in said if not said[name]]:
                self.add_error(name, "Fill this in.")
        elif not self.initial and not self.errors and any(said.values()):
            self.add_error("name", "Name it.")
        return said


class RoleForm(RowForm):
    name = Line(label="Role", max_length=LONGEST_NAME)
    meaning = Line(label="What the reader does", max_length=LONGEST_MEANING)


class FacetForm(RowForm):
    name = Line(label="Facet", max_length=LONGEST_NAME)
    axis = Line(max_length=2 * LONGEST_NAME)
    uncounted = Line(label="The uncounted action", max_length=LONGEST_MEANING)
    counted = Line(label="The counted action", max_length=LONGEST_MEANING)

    def clean_axis(self) -> str:
        typed = self.cleaned_data["axis"]
        if typed and not axis_of(typed):
            raise forms.ValidationError(f"Name two poles, as in sacred{DASH}secular.")
        return axis_of(typed)


class Rows(forms.BaseFormSet):
    @property
    def rows(self) -> list[dict[str, str]]:
        return [form.cleaned_data for form in self.forms if form.cleaned_data.get("name")]

    def clean(self) -> None:
        if any(form.errors for form in self.forms):
            return
        _check_names(str(self.prefix), [row["name"] for row in self.rows])
        seen: dict[frozenset[str], str] = {}
        for axis in (row["axis"] for row in self.rows if "axis" in row):
            if (first := seen.setdefault(frozenset(map(key_of, axis.split(DASH))), axis)) != axis:
                raise forms.ValidationError(
                    f"{quoted(first)} and {quoted(axis)} are one axis; write it in one way."
                )


class GridForms:
    def __init__(self, data: QueryDict | None, grid: Grid) -> None:
        self.domains = DomainsForm(data, initial={"domains": "\n".join(grid.domains)})
        self.roles = _rows(RoleForm, "role", data, grid.roles)
        self.facets = _rows(FacetForm, "facet", data, grid.facets)

    def is_valid(self) -> bool:
        return self.domains.is_valid() and self.roles.is_valid() and self.facets.is_valid()

    @property
    def grid(self) -> Grid:
        rows = {"roles": self.roles.rows, "facets": self.facets.rows}
        return Grid.of(self.domains.cleaned_data | rows)


def _rows(
    form: type[RowForm], label: str, data: QueryDict | None, present: Sequence[Role | Facet]
) -> Any:
    rows = forms.formset_factory(form, Rows, extra=2, max_num=MOST[label], absolute_max=100)
    return rows(data, prefix=label, initial=[asdict(each) for each in present])


def _check_names(label: str, names: Sequence[str]) -> None:
    if not 1 <= len(names) <= MOST[label]:
        raise forms.ValidationError(f"Give between 1 and {MOST[label]} {label}s.")
    seen = set()
    for name in names:
        if len(name) > LONGEST_NAME or not key_of(name):
            raise forms.ValidationError(
                f"{quoted(name)} cannot name a {label}: use words, of {LONGEST_NAME} characters at"
                " most."
            )
        if key_of(name) in seen:
            raise forms.ValidationError(f"The {label} {quoted(name)} is there twice.")
        seen.add(key_of(name))
