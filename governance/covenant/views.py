"""Serve the public covenant, and the staff's pages for the policy and a new version."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from governance import access, notices
from governance.covenant import services
from governance.covenant.differences import differences
from governance.covenant.forms import PolicyForm, VersionForm
from governance.covenant.models import Covenant, Policy
from governance.covenant.terms import Terms
from governance.public import PublicRequest, public_page
from studies.access import StaffRequest, staff_page
from studies.pages import refusals_on
from studies.site_address import site_of
from surveys.setup.stale_forms import Stale


@public_page
def show(request: PublicRequest, version: int | None = None) -> HttpResponse:
    versions = {each.version: each for each in request.benchmark.covenants.order_by("-version")}
    latest = versions[max(versions)]
    shown = latest if version is None else versions.get(version)
    if shown is None:
        raise Http404
    before = versions.get(shown.version - 1)
    context = {
        "section": "covenant",
        "shown": shown,
        "latest": latest,
        "versions": versions.values(),
        "differences": differences(Terms.of(before), Terms.of(shown)) if before else None,
        "address": site_of(request) + shown.get_absolute_url(),
        "policy": Policy.of(request.benchmark),
    }
    return render(request, "governance/covenant/public.html", context)


@public_page
def download(request: PublicRequest, version: int) -> HttpResponse:
    covenant = get_object_or_404(request.benchmark.covenants, version=version)
    return HttpResponse(
        covenant.as_text(),
        content_type="text/plain; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, covenant.file_name)},
    )


@staff_page(access.OVERSEE)
def overview(request: StaffRequest) -> HttpResponse:
    return _overview(request, None)


@staff_page(access.GOVERN)
@require_POST
def set_policy(request: StaffRequest) -> HttpResponse:
    form = PolicyForm(request.POST)
    if not form.is_valid():
        return _overview(request, form)
    services.set_policy(study=request.study, by=request.user, **form.cleaned_data)
    messages.success(request, "Saved the access policy.")
    return redirect("covenant", request.study.slug)


@staff_page(access.GOVERN)
def write(request: StaffRequest) -> HttpResponse:
    """Show the form for a new version, then a review that carries its fields on to be published."""
    latest = services.in_force(request.study)
    start = Terms.of(latest) if latest else Terms.draft(request.study)
    form = VersionForm(request.POST or None, start=start, seen=latest.version if latest else 0)
    if form.is_valid() and "edit" not in request.POST:
        with refusals_on(form):
            try:
                return _go_on(request, form, latest)
            except Stale as stale:
                form.has_seen(int(stale.seen))
                raise
    return render(request, "governance/covenant/write.html", {"form": form, "latest": latest})


def _go_on(request: StaffRequest, form: VersionForm, latest: Covenant | None) -> HttpResponse:
    terms, seen = form.terms(), form.cleaned_data["seen"]
    changes = form.cleaned_data.get("changes", "")
    if "publish" in request.POST:
        covenant = services.publish(
            study=request.study, terms=terms, changes=changes, seen=seen, by=request.user
        )
        messages.success(request, f"Version {covenant.version} is published and in force.")
        return redirect("covenant", request.study.slug)
    services.check(terms=terms, changes=changes, seen=seen, latest=latest)
    context: dict[str, Any] = {"form": form, "terms": terms, "changes": changes, "latest": latest}
    if latest:
        context["differences"] = differences(Terms.of(latest), terms)
        context["signatures"] = services.signatures_on(latest)
    return render(request, "governance/covenant/review.html", context)


def _overview(request: StaffRequest, form: PolicyForm | None) -> HttpResponse:
    rules = Policy.of(request.study)
    context = {
        "versions": list(
            request.study.covenants.select_related("published_by").order_by("-version")
        ),
        "policy": rules,
        "form": form or PolicyForm(initial=vars(rules)),
        "voters": notices.governors(request.study).count(),
        "may_govern": access.GOVERN.admits(request.roles),
    }
    return render(request, "governance/covenant/overview.html", context)
