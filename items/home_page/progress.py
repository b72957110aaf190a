"""Say how far the sources, drafts and review have come: their stages, steps and cards."""

from collections import Counter
from typing import Any

from django.db.models import Count

from items import access
from items.models import Item
from items.topics import coverage
from studies import waiting
from studies.access import StaffRequest
from studies.home import cards, stages, steps
from studies.home.stages import Standing, State
from tabular.plurals import counted

Status = Item.Status


@waiting.once_a_request
def by_status(request: StaffRequest) -> Counter[str]:
    return Counter(dict(request.study.items.values_list("status").annotate(Count("pk"))))


@waiting.once_a_request
def has_items(request: StaffRequest) -> bool:
    return request.study.items.exists()


def has_approved_items(request: StaffRequest) -> bool:
    return request.study.items.filter(status=Status.APPROVED).exists()


@stages.add(
    "Sources",
    "Editors list the topics that matter to the community, and gather articles about them.",
    order=10,
    doors={"sources": "See the sources"},
    pages=(
        "sources",
        "topics",
        "topic-coverage",
        "topic-suggestions",
        "source-arrivals",
        "outlets",
        "articles",
    ),
    figures_for=access.READ,
)
def sources_stage(request: StaffRequest) -> Standing:
    sources, topics = request.study.sources.count(), request.study.topics.count()
    if has_items(request):
        state = State.DONE if sources else State.SKIPPED
    else:
        state = State.UNDER_WAY if sources or topics else State.AHEAD
    return Standing(state, sources, "source", counted(topics, "topic") if topics else "")


@stages.add(
    "Drafts",
    "A model drafts items from the sources, or editors write or import their own.",
    order=20,
    doors={
        "bank": "See the items",
        "draft": "Draft with a model",
        "item-write": "Write an item",
        "items-import": "Import a table",
    },
    pages=("bank", "draft", "drafting-run", "item-write", "items-import"),
    figures_for=access.READ,
)
def drafts_stage(request: StaffRequest) -> Standing:
    total = by_status(request).total()
    return Standing(State.DONE if total else State.AHEAD, total, "item")


@stages.add(
    "Review",
    "Two editors approve each item’s final wording. Only then can it be asked.",
    order=30,
    doors={"review": "Review the drafts", "review-progress": "Follow the review"},
    pages=("review", "review-progress", "disputes"),
    figures_for=access.READ,
)
def review_stage(request: StaffRequest) -> Standing:
    counts = by_status(request)
    # An item whose topic has met its quota is in nobody's queue, so the review can end without it.
    undecided = (*Item.IN_REVIEW, Status.DISPUTED)
    left = request.study.items.filter(status__in=undecided, is_held=False).count()
    if left and waiting.until_closed(request.study):
        state = State.UNDER_WAY
    else:
        state = State.DONE if counts[Status.APPROVED] else State.AHEAD
    note = f"{left:,} left to decide" if left else ""
    return Standing(state, counts[Status.APPROVED], "approved item", note)


steps.add(
    "List the topics to ask about",
    why="Topics are the keywords and themes that matter to the community. If you already have "
    "items, import them instead.",
    tab="topics",
    by=access.CURATE,
    order=24,
    done=lambda request: has_items(request) or request.study.topics.exists(),
)
steps.add(
    "Add sources for the topics",
    why="A model drafts items from articles and reports. Items that you write or import need none.",
    tab="sources",
    by=access.CURATE,
    order=25,
    done=lambda request: has_items(request) or request.study.sources.exists(),
)
DRAFTED = steps.add(
    "Draft, write or import the first items",
    why="An item is one question or statement. Each starts as a draft, and goes to review.",
    tab="bank",
    by=access.WRITE,
    order=26,
    done=has_items,
)
APPROVED = steps.add(
    "Approve items, each by two people",
    tab="review",
    by=access.REVIEW,
    order=27,
    done=has_approved_items,
    after=(DRAFTED,),
    is_a_duty=False,
)


@cards.add("items/home/items.html", rule=access.READ, order=40)
def items_card(request: StaffRequest) -> dict[str, Any]:
    counts = by_status(request)
    return {"counts": {status: counts[status] for status in Status if counts[status]}}


@cards.add("items/home/topics.html", rule=access.CURATE, order=45)
def topics_card(request: StaffRequest) -> dict[str, Any]:
    gaps = coverage.gaps(request.study) if waiting.until_closed(request.study) else []
    return {"gaps": [(gap, count) for gap in gaps if (count := gap.rows.count())]}
