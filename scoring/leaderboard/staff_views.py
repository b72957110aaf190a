"""Publishing a run, and taking it down."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from governance.releases.models import Release
from scoring import access
from scoring.leaderboard import services
from scoring.runs.views import find_run
from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_as_messages


@staff_page(access.PUBLISH)
def choose(request: StaffRequest) -> HttpResponse:
    runs = request.study.scoring_runs.filter(
        release__status=Release.Status.PUBLISHED, is_sample=False, summary__isnull=False
    )
    page = page_of(request, runs.select_related("release").order_by("-release", "-number"))
    context = {"page": page, "is_public": request.study.covenants.exists()}
    return render(request, "scoring/leaderboard/choose.html", context)


@staff_page(access.PUBLISH)
@require_POST
def publish(request: StaffRequest, number: int) -> HttpResponse:
    with refusals_as_messages(request):
        services.publish(run=find_run(request, number), by=request.user)
    return redirect("leaderboard", request.study.slug)


@staff_page(access.PUBLISH)
@require_POST
def take_down(request: StaffRequest, number: int) -> HttpResponse:
    services.take_down(run=find_run(request, number), by=request.user)
    return redirect("leaderboard", request.study.slug)
