"""A study's whole audit trail as a table."""

import json
from pathlib import Path

import pandas as pd

from studies import access, audit
from studies.models import Study, User
from tabular.writer import write_table

COLUMNS = ["entry", "at", "who", "action", "subject", "detail"]


def export(*, study: Study, path: Path, by: User | None) -> None:
    """Write the study's audit trail to a table, oldest first, with the entry for this export."""
    access.READ_AUDIT_TRAIL.require(by, study)
    audit.record("audit_trail.exported", study, study=study, by=by)
    entries = study.audit_trail.order_by("pk").values_list(
        "pk", "at", "who", "action", "subject", "detail"
    )
    as_json = json.JSONEncoder(ensure_ascii=False).encode
    rows = [
        (number, at.isoformat(timespec="seconds"), who, action, subject, as_json(detail))
        for number, at, who, action, subject, detail in entries.iterator()
    ]
    write_table(pd.DataFrame(rows, columns=COLUMNS), path)
