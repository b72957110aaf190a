"""Leave out of the usual run a margin that nobody answered, as when an import lacks a stratum."""

from dataclasses import replace
from pathlib import Path

from tabular.messages import listed
from tabular.reader import read_table
from weighting.calibration.margins import is_blank
from weighting.inputs.respondents import without_excluded
from weighting.runs.choices import Choices


def without_absent_margins(choices: Choices, respondents: Path) -> tuple[Choices, list[str]]:
    """Return the choices less the margins in which nobody has a level, and a warning on them."""
    people = without_excluded(read_table(respondents, required=choices.margins))[0]
    absent = [
        name
        for name in choices.margins
        if all(is_blank([level]) for level in people.column(name).unique())
    ]
    if not absent or people.frame.empty:
        return choices, []
    margins = [name for name in choices.margins if name not in absent]
    warning = (
        f"The weights ignore the targets of {listed(absent)}, since nobody who was weighed has a "
        "level there. The sample may be unlike the population in that respect."
    )
    less = replace(
        choices,
        method=choices.method if margins else "existing",
        margins=margins,
        subgroups=[name for name in choices.subgroups if name not in absent],
    )
    return less, [warning]
