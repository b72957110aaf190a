"""Hand a respondent their next block."""

import random

from surveys import keys, sql
from surveys.assignment import deal, leases, spares, tallies
from surveys.assignment.deal import Dealt
from surveys.assignment.deal import QuotaFull as QuotaFull
from surveys.assignment.deal import pool_of as pool_of
from surveys.assignment.item_choice import Pool
from surveys.models import Link, Respondent
from surveys.pace import stopwatches


@sql.writing()
def hand_out(
    *,
    respondent: Respondent,
    link: Link,
    language: str,
    kind: str = "",
    rng: random.Random | None = None,
) -> int | None:
    """Return the id of the respondent's open block, or else open a spare one or deal a new one.

    With the `kind` of an offer that they took, the new block is one essay or story. Return None
    if they have seen every such item.
    """
    survey, rng = link.study.survey, rng or random.Random()
    sql.lock_survey(survey.pk)
    leases.expire(survey.pk)
    standing = sql.rows(
        "SELECT r.place, b.id, b.number, b.is_finished OR w.state = 'closed'"
        " FROM surveys_respondent r LEFT JOIN surveys_block b ON b.respondent_id = r.id"
        " LEFT JOIN surveys_wave w ON w.id = b.wave_id WHERE r.id = %s"
        " ORDER BY b.number DESC LIMIT 1",
        respondent.pk,
    )
    if not standing:  # they withdrew in another tab
        return None
    ((respondent.place, latest, number, is_over),) = standing
    if latest and not is_over:
        return latest
    block_id, dealt = _next(pool_of(respondent, link, language), link, kind, rng)
    if not dealt:
        return None
    weight = deal.admit(respondent, link)
    deal.store(
        dealt,
        block_id=block_id,
        respondent_id=respondent.pk,
        wave_id=link.wave_id,
        number=(number or 0) + 1,
        weight=weight,
        language=language,
    )
    tallies.add((each.revision_id for each in dealt), weight, rng)
    leases.start(block_id, is_first=True)
    return block_id


def _next(pool: Pool, link: Link, kind: str, rng: random.Random) -> tuple[int, list[Dealt]]:
    """Return the id and the questions of the block to open, using up a spare where one will do."""
    held = [] if kind else spares.of(pool.respondent_id)
    for spare in held:
        (dealt,) = spares.as_fielded([spare], pool.language)
        if spare.wave_id == link.wave_id and dealt:
            spares.discard([spare])
            return spare.pk, dealt
    dealt = deal.questions(spares.without(pool, held), link, rng, kind=kind)
    if held and not dealt:
        # Outdated spares hold all that is left, so a phone that never came back gives them up.
        spares.discard(held)
        dealt = deal.questions(pool, link, rng)
    block_id = keys.random_key()
    if dealt:  # A spare has been timed since it was dealt.
        stopwatches.start(block_id, key=pool.respondent_id)
    return block_id, dealt
