"""Show what came of each URL, file and table."""

from django.db.models import Case, Count, Q, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from items import access
from items.sources import queue
from items.sources.models import Arrival
from studies.access import StaffRequest, staff_page
from studies.pages import page_of

Status = Arrival.Status


@staff_page(access.CURATE)
def arrivals(request: StaffRequest) -> HttpResponse:
    chosen = _chosen(request)
    urgency = Case(When(status=Status.FAILED, then=0), When(kind="table", then=1), default=2)
    is_document = ~Q(kind=Arrival.Kind.TABLE)
    under_way = chosen.filter(status=Status.WAITING).exclude(Arrival.stalled())
    context = {
        "page": page_of(request, chosen.order_by(urgency, "-job", "pk")),
        "counts": chosen.aggregate(
            added=Count("pk", filter=is_document & Q(status=Status.ADDED)),
            known=Count("pk", filter=is_document & Q(status=Status.KNOWN)),
            waiting=Count("pk", filter=Q(status=Status.WAITING)),
            failed=Count("pk", filter=Q(status=Status.FAILED)),
            stalled=Count("pk", filter=Arrival.stalled()),
            retriable=Count("pk", filter=Arrival.retriable()),
        ),
        "job_under_way": under_way.values_list("job", flat=True).first(),
    }
    return render(request, "items/sources/arrivals.html", context)


@staff_page(access.CURATE)
@require_POST
def retry(request: StaffRequest) -> HttpResponse:
    job = queue.retry(study=request.study, arrivals=_chosen(request), by=request.user)
    return redirect(job) if job else redirect("source-arrivals", request.study.slug)


@staff_page(access.CURATE)
@require_POST
def dismiss(request: StaffRequest) -> HttpResponse:
    queue.dismiss(study=request.study, arrivals=_chosen(request), by=request.user)
    return redirect("source-arrivals", request.study.slug)


def _chosen(request: StaffRequest) -> QuerySet[Arrival]:
    """Return all arrivals, or those that the address narrows them to: one job's, or just one."""
    chosen = request.study.arrivals.all()
    for field in ("job", "id"):
        if word := request.GET.get(field):
            is_id = word.isdecimal() and len(word) < 18
            chosen = chosen.filter(**{field: int(word)}) if is_id else chosen.none()
    return chosen
