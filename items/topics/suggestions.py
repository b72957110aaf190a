"""Suggest keywords from the sources, and let curators accept or dismiss them."""

from collections.abc import Callable, Iterator
from itertools import count

from django.db import transaction
from django.db.models.functions import Left

from items import access
from items.topics.keywords import MOST_CHARACTERS, Text, find_phrases, key_of
from items.topics.models import Suggestion, Topic
from items.topics.names import topics_named
from items.topics.pool import NewTopic, add_topics
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from tabular.messages import quoted

MOST_SUGGESTIONS = 500
BATCH = 100

Status = Suggestion.Status


def search(
    *, study: Study, by: User | None, report: Callable[[int, int], None] | None = None
) -> int:
    """Replace the open suggestions with the best phrases that nobody has decided on yet."""
    access.CURATE.require(by, study)
    ids = list(study.sources.order_by("pk").values_list("pk", flat=True))
    if not ids:
        raise Refused("There are no sources to suggest keywords from; add some first.")
    starts, batches = range(0, len(ids), BATCH), count()

    def read() -> Iterator[Text]:
        for start in starts:
            if report:
                report(next(batches), 2 * len(starts))
            batch = study.sources.filter(pk__in=ids[start : start + BATCH]).order_by("pk")
            for row in batch.values_list("pk", "title", Left("text", MOST_CHARACTERS)):
                yield Text(*row)

    outlets = set(map(key_of, study.sources.values_list("outlet", flat=True).distinct()))
    phrases = find_phrases(read, limit=MOST_SUGGESTIONS, known=_decided(study) | outlets)
    with transaction.atomic():
        Study.lock(study.pk)
        decided = _decided(study)  # again, since curators worked on during the search
        fresh = [
            Suggestion(
                study=study,
                key=phrase.key,
                phrase=phrase.text,
                score=phrase.score,
                example=phrase.example,
                source_ids=phrase.sources,
            )
            for phrase in phrases
            if phrase.key not in decided
        ]
        study.suggestions.filter(status=Status.OPEN).exclude(
            key__in=[each.key for each in fresh]
        ).delete()
        # A phrase keeps its row, so that the buttons on a page that is already open still work.
        Suggestion.objects.bulk_create(
            fresh,
            update_conflicts=True,
            unique_fields=["study", "key"],
            update_fields=["phrase", "score", "example", "source_ids"],
        )
        audit.record("keywords.suggested", f"{len(ids):,} sources", study=study, by=by)
    return len(fresh)


@transaction.atomic
def accept(*, suggestion: Suggestion, pool: str, by: User | None) -> Topic:
    """Make the phrase a keyword, and file the sources that use it under it."""
    study = suggestion.study
    access.CURATE.require(by, study)
    suggestion = _lock(suggestion)
    names = study.topics.values_list("name", flat=True)
    name = next((name for name in names if key_of(name) == suggestion.key), None)
    if suggestion.status == Status.ACCEPTED:
        if name is None:
            raise Refused(f"{quoted(suggestion.phrase)} has been accepted already.")
        return study.topics.get(name=name)
    name = name or suggestion.phrase
    add_topics(study=study, topics=[NewTopic(name, pool)], by=by)
    topic = topics_named(study, [name])[name]
    sources = study.sources.filter(pk__in=suggestion.source_ids).values_list("pk", flat=True)
    topic.sources.add(*sources)
    _decide(suggestion, Status.ACCEPTED, by)
    return topic


@transaction.atomic
def dismiss(*, suggestion: Suggestion, by: User | None, is_dismissed: bool = True) -> None:
    """Keep the phrase out of this list and later ones, or bring it back."""
    access.CURATE.require(by, suggestion.study)
    suggestion = _lock(suggestion)
    if suggestion.status == Status.ACCEPTED:
        raise Refused(f"{quoted(suggestion.phrase)} has been accepted; look for it in the topics.")
    _decide(suggestion, Status.DISMISSED if is_dismissed else Status.OPEN, by)


def _decide(suggestion: Suggestion, status: Status, by: User | None) -> None:
    if suggestion.status != status:
        suggestion.status = status
        suggestion.save()
        action = "suggestion.restored" if status == Status.OPEN else f"suggestion.{status}"
        audit.record(action, suggestion, study=suggestion.study, by=by)


def _lock(suggestion: Suggestion) -> Suggestion:
    Study.lock(suggestion.study_id)
    if found := Suggestion.objects.filter(pk=suggestion.pk).first():
        return found
    raise Refused(f"A newer search no longer suggests {quoted(suggestion.phrase)}.")


def _decided(study: Study) -> set[str]:
    decided = study.suggestions.exclude(status=Status.OPEN).values_list("key", flat=True)
    return {*decided, *map(key_of, study.topics.values_list("name", flat=True))}
