"""These pages show the bank, and confirm a bulk action on the items chosen there."""

from collections.abc import Callable
from contextlib import suppress
from html import escape
from typing import Any

from django.contrib import messages
from django.core import signing
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import mark_safe

from items import access
from items.bank import bulk_actions, pagination
from items.bank.bulk_actions import ACTIONS, Action
from items.bank.filters import BankFilter
from items.bank.tasks import NOTICE_SALT
from items.models import Item
from studies import undo
from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.models import Study
from studies.pages import PAGE_SIZE, refusals_as_messages, refusals_on

_PREVIEWED = 5


@staff_page(access.READ)
def bank(request: StaffRequest) -> HttpResponse:
    """Show one page of the items that match the search in the address."""
    form = BankFilter(request.study, request.GET)
    found, chosen = form.found(), form.cleaned_data
    context = {
        "form": form,
        "page": pagination.page_of(found, after=chosen.get("after"), before=chosen.get("before")),
        "end": pagination.END,
        "topics": _topic_options(request.study),
        "actions": [action for action in ACTIONS if action.rule.admits(request.roles)],
        "may_export": access.EXPORT.admits(request.roles),
        "may_review": access.REVIEW.admits(request.roles),
        "may_draft": access.ASK_MODELS.admits(request.roles),
        "may_import": access.WRITE.admits(request.roles),
    }
    with suppress(signing.BadSignature):
        context["notice"] = signing.loads(request.GET.get("notice", ""), salt=NOTICE_SALT)
    return render(request, "items/bank/bank.html", context)


def page_for(action: Action) -> Callable[..., HttpResponse]:
    """Return the view that confirms this bulk action and then runs it."""

    @staff_page(action.rule)
    def confirm(request: StaffRequest) -> HttpResponse:
        with refusals_as_messages(request):
            if request.method == "POST":
                form = action.form(request.study, request.POST)
                if form.is_valid():
                    with refusals_on(form):
                        outcome = action.run(
                            study=request.study, by=request.user, **form.cleaned_data
                        )
                        level = messages.WARNING if outcome.unable else messages.SUCCESS
                        undo.done(
                            request, action.report(outcome), undo=outcome.undo_url, level=level
                        )
                        return redirect(way_back(request))
                ids = list(form.cleaned_data.get("item_ids", ()))
            else:
                ids = list(
                    chosen_items(request).values_list("pk", flat=True)[
                        : bulk_actions.MOST_ITEMS + 1
                    ]
                )
                form = action.form(request.study, initial={"item_ids": " ".join(map(str, ids))})
            bulk_actions.require_few(len(ids))
            context = {"action": action, "form": form}
            context |= summary(request, request.study.items.filter(pk__in=ids))
            if "topic" in form.fields:
                context["topics"] = _topic_options(request.study)
            return render(request, "items/bank/confirm.html", context)
        return redirect(way_back(request))

    return confirm


def chosen_items(request: StaffRequest) -> QuerySet[Item]:
    """Return the ticked rows, or everything that matches the search in the address."""
    if request.GET.get("scope") == "all":
        return BankFilter(request.study, request.GET).found().items
    ticked = [pk for pk in request.GET.getlist("ticked") if pk.isdecimal() and len(pk) < 19]
    return request.study.items.filter(pk__in=ticked[:PAGE_SIZE])


def summary(request: StaffRequest, items: QuerySet[Item]) -> dict[str, Any]:
    """Return what a confirmation shows of the chosen items."""
    count = items.count()
    if not count:
        raise Refused("No item is chosen. Tick some rows, or choose everything that matches.")
    return {
        "count": count,
        "approved": items.filter(status=Item.Status.APPROVED).count(),
        "preview": items.select_related("current_revision").order_by("pk")[:_PREVIEWED],
        "unseen": max(count - _PREVIEWED, 0),
        "back": way_back(request),
    }


def way_back(request: StaffRequest) -> str:
    """Return the address of the bank's page from which the items were chosen."""
    query = request.GET.copy()
    for name in ("scope", "ticked"):
        query.pop(name, None)
    return reverse("bank", args=[request.study.slug], query=query)


def _topic_options(study: Study) -> str:
    """Return the study's topics as HTML options.

    Over 1,500 topics, a template's loop or `format_html` would take as long as the page.
    """
    names = study.topics.order_by("name").values_list("name", flat=True)
    return mark_safe("".join(f'<option value="{escape(name)}">' for name in names))
