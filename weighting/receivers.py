"""Delete the figures that were drawn from a study's respondents once those are deleted."""

import secrets

from studies.closing.leftovers import sweep
from studies.models import Study
from surveys import sql
from weighting.analysis.retention import forget_small_cells
from weighting.runs.storage import forget_all

sweep(forget_small_cells)


@sweep
def forget_results(study: Study) -> None:
    for run in study.weighting_runs.select_related("job"):
        forget_all(run)


@sweep
def forget_previews(study: Study) -> None:
    """Delete each import's counts of every value, and the checksums that could confirm a guess."""
    for pk in list(study.answer_imports.filter(reading__isnull=False).values_list("pk", flat=True)):
        checksums = {name: secrets.token_hex(32) for name in ("digest", "fingerprint")}
        study.answer_imports.filter(pk=pk).update(reading=None, **checksums)
        sql.empty_log()
