"""Hand a respondent their next block."""

import json
import random
from functools import partial

from items.translations import lookup
from items.wording import Wording
from studies.errors import Refused
from surveys import keys, sql
from surveys.assignment import leases, mix, tallies
from surveys.assignment.item_choice import Choice, Pool, choose
from surveys.assignment.places import Sample
from surveys.kinds import ASKING
from surveys.models import Link, Respondent

_ASK = """
INSERT INTO surveys_answer (id, respondent_id, block_id, position, item_id, revision_id,
    translation_id, language, repeat, part, "order", status, comprehension, turn)
VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, 'pending', '', 0)
"""


class QuotaFull(Refused):
    pass


def pool_of(respondent: Respondent, link: Link, language: str) -> Pool:
    """Return the items that this respondent can be given in a language."""
    return Pool(link.study.pk, respondent.pk, None if language == link.study.language else language)


@sql.writing()
def hand_out(
    *, respondent: Respondent, link: Link, language: str, rng: random.Random | None = None
) -> int | None:
    """Return the id of the respondent's open block, or deal them a new one.

    Return None once they have seen every item.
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
    pool = pool_of(respondent, link, language)
    by_mix = partial(choose, pool, size=survey.block_size, check_rate=survey.check_rate, rng=rng)
    # The stored mix may not know yet of the only kind that is left for this person.
    choices = by_mix(mix.current(survey.pk, rng)) or by_mix(mix.afresh(survey.pk))
    if not choices:
        return None
    weight = 0 if link.wave.is_pilot else _admit(respondent, link)
    block_id, number = keys.random_key(), (number or 0) + 1
    sql.run(
        "INSERT INTO surveys_block (id, respondent_id, wave_id, number, weight, is_finished)"
        " VALUES (%s, %s, %s, %s, %s, %s)",
        *(block_id, respondent.pk, link.wave_id, number, weight, False),
    )
    revisions = [choice.revision_id for choice in choices]
    translations = lookup.approved(revisions, language) if pool.language else {}
    dealt = _deal(choices, rng)
    # Keys that are neighbours put a block's rows on one page of the table, however large it is.
    first_key = keys.random_key() // 2
    sql.run_each(
        _ASK,
        (
            (
                *(first_key + position, respondent.pk, block_id, position, item_id, revision_id),
                translations[revision_id].pk if pool.language else None,
                language,
                number if kind == "attention" else 0,
                *dealt[revision_id],
            )
            for position, (item_id, revision_id, kind) in enumerate(choices, start=1)
        ),
    )
    tallies.add(revisions, weight, rng)
    leases.start(block_id, is_first=True)
    return block_id


def _admit(respondent: Respondent, link: Link) -> float:
    """Reserve their place if they have none, and give their provisional weight."""
    sample = Sample.of(link.study.pk)
    if not leases.reserve_place(respondent, sample):
        raise QuotaFull("A hard quota on one of this respondent’s levels is full.")
    joined_by = link if respondent.link_id == link.pk else respondent.link
    if joined_by.exclusion:
        return 0
    base = tallies.base(respondent.probability, joined_by.mean_base_weight)
    return tallies.as_stored(base * sample.weight(respondent.demographics or {}))


def _deal(choices: list[Choice], rng: random.Random) -> dict[int, tuple[int, str]]:
    """Return each revision's part, and its order as JSON."""
    kinds = {choice.revision_id: choice.kind for choice in choices}
    found = sql.rows(
        f"SELECT id, text, options, details FROM items_revision WHERE id IN ({sql.marks(kinds)})",
        *kinds,
    )
    wordings = {
        pk: Wording(
            text, json.loads(options), details=json.loads(details) if details != "{}" else {}
        )
        for pk, text, options, details in found
    }
    dealt = {pk: ASKING[kind].deal(wordings[pk], rng) for pk, kind in kinds.items()}
    return {pk: (part, json.dumps(order)) for pk, (part, order) in dealt.items()}
