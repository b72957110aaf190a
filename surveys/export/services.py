"""Hand out a study's tables, under the rule and on the audit trail."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from studies import audit
from studies.models import Study, User
from surveys import access
from surveys.export.tables import study_tables
from surveys.groups.models import definitions_of
from tabular.atomic_files import staged_folder
from tabular.writer import write_table


@dataclass(frozen=True)
class Exported:
    respondents: int
    simulated: int
    answers: int
    items: int

    @classmethod
    def of(cls, tables: dict[str, pd.DataFrame]) -> "Exported":
        people = tables["respondents"]
        simulated = int((people["simulated"] == "true").sum())
        return cls(len(people), simulated, len(tables["responses"]), len(tables["items"]))


def export_study(
    *,
    study: Study,
    folder: Path,
    by: User | None,
    with_pilot: bool = False,
    with_texts: bool = False,
) -> Exported:
    """Write the study's tables to a folder as CSV files, and record that on the audit trail."""
    access.EXPORT.require(by, study)
    groups = definitions_of(study)
    tables = study_tables(study, with_pilot=with_pilot, with_texts=with_texts, groups=groups)
    counts = Exported.of(tables)
    with staged_folder(folder) as draft:
        for name, table in tables.items():
            write_table(table, draft / f"{name}.csv")
        action = "texts.exported" if with_texts else "answers.exported"
        audit.record(action, f"{counts.respondents:,} respondents", study=study, by=by)
    return counts


def hand_over(
    *,
    study: Study,
    folder: Path,
    by: User | None,
    with_pilot: bool,
    columns: Sequence[str],
    with_waves: bool = False,
) -> pd.DataFrame:
    """Export a study for one of civiq's own jobs, and return the responses with these `columns`.

    The responses stay in memory, and the other tables are written to `folder`.
    """
    access.EXPORT.require(by, study)
    tables = study_tables(study, with_pilot=with_pilot, with_waves=with_waves, columns=columns)
    responses = tables.pop("responses")
    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv")
    audit.record(
        "answers.exported", f"{len(tables['respondents']):,} respondents", study=study, by=by
    )
    return responses
