"""A grant holder's pages."""

from django.contrib.auth.views import redirect_to_login
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET

from governance.grants import downloads, permission
from governance.grants.views import refused_download
from governance.public import PublicRequest
from governance.releases import visibility
from governance.releases.models import Release
from scoring.leaderboard import reports
from scoring.runs.models import Run
from scoring.uploads import kits, services
from scoring.uploads.forms import UploadForm
from studies.models import User
from studies.pages import page_of, refusals_on


@visibility.release_page("leaderboard")
def upload(request: PublicRequest, release: Release) -> HttpResponse:
    """Show anyone how uploading works, and take a grant holder's replies."""
    context: dict[str, object] = {"section": "leaderboard", "release": release}
    if isinstance(user := request.user, User):
        form = UploadForm(request.POST or None, request.FILES or None)
        if form.is_valid():
            with refusals_on(form):
                run = services.receive(release=release, by=user, **form.cleaned_data)
                return redirect("own-upload", release.study.slug, release.version, run.number)
        own = release.scoring_runs.filter(source=Run.Source.UPLOAD, made_by=user)
        context |= {
            "form": form,
            "refusal": permission.refusal(user, release),
            "page": page_of(request, own.select_related("job").order_by("-number")),
            "at_once": services.MOST_WAITING,
            "burst": services.PACE.burst,
        }
    return render(request, "scoring/uploads/upload.html", context)


@visibility.release_page("leaderboard")
@require_GET
def kit(request: PublicRequest, release: Release, name: str) -> HttpResponseBase:
    if not isinstance(request.user, User):
        return redirect_to_login(request.get_full_path())
    if refusal := downloads.attempt(release=release, name=name, by=request.user):
        return refused_download(request, refusal, "leaderboard")
    return FileResponse(kits.kit(release, name).open("rb"), as_attachment=True)


@visibility.release_page("leaderboard")
def result(
    request: PublicRequest, release: Release, number: int, is_report: bool = False
) -> HttpResponseBase:
    """Show an upload's result.

    It quotes no controlled item, so it outlasts the grant.
    """
    if not isinstance(request.user, User):
        return redirect_to_login(request.get_full_path())
    own = release.scoring_runs.filter(source=Run.Source.UPLOAD, made_by=request.user)
    if is_report:
        run = get_object_or_404(own, number=number, summary__isnull=False)
        return reports.as_page(run)
    run = get_object_or_404(own.select_related("job"), number=number)
    context = {
        "section": "leaderboard",
        "release": release,
        "run": run,
        "job": run.job,
        "scores": run.scores.defer("draws"),
    }
    return render(request, "scoring/uploads/result.html", context)
