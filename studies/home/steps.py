"""The steps that every study takes once. A step waits on its people as soon as it can be taken."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter

from studies import waiting
from studies.access import Rule, StaffRequest

# Decisions that colleagues or outsiders wait for come before the steps, and chores come after.
FIRST_ORDER = 100


@dataclass(frozen=True)
class Step:
    """One step. `add` describes the fields."""

    task: str
    tab: str
    by: Rule
    order: int
    is_done: Callable[[StaffRequest], bool]
    after: tuple["Step", ...]
    applies: waiting.Condition

    def is_due(self, request: StaffRequest) -> bool:
        """Tell whether it is still to do, and nothing else has to happen first."""
        return not self.is_done(request) and all(each.is_done(request) for each in self.after)


STEPS: list[Step] = []


def add(
    task: str,
    *,
    why: str = "",
    tab: str,
    by: Rule,
    order: int,
    done: Callable[[StaffRequest], bool],
    after: tuple[Step, ...] = (),
    applies: waiting.Condition = waiting.until_closed,
    is_a_duty: bool = True,
) -> Step:
    """Register a step, both on the lead's checklist and as a duty of those who take it.

    Args:
        task: What to do.
        why: What hangs on it, in a sentence or two.
        tab: The name of the page on which it is done.
        by: Who takes it.
        order: Its place on the checklist.
        done: Tells whether the study has taken it.
        after: The steps that it needs first.
        applies: Tells whether the study has any use for it.
        is_a_duty: False if another duty already asks for the same work.
    """
    step = Step(task, tab, by, order, waiting.once_a_request(done), after, applies)
    STEPS.append(step)
    if is_a_duty:
        ask = waiting.add(
            task, why=why, tab=tab, rule=by, order=FIRST_ORDER + order, applies=applies
        )
        ask(lambda request: int(step.is_due(request)))
    return step


def of(request: StaffRequest) -> list[Step]:
    """Return the steps that apply to the request's study, in order."""
    return sorted((step for step in STEPS if step.applies(request.study)), key=attrgetter("order"))
