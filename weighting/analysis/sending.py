"""Send a flagged item back to the editors, with its evidence."""

from items.review import steering
from studies.errors import Refused
from studies.models import User
from weighting.analysis.models import Finding


def send_back(*, finding: Finding, by: User) -> bool:
    """The reasons go into the item's history, where a later analysis cannot change them."""
    if not finding.reasons:
        raise Refused(f"{finding.item} has no flag, so there is no evidence to send with it.")
    analysis = finding.analysis
    source = f"From the item analysis of the {str(analysis).lower()}"
    lines = [
        f"{source}{', on simulated answers' * analysis.is_simulated}:",
        *(f"{label}. {' '.join(reasons)}" for label, reasons in finding.flags.items()),
    ]
    return steering.recall(revision=finding.revision, evidence="\n".join(lines), by=by)
