"""Serve the sample planner. A plan is worked out only on request, since that loads statsmodels."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from studies.access import StaffRequest, staff_page
from studies.pages import refusals_on
from surveys import access
from surveys.sampling import plan_forms, plans, sample_size
from surveys.sampling.models import AdoptedPlan


@staff_page(access.DESIGN)
def show(request: StaffRequest) -> HttpResponse:
    """Show a plan, or adopt it.

    The plan is in the address, so posting adopts the one on show, whatever was typed since.
    """
    study, plan = request.study, None
    strata = list(study.strata.prefetch_related("levels"))
    adopted = AdoptedPlan.objects.filter(study=study).first()
    entered = {name: said for name, said in request.GET.dict().items() if said}
    shown = entered or (adopted.entered if adopted else {})
    form = plan_forms.AssumptionsForm(shown or None, initial=plan_forms.starting_values(study))
    groups = plan_forms.group_forms(shown, strata)
    if entered and all(each.is_valid() for each in (form, *groups)):
        with refusals_on(form):
            wishes = [group.wish() for group in groups if group.has_changed()]
            plan = plans.plan_for(strata, form.assumptions(), wishes)
    if plan and request.method == "POST":
        plans.adopt(study=study, plan=plan, entered=entered, by=request.user)
        messages.success(request, "The plan now sets the steering quotas and the size for items.")
        return redirect(request.get_full_path())
    context = {
        "form": form,
        "groups": groups,
        "plan": plan,
        "adopted": adopted,
        "bound_now": 100 * sample_size.error_bound(max(study.survey.wanted_size, 1)),
    }
    return render(request, "surveys/sampling/planner.html", context)
