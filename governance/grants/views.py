"""Serve a person's own account page, grants, usage reports and downloads."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET

from governance.accounts.views import account_page
from governance.grants import downloads, permission, services
from governance.grants.forms import UsageForm
from governance.public import PublicRequest, public_page
from governance.releases import visibility
from governance.releases.models import CONTROLLED, Release
from studies.access import AccountRequest
from studies.models import Study, User
from studies.pages import page_of, refusals_on


@account_page
def account(request: AccountRequest) -> HttpResponse:
    user = request.user
    grants = user.grants.select_related("study", "submission").prefetch_related("releases")
    attempts = user.downloads.select_related("release__study", "token").order_by("-pk")
    offering = Study.objects.filter(releases__status=Release.Status.PUBLISHED).distinct()
    with_files = user.grants.filter(releases__status=Release.Status.PUBLISHED)
    context = {
        "grants": [
            (grant, hold or downloads.lacks_second_factor(grant.study, user))
            for grant, hold in permission.with_holds(grants.order_by("-pk"))
        ],
        "with_files": set(with_files.values_list("pk", flat=True)),
        "applications": user.applications.select_related("study", "latest").order_by("-pk"),
        "signatures": user.signatures.select_related("covenant__study").order_by("-pk"),
        "page": page_of(request, attempts),
        "benchmarks": offering.order_by("name"),
        "is_staff": user.memberships.exists(),
    }
    return render(request, "governance/grants/account.html", context)


@account_page
def own_grant(request: AccountRequest, grant_id: int) -> HttpResponse:
    grant = get_object_or_404(request.user.grants, pk=grant_id)
    releases = list(grant.releases.order_by("-version"))
    files = {release: [(name, release.files[name]) for name in CONTROLLED] for release in releases}
    published = visibility.published(grant.study)
    context: dict[str, Any] = {
        "grant": grant,
        "hold": permission.holds([grant])[grant.pk]
        or downloads.lacks_second_factor(grant.study, request.user),
        "files": files,
        "newer": published.exclude(grants=grant).first(),
        "reports": grant.reports.order_by("-pk"),
    }
    if usable := [release for release in releases if release.is_published]:
        place = [grant.study.slug, usable[0].version, "dataset.jsonl"]
        path = reverse("api-file", settings.CIVIQ_API_URLCONF, place)
        context["api_url"] = request.build_absolute_uri(path)
    return render(request, "governance/grants/own.html", context)


@account_page
def usage_report(request: AccountRequest, grant_id: int) -> HttpResponse:
    grant = get_object_or_404(request.user.grants, pk=grant_id)
    form = UsageForm(request.POST or None)
    if form.is_valid():
        del form.cleaned_data["confirms"]
        with refusals_on(form):
            services.report(grant=grant, by=request.user, **form.cleaned_data)
            messages.success(request, "Thank you. Your report is with the governance staff.")
            return redirect(grant.own_url)
    return render(request, "governance/grants/report.html", {"grant": grant, "form": form})


@public_page
@require_GET
def download(request: PublicRequest, version: int, name: str) -> HttpResponseBase:
    release = downloads.issued_release(request.benchmark.slug, version, name)
    if release is None:
        raise Http404
    if not isinstance(request.user, User):
        return redirect_to_login(request.get_full_path())
    if refusal := downloads.attempt(release=release, name=name, by=request.user):
        return refused_download(request, refusal, "releases")
    return downloads.file_of(release, name)


def refused_download(
    request: PublicRequest, refusal: permission.Refusal, section: str
) -> HttpResponse:
    """Render the page that says why a download was refused."""
    context, status = {"section": section, "refusal": refusal}, downloads.status_of(refusal)
    return render(request, "governance/grants/refused.html", context, status=status)
