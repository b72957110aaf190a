"""Bulk actions change many items at once.

None approves an item. Each can be repeated, and is undone as one by `items.page.batches`.
"""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import TypeVar

from django.db import transaction

from items import access
from items.bank import moves
from items.bank.forms import AssignForm, BulkForm, MoveForm, RejectForm
from items.models import Item
from items.page.models import Batch
from items.review import lead_actions
from items.review.models import Step
from items.topics.names import topics_named
from studies import audit
from studies.access import Rule
from studies.errors import Refused
from studies.models import Study, User
from tabular.messages import listed
from tabular.plurals import counted

MOST_ITEMS = 1_000
# SQLite has one writer at a time, and a respondent's save that waits tries every tenth of a second.
_PER_TRANSACTION = 250
_PAUSE_SECONDS = 0.12

Row = TypeVar("Row")


@dataclass(frozen=True)
class Outcome:
    """An outcome counts the items that changed, were already as asked, and could not change."""

    changed: int
    already: int
    unable: int = 0
    undo_url: str = field(default="", compare=False)


@transaction.atomic
def move(*, study: Study, item_ids: Collection[int], topic: str, by: User) -> Outcome:
    """Move items to the topic of this name, which is made if the study lacks it."""
    access.CURATE.require(by, study)
    require_few(len(item_ids))
    items = _locked(study, item_ids)
    if not items:
        return Outcome(0, 0)
    target = topics_named(study, [topic])[topic]
    moving = [item for item in items if item.topic_id != target.pk]
    if not moving:
        return Outcome(0, len(items))
    batch = study.batches.create(action=Batch.Action.MOVE, by=by)
    moves.refile({item.pk: target for item in moving}, by=by, batch=batch)
    audit.record("items.moved", listed(map(str, moving)), study=study, by=by, to=target.name)
    return Outcome(len(moving), len(items) - len(moving), undo_url=batch.undo_url)


def assign(*, study: Study, item_ids: Collection[int], to: User | None, by: User) -> Outcome:
    """Put items in one editor's queue or, with nobody, release them to everyone's."""
    access.OVERSEE.require(by, study)
    return _each(
        Batch(study=study, action=Batch.Action.ASSIGN, by=by),
        item_ids,
        is_so=lambda item: item.assignee_id == (to and to.pk) and item.status in Item.IN_REVIEW,
        change=partial(lead_actions.assign_locked, to=to, by=by),
    )


def reject(*, study: Study, item_ids: Collection[int], reason: str, by: User) -> Outcome:
    """Reject items at any stage, and record the reason in each one's history."""
    access.OVERSEE.require(by, study)
    return _each(
        Batch(study=study, action=Batch.Action.REJECT, by=by),
        item_ids,
        is_so=lambda item: item.status == Item.Status.REJECTED,
        change=partial(lead_actions.retire_locked, reason=reason, by=by),
    )


def reopen(*, study: Study, item_ids: Collection[int], by: User) -> Outcome:
    """Return rejected items to the first round."""
    access.OVERSEE.require(by, study)
    return _each(
        Batch(study=study, action=Batch.Action.REOPEN, by=by),
        item_ids,
        is_so=lambda item: item.status in Item.IN_REVIEW,
        change=partial(lead_actions.reopen_locked, by=by),
    )


def require_few(count: int) -> None:
    """Refuse an action on more items than one may change."""
    if count > MOST_ITEMS:
        raise Refused(
            f"One action changes at most {MOST_ITEMS:,} items, and more are chosen. Narrow the"
            " search, for example to one category or topic."
        )


def _locked(study: Study, item_ids: Collection[int]) -> list[Item]:
    found = study.items.select_for_update().filter(pk__in=item_ids).order_by(*Item.LOCKING_ORDER)
    return sorted(found, key=attrgetter("pk"))


def in_turns(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Yield a few rows at a time, with a pause between turns in which respondents can save."""
    for start in range(0, len(rows), _PER_TRANSACTION):
        time.sleep(_PAUSE_SECONDS if start else 0)
        yield rows[start : start + _PER_TRANSACTION]


def _each(
    batch: Batch,
    item_ids: Collection[int],
    *,
    is_so: Callable[[Item], bool],
    change: Callable[[list[Item]], list[Step]],
) -> Outcome:
    """Change items a few at a time. Cut short, the action is finished by sending it again.

    The batch is stored with the first change, so an action that changes nothing leaves none.
    """
    require_few(len(item_ids))
    changed = already = unable = 0
    for ids in in_turns(sorted(item_ids)):
        with transaction.atomic():
            items = lead_actions.locked(batch.study, batch.by, pk__in=ids)
            others = [item for item in items if not is_so(item)]
            if taken := change(others):
                batch.save()
                batch.steps.add(*taken)
        changed, unable = changed + len(taken), unable + len(others) - len(taken)
        already += len(items) - len(others)
    return Outcome(changed, already, unable, batch.undo_url if changed else "")


@dataclass(frozen=True)
class Action:
    """An action joins a bulk change to its rule, its form and the words that describe it."""

    name: str
    rule: Rule
    form: type[BulkForm]
    run: Callable[..., Outcome]
    done: str
    effect: str
    already: str
    unable: str = ""

    @property
    def url_name(self) -> str:
        return f"items-{self.name}"

    def report(self, outcome: Outcome) -> str:
        """Return the message that tells the user what the action did."""
        said = f"{self.done} {counted(outcome.changed, 'item')}."
        if outcome.already:
            said += f" {self.already}: {outcome.already:,}."
        if outcome.unable:
            said += f" Could not change {outcome.unable:,}: {self.unable}."
        return said


ACTIONS = (
    Action(
        "move",
        access.CURATE,
        MoveForm,
        move,
        done="Moved",
        effect="The items keep their wording and approvals, and count towards the new topic’s"
        " quota.",
        already="Already in that topic",
    ),
    Action(
        "assign",
        access.OVERSEE,
        AssignForm,
        assign,
        done="Changed who reviews",
        effect="Assigned items come first in that editor’s queue, and in nobody else’s. An item"
        " that its topic’s quota holds back stays held.",
        already="Already as asked",
        unable="only items in review can be assigned, never to the editor who approved them, and"
        " only to a subject expert where they need one",
    ),
    Action(
        "reject",
        access.OVERSEE,
        RejectForm,
        reject,
        done="Rejected",
        effect="The items lose their approvals and leave the queue and the survey. Answers to them"
        " are kept, and no longer counted. Undo restores their approvals; a reopened item"
        " needs both rounds again.",
        already="Already rejected",
    ),
    Action(
        "reopen",
        access.OVERSEE,
        BulkForm,
        reopen,
        done="Reopened",
        effect="Rejected items go back to the first round, as drafts. Others stay as they are.",
        already="Already in review",
        unable="only rejected items can be reopened",
    ),
)
