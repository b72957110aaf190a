"""Take a respondent who withdraws out of the runs that are kept here."""

from typing import Any

from django.dispatch import receiver

from studies.models import Study
from surveys import signals
from tabular.staging import staged_file


@receiver(signals.withdrawn)
def forget_weight(study: Study, exported_id: str, **_: Any) -> None:
    """`weights.csv` is a run's only file with a row for each person."""
    for run in study.weighting_runs.select_related("job"):
        path = run.folder / "weights.csv"
        lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
        kept = [line for line in lines if not line.startswith(f"{exported_id},".encode())]
        if kept != lines:
            with staged_file(path) as draft:
                draft.write_bytes(b"".join(kept))
