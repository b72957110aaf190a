"""Write one export: its tables in the chosen shape and format, and their codebook."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from django.utils import timezone

from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access
from surveys.export.services import Exported
from surveys.export.tables import COLUMNS, WEIGHED, study_tables
from surveys.groups.models import definitions_of
from tabular.atomic_files import staged_folder
from tabular.plurals import counted
from tabular.spss_stata_writer import LABELLED
from tabular.writer import write_table
from weighting.exports import design_columns
from weighting.exports.choices import Choice
from weighting.exports.codebook import write_codebook
from weighting.exports.run_tables import as_in_run
from weighting.exports.shapes import lay_out
from weighting.exports.size_limits import require_room
from weighting.exports.variables import Sheet
from weighting.runs import membership
from weighting.runs.models import Run

# Is told the next step, how many are done, and how many there are.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Written(Exported):
    """Describe an export that was written.

    `unweighted` counts those who are not excluded, but whom the chosen run did not weigh.
    `set_aside` and `caveat` are those of `RunTables`.
    """

    unweighted: int = 0
    set_aside: int = 0
    caveat: str = ""

    def warnings(self, run: int | None) -> list[str]:
        """Return a sentence for each way in which the run is behind the study."""
        notes = [self.caveat] if self.caveat else []
        if self.unweighted:
            notes.append(
                f"Run {run} has no weight for {self.unweighted:,} of those who now count;"
                " weigh again to include them."
            )
        if self.set_aside:
            notes.append(
                f"Run {run} did not count {counted(self.set_aside, 'answer')} that the study now"
                " does, so this export does not either; weigh again to include them."
            )
        return notes


def write_export(
    *,
    study: Study,
    choice: Choice,
    folder: Path,
    by: User | None,
    progress: Progress = lambda *_: None,
) -> Written:
    access.EXPORT.require(by, study)
    require_room(study, choice)
    run = None if choice.run is None else _run(study, choice.run)
    with_pilot = choice.with_pilot or bool(run and run.chosen.with_pilot)
    sheets, written = sheets_of(study, replace(choice, with_pilot=with_pilot), run)
    title = f"{'SIMULATED: ' if written.simulated else ''}{study.name}"
    with staged_folder(folder) as draft:
        for done, (name, sheet) in enumerate(sheets.items(), 1):
            file = f"{name}.{choice.format}"
            progress(f"Writing {file}", done, len(sheets) + 1)
            write_table(sheet.frame, draft / file, sheet.labels(title))
        about = {"study": study, "choice": choice, "counts": written, "today": timezone.now()}
        write_codebook(sheets, draft, about | {"run": run, "with_pilot": with_pilot})
        progress("Finishing", len(sheets) + 1, len(sheets) + 1)
        subject = f"{written.respondents:,} respondents"
        audit.record("answers.exported", subject, study=study, by=by, **asdict(choice))
    return written


def sheets_of(study: Study, choice: Choice, run: Run | None) -> tuple[dict[str, Sheet], Written]:
    """Return an export's sheets by file name, ready for its format, and what they hold."""
    groups = definitions_of(study)
    columns = WEIGHED if choice.shape == "wide" else COLUMNS
    tables = study_tables(study, with_pilot=choice.with_pilot, groups=groups, columns=columns)
    strata = list(study.strata.prefetch_related("levels"))
    if run:
        tables, design, written = _with_run(tables, run)
    else:
        design = design_columns.without_run(tables["respondents"], [s.name for s in strata])
        written = Written(**asdict(Exported.of(tables)))
    sheets = lay_out(tables, strata, choice.shape, design, groups)
    if choice.format != "csv":
        sheets = {name: sheet.plain() for name, sheet in sheets.items()}
    if dialect := LABELLED.get(f".{choice.format}"):
        sheets = {name: sheet.coded(dialect.value) for name, sheet in sheets.items()}
    return sheets, written


def _with_run(
    tables: dict[str, pd.DataFrame], run: Run
) -> tuple[dict[str, pd.DataFrame], Sheet, Written]:
    people, respondents = membership.load(run.folder, run.chosen.method), tables["respondents"]
    # A withdrawal reaches the run's files a moment after the database, or later if it was cut off.
    stays = pd.Index(people.ids).isin(respondents["respondent_id"])
    people = replace(people, ids=np.where(stays, people.ids, ""))
    if not stays.any():
        raise Refused(f"Everyone in run {run.number} has withdrawn or been removed; weigh again.")
    found = as_in_run(tables, run.folder, people)
    if (replicates := design_columns.replicates_of(run)) is not None:
        found.tables["replicates"] = replicates[replicates["respondent_id"].isin(people.ids)]
    current = respondents["respondent_id"][respondents["excluded"] == ""]
    written = Written(
        **asdict(Exported.of(found.tables)),
        unweighted=int((~current.isin(people.ids)).sum()),
        set_aside=found.set_aside,
        caveat=found.caveat,
    )
    return found.tables, design_columns.of_run(run, people, respondents), written


def _run(study: Study, number: int) -> Run:
    run = study.weighting_runs.filter(number=number).first()
    if run is None:
        numbers = study.weighting_runs.order_by("-number").values_list("number", flat=True)[:10]
        remedy = f"choose from {', '.join(map(str, numbers))}" if numbers else "weigh it first"
        raise Refused(f"The study {study.slug} has no run {number}; {remedy}.")
    return run
