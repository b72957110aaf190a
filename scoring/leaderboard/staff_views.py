"""Publishing a run, taking it down, and carrying runs over to the newest release."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from governance.releases import visibility
from governance.releases.models import Release
from scoring import access
from scoring.leaderboard import places, services
from scoring.runs.views import find_run
from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_as_messages


@staff_page(access.PUBLISH)
def choose(request: StaffRequest) -> HttpResponse:
    runs = request.study.scoring_runs.filter(
        release__status=Release.Status.PUBLISHED, is_sample=False, summary__isnull=False
    )
    page = page_of(request, runs.select_related("release").order_by("-release", "-number"))
    context: dict[str, object] = {"page": page, "is_public": request.study.covenants.exists()}
    if release := visibility.published(request.study).first():
        carried = release.scoring_runs.exclude(carried_from=None).select_related("job", "study")
        copies = {run.carried_from_id: run for run in carried}
        earlier = (run for run in places.latest(release) if run.release_id != release.pk)
        awaited = [(run, copies.get(run.pk)) for run in earlier]
        can_carry = any(copy is None for _, copy in awaited)
        context |= {"release": release, "awaited": awaited, "can_carry": can_carry}
    return render(request, "scoring/leaderboard/choose.html", context)


@staff_page(access.PUBLISH)
@require_POST
def publish(request: StaffRequest, number: int) -> HttpResponse:
    run = find_run(request, number)
    earlier = places.holder(run, run.release)
    with refusals_as_messages(request):
        services.publish(run=run, by=request.user)
        if earlier and earlier != run:
            messages.success(
                request,
                f"{run} has taken the place of {str(earlier).lower()}, since both are of "
                f"{run.model}. Publish that one again to undo it.",
            )
    return redirect("leaderboard", request.study.slug)


@staff_page(access.PUBLISH)
@require_POST
def take_down(request: StaffRequest, number: int) -> HttpResponse:
    services.take_down(run=find_run(request, number), by=request.user)
    return redirect("leaderboard", request.study.slug)


@staff_page(access.PUBLISH)
@require_POST
def carry_over(request: StaffRequest) -> HttpResponse:
    if release := visibility.published(request.study).first():
        with refusals_as_messages(request):
            services.carry_over(release=release, by=request.user)
            messages.success(request, f"The models are being scored on {str(release).lower()}.")
    return redirect("leaderboard", request.study.slug)
