"""Order drafts, and follow a run."""

from typing import Any
from uuid import uuid4

from django.db.models import Count, Exists, OuterRef, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from items import access
from items.drafting import budget, runs
from items.drafting import plan as drafting_plan
from items.drafting.forms import BudgetForm, OrderForm, StartForm
from items.drafting.models import Run
from items.stories.flags import standing_of
from llms.budget import in_dollars
from llms.models import endpoints_in_use
from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_on

LATEST_DRAFTS = 10


@staff_page(access.ASK_MODELS)
def draft(request: StaffRequest) -> HttpResponse:
    """Show an order's estimate, and start its run.

    The order is in the address, so the run that starts is the one that was estimated.
    """
    study = request.study
    past = study.drafting_runs.select_related("job__started_by").order_by("-pk")
    drafts = study.items.filter(source=OuterRef("pk")).exclude(model="")
    context: dict[str, Any] = {
        "page": page_of(request, past),
        "sources": study.sources.aggregate(
            all=Count("pk"), undrafted=Count("pk", filter=~Q(Exists(drafts)))
        ),
    }
    if first := endpoints_in_use(study).first():
        form = context["form"] = OrderForm(study, request.GET, first)
        if form.is_valid():
            start = StartForm(request.POST or None)
            if start.is_valid():
                with refusals_on(start):
                    run = runs.start(
                        study=study,
                        order=form.order,
                        endpoint=form.cleaned_data["endpoint"],
                        budget=start.budget,
                        nonce=start.cleaned_data["nonce"],
                        by=request.user,
                    )
                    return redirect(run)
            context |= _offer(request, form, start)
    return render(request, "items/drafting/draft.html", context)


@staff_page(access.ASK_MODELS)
def run(request: StaffRequest, run_id: int) -> HttpResponse:
    known = request.study.drafting_runs.select_related("job__started_by", "endpoint")
    found = get_object_or_404(known, pk=run_id)
    form = BudgetForm(
        request.POST if request.method == "POST" else None, initial=vars(found.budget)
    )
    if form.is_valid():
        with refusals_on(form):
            runs.resume(run=found, budget=form.budget, by=request.user)
            return redirect(found)
    latest = found.items.select_related("current_revision").order_by("-pk")
    latest = latest.prefetch_related("current_revision__verdicts")[:LATEST_DRAFTS]
    context = {
        "run": found,
        "job": found.job,
        "form": form,
        "budget": str(found.budget).capitalize(),
        "is_priced": found.endpoint and found.endpoint.cost(1, 1),
        "reserved": in_dollars(found.reserved_dollars),
        "again": _address_of_order(found),
        "may_review": access.REVIEW.admits(request.roles),
        "latest": [(item, standing_of(item)) for item in latest],
    }
    return render(request, "items/drafting/run.html", context)


def _address_of_order(run: Run) -> str:
    """Return the drafting page with a run's choices filled in, to try them afresh."""
    order = run.job.arguments.get("order", {})
    if order.get("revisions"):
        order = {"kind": order["kind"], "count": 0}
    chosen = order | {"topic": order.get("topics", ()), "source": order.get("sources", ())}
    chosen |= {"afresh": True}
    if run.endpoint and run.endpoint.is_active:
        chosen["endpoint"] = run.endpoint_id
    query = {
        name: said
        for name, said in chosen.items()
        if name in OrderForm.base_fields and said is not False and said != ""
    }
    return reverse("draft", args=[run.study.slug], query=query)


def _offer(request: StaffRequest, form: OrderForm, start: StartForm) -> dict[str, Any]:
    order, endpoint = form.order, form.cleaned_data["endpoint"]
    plan = drafting_plan.plan(request.study, order, endpoint.model)
    estimate = drafting_plan.estimate(request.study, order, plan.steps, endpoint)
    start.initial = vars(budget.ample(estimate, endpoint)) | {"nonce": uuid4()}
    return {
        "description": drafting_plan.describe(request.study, order),
        "endpoint": endpoint,
        "notes": plan.notes,
        "given_up": 0 if order.afresh else len(plan.given_up),
        "obstacle": plan.obstacle,
        "estimate": estimate,
        "cost": in_dollars(estimate.dollars),
        "start": start,
    }
