"""The folder that a run leaves."""

import json
from pathlib import Path

from scoring.record import Record
from scoring.report import page
from scoring.report.data import as_json
from scoring.scorecard import Graded
from tabular.staging import staged_folder

SCORES, REPORT = "scores.json", "report.html"


def write_outputs(
    graded: Graded, dataset: str, folder: Path, against: Graded | None = None
) -> None:
    with staged_folder(folder) as staged:
        graded.record.save(staged)
        (staged / SCORES).write_text(json.dumps(as_json(graded, against), indent=2) + "\n")
        (staged / REPORT).write_text(page.render(graded, dataset, against), encoding="utf-8")


def write_incomplete(record: Record, folder: Path) -> None:
    """Keep what was asked so far, unless that would replace a run that has its scores."""
    if not (folder / SCORES).exists():
        with staged_folder(folder) as staged:
            record.save(staged)
