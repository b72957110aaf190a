"""Show the staff who holds the data, and what they did with it."""

from django.contrib import messages
from django.db.models import Count, F, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from governance import access
from governance.grants import permission, services
from governance.grants.forms import RevokeForm
from governance.grants.models import Download
from governance.register import misuse
from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_on


@staff_page(access.OVERSEE)
def grants(request: StaffRequest) -> HttpResponse:
    rows = (
        request.study.grants.select_related("study", "submission__signature")
        .prefetch_related("releases")
        .annotate(incidents=Count("reports", filter=Q(reports__incidents__gt="")))
        .order_by(F("report_due_on").asc(nulls_last=True), "-pk")
    )
    page = page_of(request, rows)
    context = {"page": page, "grants": permission.with_holds(page)}
    return render(request, "governance/grants/list.html", context)


@staff_page(access.OVERSEE)
def grant(request: StaffRequest, grant_id: int) -> HttpResponse:
    found = get_object_or_404(request.study.grants, pk=grant_id)
    form = RevokeForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            services.revoke(grant=found, by=request.user, **form.cleaned_data)
            messages.success(request, "The grant is revoked, and its holder is told by mail.")
            return redirect(found)
    downloads = found.holder.downloads.filter(release__study=request.study)
    may_govern = access.GOVERN.admits(request.roles)
    accusations = misuse.visible(request.study, request.user).filter(grant=found)
    others = permission.running(request.study).filter(holder=found.holder)
    context = {
        "grant": found,
        "others": others.exclude(pk=found.pk).select_related("study").order_by("pk"),
        "hold": permission.holds([found])[found.pk],
        "reports": found.reports.order_by("-pk"),
        "applications": found.applications.exclude(latest=None).order_by("pk"),
        "accusations": accusations.order_by("pk") if may_govern else [],
        "page": page_of(request, downloads.select_related("release", "token").order_by("-pk")),
        "may_govern": may_govern,
        "form": form,
    }
    return render(request, "governance/grants/grant.html", context)


@staff_page(access.OVERSEE)
def download_log(request: StaffRequest) -> HttpResponse:
    rows = Download.objects.filter(release__study=request.study).order_by("-pk")
    page = page_of(request, rows.select_related("user", "release", "token"))
    return render(request, "governance/grants/log.html", {"page": page})
