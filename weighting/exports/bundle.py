"""Write one export: its tables in the chosen shape and format, and their codebook."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from django.utils import timezone

from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access
from surveys.export.services import Exported
from surveys.export.tables import study_tables
from surveys.groups.models import definitions_of
from tabular.atomic_files import staged_folder
from tabular.spss_stata_writer import LABELLED
from tabular.writer import write_table
from weighting.exports.choices import Choice
from weighting.exports.codebook import write_codebook
from weighting.exports.shapes import lay_out
from weighting.exports.size_limits import require_room
from weighting.runs.membership import weights_in
from weighting.runs.models import Run

# Is told the next step, how many are done, and how many there are.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Written(Exported):
    """Describe an export that was written.

    `unweighted` counts those who are not excluded, but whom the chosen run did not weigh.
    """

    unweighted: int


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
    weights = weights_in(run.folder) if run else None
    groups = definitions_of(study)
    tables = study_tables(study, with_pilot=choice.with_pilot, groups=groups)
    strata = list(study.strata.prefetch_related("levels"))
    sheets = lay_out(tables, strata, choice.shape, weights, groups)
    if choice.format != "csv":
        sheets = {name: sheet.plain() for name, sheet in sheets.items()}
    if dialect := LABELLED.get(f".{choice.format}"):
        sheets = {name: sheet.coded(dialect.value) for name, sheet in sheets.items()}
    people = tables["respondents"]
    counted = people["respondent_id"][people["excluded"] == ""]
    unweighted = 0 if weights is None else int((~counted.isin(weights.index)).sum())
    written = Written(**asdict(Exported.of(tables)), unweighted=unweighted)
    title = f"{'SIMULATED: ' if written.simulated else ''}{study.name}"
    with staged_folder(folder) as draft:
        for done, (name, sheet) in enumerate(sheets.items(), 1):
            file = f"{name}.{choice.format}"
            progress(f"Writing {file}", done, len(sheets) + 1)
            write_table(sheet.frame, draft / file, sheet.labels(title))
        about = {"study": study, "choice": choice, "counts": written, "today": timezone.now()}
        write_codebook(sheets, draft, about | {"run": run})
        progress("Finishing", len(sheets) + 1, len(sheets) + 1)
        subject = f"{written.respondents:,} respondents"
        audit.record("answers.exported", subject, study=study, by=by, **asdict(choice))
    return written


def _run(study: Study, number: int) -> Run:
    run = study.weighting_runs.filter(number=number).first()
    if run is None:
        numbers = study.weighting_runs.order_by("-number").values_list("number", flat=True)[:10]
        remedy = f"choose from {', '.join(map(str, numbers))}" if numbers else "weigh it first"
        raise Refused(f"The study {study.slug} has no run {number}; {remedy}.")
    return run
