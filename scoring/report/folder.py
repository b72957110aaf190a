"""The folder that a run leaves."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from scoring.engine.protocol import CONDITIONS, PLAIN
from scoring.engine.record import CALLS, RUN, Record, load
from scoring.kinds import dilemma, open_text
from scoring.kinds.dilemma.scores import RESULTS, RUN_AS
from scoring.kinds.open_text.scores import TEXTS
from scoring.report import page
from scoring.report.by_group import Key
from scoring.report.json_output import as_json
from scoring.stats.scorecard import Graded
from tabular.atomic_files import staged_folder
from tabular.errors import InputError
from tabular.writer import write_table

SCORES, REPORT = "scores.json", "report.html"
_TABLES = {dilemma.SCORER.kind: RESULTS, open_text.SCORER.kind: TEXTS}


def require_free(folder: Path, flag: str, *, resumed_by: str | None = None) -> None:
    """Refuse a folder in which a run would replace another. `flag` is how to replace it anyway.

    An incomplete run of the model `resumed_by` may be replaced, since that is how it goes on.
    """
    held = [name for name in (SCORES, RUN, CALLS, REPORT) if (folder / name).exists()]
    earlier = None if SCORES in held else _run_in(folder)
    if not held or (earlier and earlier.incomplete and earlier.model == resumed_by):
        return
    what = "a run" if SCORES in held or RUN in held else f"a {held[0]}"
    if earlier and earlier.incomplete:
        what = f"an incomplete run of {earlier.model}"
    raise InputError(
        f"{folder} already holds {what}. Name another folder, or replace it with {flag}."
    )


def _run_in(folder: Path) -> Record | None:
    try:
        return load(folder)
    except (InputError, OSError):
        return None


def write_outputs(
    graded: Graded,
    dataset: str,
    folder: Path,
    against: Graded | None = None,
    *,
    groups: Sequence[Key] = (),
    with_record: bool = True,
) -> None:
    """Write a run's files, in place of those of any earlier run in the folder.

    `groups` are the study's own, in its order, where there is a study. Without `with_record`, the
    folder already holds this run's prompts and replies.
    """
    earlier, tables = _tables_in(folder), _tables(graded)
    with staged_folder(folder) as staged:
        if with_record:
            graded.record.save(staged)
        (staged / SCORES).write_text(json.dumps(as_json(graded, against), indent=2) + "\n")
        (staged / REPORT).write_text(
            page.render(graded, dataset, against, groups=groups), encoding="utf-8"
        )
        for name, table in tables.items():
            write_table(table, staged / name)
    # A table left by the earlier run would pass for this one's.
    for name in earlier - tables.keys():
        (folder / name).unlink(missing_ok=True)


def _tables_in(folder: Path) -> set[str]:
    """Name the tables that the folder's run wrote, as against a user's files of the same names."""
    try:
        conditions = json.loads((folder / SCORES).read_bytes())["conditions"]
        return {
            table_name(name, condition)
            for condition in CONDITIONS.keys() & conditions.keys()
            for kind, name in _TABLES.items()
            if kind in conditions[condition]["instruments"]
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return set()


def _tables(graded: Graded) -> dict[str, pd.DataFrame]:
    """What `civiq stability` and `civiq texts` read, with a file for each prompt condition."""
    mark = {"sample": str(graded.sample)} if graded.sample else {}
    if graded.record.is_of_checkpoint:
        mark[RUN_AS] = "checkpoint"
    return {
        table_name(name, condition): table.assign(model=graded.record.model, **mark)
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
