"""Deal a respondent the questions of one block, and store them.

Call these with the survey locked.
"""

import json
import random
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from items.translations import lookup
from studies.errors import Refused
from surveys import keys, sql
from surveys.assignment import comprehension, leases, mix, tallies, wordings
from surveys.assignment.item_choice import Choice, Pool, choose
from surveys.assignment.places import Sample
from surveys.kinds import ASKING, LONG
from surveys.models import Link, Respondent

_ASK = """
INSERT INTO surveys_answer (id, respondent_id, block_id, position, item_id, revision_id,
    translation_id, language, repeat, part, "order", asks_comprehension, status,
    comprehension, turn)
VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, 'pending', '', 0)
"""


class QuotaFull(Refused):
    pass


class Dealt(NamedTuple):
    """Describe one question as it is to be put to one person."""

    item_id: int
    revision_id: int
    kind: str
    translation_id: int | None
    part: int
    order: list[int]
    asks_comprehension: bool = False


def pool_of(respondent: Respondent, link: Link, language: str) -> Pool:
    """Return the items that this respondent can be given in a language."""
    return Pool(link.study.pk, respondent.pk, None if language == link.study.language else language)


def questions(pool: Pool, link: Link, rng: random.Random, *, kind: str = "") -> list[Dealt]:
    """Return the questions of a new block, or the one of a long `kind`; none if none is left."""
    survey = link.study.survey
    by_mix = partial(choose, pool, size=survey.block_size, check_rate=survey.check_rate, rng=rng)
    if kind:
        choices = pool.least_covered(kind, 1) if kind in LONG else []
    else:
        choices = by_mix(mix.current(survey.pk, rng))
        # The stored mix may not know yet of the only kind that is left for this person.
        if not choices and not pool.is_empty():
            choices = by_mix(mix.afresh(survey.pk))
    share = 1 if link.wave.is_pilot else survey.comprehension_share
    if not choices:
        return []
    found = translations([choice.revision_id for choice in choices], pool.language)
    return with_translations(_drawn(choices, share, rng), found)


def translations(revisions: Collection[int], language: str | None) -> dict[int, int | None]:
    """Return the translation to show of each of the revisions that exist in a language.

    The study's own language is None, and so is every translation into it.
    """
    if language is None:
        return dict.fromkeys(revisions)
    return {pk: row.pk for pk, row in lookup.approved(revisions, language).items()}


def with_translations(dealt: Sequence[Dealt], found: Mapping[int, int | None]) -> list[Dealt]:
    """Return those of the questions whose revision is in `found`, each with its translation."""
    return [
        each
        if each.translation_id == found[each.revision_id]
        else each._replace(translation_id=found[each.revision_id])
        for each in dealt
        if each.revision_id in found
    ]


def admit(respondent: Respondent, link: Link) -> float:
    """Reserve their place if they have none, and give their provisional weight."""
    if link.wave.is_pilot:
        return 0
    sample = Sample.of(link.study.pk)
    if not leases.reserve_place(respondent, sample):
        raise QuotaFull("A hard quota on one of this respondent’s levels is full.")
    joined_by = link if respondent.link_id == link.pk else respondent.link
    if joined_by.exclusion:
        return 0
    base = tallies.base(respondent.probability, joined_by.mean_base_weight)
    return tallies.as_stored(base * sample.weight(respondent.demographics or {}))


def store(
    dealt: Sequence[Dealt],
    *,
    block_id: int,
    respondent_id: int,
    wave_id: int,
    number: int,
    weight: float,
    language: str,
) -> None:
    """Store a block, with a pending answer to each question. It is not yet leased or tallied."""
    sql.run(
        "INSERT INTO surveys_block (id, respondent_id, wave_id, number, weight, is_finished)"
        " VALUES (%s, %s, %s, %s, %s, %s)",
        *(block_id, respondent_id, wave_id, number, weight, False),
    )
    # Keys that are neighbours put a block's rows on one page of the table, however large it is.
    first_key = keys.random_key() // 2
    sql.run_each(
        _ASK,
        (
            (
                *(first_key + position, respondent_id, block_id, position),
                *(each.item_id, each.revision_id, each.translation_id, language),
                number if each.kind == "attention" else 0,
                *(each.part, json.dumps(each.order), each.asks_comprehension),
            )
            for position, each in enumerate(dealt, start=1)
        ),
    )


def _drawn(choices: list[Choice], comprehension_share: float, rng: random.Random) -> list[Dealt]:
    """Draw each question's part, the order of its options, and whether comprehension is asked."""
    worded = wordings.of_revisions([choice.revision_id for choice in choices])
    rated = comprehension.draw([choice.kind for choice in choices], comprehension_share, rng)
    return [
        Dealt(item, revision, kind, None, *ASKING[kind].deal(worded[revision], rng), is_rated)
        for (item, revision, kind), is_rated in zip(choices, rated, strict=True)
    ]
