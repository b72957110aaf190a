"""Serve the sample planner. A plan is all in its address, so a link to it can be passed on."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from items.kinds import KINDS, USUAL
from studies.access import StaffRequest, staff_page
from studies.models import Study
from studies.pages import refusals_as_messages, refusals_on
from surveys import access
from surveys.groups.models import NamedGroup, groups_of
from surveys.kinds import LONG
from surveys.models import Level, Stratum
from surveys.sampling import forecast, plan_forms, plans
from surveys.sampling.costs import costs_of
from surveys.sampling.models import AdoptedPlan, PilotReading
from surveys.sampling.prospects import Outlook, guess_key, prospects
from tabular.smallest_cell import SMALLEST_BESIDE_MODELLED, SMALLEST_CELL, SMALLEST_MODELLED_GROUP

LIMITS = {
    "minutes": forecast.MOST_MINUTES,
    "people": forecast.MOST_RESPONDENTS,
    "cell": SMALLEST_CELL,
    "direct": SMALLEST_BESIDE_MODELLED,
    "group": SMALLEST_MODELLED_GROUP,
}


@staff_page(access.DESIGN)
def show(request: StaffRequest) -> HttpResponse:
    """Show a plan, or adopt it.

    The plan is in the address, so posting adopts the one on show, whatever was typed since.
    """
    study, plan = request.study, None
    entered = {name: said for name, said in request.GET.dict().items() if said}
    pilot = PilotReading.objects.filter(study=study).first()
    measured = plan_forms.fields_from(pilot) if pilot else {}
    if entered.pop("pilot", None):
        return redirect(f"{_address(study, entered | measured)}#plan")
    adopted = AdoptedPlan.objects.filter(study=study).first()
    shown = entered or (adopted.entered if adopted else {})
    shown = plan_forms.completed(shown) if shown else {}
    strata = list(study.strata.prefetch_related("levels"))
    form = plan_forms.PlanForm(shown or None, study=study)
    groups = plan_forms.group_forms(shown, strata)
    if shown and all(each.is_valid() for each in (form, *groups)):
        with refusals_on(form):
            wishes = [group.wish() for group in groups if group.has_changed()]
            plan = plans.plan_for(study, strata, form.design(), wishes)
    if plan and entered and request.method == "POST":
        with refusals_as_messages(request):
            plans.adopt(study=study, plan=plan, entered=shown, by=request.user)
            messages.success(request, "The plan is adopted, and the survey now follows it.")
        return redirect(request.get_full_path())
    context = {
        "form": form,
        "groups": groups,
        "has_wishes": any(group.has_changed() for group in groups),
        "adopted": adopted,
        "is_adopted": adopted and plan_forms.completed(adopted.entered) == shown,
        "address": _address(study, shown),
        "pilot": pilot,
        "uses_pilot": pilot and measured.items() <= shown.items(),
        "limits": LIMITS,
        # Guesses are typed in the table of groups. While there is none, they must not be lost.
        "guessed": {name: said for name, said in shown.items() if name.startswith("guess-")},
    }
    if plan:
        context |= _results(study, plan, shown, form.cleaned_data["coin_cost"])
        if not plan.forecast.obstacle:
            context |= _groups(study, plan, strata, shown) | {"guessed": {}}
    return render(request, "surveys/sampling/planner.html", context)


def _results(
    study: Study, plan: plans.Plan, shown: Mapping[str, str], coin_cost: float | None
) -> dict[str, Any]:
    """Return what a plan takes and gives for everyone, or else its alternatives."""
    found = plan.forecast
    loads = {KINDS[name].label: load for name, load in {USUAL: found.value, **found.others}.items()}
    loads["Audited for DIF"] = found.audit
    keyed = sum(kind.items for kind in found.design.others if kind.is_keyed)
    long = sum(load.answers for name, load in found.others.items() if name in LONG)
    others = forecast.alternatives(found) if found.obstacle else {}
    return {
        "plan": plan,
        "found": found,
        "everyone": Outlook.of(found),
        "costs": costs_of(study, found, coin_cost),
        "loads": [
            (label, load, found.minutes_on(load), 100 * found.bound_of(load.effective))
            for label, load in loads.items()
            if load.items
        ],
        "keyed": keyed,
        "keyed_points": keyed and 100 * found.bound_of(keyed),
        "unaudited": keyed - found.audit.items,
        "has_too_many_long": long * study.survey.block_size > found.answers,
        "least_percents": {
            "modelled": 100 * SMALLEST_MODELLED_GROUP / found.people,
        },
        "alternatives": [
            {
                "change": change,
                "found": each,
                "everyone": Outlook.of(each),
                "address": _address(study, {**shown, **plan_forms.fields_of(each.design)}),
            }
            for change, each in others.items()
        ],
    }


def _groups(
    study: Study, plan: plans.Plan, strata: Sequence[Stratum], shown: Mapping[str, str]
) -> dict[str, Any]:
    """Return each group's prospect with the field for a guess at it, and how many get figures."""
    named = groups_of(study)
    levels = [level for stratum in strata for level in stratum.levels.all()]
    every: list[NamedGroup | Level] = [*named, *levels]
    labels = {guess_key(group): str(group) for group in every}
    guesses = plan_forms.GuessForm(shown, labels=labels)
    found = prospects(plan, strata, named, guesses.shares())
    known = [each.outlook for each in found if each.outlook]
    return {
        "prospects": [(each, guesses[guess_key(each.group)]) for each in found],
        "counts": {
            "known": len(known),
            "unknown": len(found) - len(known),
            "modelled": sum(each.modelled.is_likely for each in known),
            "direct": sum(each.direct.is_likely for each in known),
        },
    }


def _address(study: Study, fields: Mapping[str, str]) -> str:
    query = urlencode({name: said for name, said in fields.items() if said})
    return f"{reverse('planner', args=[study.slug])}?{query}"
