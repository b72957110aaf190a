"""Keep named groups out of a release unless governance has approved them."""

from collections.abc import Mapping
from typing import Any

from studies.errors import Refused
from studies.models import Study
from surveys.groups.approvals import approved
from surveys.groups.definition import Definition
from tabular.messages import quoted
from weighting.runs.models import Run


def released(run: Run) -> list[Definition]:
    """Return the run's named groups that stand approved, exactly as it defined them."""
    return approved(run.study, run.named_groups)


def withheld(run: Run) -> list[str]:
    """Return the names of the run's other named groups."""
    allowed = released(run)
    return [group.name for group in run.named_groups if group not in allowed]


def require_approved_margins(run: Run) -> None:
    """Refuse a run whose weights meet the target of a group that may not be released."""
    # In a run by wave, a margin's name starts with the waves' column. A group's has no colon.
    margins = {margin.rpartition(":")[2] for margin in run.summary["margins"]}
    for name in withheld(run):
        if name in margins:
            raise Refused(
                f"This run is weighted to the group {quoted(name)}, which governance has not "
                "approved as the run defined it. Have it approved, or weigh again without it."
            )


def lapsed(study: Study, stored: list[Mapping[str, Any]]) -> list[str]:
    """Return the names of a proposal's groups whose approval has ended since."""
    groups = [Definition(**fields) for fields in stored]
    standing = approved(study, groups)
    return [group.name for group in groups if group not in standing]
