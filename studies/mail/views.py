"""What became of the mail. These pages never show a body, which may hold a sign-in link."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render

from studies.access import StaffRequest, outside_studies, staff_page
from studies.mail import folder, outbox
from studies.models import Mail, Role, Study, User
from studies.pages import page_of
from tabular.plurals import counted

WRITTEN_TO = (Role.GOVERNANCE, Role.RESEARCHER)


@staff_page(outbox.MIND_MAIL)
def study_mail(request: StaffRequest) -> HttpResponse:
    staff = User.objects.filter(
        memberships__study=request.study, memberships__role__in=WRITTEN_TO
    ).distinct()
    return _outbox(request, request.study, unreached=staff.filter(email="").order_by("username"))


@outside_studies
@login_required
def site_mail(request: StaffRequest) -> HttpResponse:
    return _outbox(request, None)


def _outbox(request: StaffRequest, study: Study | None, **more: Any) -> HttpResponse:
    found = outbox.mail_of(study, request.user)
    if request.method == "POST":
        chosen = request.POST.get("mail", "")
        only = int(chosen) if chosen.isdecimal() else None
        count = outbox.retry(study=study, only=only, by=request.user)
        messages.success(request, f"Queued {counted(count, 'mail')} again.")
        return redirect(request.path)
    counts = dict(found.values_list("status").annotate(Count("pk")))
    shown = request.GET.get("status", "")
    if shown in Mail.Status.values:
        found = found.filter(status=shown)
    context = {
        "page": page_of(request, found.defer("body").order_by("-pk")),
        "statuses": [(*choice, counts.get(choice[0], 0)) for choice in Mail.Status.choices],
        "shown": shown,
        "counts": counts,
        "in_folder": folder.folder_in_use() is not None,
        "sender": settings.DEFAULT_FROM_EMAIL,
        "kept_days": outbox.KEPT.days,
    }
    return render(request, "studies/mail.html", context | more)
