"""Read and save answers, whether the script sends one or a plain form sends them all."""

import json
import re
from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from django.db import transaction
from django.http import QueryDict
from django.utils.crypto import constant_time_compare, salted_hmac

from items.kinds import CHOICES
from studies.keys import KEY_BITS
from studies.models import Study
from surveys import sql
from surveys.assignment import leases, spares
from surveys.kinds import ASKING
from surveys.kinds.base import Asking, NotAsked
from surveys.models import Answer
from surveys.pace import stopwatches
from surveys.respondent.errors import NotNow, TooManyTicks, TurnedDown, UnknownBlock

SKIP, UNCLEAR = "skip", "unclear"
LONGEST_LOOK_MS = 600_000

_FIELD = re.compile(r"([qcmtw])([1-9][0-9]{0,2})(?:\.[0-9]{1,2})?")
_TOKEN = re.compile(r"([0-9]{1,19})\.[0-9a-f]{32}")
_NUMBER = re.compile(r"[0-9]{1,9}")
_COMPREHENSION = frozenset(["", *Answer.Comprehension.values])

_STUDY = """
SELECT w.study_id FROM surveys_block b JOIN surveys_wave w ON w.id = b.wave_id WHERE b.id = %s
UNION SELECT w.study_id FROM surveys_spare s JOIN surveys_wave w ON w.id = s.wave_id WHERE s.id = %s
"""
# The block's standing, with each of the questions named; a row of nulls if it has none of them.
_STANDING = """
SELECT b.respondent_id, b.is_finished, l.id, s.closed_on, w.approved_until, s.time_zone,
       a.position, a.id, a."order", a.part, i.kind, a.asks_comprehension, a.status, a.value,
       a.comprehension, a.turn
FROM surveys_block b JOIN surveys_wave w ON w.id = b.wave_id
JOIN studies_study s ON s.id = w.study_id
LEFT JOIN surveys_lease l ON l.block_id = b.id
LEFT JOIN surveys_answer a ON a.block_id = b.id AND a.position IN ({positions})
LEFT JOIN items_item i ON i.id = a.item_id
WHERE b.id = %s
"""
_SAVE = """
UPDATE surveys_answer SET status = %s, value = %s, comprehension = %s,
    milliseconds = COALESCE(%s, milliseconds), turn = %s
WHERE id = %s
"""
_SKIP_REST = """
UPDATE surveys_answer SET status = 'skipped' WHERE block_id = %s AND status = 'pending'
"""


class Said(NamedTuple):
    """Hold what was chosen on one question. Options travel as slots, so no page hints at a key."""

    slot: int | None = None
    comprehension: str = ""
    milliseconds: int | None = None
    is_skip: bool = False  # with neither a slot nor this, the stored option stands
    turn: int | None = None  # a plain form has none, and is always the latest word
    written: tuple[str, ...] = ()  # the fields of a question that takes no single option
    is_unclear: bool = False  # They chose "I don't understand this".


def token_of(block_id: int) -> str:
    """Return the token that lets its holder answer one block.

    Waiting answers can thus be sent whoever has the device by then.
    """
    return f"{block_id}.{salted_hmac('block', str(block_id), algorithm='sha256').hexdigest()[:32]}"


def block_of(token: str) -> int:
    """Return the id of the block that a token names, once its signature is checked."""
    match = _TOKEN.fullmatch(token)
    if not match or (block_id := int(match[1])).bit_length() > KEY_BITS:
        raise TurnedDown("not_asked", 400)
    if not constant_time_compare(token, token_of(block_id)):
        raise UnknownBlock(block_id)
    return block_id


def require_whole(form: QueryDict) -> None:
    """Refuse a form that was cut off on its way: it has its first field but not its last."""
    if "begins" in form and "ends" not in form:
        raise TurnedDown("cut_off", 400)


def refusal_of_answers(
    closed_on: date | None, approved_until: date | None, time_zone: str
) -> TurnedDown | None:
    """Return why a block in hand takes no more answers, if so. Its wave's state is no reason."""
    if closed_on:
        return TurnedDown("closed")
    if approved_until and approved_until < Study(time_zone=time_zone).today():
        return NotNow("approval_ended")
    return None


def read(form: QueryDict) -> dict[int, Said]:
    """Read what a form says about each question, by its position.

    Its fields are the option q or written fields w, comprehension c, time m and turn t. A blank
    says nothing, since a reloaded page shows no earlier answer. Only the script, which sends a
    turn, can take written fields back.
    """
    require_whole(form)
    positions: dict[int, list[str]] = {}
    for match in filter(None, map(_FIELD.fullmatch, form)):
        fields = positions.setdefault(int(match[2]), [])
        fields += form.getlist(match[0]) if match[1] == "w" else ()
    said = {}
    for position, written in positions.items():
        option, understood, spent, turn = (form.get(f"{part}{position}", "") for part in "qcmt")
        written = written if turn or any(map(str.strip, written)) else []
        if understood not in _COMPREHENSION:
            raise TurnedDown("not_asked", 400)
        if option or understood or written:
            looked = _number(spent)
            said[position] = Said(
                None if option in (SKIP, UNCLEAR) else _number(option),
                understood,
                None if looked is None else min(looked, LONGEST_LOOK_MS),
                option == SKIP,
                _number(turn),
                tuple(written),
                option == UNCLEAR,
            )
    return said


def save(*, block_id: int, said: Mapping[int, Said], finish: bool = False) -> int:
    """Store all of `said` or none of it, and return the key of the block's respondent.

    Finishing counts what was never answered as skipped.
    """
    # A savepoint would add a fifth to a save's cost, and a refusal has written nothing to undo.
    with sql.writing(savepoint=False):
        try:
            return _save(block_id, said, finish)
        except TurnedDown as error:
            refusal = error
    raise refusal


def _save(block_id: int, said: Mapping[int, Said], finish: bool) -> int:
    if sql.database().features.has_select_for_update:
        for (study_id,) in sql.rows(_STUDY, block_id, block_id):
            sql.lock_survey(study_id)
    statement = _STANDING.format(positions=sql.marks(said))
    if standing := sql.rows(statement, *said, block_id):
        return _store(block_id, standing, said, finish)
    with transaction.atomic():  # A spare whose answers are refused stays a spare.
        spares.open_late(block_id)
        if not (standing := sql.rows(statement, *said, block_id)):
            raise UnknownBlock(block_id)
        return _store(block_id, standing, said, finish)


def _store(
    block_id: int, standing: list[tuple[Any, ...]], said: Mapping[int, Said], finish: bool
) -> int:
    """Write what has changed. Every refusal must come before the first write."""
    key, is_finished, lease, *terms = standing[0][:6]
    changes, is_news = _changes({row[6]: row[7:] for row in standing}, said, finish)
    if refusal := TurnedDown("block_finished") if is_finished else refusal_of_answers(*terms):
        if is_news or (finish and not is_finished):
            raise refusal
        return key
    if lease is None:
        leases.revive(block_id)
    sql.run_each(_SAVE, changes)
    if is_news or finish:
        stopwatches.judge(block_id, key=key, is_finishing=finish)
    if finish:
        sql.run(_SKIP_REST, block_id)
        leases.end(block_id, is_finished=True)
    return key


def _changes(
    questions: Mapping[int, tuple[Any, ...]], said: Mapping[int, Said], finish: bool
) -> tuple[list[tuple[Any, ...]], bool]:
    """Return the rows to write, and whether any is news.

    Repeats, and changes that a later one has overtaken, are left out.
    """
    changes, differs = [], False
    for position, new in said.items():
        if position not in questions:
            raise TurnedDown("not_asked", 400)
        pk, order, part, kind, is_rated, status, value, understood, turn = questions[position]
        # SQLite gives a stored JSON number back as a number, and PostgreSQL respells JSON.
        stored = (status, None if value is None else json.dumps(json.loads(str(value))), understood)
        given = _value(new, json.loads(order), part, kind, stored[1])
        is_overfull = given is not None and ASKING[kind].is_overfull(json.loads(given), part)
        if is_overfull and finish and new.written and new.turn is None:
            raise TooManyTicks
        state, rating = _status(new, has_answer=given is not None and not is_overfull)
        outcome = (state, given, rating if is_rated else "")
        if new.turn is None or new.turn > turn or (new.turn == turn and outcome != stored):
            changes.append((*outcome, new.milliseconds, new.turn or turn, pk))
            differs |= outcome != stored
    return changes, differs


def _value(said: Said, order: list[int], part: int, kind: str, stored: str | None) -> str | None:
    """Return the value to store, as JSON."""
    if said.slot is not None and not (kind in CHOICES and 1 <= said.slot <= len(order)):
        raise TurnedDown("not_asked", 400)
    if said.comprehension and not ASKING[kind].asks_comprehension:
        raise TurnedDown("not_asked", 400)
    if said.written:
        return _written(ASKING[kind], said.written, order, part)
    if said.slot:
        return str(order[said.slot - 1])
    return None if said.is_skip or said.is_unclear else stored


def _status(said: Said, *, has_answer: bool) -> tuple[str, str]:
    """Return an answer's status, and the rating that it has if comprehension was asked."""
    if said.is_unclear or said.comprehension == Answer.Comprehension.CANNOT:
        return "cannot_answer", "cannot"
    return "answered" if has_answer else "skipped", said.comprehension


def _written(asking: Asking, fields: tuple[str, ...], order: list[int], part: int) -> str | None:
    try:
        value = asking.value(fields, order, part)
    except NotAsked:
        raise TurnedDown("not_asked", 400) from None
    return None if value is None else json.dumps(value)


def _number(text: str) -> int | None:
    if text and not _NUMBER.fullmatch(text):
        raise TurnedDown("not_asked", 400)
    return int(text) if text else None
