"""Say which effective size a study wants for each kind of item, and change it."""

from collections.abc import Mapping

from django.db import transaction

from items.kinds import KINDS, USUAL
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.assignment.models import Mix
from surveys.kinds import FIELDED
from surveys.models import Survey
from surveys.sampling.limits import LEAST_SIZE, MOST_SIZE
from tabular.smallest_cell import SMALLEST_CELL

# A model is scored against such an item's key, so people's answers give only a baseline.
KEYED = tuple(kind for kind in FIELDED if KINDS[kind].has_key)
# The least with which an item's own shares can be released.
BASELINE_SIZE = SMALLEST_CELL
SIZES = (LEAST_SIZE, MOST_SIZE)


def sizes(survey: Survey) -> dict[str, int]:
    """Return the effective size wanted for an item of each kind that is fielded."""
    return {kind: survey.kind_sizes.get(kind) or usual_size(survey, kind) for kind in FIELDED}


def usual_size(survey: Survey, kind: str) -> int:
    """Return the size that a kind wants unless the study gives it one of its own."""
    return min(BASELINE_SIZE, survey.wanted_size) if kind in KEYED else survey.wanted_size


@transaction.atomic
def set_sizes(*, study: Study, sizes: Mapping[str, int | None], by: User | None) -> bool:
    """Store the sizes of the kinds named, and tell whether any changed.

    None takes a kind back to its usual size.
    """
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    low, high = SIZES
    for kind, size in sizes.items():
        if size is not None and not low <= size <= high:
            label = KINDS[kind].label.lower()
            raise Refused(f"The wanted size for {label} items must be from {low} to {high:,}.")
    survey = Survey.objects.get(study=study)
    before = {**survey.kind_sizes, USUAL: survey.wanted_size}
    after = {kind: size for kind, size in {**before, **sizes}.items() if size}
    after.setdefault(USUAL, survey.wanted_size)
    if after == before:
        return False
    own = {kind: size for kind, size in after.items() if kind != USUAL}
    Survey.objects.filter(study=study).update(wanted_size=after[USUAL], kind_sizes=own)
    Mix.objects.filter(study=study).delete()
    audit.record("survey.changed", study, study=study, by=by, wanted_sizes=after)
    return True
