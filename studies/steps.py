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


_steps: list[Step] = []


def add(task: str, url_name: str, *, rule: Rule, order: int, done: Callable[[Study], bool]) -> None:
    _steps.append(Step(task, url_name, rule, order, done))


def of(study: Study) -> list[tuple[Step, bool]]:
    return [(step, step.is_done(study)) for step in sorted(_steps, key=attrgetter("order"))]
