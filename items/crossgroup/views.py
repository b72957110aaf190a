"""Show the list of shifts, and start a run."""

from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from items import access
from items.crossgroup import backlog, tasks
from items.crossgroup.forms import StartForm
from items.crossgroup.models import Comparison
from items.crossgroup.summary import describe
from items.models import Item
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.models import Job
from studies.pages import page_of, refusals_as_messages


@staff_page(access.ASK_MODELS)
def shifts(request: StaffRequest) -> HttpResponse:
    study = request.study
    results = (
        Comparison.objects.filter(
            revision__item__study=study, revision__item__current_revision=F("revision")
        )
        .exclude(revision__item__status=Item.Status.REJECTED)
        .select_related("revision__item")
        .order_by(F("size").desc(nulls_last=True), "pk")
    )
    page = page_of(request, results)
    runs = study.jobs.filter(kind=tasks.prompt_across_groups.name, status__in=Job.ACTIVE)
    context = {
        "page": page,
        "results": [describe(result, result.revision.wording) for result in page],
        "backlogs": backlog.backlogs(study),
        "run": runs.order_by("pk").first(),
    }
    return render(request, "items/crossgroup/shifts.html", context)


@staff_page(access.ASK_MODELS)
@require_POST
def start(request: StaffRequest, item_id: int | None = None) -> HttpResponse:
    study = request.study
    item = None if item_id is None else get_object_or_404(backlog.comparable(study), pk=item_id)
    form = StartForm(request.POST)
    with refusals_as_messages(request):
        if not form.is_valid():
            raise Refused("Choose a model to ask.")
        endpoint_id = form.cleaned_data["endpoint"]
        return redirect(
            tasks.start(study=study, endpoint_id=endpoint_id, item=item, by=request.user)
        )
    return redirect(item) if item else redirect("cross-group", study.slug)
