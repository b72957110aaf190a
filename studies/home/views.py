"""A study's home page."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from studies import access
from studies.access import StaffRequest, staff_page
from studies.home import registry
from studies.models import Role


@staff_page(access.SEE_STUDY)
def home(request: StaffRequest) -> HttpResponse:
    roles = [role.label for role in Role if role in request.roles]
    context: dict[str, Any] = {"roles": roles, "panels": registry.panels_for(request)}
    if Role.LEAD in request.roles and not request.study.is_forgetting:
        listed = registry.steps_of(request.study)
        context["steps"] = [(step, done, step.rule.admits(request.roles)) for step, done in listed]
        context["done"] = sum(done for _, done in listed)
    return render(request, "studies/home.html", context)
