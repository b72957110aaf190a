"""A study's groups, in the order in which its survey lists them."""

from studies.models import Study
from surveys.models.design import Level


def groups_of(study: Study) -> list[tuple[str, str]]:
    """Return each stratum's name with each of its levels.

    Staff wrote these before anyone answered, so naming one tells nothing of who did.
    """
    levels = Level.objects.filter(stratum__study=study)
    in_order = levels.order_by("stratum__position", "stratum", "position")
    return list(in_order.values_list("stratum__name", "label"))
