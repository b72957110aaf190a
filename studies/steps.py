"""The checklist from a new study to its leaderboard. Each package registers its own steps."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter

from studies.access import Rule
from studies.models import Study


@dataclass(frozen=True)
class Step:
    task: str
    url_name: str
    rule: Rule  # of that page
    order: int
    is_done: Callable[[Study], bool]
    who: str  # does it, if the lead cannot
    applies: Callable[[Study], bool]


_steps: list[Step] = []


def add(
    task: str,
    url_name: str,
    *,
    rule: Rule,
    order: int,
    done: Callable[[Study], bool],
    who: str = "",
    applies: Callable[[Study], bool] = lambda study: True,
) -> None:
    _steps.append(Step(task, url_name, rule, order, done, who, applies))


def of(study: Study) -> list[tuple[Step, bool]]:
    listed = sorted(_steps, key=attrgetter("order"))
    return [(step, step.is_done(study)) for step in listed if step.applies(study)]
