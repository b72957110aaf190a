"""Serve the list of outlets, where they are added, checked and removed."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from items import access
from items.sources.models import Arrival, Article, has_topic
from items.sources.outlets import services
from items.sources.outlets.forms import OutletForm
from studies.access import StaffRequest, staff_page
from studies.models import Study
from studies.pages import refusals_as_messages, refusals_on


@staff_page(access.CURATE)
def outlets(request: StaffRequest) -> HttpResponse:
    study, form = request.study, OutletForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form), transaction.atomic():
            outlet = services.add_outlet(study=study, by=request.user, **form.cleaned_data)
            return redirect(services.start_check(outlet=outlet, by=request.user))
    tallies = study.articles.values("outlet").annotate(
        listed=Count("pk"),
        to_decide=Count("pk", filter=Q(has_topic(), status=Article.Status.OPEN)),
        accepted=Count("pk", filter=Q(status=Article.Status.ACCEPTED)),
    )
    counts = {each["outlet"]: each for each in tallies}
    listed = study.outlets.select_related("job").order_by("name")
    context = {
        "form": form,
        "rows": [(outlet, counts.get(outlet.pk)) for outlet in listed],
        "has_topics": study.topics.exists(),
        "fetching": fetching_in(study),
    }
    return render(request, "items/sources/outlets.html", context)


@staff_page(access.CURATE)
@require_POST
def check(request: StaffRequest, pk: int) -> HttpResponse:
    outlet = get_object_or_404(request.study.outlets, pk=pk)
    return redirect(services.start_check(outlet=outlet, by=request.user))


@staff_page(access.CURATE)
@require_POST
def remove(request: StaffRequest, pk: int) -> HttpResponse:
    if outlet := request.study.outlets.filter(pk=pk).first():
        with refusals_as_messages(request):
            services.remove_outlet(outlet=outlet, by=request.user)
            messages.success(request, f"Removed “{outlet}”. Its sources stay.")
    return redirect("outlets", request.study.slug)


@staff_page(access.CURATE)
def progress(request: StaffRequest) -> HttpResponse:
    """Serve the state of the fetching alone, for a page that keeps it up to date."""
    return render(request, "items/sources/fetching.html", {"fetching": fetching_in(request.study)})


def fetching_in(study: Study) -> dict[str, Any]:
    """Return how far the accepted articles have come, and the job that fetches the rest."""
    arrivals = study.arrivals.exclude(articles=None)
    under_way = arrivals.filter(status=Arrival.Status.WAITING).exclude(Arrival.stalled())
    first = under_way.select_related("job").first()
    counts = arrivals.aggregate(
        sources=Count("source", distinct=True),
        failed=Count("pk", filter=Q(status=Arrival.Status.FAILED)),
        stalled=Count("pk", filter=Arrival.stalled()),
    )
    return {"job": first and first.job, **counts}
