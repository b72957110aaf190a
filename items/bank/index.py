"""An inverted index of bitmaps, so that a common word costs little more than a rare one.

A set of items is a Python integer whose bit n stands for the item with id n. A change of wording
only notes a backlog, which is worked off after its commit and again before any search. So a large
import holds the write lock for no indexing, and a crash leaves nothing unfindable.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from django.db import transaction
from django.db.models import F

from items.bank.models import Backlog, Posting
from items.bank.terms import SHORTEST_PREFIX, fact, words_of
from items.bulk_insert import insert_rows
from items.kinds import KINDS
from items.models import Revision
from studies.models import Study

BLOCK = 4096
_TERMS_PER_QUERY = 900
_AFTER_ANY_TEXT = b"\xff"


def with_word(study: Study, word: str) -> int:
    """The items that have this word, or a word that begins with it."""
    start = word.encode()
    return _between(study, start, start + _AFTER_ANY_TEXT * (len(word) >= SHORTEST_PREFIX))


def with_fact(study: Study, name: str, value: object) -> int:
    term = fact(name, value).encode()
    return _between(study, term, term)


def values_of(study: Study, name: str) -> list[str]:
    """The values that a fact has anywhere in the bank, such as the models that drafted items."""
    start = fact(name, "").encode()
    found = Posting.objects.filter(study=study, term__range=(start, start + _AFTER_ANY_TEXT))
    terms = found.order_by("term").values_list("term", flat=True).distinct()
    return [bytes(term)[len(start) :].decode() for term in terms]


def note(study_id: int, item_ids: Iterable[int]) -> None:
    """Call this in the transaction that rewords or adds these items."""
    runs = (list(ids) for _, ids in groupby(sorted(item_ids), lambda pk: pk // BLOCK))
    Backlog.objects.bulk_create(
        Backlog(study_id=study_id, first=run[0], last=run[-1]) for run in runs
    )
    transaction.on_commit(lambda: catch_up(study_id), robust=True)


def catch_up(study_id: int) -> None:
    """Work off the backlog a block at a time, so that others can write in between."""
    backlog = Backlog.objects.filter(study=study_id)
    while oldest := backlog.order_by("pk").first():
        block = oldest.first // BLOCK
        in_block = backlog.filter(first__gte=block * BLOCK, first__lt=(block + 1) * BLOCK)
        if not (runs := list(in_block)):
            continue
        first, last = min(run.first for run in runs), max(run.last for run in runs)
        fresh = _read(study_id, first, last)
        with transaction.atomic():
            Study.lock(study_id)
            ours = Backlog.objects.filter(pk__in=[run.pk for run in runs])
            # If somebody else got here first, they may have read newer wordings than these.
            if ours.count() == len(runs):
                _write(study_id, first, last, fresh)
                ours.delete()


def _between(study: Study, low: bytes, high: bytes) -> int:
    postings = Posting.objects.filter(study=study, term__range=(low, high))
    blocks: dict[int, int] = defaultdict(int)
    for block, skipped, bits in postings.values_list("block", "skipped", "bits"):
        blocks[block] |= int.from_bytes(bits, "little") << skipped
    return sum(bits << block * BLOCK for block, bits in blocks.items())


def _read(study_id: int, first: int, last: int) -> dict[bytes, int]:
    """The bits of each term that these items have, and 0 for each that they once had."""
    # The study is checked here: given it, SQLite would rather walk through all its items.
    revisions = Revision.objects.filter(item__gte=first, item__lte=last).values_list(
        *("pk", "item", "text", "options", "difficulty", "misquotes"),
        *(F(f"item__{name}") for name in ("study", "current_revision", "code", "kind", "model")),
    )
    found: dict[str, int] = defaultdict(int)
    for pk, item, text, options, difficulty, misquotes, *of_item in revisions:
        study, current, code, kind, model = of_item
        if study == study_id:
            facts = _facts(kind=kind, model=model, difficulty=difficulty, misquotes=misquotes)
            bit = (pk == current) << item % BLOCK
            for term in {*words_of(" ".join([code, text, *options])), *facts}:
                found[term] |= bit
    return {term.encode(): bits for term, bits in found.items()}


def _facts(**values: object) -> Iterator[str]:
    return (fact(name, value) for name, value in values.items() if value)


def _write(study_id: int, first: int, last: int, fresh: dict[bytes, int]) -> None:
    block, terms = first // BLOCK, sorted(fresh)
    others = ~((2 << last % BLOCK) - (1 << first % BLOCK))
    in_block = Posting.objects.filter(study=study_id, block=block)
    # Every item has a kind, so a block without one is new and there is nothing to merge.
    is_new = not in_block.filter(term__in=[fact("kind", kind).encode() for kind in KINDS]).exists()
    for start in range(0, 0 if is_new else len(terms), _TERMS_PER_QUERY):
        stored = in_block.filter(term__in=terms[start : start + _TERMS_PER_QUERY])
        rows = list(stored.values_list("pk", "term", "skipped", "bits"))
        for _, term, skipped, bits in rows:
            fresh[bytes(term)] |= int.from_bytes(bits, "little") << skipped & others
        Posting.objects.filter(pk__in=[row[0] for row in rows]).delete()
    insert_rows(
        Posting,
        ("study_id", "term", "block", "skipped", "bits"),
        ((study_id, term, block, *_packed(fresh[term])) for term in terms if fresh[term]),
    )


def _packed(bits: int) -> tuple[int, bytes]:
    """Without the zeros at either end, a word that one item has takes one byte."""
    skipped = (bits & -bits).bit_length() - 1
    bits >>= skipped
    return skipped, bits.to_bytes((bits.bit_length() + 7) // 8, "little")
