"""Serve the pages where a lead settles disputes, and frees items that wait for one editor."""

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from items import access
from items.models import Item
from items.review import lead_actions, stranded
from items.review.forms import MAX_COMMENT_LENGTH, SettleForm
from items.review.views import offer_undo, revision_or_404
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.pages import page_of, refusals_as_messages


@staff_page(access.OVERSEE)
def disputes(request: StaffRequest) -> HttpResponse:
    found = request.study.items.filter(status=Item.Status.DISPUTED).order_by("pk")
    shown = found.select_related("current_revision", "topic", "first_editor")
    page = page_of(request, shown.prefetch_related("current_revision__reviews__editor"))
    assigned = request.study.items.filter(lane=Item.Lane.ASSIGNEE, is_held=False)
    short = stranded.short_of_staff(request.study)
    context = {
        "page": page,
        "disputes": [
            (item, lead_actions.bar_to_approving(item, request.user, request.roles))
            for item in page
        ],
        "assigned": assigned.values("assignee", "assignee__username").annotate(count=Count("pk")),
        "short": {
            "expert" if lane == Item.Lane.EXPERT else "editor": count
            for lane, count in short.values_list("lane").annotate(Count("pk"))
        },
        "longest_comment": MAX_COMMENT_LENGTH,
    }
    return render(request, "items/review/disputes.html", context)


@staff_page(access.OVERSEE)
@require_POST
def settle(request: StaffRequest, item_id: int, number: int) -> HttpResponse:
    revision, form = revision_or_404(request, item_id, number), SettleForm(request.POST)
    with refusals_as_messages(request):
        if not form.is_valid():
            raise Refused("Choose a decision, and tell the editors why.")
        item = lead_actions.settle(revision=revision, by=request.user, **form.cleaned_data)
        offer_undo(request, item)
    return redirect("disputes", request.study.slug)


@staff_page(access.OVERSEE)
@require_POST
def release(request: StaffRequest, user_id: int) -> HttpResponse:
    """Put the items that wait for one editor in everyone's queue."""
    batch = lead_actions.release(study=request.study, editor_id=user_id, by=request.user)
    undo.done(request, "Any editor can now take those items.", undo=batch.undo_url if batch else "")
    return redirect("disputes", request.study.slug)
