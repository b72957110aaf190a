"""Gather all that the review screen shows of one item."""

from dataclasses import dataclass, field
from typing import Any

from django.template.loader import render_to_string

from items import access, passages
from items.editor.forms import WordingForm
from items.hints.checks import hints
from items.models import Item
from items.page.sections import sections
from items.review import next_editor
from items.review.aids import aids_for
from items.review.changes import changes
from items.review.decisions import bar_to_rewording
from items.review.fitness import why_unfit
from items.review.forms import NotesForm
from items.review.history import history
from items.review.key_change import key_changes
from studies.access import StaffRequest


@dataclass(frozen=True)
class Unsaved:
    """Hold what an editor typed and did not get to save, and why."""

    wording: dict[str, Any] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)
    refusal: str = ""


NOTHING_UNSAVED = Unsaved()


def card(
    request: StaffRequest, item_id: int, *, in_queue: bool, unsaved: Unsaved = NOTHING_UNSAVED
) -> str:
    """Render one item's card for the review screen, or for its own page."""
    related = ("current_revision", "topic", "source", "twin__current_revision", "assignee")
    item = request.study.items.select_related(*related, "first_editor").get(pk=item_id)
    wording, chapters = item.revision.wording, history(item)
    may_write = access.WRITE.admits(request.roles)
    obstacle = next_editor.obstacle(item=item, editor=request.user, roles=request.roles)
    is_confirming = item.status == Item.Status.CONFIRMING and not obstacle
    context = {
        "item": item,
        "revision": item.revision,
        "in_queue": in_queue,
        "unsaved": unsaved,
        "chapters": chapters,
        "since_draft": changes(chapters[0].revision.wording, wording),
        # The notice above the item then shows the same comparison.
        "confirms_only_change": is_confirming and len(chapters) == 2,
        "key_changes": key_changes(item, [chapter.revision for chapter in chapters]),
        "unfit": why_unfit(item),
        "bar_to_rewording": bar_to_rewording(item, request.roles),
        "checks": item.rewordings.exclude(status=Item.Status.REJECTED).order_by("pk"),
        "excerpt": item.source and passages.excerpt(wording.passage, item.source.text),
        "hints": hints(item.rules, wording, language=request.study.language),
        "aids": aids_for(request, item),
        "obstacle": obstacle,
        "lacks_expert": next_editor.lacks_expert(item),
        "may_write": may_write,
        "may_review": access.REVIEW.admits(request.roles),
        "may_oversee": access.OVERSEE.admits(request.roles),
        "wording_form": WordingForm(None, kind=item.rules, before=wording, initial=unsaved.wording),
        "notes_form": NotesForm(None, kind=item.rules, initial=unsaved.notes),
    }
    if not in_queue:
        context |= sections(request, item)
    return render_to_string("items/review/card.html", context, request)
