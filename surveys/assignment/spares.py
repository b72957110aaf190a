"""Deal blocks ahead, for a phone to open when it has no signal.

A spare becomes a block only when it is opened, so until then nothing counts it as asked. Nor is it
on the tallies: most spares are never opened, and counting them would hide which items lack answers.
It does not lapse, since it may have been answered on a phone that has not been heard from.
"""

import json
import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from surveys import keys, sql
from surveys.assignment import deal, leases, tallies
from surveys.assignment.deal import Dealt
from surveys.assignment.item_choice import Pool
from surveys.models import Link, Respondent, Spare
from surveys.pace import stopwatches

AHEAD = 5
# Counting outdated ones that no phone has given back.
MOST_HELD = 4 * AHEAD

_STANDING = """
SELECT r.place, MAX(b.number) FROM surveys_respondent r
JOIN surveys_block b ON b.respondent_id = r.id WHERE r.id = %s GROUP BY r.place
"""
_LIVE = "SELECT revision_id FROM surveys_tally WHERE is_live AND revision_id IN ({})"
_STORE = """
INSERT INTO surveys_spare (id, respondent_id, wave_id, turn, language, weight, questions)
VALUES (%s, %s, %s, %s, %s, %s, %s)
"""


def of(respondent_id: int) -> list[Spare]:
    """Return a respondent's spares, in the order in which they are to be opened."""
    return sql.every(Spare, "surveys_spare WHERE respondent_id = %s ORDER BY turn", respondent_id)


def questions_of(spare: Spare) -> list[Dealt]:
    """Return a spare's questions as they were dealt."""
    return [Dealt(*each) for each in spare.questions]


def as_fielded(held: Sequence[Spare], language: str | None) -> list[list[Dealt]]:
    """Return each spare's questions in a language.

    A spare gets none if any of them is untranslated or out of the field.
    """
    dealt = [questions_of(spare) for spare in held]
    revisions = [each.revision_id for questions in dealt for each in questions]
    if not revisions:
        return dealt
    live = {pk for (pk,) in sql.rows(_LIVE.format(sql.marks(revisions)), *revisions)}
    found = deal.translations(live, language)
    return [
        deal.with_translations(questions, found)
        if all(each.revision_id in found for each in questions)
        else []
        for questions in dealt
    ]


def without(pool: Pool, held: Iterable[Spare]) -> Pool:
    """Return the pool less the items of some spares, so that nobody is asked an item twice."""
    return replace(pool, held=tuple(item for spare in held for item, *_ in spare.questions))


@sql.writing()
def top_up(
    *, respondent: Respondent, link: Link, language: str, rng: random.Random | None = None
) -> list[Spare]:
    """Return the spares that suit this wave and language, after dealing up to `AHEAD` of them.

    Only someone who has had a block, and has a place in the sample, is dealt any.
    """
    survey, rng = link.study.survey, rng or random.Random()
    sql.lock_survey(survey.pk)
    leases.expire(survey.pk)
    if not (standing := sql.rows(_STANDING, respondent.pk)):
        return []
    respondent.place = standing[0][0]
    pool, held = deal.pool_of(respondent, link, language), of(respondent.pk)
    current = [
        spare
        for spare, fielded in zip(held, as_fielded(held, pool.language), strict=True)
        if (spare.wave_id, spare.language) == (link.wave_id, language)
        and list(map(list, fielded)) == spare.questions
    ]
    has_place = link.wave.is_pilot or respondent.place in leases.TAKEN
    weight = None
    while has_place and len(current) < AHEAD and len(held) < MOST_HELD:
        dealt = deal.questions(without(pool, held), link, rng)
        # What a short block lacks may be in outdated spares, which the phone is about to give back.
        if not dealt or (len(dealt) < survey.block_size and len(held) > len(current)):
            break
        weight = deal.admit(respondent, link) if weight is None else weight
        spare = Spare(
            pk=keys.random_key(),
            respondent_id=respondent.pk,
            wave_id=link.wave_id,
            turn=held[-1].turn + 1 if held else 1,
            language=language,
            weight=weight,
            questions=dealt,
        )
        sql.run(
            _STORE,
            *(spare.pk, spare.respondent_id, spare.wave_id, spare.turn),
            *(language, spare.weight, json.dumps(dealt)),
        )
        tallies.add(spare.revision_ids, 0, rng)  # Only so that checks, and ties, take turns.
        stopwatches.start(spare.pk, key=respondent.pk)
        held.append(spare)
        current.append(spare)
    return current


@sql.writing()
def give_back(*, respondent: Respondent, ids: Collection[int]) -> None:
    """Delete those of a respondent's spares that their phone has thrown away unopened."""
    sql.lock_survey(respondent.study_id)
    unwanted = [spare for spare in of(respondent.pk) if spare.pk in ids]
    discard(unwanted)
    for spare in unwanted:
        stopwatches.stop(spare.pk)


def discard(spares: Iterable[Spare]) -> None:
    """Delete spares. Call this with the survey locked."""
    for spare in spares:
        sql.run("DELETE FROM surveys_spare WHERE id = %s", spare.pk)


def open_late(block_id: int) -> None:
    """Make a block of the spare with this id, if there is one, since its answers have arrived.

    Call this with the survey locked. The block has no lease yet.
    """
    for spare in sql.every(Spare, "surveys_spare WHERE id = %s", block_id):
        ((_, number),) = sql.rows(_STANDING, spare.respondent_id) or [(None, 0)]
        discard([spare])
        deal.store(
            questions_of(spare),
            block_id=block_id,
            respondent_id=spare.respondent_id,
            wave_id=spare.wave_id,
            number=number + 1,
            weight=spare.weight,
            language=spare.language,
        )
