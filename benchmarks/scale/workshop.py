"""A bank of random words after its review, with its topics, sources and audit trail."""

import random
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from benchmarks.survey.study import WORDS, question
from items.models import Item, Revision
from items.new_items import NewItem, add_items
from items.review.models import Review
from items.sources.models import Source
from items.topics.pool import NewTopic, add_topics
from items.wording import Wording
from studies.models import AuditEntry, Role, Study, User
from surveys.assignment.models import Tally

EDITORS, DAYS, ITEMS_PER_TOPIC, ITEMS_PER_SOURCE = 20, 28, 66, 10
ATTENTION_CHECKS, PAIRS = 4, 40
# Besides the approved items, as a share of them.
REJECTED = WAITING = 0.15
PROVENANCE = "Simulated: random words"


@transaction.atomic
def fill(study: Study, approved: int) -> None:
    """Each item has two reviews, all in the last four weeks, which is the dearest case."""
    rng = random.Random(1)
    editors = User.objects.bulk_create(User(username=f"editor-{n}") for n in range(EDITORS))
    for editor in editors:
        study.memberships.create(user=editor, role=Role.EDITOR)
    rejected, waiting = int(approved * REJECTED), int(approved * WAITING)
    items = add_items(study=study, new=_drafts(study, approved + rejected + waiting, rng), by=None)
    values = [item for item in items[:approved] if item.kind == "value"]
    checks = [
        NewItem(kind, _wording(-number, kind), twin=twin, provenance=PROVENANCE)
        for number, twin in enumerate([None] * ATTENTION_CHECKS + values[:PAIRS], start=1)
        for kind in ["consistency" if twin else "attention"]
    ]
    fielded = items[:approved] + add_items(study=study, new=checks, by=None)
    long_ago = timezone.now() - timedelta(DAYS + 1)
    Revision.objects.filter(item__gte=items[0].pk).update(created_at=long_ago)
    _review(study, fielded, items[approved : approved + rejected], editors, rng)
    Tally.objects.bulk_create(
        Tally(revision=item.revision, item=item, study=study, kind=item.kind, is_live=True)
        for item in fielded
    )


def _wording(number: int, kind: str) -> Wording:
    said = question(abs(number), kind)
    key = number % 4 + 1 if kind in ("knowledge", "attention") else None
    return Wording(said["text"], tuple(said["options"]), key)


def _drafts(study: Study, count: int, rng: random.Random) -> list[NewItem]:
    names = [f"Topic {n}" for n in range(count // ITEMS_PER_TOPIC + 1)]
    add_topics(study=study, topics=[NewTopic(name, "timely", quota=60) for name in names], by=None)
    topics = list(study.topics.filter(name__in=names))
    sources = Source.objects.bulk_create(
        Source(study=study, title=f"Source {n}", digest=str(n), text=" ".join(WORDS))
        for n in range(count // ITEMS_PER_SOURCE + 1)
    )
    return [
        NewItem(
            kind,
            _wording(number, kind),
            code=str(number),
            topic=rng.choice(topics),
            source=rng.choice(sources),
            provenance=PROVENANCE,
            model=rng.choice(["small", "large"]),
        )
        for number in range(count)
        for kind in ["knowledge" if number % 2 else "value"]
    ]


def _review(
    study: Study, approved: list[Item], rejected: list[Item], staff: list[User], rng: random.Random
) -> None:
    reviews = []
    for items, decision in ((approved, "approve"), (rejected, "reject")):
        for turn, pair in enumerate(zip(staff, [*staff[1:], staff[0]], strict=True)):
            theirs = items[turn :: len(staff)]
            rows = Item.objects.filter(pk__in=[item.pk for item in theirs])
            outcome = {"status": Item.Status.REJECTED}
            if decision == "approve":
                outcome = {"status": "approved", "approved_revision": F("current_revision")}
                outcome |= {"first_editor": pair[0], "second_editor": pair[1]}
            rows.update(lane=Item.Lane.NOBODY, **outcome)
            reviews += [
                Review(
                    revision=item.revision,
                    editor=editor,
                    as_expert=False,
                    round=round_,
                    decision=decision,
                    faults=rng.sample(["Current", "Direct", "Closed"], rng.choice([0, 0, 1, 2])),
                    seconds=int(rng.lognormvariate(3, 1)),
                )
                for item in theirs
                for round_, editor in enumerate(pair, start=1)
            ]
    rng.shuffle(reviews)
    keys = [review.pk for review in Review.objects.bulk_create(reviews)]
    for day in range(DAYS):
        rest = Review.objects.filter(pk__gte=keys[len(keys) * day // DAYS])
        rest.update(created_at=timezone.now() - timedelta(DAYS - 1 - day))
    AuditEntry.objects.bulk_create(
        AuditEntry(
            study=study,
            actor=review.editor,
            who=review.editor.username,
            action="item.approved" if review.decision == "approve" else "item.rejected",
            subject=review.revision.item.code,
            detail={"round": review.round},
        )
        for review in reviews
    )
