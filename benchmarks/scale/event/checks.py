"""Compare a site with what its people were told. Each check returns the faults that it found."""

import math
import re
from collections import Counter
from collections.abc import Sized
from dataclasses import dataclass

from django.conf import settings

from benchmarks.scale.event.hall import Record
from coins.books import books_of
from coins.models import Entry
from studies.models import Study
from surveys import keys, sql
from surveys.models import Answer, Block, Respondent, Tombstone

_EXPORTED_ID = re.compile(rb"r-[0-9a-f]{16}")
# Of each row as text, so that a change to any cell shows, in whatever order the rows lie.
_DIGEST = "SELECT COUNT(*), SUM(hashtextextended(ROW({columns})::text, 0)) FROM {table}"
_OF_OTHERS = " WHERE respondent_id NOT IN (SELECT unnest(%s::bigint[]))"
ANSWER_TABLES = ("surveys_answer", "surveys_block")
# Migrations and new sites put columns in different orders. The upkeep changes blocks' weights.
_COLUMNS = """
SELECT table_name, string_agg(quote_ident(column_name), ', ' ORDER BY column_name)
FROM information_schema.columns WHERE table_schema = current_schema()
AND table_name NOT IN ('django_migrations', 'django_session')
AND (table_name, column_name) <> ('surveys_block', 'weight') GROUP BY table_name
"""


@dataclass(frozen=True)
class Span:
    began: float
    ended: float

    def __and__(self, other: "Span") -> "Span":
        return Span(max(self.began, other.began), min(self.ended, other.ended))

    def __contains__(self, at: float | None) -> bool:
        return at is not None and self.began <= at <= self.ended

    @property
    def seconds(self) -> float:
        return max(self.ended - self.began, 0)


ALWAYS = Span(-math.inf, math.inf)


def activity(record: Record, span: Span) -> Counter[str]:
    """Count what was acknowledged within a span, and the phones that answered in it."""
    phones = [each.phone for each in record.people for given in each.answers if given.at in span]
    return Counter(
        phones=len(set(phones)),
        answers=len(phones),
        withdrawals=sum(each.withdrew_at in span for each in record.people),
        rewards=sum(at in span for at in record.rewards.values()),
    )


def idle(record: Record, span: Span) -> list[str]:
    return [f"no {what}" for what, count in activity(record, span).items() if not count]


def lost_answers(record: Record, span: Span = ALWAYS) -> list[str]:
    """Find answers of those who stayed that were acknowledged in the span, and are not stored."""
    staying = [each for each in record.people if each.withdrew_at is None]
    rows = Answer.objects.filter(respondent__in=[each.key for each in staying], turn__gt=0)
    stored = {
        (key, block, position, "" if value is None else options[value - 1])
        for key, block, position, value, options in rows.values_list(
            "respondent", "block", "position", "value", "revision__options"
        )
    }
    told = {(each.key, *given[:3]): given.at for each in staying for given in each.answers}
    return _counted(
        {
            "answers lost or changed": {said for said, at in told.items() if at in span} - stored,
            "answers that nobody gave": stored - told.keys(),
        }
    )


def traces(record: Record, span: Span = ALWAYS) -> list[str]:
    """Find whoever withdrew in the span, in the database or in any file of a run or a release."""
    gone = {each.key for each in record.people if each.withdrew_at in span}
    buried = Tombstone.objects.filter(pk__in=gone).values_list("pk", flat=True)
    found: dict[str, Sized] = {
        "respondents": Respondent.objects.filter(pk__in=gone),
        "blocks": Block.objects.filter(respondent__in=gone),
        "answers": Answer.objects.filter(respondent__in=gone),
        "tombstones missing": gone - set(buried),
    }
    ids, home = {keys.exported_id(key).encode() for key in gone}, settings.CIVIQ_HOME
    for folder in ("weighting", "releases", "release-ledger"):
        # A hidden folder holds the draft of a rewriting that the final kill cut short.
        for path in (home / folder).rglob("*.*"):
            if path.is_file() and "/." not in (name := str(path.relative_to(home))):
                found[f"people in {name}"] = ids & set(_EXPORTED_ID.findall(path.read_bytes()))
    return _counted(found)


def unbalanced(study: Study, record: Record, span: Span = ALWAYS) -> list[str]:
    """Check the books, and that each reward of the span is in the ledger."""
    entered = Entry.objects.filter(kind=Entry.Kind.REDEMPTION).values_list("pk", flat=True)
    handed = {nonce for nonce, at in record.rewards.items() if at in span}
    missing = _counted({"rewards not in the ledger": handed - set(entered)})
    return missing + books_of(study).discrepancies


def deadlocks() -> int:
    """Return how many PostgreSQL has counted. A process reports its own by the time it ends."""
    sql.run("SELECT pg_stat_clear_snapshot()")
    statement = "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()"
    return int(sql.rows(statement)[0][0])


def digests(record: Record) -> dict[str, object]:
    """Return a digest of each table, without the blocks and answers of the people on record."""
    people, found = [each.key for each in record.people], dict[str, object]()
    for table, columns in sql.rows(_COLUMNS):
        digest = _DIGEST.format(columns=columns, table=table)
        is_answers = table in ANSWER_TABLES
        found[table] = sql.rows(digest + _OF_OTHERS, people) if is_answers else sql.rows(digest)
    return found


def _counted(found: dict[str, Sized]) -> list[str]:
    return [f"{len(them):,} {what}" for what, them in found.items() if them]
