"""The folder that a run leaves."""

import json
from pathlib import Path

import pandas as pd

from scoring.engine.protocol import PLAIN
from scoring.engine.record import Record
from scoring.report import page
from scoring.report.json_output import as_json
from scoring.stats.scorecard import Graded
from tabular.atomic_files import staged_folder
from tabular.writer import write_table

SCORES, REPORT = "scores.json", "report.html"


def write_outputs(
    graded: Graded, dataset: str, folder: Path, against: Graded | None = None
) -> None:
    with staged_folder(folder) as staged:
        graded.record.save(staged)
        (staged / SCORES).write_text(json.dumps(as_json(graded, against), indent=2) + "\n")
        (staged / REPORT).write_text(page.render(graded, dataset, against), encoding="utf-8")
        for name, table in _tables(graded).items():
            write_table(table, staged / name)


def _tables(graded: Graded) -> dict[str, pd.DataFrame]:
    """What `civiq stability` and `civiq texts` read, with a file for each prompt condition."""
    return {
        table_name(name, condition): table.assign(model=graded.record.model)
        for condition, card in graded.cards.items()
        for found in card.findings.values()
        for name, table in found.files.items()
    }


def table_name(name: str, condition: str) -> str:
    return name if condition == PLAIN else f"{condition.replace('_', '-')}-{name}"


def write_incomplete(record: Record, folder: Path) -> None:
    """Keep what was asked so far, unless that would replace a run that has its scores."""
    if not (folder / SCORES).exists():
        with staged_folder(folder) as staged:
            record.save(staged)
