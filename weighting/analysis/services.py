"""Send a flagged item back to the editors, with its evidence."""

from items.review import lead_actions
from items.review.models import Step
from studies.errors import Refused
from studies.models import User
from weighting.analysis.models import Analysis, Finding

NOT_YET = "Its figures reach editors once ten more people have answered it."


def send_back(*, finding: Finding, by: User) -> Step | None:
    """Send an item back. Its history gets the flags that editors may see, and keeps them."""
    if not finding.reasons:
        raise Refused(f"{finding.item} has no flag, so there is no evidence to send with it.")
    analysis = finding.analysis
    source = f"From the item analysis of the {str(analysis).lower()}"
    ready = analysis.study.item_analyses.filter(wave=analysis.wave, is_ready=True)
    seen = Finding.objects.filter(
        analysis__in=ready.exclude(detail=Analysis.Detail.EXACT), revision=finding.revision
    ).first()
    flags = seen.flags if seen else {}
    told = [f"{label}. {' '.join(reasons)}" for label, reasons in flags.items()] or [NOT_YET]
    lines = [f"{source}{', on simulated answers' * analysis.is_simulated}:", *told]
    return lead_actions.recall(revision=finding.revision, evidence="\n".join(lines), by=by)
