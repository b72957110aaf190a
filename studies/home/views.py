"""Serve a study's home page."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from studies import access, waiting
from studies.access import StaffRequest, staff_page
from studies.home import cards, colleagues, roles, stages, steps
from studies.home.stages import Stage, Standing
from studies.models import Role


@staff_page(access.SEE_STUDY)
def home(request: StaffRequest) -> HttpResponse:
    tasks, ideas = waiting.tasks(request), roles.ideas_for(request)
    context: dict[str, Any] = {
        "roles": {role.label: roles.PURPOSES[role] for role in Role if role in request.roles},
        "way": [_stage(stage, request) for stage in stages.STAGES],
        "tasks": tasks,
        "waits": colleagues.waited_for(request),
        "first_idea": ideas.pop(0) if ideas and not tasks else None,
        "ideas": ideas,
        "cards": cards.drawn_for(request),
    }
    if Role.LEAD in request.roles:
        listed = steps.of(request)
        context["steps"] = [
            (step, step.is_done(request), stages.address(request, step.tab)) for step in listed
        ]
        context["done"] = sum(step.is_done(request) for step in listed)
    return render(request, "studies/home/home.html", context)


def _stage(stage: Stage, request: StaffRequest) -> tuple[Stage, Standing, str]:
    """Return a stage with where it stands, and the address that this person may follow into it."""
    standing, doors = stages.standing_of(stage, request), stages.doors_of(stage, request)
    return stage, standing, doors[0].url if doors else standing.url
