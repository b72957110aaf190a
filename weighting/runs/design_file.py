"""Keep the design behind a run's standard errors, so that an export can reproduce them."""

from pathlib import Path

from tabular.writer import write_table
from weighting.result import Weighing
from weighting.result_tables import weights
from weighting.runs.storage import DESIGN


def save(run: Weighing, folder: Path) -> None:
    """Write each person's base weight, and the numbers of their stratum and cluster as used."""
    design = run.design
    people = weights(run)[["respondent_id"]].assign(
        base_weight=design.base,
        stratum="" if design.strata is None else design.strata,
        cluster="" if design.clusters is None else design.clusters,
    )
    write_table(people, folder / DESIGN)
