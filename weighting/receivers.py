"""What the deletion of a study's respondents does to the figures that were drawn from them."""

from studies.leftovers import sweep
from studies.models import Study
from surveys import sql
from weighting.analysis.retention import forget_small_cells
from weighting.runs.forgetting import forget_all

sweep(forget_small_cells)


@sweep
def forget_results(study: Study) -> None:
    for run in study.weighting_runs.select_related("job"):
        forget_all(run)


@sweep
def forget_previews(study: Study) -> None:
    """Delete how each import was read, which counts every value of every column."""
    if study.answer_imports.filter(reading__isnull=False).update(reading=None):
        sql.empty_log()
