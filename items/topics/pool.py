"""Add topics to the pool, change them, and take them out without losing an item or a source."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef

from items import access, quotas
from items.drafting.models import Unit
from items.sources.models import Arrival
from items.topics.limits import MAX_NAME_LENGTH
from items.topics.models import Topic
from studies import audit
from studies.access import roles_of
from studies.errors import Refused
from studies.models import Study, User
from tabular.label_match import fold
from tabular.messages import quoted

MAX_QUOTA = 100_000
MAX_AT_ONCE = 10_000


@dataclass(frozen=True)
class NewTopic:
    name: str
    pool: str
    category: str = ""
    quota: int | None = None

    def fault(self) -> str:
        """Return what is wrong with it, in a sentence, or "" if nothing is."""
        if not fold(self.name):
            return "A topic needs a name."
        for text in (self.name, self.category):
            if len(text) > MAX_NAME_LENGTH:
                return f"{quoted(text)} has more than the limit of {MAX_NAME_LENGTH} characters."
        if self.pool not in Topic.Pool.values:
            return f"{quoted(self.name)} needs a pool: timely, conflict or knowledge."
        return quota_fault(self.quota)


@dataclass(frozen=True)
class Added:
    added: int
    updated: int
    unchanged: int
    differing: int  # of the unchanged, those that were given with other details

    def __str__(self) -> str:
        others = {"updated": self.updated, "unchanged": self.unchanged}
        rest = "".join(f", {count:,} {what}" for what, count in others.items() if count)
        said = f"Topics: {self.added:,} added{rest}."
        if self.differing:
            said += f" The study’s own pool, category or quota was kept for {self.differing:,}."
        return said


def quota_fault(quota: int | None) -> str:
    """Return why this cannot be a quota, or "" if it can."""
    if quota is None or 0 <= quota <= MAX_QUOTA:
        return ""
    return f"A quota is a whole number from 0 to {MAX_QUOTA:,}."


@transaction.atomic
def add_topics(
    *, study: Study, topics: Sequence[NewTopic], by: User | None, overwrite: bool = False
) -> Added:
    """Add topics, all or none.

    A topic that the study has in any spelling only gains the details that it lacks, so that adding
    a list again never undoes a colleague's work. With `overwrite`, the given details win.
    """
    access.CURATE.require(by, study)
    if len(topics) > MAX_AT_ONCE:
        raise Refused(f"That is more than the limit of {MAX_AT_ONCE:,} topics at once.")
    if fault := next(filter(None, map(NewTopic.fault, topics)), ""):
        raise Refused(fault)
    Study.lock(study.pk)
    known = {fold(topic.name): topic for topic in study.topics.all()}
    categories = _categories(study)
    new: list[Topic] = []
    updated: list[Topic] = []
    requoted, differing, seen = [], 0, set()
    for each in topics:
        if (key := fold(each.name)) in seen:
            continue
        seen.add(key)
        topic = known.get(key) or Topic(study=study, name=_tidy(each.name))
        category = categories.setdefault(fold(each.category), _tidy(each.category))
        given = {"pool": each.pool, "category": category, "quota": each.quota}
        differences = {
            name: value
            for name, value in given.items()
            if value not in ("", None, getattr(topic, name))
        }
        changes = {
            name: value
            for name, value in differences.items()
            if overwrite or getattr(topic, name) in ("", None)
        }
        differing += changes != differences
        for name, value in changes.items():
            setattr(topic, name, value)
        if "pool" in changes:
            topic.vetted_by = None
        if "quota" in changes:
            requoted.append(topic)
        if changes:
            (updated if topic.pk else new).append(topic)
    if requoted and by and not access.SET_QUOTAS.admits(roles_of(by, study)):
        raise Refused("Only a lead sets quotas; leave them out, or ask a lead to add these topics.")
    Topic.objects.bulk_create(new)
    Topic.objects.bulk_update(updated, ["pool", "category", "quota", "vetted_by"], batch_size=200)
    refresh_queues(study, requoted)
    if new or updated:
        subject = (new + updated)[0] if len(seen) == 1 else f"{len(new + updated):,} topics"
        audit.record(
            "topics.added", subject, study=study, by=by, new=len(new), updated=len(updated)
        )
    return Added(len(new), len(updated), len(seen) - len(new) - len(updated), differing)


@transaction.atomic
def edit_topic(*, topic: Topic, name: str, pool: str, category: str, by: User | None) -> Topic:
    """Change a topic's name, pool or category.

    An expert vetted a theme under its name, so a new name or pool voids the vetting.
    """
    study = topic.study
    access.CURATE.require(by, study)
    if fault := NewTopic(name, pool, category).fault():
        raise Refused(fault)
    Study.lock(study.pk)
    topic = locked(topic)
    others = study.topics.exclude(pk=topic.pk).values_list("name", flat=True)
    if fold(name) in map(fold, others):
        raise Refused(f"There is already a topic {quoted(name)}; merge this one into it instead.")
    category = _categories(study, without=topic).get(fold(category), _tidy(category))
    before = (topic.name, topic.pool, topic.category)
    after = (_tidy(name), pool, category)
    if after != before:
        if after[:2] != before[:2]:
            topic.vetted_by = None
        topic.name, topic.pool, topic.category = after
        topic.save()
        was = ", ".join(filter(None, before))
        audit.record("topic.edited", topic, study=study, by=by, was=was)
    return topic


@transaction.atomic
def vet(*, topic: Topic, name: str, by: User, is_vetted: bool = True) -> None:
    """Vouch for a theme under the `name` that the expert read, or withdraw that."""
    access.VET.require(by, topic.study)
    topic = locked(topic)
    if not topic.is_theme:
        raise Refused(f"{quoted(topic.name)} is a keyword, and only knowledge themes are vetted.")
    if topic.name != name:
        raise Refused(f"This theme was renamed {quoted(topic.name)} while you had it open.")
    if is_vetted != (topic.vetted_by_id is not None):
        topic.vetted_by = by if is_vetted else None
        topic.save()
        action = "topic.vetted" if is_vetted else "topic.vetting_withdrawn"
        audit.record(action, topic, study=topic.study, by=by)


@transaction.atomic
def merge(*, topic: Topic, into: Topic, by: User | None) -> Topic:
    """Move a topic's items and sources to another. Their quotas add up, so the total stays."""
    study = topic.study
    access.CURATE.require(by, study)
    if into.pk == topic.pk or into.study_id != study.pk:
        raise Refused("Choose another topic of this study to merge into.")
    # In one order, so that two merges in opposite directions cannot deadlock.
    both = {each.pk: locked(each) for each in sorted((topic, into), key=lambda each: each.pk)}
    topic, into = both[topic.pk], both[into.pk]
    if topic.pool and into.pool and topic.is_theme != into.is_theme:
        raise Refused("A keyword and a knowledge theme cannot merge; change one’s pool first.")
    moved = topic.items.update(topic=into)
    into.sources.add(*topic.sources.values_list("pk", flat=True))
    into.arrivals.add(*topic.arrivals.values_list("pk", flat=True))
    topic.matches.exclude(article__matches__topic=into).update(topic=into)
    _move_drafting(topic, into)
    if topic.quota is not None:
        into.quota = (into.quota or 0) + topic.quota
    into.pool, into.category = into.pool or topic.pool, into.category or topic.category
    # The moved items were held by another quota, so the holds are worked out from the start.
    into.fill = Topic.Fill.OPEN
    into.save()
    into.items.filter(is_held=True).update(is_held=False)
    quotas.refresh(into)
    audit.record("topic.merged", topic, study=study, by=by, into=into.name, items=moved)
    topic.delete()
    return into


@transaction.atomic
def remove(*, topic: Topic, by: User | None) -> None:
    """Delete a topic that has no items or sources."""
    access.CURATE.require(by, topic.study)
    topic = locked(topic)
    awaited = topic.arrivals.filter(status=Arrival.Status.WAITING)
    if topic.items.exists() or topic.sources.exists() or awaited.exists():
        raise Refused(f"{quoted(topic.name)} has items or sources; merge it into another instead.")
    audit.record("topic.removed", topic, study=topic.study, by=by)
    topic.delete()


def refresh_queues(study: Study, topics: Sequence[Topic]) -> None:
    """Let the queue follow new quotas. An open topic with no items and room for one stays open."""
    with_items = set(study.items.values_list("topic", flat=True).distinct()) if topics else set()
    for topic in topics:
        if topic.pk in with_items or topic.quota == 0 or topic.fill != Topic.Fill.OPEN:
            quotas.refresh(topic)


def locked(topic: Topic) -> Topic:
    """Lock a topic's row and return it afresh, or refuse if it has gone."""
    if found := Topic.objects.select_for_update().filter(pk=topic.pk).first():
        return found
    raise Refused(f"{quoted(topic.name)} has been merged or removed meanwhile.")


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _categories(study: Study, without: Topic | None = None) -> dict[str, str]:
    """Return the spelling in use of each category, so that another case starts no second one."""
    topics = study.topics.exclude(pk=without.pk) if without else study.topics.all()
    return {fold(name): name for name in topics.values_list("category", flat=True).distinct()}


def _move_drafting(topic: Topic, into: Topic) -> None:
    """Keep the record of what was drafted, or the next run would pay for it again."""
    key = ("source", "kind", "part", "piece", "prompt_version", "model")
    same = {name: OuterRef(name) for name in key}
    done_there = Exists(Unit.objects.filter(topic=into, **same))
    Unit.objects.filter(~done_there, topic=topic).update(topic=into)
