"""The staff's pages: the covenant in force, the access policy, and writing a new version."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from governance import access, notices
from governance.covenant import policy, publishing
from governance.covenant.comparing import differences
from governance.covenant.forms import PolicyForm, VersionForm
from governance.covenant.models import Covenant, Policy
from governance.covenant.terms import Terms
from studies.access import StaffRequest, staff_page
from studies.pages import refusals_on
from surveys.setup.stale_forms import Stale


@staff_page(access.OVERSEE)
def overview(request: StaffRequest) -> HttpResponse:
    return _overview(request, None)


@staff_page(access.GOVERN)
@require_POST
def set_policy(request: StaffRequest) -> HttpResponse:
    form = PolicyForm(request.POST)
    if not form.is_valid():
        return _overview(request, form)
    policy.set_policy(study=request.study, by=request.user, **form.cleaned_data)
    messages.success(request, "Saved the access policy.")
    return redirect("covenant", request.study.slug)


@staff_page(access.GOVERN)
def write(request: StaffRequest) -> HttpResponse:
    """The form, then the review, which carries the form's fields on to be published."""
    latest = publishing.in_force(request.study)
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
        covenant = publishing.publish(
            study=request.study, terms=terms, changes=changes, seen=seen, by=request.user
        )
        messages.success(request, f"Version {covenant.version} is published and in force.")
        return redirect("covenant", request.study.slug)
    publishing.check(terms=terms, changes=changes, seen=seen, latest=latest)
    context: dict[str, Any] = {"form": form, "terms": terms, "changes": changes, "latest": latest}
    if latest:
        context["differences"] = differences(Terms.of(latest), terms)
        context["signatures"] = publishing.signatures_on(latest)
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
