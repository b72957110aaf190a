"""The codebook's page. It shows no text that a person wrote."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from governance.releases import visibility
from governance.releases.models import Release
from scoring import access
from scoring.codebooks import services
from scoring.codebooks.forms import BuildForm, NamesForm
from scoring.codebooks.models import Codebook
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.pages import refusals_on

SMALL = Codebook.objects.defer("book", "people")
# The session holds the earlier names, since the audit trail would keep them past the study’s end.
RENAMED = "renamed_codes"


@staff_page(access.SEE_RUNS)
def show(request: StaffRequest, version: int | None = None) -> HttpResponse:
    published = visibility.published(request.study)
    return _page(request, _release(request, version) if version else published.first())


@staff_page(access.SCORE)
@require_POST
def build(request: StaffRequest, version: int) -> HttpResponse:
    release, form = _release(request, version), BuildForm(request.POST, study=request.study)
    if form.is_valid():
        with refusals_on(form):
            return redirect(services.start(release=release, by=request.user, **form.cleaned_data))
    return _page(request, release, building=form)


@staff_page(access.SCORE)
@require_POST
def rename(request: StaffRequest, version: int) -> HttpResponse:
    release = _release(request, version)
    codebook = get_object_or_404(SMALL, release=release)
    form = NamesForm(request.POST, codebook=codebook)
    if form.is_valid():
        with refusals_on(form):
            key = form.cleaned_data["key"]
            services.rename(release=release, key=key, names=form.names(), by=request.user)
            before = [code["name"] for code in codebook.codes]
            if before != form.names():
                request.session[RENAMED] = {"key": str(key), "old": before, "new": form.names()}
            address = reverse("codebook-undo", args=[request.study.slug, version])
            said = "The names are saved. Runs’ reports follow in a moment."
            undo.done(request, said, undo=address)
            return redirect(codebook)
    return _page(request, release, naming=form)


@staff_page(access.SCORE)
@require_POST
def undo_renaming(request: StaffRequest, version: int) -> HttpResponse:
    release = _release(request, version)
    codebook = get_object_or_404(SMALL, release=release)
    with undo.reported(request, "The codes have their earlier names."):
        if not (last := request.session.pop(RENAMED, None)):
            raise Refused("You have no change of names to undo.")
        services.rename(
            release=release, key=last["key"], names=last["old"], seen=last["new"], by=request.user
        )
    return redirect(codebook)


def _release(request: StaffRequest, version: int) -> Release:
    return get_object_or_404(visibility.published(request.study), version=version)


def _page(
    request: StaffRequest,
    release: Release | None,
    building: BuildForm | None = None,
    naming: NamesForm | None = None,
) -> HttpResponse:
    codebook = SMALL.filter(release=release).first() if release else None
    context = {
        "release": release,
        "versions": visibility.published(request.study).values_list("version", flat=True),
        "codebook": codebook,
        "building": building or BuildForm(study=request.study),
        "naming": naming or (codebook and NamesForm(codebook=codebook)),
        "largest": codebook and max(code["share"] for code in codebook.codes),
        "may_score": access.SCORE.admits(request.roles),
    }
    return render(request, "scoring/codebooks/codebook.html", context)
