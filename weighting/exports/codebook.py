"""Write the files that explain an export: its codebook, and the lines that load it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from django.template.loader import render_to_string

from tabular.writer import write_table
from weighting.exports.design_columns import MARGIN
from weighting.exports.variables import Sheet
from weighting.runs.models import Run

COLUMNS = ["table", "variable", "type", "label", "name_in_study", "value", "value_label"]
TEMPLATES = {"load.R": "load_r", "load.py": "load_pandas", "codebook.txt": "codebook"}


def write_codebook(sheets: Mapping[str, Sheet], folder: Path, about: dict[str, Any]) -> None:
    """Write the codebook and the files that go with it into `folder`.

    `about` may hold users' text, which the two scripts must never show.
    """
    rows = [row for name, sheet in sheets.items() for row in _rows(name, sheet)]
    codebook = pd.DataFrame(rows, columns=COLUMNS).astype({"value": "Int32"})
    write_table(codebook, folder / "codebook.csv")
    people = next(iter(sheets))
    # A stratum or an item may have such a name too, but then it has a source.
    own = [name for name, variable in sheets[people].variables.items() if not variable.source]
    context = about | {
        "people": people,
        "tables": list(sheets),
        "weight": "weight" if "weight" in own else "base_weight",
        "has": dict.fromkeys(own, True),
        "margins": [name for name in own if name.startswith(MARGIN)],
        "codebook_columns": COLUMNS,
        "on_intervals": _on_intervals(about["run"]),
    }
    for name, template in TEMPLATES.items():
        text = render_to_string(f"weighting/exports/{template}.txt", context).strip() + "\n"
        if name == "codebook.txt":
            text += "".join(line for each in sheets.items() for line in _listing(*each))
        (folder / name).write_text(text, encoding="utf-8")


def _on_intervals(run: Run | None) -> str:
    """Say what the run's intervals use, where that is not what R's `degf` gives."""
    if not (run and run.summary.get("clusters")):
        return ""
    used, counted = (
        run.summary.get(name) for name in ("interval_degrees_of_freedom", "degrees_of_freedom")
    )
    if used is None:
        return (
            "Where clusters are few or unequal, civiq's intervals use fewer degrees of freedom "
            "than degf(design), and are wider than R's. Weigh again to learn how many."
        )
    if used == counted:
        return ""
    return (
        f"R's degf() counts {counted:,} degrees of freedom in this run. Its clusters are few or "
        f"unequal, so civiq's intervals use about {used:,} for an item that everyone answered, "
        f"and R's will be narrower. confint(..., df = {used}) comes closer, but civiq also widens "
        "the standard error: quote the intervals in the run's means.csv and distributions.csv."
    )


def _rows(table: str, sheet: Sheet) -> Iterator[tuple[Any, ...]]:
    """A row for each value of a variable, or one for a variable that has no list of values."""
    for name, variable in sheet.variables.items():
        is_number = sheet.is_number(name)
        described = table, name, "number" if is_number else "text", variable.label, variable.source
        for code, label in _listed(sheet, name).items() or [(None, "")]:
            yield *described, code if is_number else None, label


def _listing(table: str, sheet: Sheet) -> Iterator[str]:
    yield f"\n\nVARIABLES IN {table.upper()}: {len(sheet.frame):,} rows\n\n"
    for name, variable in sheet.variables.items():
        is_number = sheet.is_number(name)
        source = f", {variable.source} in the study" if variable.source not in ("", name) else ""
        label = " ".join(variable.label.split())
        yield f"{name} ({'number' if is_number else 'text'}{source}): {label}\n"
        for code, level in _listed(sheet, name).items():
            yield f"    {code} = {level}\n" if is_number else f"    {level}\n"


def _listed(sheet: Sheet, name: str) -> dict[int, str]:
    variable = sheet.variables[name]
    return {} if variable.is_for_show and not sheet.is_number(name) else variable.values
