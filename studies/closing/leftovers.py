"""Clear away what was worked out from a study's respondents, once they are deleted."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from studies import closing
from studies.jobs.chores import chore
from studies.models import Study

Sweep = Callable[[Study], None]


def sweep(clear: Sweep) -> Sweep:
    """Call `clear` when a study's respondents are deleted, and as a chore from then on.

    The chore reaches what an older backup or a late job brings back, so `clear` must cost little
    when it finds nothing.
    """

    def on_deletion(study: Study, **_: Any) -> None:
        clear(study)

    @wraps(clear)
    def afterwards() -> None:
        for study in Study.objects.filter(is_forgotten=True):
            clear(study)

    closing.forgetting.connect(on_deletion, weak=False)
    chore(afterwards)
    return clear
