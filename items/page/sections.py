"""Gather what the item's page shows beyond the card that it shares with the review screen."""

from typing import Any

from django.utils.html import format_html_join

from items import access
from items.models import Item
from items.page.standing import standing_of
from items.page.timeline import timeline
from items.review import lead_actions
from items.review.forms import MAX_COMMENT_LENGTH
from studies.access import StaffRequest


def sections(request: StaffRequest, item: Item) -> dict[str, Any]:
    standing, entries = standing_of(request, item), timeline(request, item)
    own = [entry for entry in entries if entry.undo_url and entry.by == request.user]
    context: dict[str, Any] = {
        "standing": standing,
        "timeline": entries,
        "undoable": own[-1] if own else None,
        "longest_reason": MAX_COMMENT_LENGTH,
    }
    if "settle" in standing.mine:
        context["sides"] = item.revision.reviews.select_related("editor").order_by("pk")
        context["bar_to_approving"] = lead_actions.bar_to_approving(
            item, request.user, request.roles
        )
    if "assign" in standing.mine:
        editors = access.editors_of(request.study)
        context["editors"] = [each for each in editors if lead_actions.can_take(item, each)]
    if "move" in standing.mine:
        topics = request.study.topics.exclude(pk=item.topic_id or 0).order_by("name")
        options = topics.values_list("pk", "name")
        context["topics"] = format_html_join("", '<option value="{}">{}</option>', options)
    return context
