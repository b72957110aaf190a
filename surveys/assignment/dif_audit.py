"""Choose the items with a key that get enough answers to be tested for DIF.

The choice is a seeded draw, spread over topics, which staff can change item by item. Until the
main wave begins it follows the bank. After that an item keeps its place, so no answers are wasted.
"""

import hashlib
from collections import defaultdict
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from items.models import Item
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.assignment.models import AuditChoice, Mix, Tally
from surveys.assignment.wanted import KEYED
from surveys.models import Survey

# The tests are unweighted, so this counts answers, and is no effective size.
ANSWERS = 600
# Exclusions take some answers away afterwards. An item that keeps this many counts as audited.
ENOUGH_ANSWERS = 500
USUALLY_ONE_IN = 30


class Counts(NamedTuple):
    """Count the items with a key that are in the field, and those of them chosen for the audit."""

    items: int
    chosen: int

    @property
    def unaudited(self) -> int:
        return self.items - self.chosen


def usual_count(items: int) -> int:
    """Return how many of so many items are audited unless the study says otherwise."""
    return items // USUALLY_ONE_IN


def counts(study: Study) -> Counts:
    """Count the items that the study means to audit, and those that it does not."""
    return Counts(candidates(study).count(), len(chosen(study)))


def candidates(study: Study) -> QuerySet[Tally]:
    """Return the tallies of the items that can be audited."""
    return study.tallies.filter(is_live=True, kind__in=KEYED)


def chosen(study: Study) -> set[int]:
    """Return the keys of the items in the audit."""
    order = _seeded_order(study)
    count = Survey.objects.get(study=study).audit_count
    if count is None:
        count = usual_count(len(order))
    by_staff = dict(AuditChoice.objects.filter(item__study=study).values_list("item", "is_audited"))
    begun = set(study.tallies.filter(is_audited=True, answers__gt=0).values_list("item", flat=True))
    added = {item for item in order if by_staff.get(item)}
    rest = sorted((item for item in order if item not in by_staff), key=lambda i: i not in begun)
    return added | set(rest[: max(count - len(added), 0)])


def mark_tallies(study: Study) -> None:
    """Mark the chosen items' tallies, from which blocks are filled. Lock the survey first."""
    items = chosen(study)
    stored = study.tallies.filter(kind__in=KEYED).values_list("revision", "item", "is_audited")
    sql.run_each(
        "UPDATE surveys_tally SET is_audited = %s WHERE revision_id = %s",
        ((not was, revision) for revision, item, was in stored if was != (item in items)),
    )


@transaction.atomic
def set_count(*, study: Study, count: int | None, by: User | None) -> bool:
    """Store how many items are audited, and tell whether that changed. None is the usual share.

    Items that staff added stay in the audit, even where they are more than `count`.
    """
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    if count is not None and count < 0:
        raise Refused("The number of audited items must be 0 or more.")
    if Survey.objects.get(study=study).audit_count == count:
        return False
    _store_count(study, count)
    audit.record("survey.changed", study, study=study, by=by, audited_items=count)
    return True


@transaction.atomic
def set_audited(*, item: Item, is_audited: bool, by: User | None) -> None:
    """Put one item into the audit, or take it out. No other item moves."""
    study = item.study
    access.DESIGN.require(by, study)
    sql.lock_survey(study.pk)
    if not candidates(study).filter(item=item).exists():
        raise Refused(f"{item.code} cannot be audited: it needs a key and both approvals.")
    before = chosen(study)
    if (item.pk in before) == is_audited:
        return
    AuditChoice.objects.update_or_create(item=item, defaults={"is_audited": is_audited})
    _store_count(study, len(before) + (1 if is_audited else -1))
    audit.record("survey.changed", item, study=study, by=by, audited_for_dif=is_audited)


def _store_count(study: Study, count: int | None) -> None:
    Survey.objects.filter(study=study).update(audit_count=count)
    mark_tallies(study)
    Mix.objects.filter(study=study).delete()


def _seeded_order(study: Study) -> list[int]:
    """Order the items so that any first few hold one of each topic, and then more by its size."""
    topics = defaultdict(list)
    for item, code, topic in candidates(study).values_list("item", "item__code", "item__topic"):
        topics[topic].append((hashlib.sha256(f"{study.slug} {code}".encode()).digest(), item))
    places = (
        (rank / len(members), *member)
        for members in topics.values()
        for rank, member in enumerate(sorted(members))
    )
    return [item for *_, item in sorted(places)]
