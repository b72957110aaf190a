"""The home page's panels and steps, which higher packages register."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.template.loader import render_to_string

from studies.access import Rule, StaffRequest
from studies.models import Study

PanelContext = Callable[[StaffRequest], dict[str, Any]]


@dataclass(frozen=True)
class Panel:
    template: str
    context: PanelContext
    rule: Rule
    order: int


_panels: list[Panel] = []


def panel(template: str, *, rule: Rule, order: int) -> Callable[[PanelContext], PanelContext]:
    """Register a function that gives the context of one home page panel."""

    def register(context: PanelContext) -> PanelContext:
        _panels.append(Panel(template, context, rule, order))
        return context

    return register


def panels_for(request: StaffRequest) -> list[str]:
    """Return the panels that this person may see, less those that have nothing to show."""
    drawn = (
        render_to_string(each.template, each.context(request), request)
        for each in sorted(_panels, key=attrgetter("order"))
        if each.rule.admits(request.roles)
    )
    return [each for each in drawn if each.strip()]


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


def add_step(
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


def steps_of(study: Study) -> list[tuple[Step, bool]]:
    listed = sorted(_steps, key=attrgetter("order"))
    return [(step, step.is_done(study)) for step in listed if step.applies(study)]
