"""The files of a run, read into tables with civiq's own column names."""

from dataclasses import dataclass
from pathlib import Path

from tabular.errors import InputError
from tabular.reading import read_table
from tabular.table import Table
from weighting.dataset import DatasetItem, read_items_table


@dataclass(frozen=True)
class Inputs:
    respondents: Path
    targets: Path
    responses: Path | None = None
    items: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [value for value in vars(self).values() if isinstance(value, Path)]


@dataclass(frozen=True)
class Tables:
    """`notes` tell of anything that was assumed in reading them."""

    respondents: Table
    targets: Table
    responses: Table | None = None
    items: list[DatasetItem] | None = None
    notes: tuple[str, ...] = ()


def read_inputs(inputs: Inputs) -> Tables:
    if inputs.items and not inputs.responses:
        raise InputError("An items file is of use only with a responses file (--responses).")
    of_people = ("base_weight", "excluded", "simulated")
    of_answers = ("item_id", "option", "excluded")
    return Tables(
        read_table(inputs.respondents, required=("respondent_id",), optional=of_people),
        read_table(inputs.targets, required=("variable", "level", "target")),
        inputs.responses
        and read_table(inputs.responses, required=("respondent_id",), optional=of_answers),
        read_items_table(inputs.items, with_checks=True) if inputs.items else None,
    )
