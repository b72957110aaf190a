"""This module fills and queries the database's full-text index of items.

That is FTS5 on SQLite and a GIN index on PostgreSQL. Both take the terms exactly as `terms.py`
makes them, so both find the same items.

A change of wording only notes a backlog, which is worked off after its commit and again before any
search. So a large import's transaction does no indexing, and a crash leaves nothing unfindable.
"""

from collections.abc import Iterable, Mapping
from itertools import accumulate, groupby

from django.db import connection, transaction
from django.db.models import F
from django.db.models.expressions import RawSQL

from items.bank.models import Backlog, SearchEntry
from items.bank.terms import fact_terms
from items.bulk_insert import insert_rows
from items.models import Item
from studies.models import Study
from studies.words import LONGEST_TERM, SHORTEST_PREFIX, words_of

# One transaction indexes at most this many items.
BLOCK = 4096

# DISTINCT would read an entry for every item. This seeks from each name to the next.
_MODELS = """
    WITH RECURSIVE names (name) AS (
        SELECT CAST('' AS text)
        UNION ALL
        SELECT (SELECT MIN(model) FROM items_searchentry WHERE study_id = %s AND model > name)
        FROM names WHERE name IS NOT NULL
    )
    SELECT name FROM names WHERE name <> ''
"""


def matching(
    study: Study, words: Iterable[str], facts: Mapping[str, object], *, unfinished: str = ""
) -> RawSQL:
    """Return a subquery for the ids of the study's items that have all these words and facts.

    The words must come from `words_of`, which leaves no sign that could end their quotation.
    The one that is `unfinished` counts as a beginning, however short it is.
    """
    terms = [(word, len(word) >= SHORTEST_PREFIX or word == unfinished) for word in words]
    terms += [(term, False) for term in fact_terms(study=study.pk, **facts)]
    if connection.vendor == "sqlite":
        sql = "SELECT rowid FROM items_search WHERE items_search MATCH %s"
        query = " AND ".join(f'"{term}"' + "*" * is_prefix for term, is_prefix in terms)
    else:
        sql = "SELECT item_id FROM items_searchentry WHERE lexemes @@ %s::tsquery"
        query = " & ".join(f"'{term}'" + ":*" * is_prefix for term, is_prefix in terms)
    return RawSQL(sql, [query])


def ids(matches: RawSQL) -> list[int]:
    """Return the ids that `matching` gave, in no order, without reading the items."""
    with connection.cursor() as cursor:
        cursor.execute(matches.sql, matches.params)
        return [pk for (pk,) in cursor.fetchall()]


def oldest(matches: RawSQL, most: int) -> list[int]:
    """Return the lowest of the ids that `matching` gave."""
    # FTS5 gives its ids in order, and stops at the limit. The sum keeps PostgreSQL from walking
    # through every entry in the hope of an early match.
    order = "rowid" if connection.vendor == "sqlite" else "item_id + 0"
    with connection.cursor() as cursor:
        cursor.execute(f"{matches.sql} ORDER BY {order} LIMIT %s", [*matches.params, most])
        return [pk for (pk,) in cursor.fetchall()]


def drafting_models(study: Study) -> list[str]:
    """Return the names of the models that drafted any of the study's items, sorted."""
    with connection.cursor() as cursor:
        cursor.execute(_MODELS, [study.pk])
        return sorted(name for (name,) in cursor.fetchall())


def note(study_id: int, item_ids: Iterable[int]) -> None:
    """Add items to the backlog. Call this in the transaction that rewords or adds them."""
    runs = (list(run) for _, run in groupby(sorted(item_ids), lambda pk: pk // BLOCK))
    Backlog.objects.bulk_create(
        Backlog(study_id=study_id, first=run[0], last=run[-1]) for run in runs
    )
    transaction.on_commit(lambda: catch_up(study_id), robust=True)


def catch_up(study_id: int) -> None:
    """Work off the backlog a block at a time, so that others can write in between."""
    while runs := _oldest_runs(study_id):
        entries = _read(study_id, {pk for run in runs for pk in range(run.first, run.last + 1)})
        with transaction.atomic():
            Study.lock(study_id)
            ours = Backlog.objects.filter(pk__in=[run.pk for run in runs])
            # If somebody else got here first, they may have read newer wordings than these.
            if ours.count() == len(runs):
                SearchEntry.objects.filter(pk__in=[entry[0] for entry in entries]).delete()
                insert_rows(SearchEntry, ("item_id", "study_id", "terms", "model"), entries)
                ours.delete()


def _oldest_runs(study_id: int) -> list[Backlog]:
    """Return as many of the oldest runs as fit in one block, and at least one if there is any."""
    runs = list(Backlog.objects.filter(study=study_id).order_by("pk")[:BLOCK])
    sizes = accumulate(run.last - run.first + 1 for run in runs)
    return runs[: max(sum(size <= BLOCK for size in sizes), 1)]


def _read(study_id: int, item_ids: set[int]) -> list[tuple[int, int, str, str]]:
    """Return the item, study, terms and model of an entry for each of the study's items here."""
    worded = ("text", "options", "difficulty", "misquotes")
    items = Item.objects.filter(pk__in=item_ids).values_list(
        "pk", "study", "code", "kind", "model", *(F(f"current_revision__{part}") for part in worded)
    )
    entries = []
    for pk, study, code, kind, model, text, options, difficulty, misquotes in items:
        # The study is checked here: given it, SQLite would rather walk through all its items.
        if study == study_id:
            facts = fact_terms(
                study=study, kind=kind, model=model, difficulty=difficulty, misquotes=misquotes
            )
            words = dict.fromkeys(words_of(" ".join([code, text, *options])))
            entries.append((pk, study, " ".join([*words, *facts]), model[:LONGEST_TERM]))
    return entries
