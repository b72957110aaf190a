"""Weigh a study's exported tables, as `civiq weigh` would, with the responses in memory."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import pandas as pd

from studies.errors import Refused
from surveys.export.tables import base_weights
from surveys.groups.definition import Definition
from surveys.quality.flags import FLAGGED
from tabular.table import Table
from tabular.writer import write_table
from weighting.calibration.margins import EmptyLevel, Unmatched
from weighting.dataset import read_items_table
from weighting.inputs.files import Inputs, read_inputs
from weighting.inputs.option_numbers import NumberedTable
from weighting.pipeline import weigh_tables
from weighting.result import Weighing
from weighting.runs.choices import Choices

TABLES = ("respondents.csv", "targets.csv", "items.csv")


def weigh_export(
    folder: Path,
    responses: pd.DataFrame,
    choices: Choices,
    levels: dict[str, list[str]] | None = None,
) -> Weighing:
    """Weigh the tables in `folder` as chosen, or refuse in words that fit a page.

    `levels` give each stratum's order, which the tables lack for one without targets.
    """
    if choices.targets:
        frame = pd.DataFrame(choices.targets, columns=["variable", "level", "target"])
        write_table(frame, folder / "targets.csv")
    respondents, targets, items = (folder / name for name in TABLES)
    tables = replace(
        read_inputs(Inputs(respondents, targets)),
        responses=NumberedTable("responses.csv", responses),
        items=read_items_table(items, with_checks=True),
        levels=levels or {},
        groups=[Definition(**fields) for fields in choices.groups],
    )
    people = replace(_with_exclusions(tables.respondents, choices), name="the study")
    try:
        return weigh_tables(replace(tables, respondents=people), choices.options())
    except EmptyLevel as empty:
        raise Refused(
            f"The level {empty.cause}, but nobody in it has answered yet. Recruit from that group, "
            "or set up a run that merges the level with another."
        ) from empty
    except Unmatched as error:
        raise Refused(f"The targets do not fit: {error.cause}. Correct them.") from error


def input_hash(folder: Path, responses: pd.DataFrame) -> str:
    """Return a checksum of all that a run was weighed from."""
    digest = hashlib.sha256()
    for name in TABLES:
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    for _, cells in responses.items():
        codes, texts = pd.factorize(cells)
        digest.update(json.dumps(texts.tolist()).encode())
        digest.update(codes.astype("<i4"))
    return digest.hexdigest()


def _with_exclusions(table: Table, choices: Choices) -> Table:
    reasons, links = table.column("excluded"), table.column("link")
    if choices.with_flagged:
        reasons = reasons.mask(reasons.str.startswith(FLAGGED), "")
    reasons = reasons.mask(links.isin(choices.without_links), "link left out of this run: " + links)
    people = table.frame.assign(excluded=reasons)
    return replace(table, frame=people.assign(base_weight=base_weights(people).astype(str)))
