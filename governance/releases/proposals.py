"""Check a researcher's proposal of a release."""

from dataclasses import dataclass

from governance.releases import named_groups, visibility
from governance.releases.models import Release
from studies.errors import Refused
from studies.models import Study
from weighting.runs import storage
from weighting.runs.models import Run

STALE = (
    "Someone has withdrawn since this run, and their answers are still in its figures. "
    "Weigh again, and propose the new run."
)
USUAL_PERCENT = 10


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """Hold what a researcher asks to release.

    With a `sample_percent` of 0, the public sample stays as it is. With `modelled_truth`, each
    item's `shares` are the modelled figure for everyone. With `small_measured_cells`, measured
    subgroups need only 30 answers even where there are modelled figures.
    """

    run_id: int
    authors: str
    limits: str
    constraints: str
    notes: str = ""
    sample_percent: int = 0
    modelled_truth: bool = False
    small_measured_cells: bool = False
    site: str = ""


def check(study: Study, proposal: Proposal) -> Run:
    """Return the run to release, or refuse with the reason why there can be no such release."""
    if not all(text.strip() for text in (proposal.authors, proposal.limits, proposal.constraints)):
        raise Refused("A data card needs its authors, its limits and its ethical constraints.")
    if not study.covenants.exists():
        raise Refused("A release needs a covenant. Ask governance staff to publish one first.")
    if waiting := study.releases.filter(status=Release.Status.PROPOSED).first():
        raise Refused(f"{waiting} is waiting for a decision. Take it back to propose another.")
    run = study.weighting_runs.get(pk=proposal.run_id)
    require_whole(run)
    named_groups.require_approved_margins(run)
    if proposal.modelled_truth and not has_model(run):
        raise Refused(
            f"Run {run.number} has no modelled shares, so they cannot be the ground truth. "
            "Weigh again with modelled shares, or keep the measured ones."
        )
    if visibility.issued(study).exclude(card__simulated=run.summary["simulated"]):
        raise Refused("Releases of simulated and of real answers cannot follow each other.")
    return run


def has_model(run: Run) -> bool:
    """Tell whether a run has modelled shares, and so what a release needs to carry them."""
    return (run.folder / storage.MODEL).exists()


def import_statements(study: Study) -> dict[str, list[str]]:
    """Return what a data card would say of each import, by the import's key."""
    rows = study.answer_imports.values_list("pk", "source", "fielded_from", "fielded_to")
    return {str(pk): said for pk, *said in rows}


def require_whole(run: Run) -> None:
    """Refuse a run from which someone has since withdrawn."""
    if not storage.is_whole(run.folder, run.summary["respondents"]):
        raise Refused(STALE)
