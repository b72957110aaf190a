"""Show an administrator the last backup, and the folders that restores have set aside."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from studies.access import AccountRequest, administrator_page
from studies.models import Study
from studies.pages import refusals_as_messages

# A nightly backup that was missed once, with room for a slow one.
OVERDUE_AFTER = timedelta(hours=36)


def state() -> dict[str, Any]:
    """Return what the page and the notice show. A site with only a demo needs no backup."""
    from civiq.backups import backup, replaced  # The survey's process needs neither.

    made_at = backup.last_made()
    is_recent = made_at is not None and abs(timezone.now() - made_at) < OVERDUE_AFTER
    return {
        "made_at": made_at,
        "is_overdue": not is_recent and Study.objects.filter(is_demo=False).exists(),
        "folders": replaced.folders(),
    }


@administrator_page
def overview(request: AccountRequest) -> HttpResponse:
    """Show the backups page, or delete a replaced folder."""
    from civiq.backups import replaced

    if request.method != "POST":
        return render(request, "civiq/backups.html", state() | {"home": settings.CIVIQ_HOME})
    name = request.POST.get("name", "")
    if "confirm" not in request.POST:
        messages.error(request, "Nothing was deleted. Tick the box first.")
    else:
        with refusals_as_messages(request):
            replaced.delete(name=name, by=request.user)
            messages.success(request, "The folder is deleted.")
    return redirect("backups")
