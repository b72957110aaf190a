"""Write the files of a run."""

from collections.abc import Callable
from pathlib import Path

from tabular.atomic_files import staged_folder
from tabular.errors import InputError
from tabular.steps import steps
from tabular.writer import write_table
from weighting.cycle_collection import without_cycle_collection
from weighting.dataset import write_dataset
from weighting.report.page import render_report
from weighting.result import Weighing
from weighting.result_tables import TABLES

DATASET, REPORT, WEIGHTS = "dataset.jsonl", "report.html", "weights.csv"
FILES = (*(f"{name}.csv" for name in TABLES), DATASET, REPORT)


@without_cycle_collection()
def write_outputs(
    weighing: Weighing, folder: Path, begin: Callable[[str], None] = lambda _: None
) -> list[str]:
    """Replace the files of an earlier run in `folder`, and return the names of the new ones.

    `begin` is told of each stage: three, and before them one for a run with groups to compare.
    """
    for source in weighing.sources:
        if source.resolve() in {(folder / name).resolve() for name in FILES}:
            raise InputError(f"The results would replace {source}: choose another folder.")
    has_earlier_run = (folder / WEIGHTS).is_file()
    with staged_folder(folder) as staged:
        if weighing.breakdowns or weighing.answer_breakdowns:
            begin("Comparing the groups")
            _ = weighing.differences
        if weighing.responses:
            begin("Writing the dataset")
            total = len(weighing.responses.items) + len(weighing.without_options)
            write_dataset(steps(weighing.dataset_items(), "item", total), staged / DATASET)
        begin("Writing the tables")
        for name, table in TABLES.items():
            if (frame := table(weighing)) is not None:
                write_table(frame, staged / f"{name}.csv")
        begin("Writing the report")
        (staged / REPORT).write_text(render_report(weighing), encoding="utf-8")
        written = [name for name in FILES if (staged / name).exists()]
    # Shares from an earlier run would pass for those of the new weights. With no such run, a file
    # of that name is someone's own.
    for name in FILES if has_earlier_run else ():
        if name not in written and (folder / name).is_file():
            (folder / name).unlink()
    return written
