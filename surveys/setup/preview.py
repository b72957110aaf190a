"""Provide stand-ins that let staff walk through the respondent's own pages. They only read."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils.translation import get_language_info

from items.models import Item, Revision
from items.translations import lookup
from items.wording import Wording
from studies.models import Study
from surveys.assignment import comprehension, mix
from surveys.assignment.item_choice import Choice, Pool, choose
from surveys.kinds import ASKING, LONG
from surveys.language import voice
from surveys.models import Link
from surveys.respondent.offers import Offer, offers_for
from surveys.respondent.questions import Question

NOBODY = -1


@dataclass
class PreviewVisit:
    """Stand in for a `Visit`, with what the respondent's templates ask of one."""

    study: Study
    language: str
    found: bool = False
    link: Link = field(default_factory=Link)  # a plain one, never saved

    @cached_property
    def voice(self) -> voice.Voice:
        return voice.voice_of(self.study, self.language)

    def languages(self) -> list[dict[str, Any]]:
        return [get_language_info(code) for code in voice.offered(self.study)]

    def code_note(self) -> str:
        return ""


class AnyItems(Pool):
    """Offer items at random, since the least covered would be the same at every look."""

    def least_covered(self, kind: str, count: int, *, unseen: bool = True) -> list[Choice]:
        ending = f"ORDER BY RANDOM() LIMIT {count:d}"
        where = "t.study_id = %s AND t.kind = %s"
        return self._find(where, [self.study_id, kind], unseen=False, ending=ending)

    def least_answered_audited(self, kind: str, count: int) -> list[Choice]:
        return self.least_covered(kind, count)


def _pool_of(visit: PreviewVisit) -> Pool:
    """Return all the items that exist in the preview's language."""
    language = None if visit.language == visit.study.language else visit.language
    return AnyItems(visit.study.pk, NOBODY, language)


def offers(visit: PreviewVisit) -> list[Offer]:
    """Return the essays and stories that the end of a block would offer."""
    return offers_for(_pool_of(visit), visit.study.survey, visit.voice.say)


def block(visit: PreviewVisit, kind: str = "") -> list[Question]:
    """Deal a main wave's block for the preview, or one item of a long kind, and store nothing."""
    survey, rng = visit.study.survey, random.Random()
    pool = _pool_of(visit)
    if kind in LONG:
        choices = pool.least_covered(kind, 1)
    else:
        shares = mix.afresh(survey.pk)
        choices = choose(
            pool, shares, size=survey.block_size, check_rate=survey.check_rate, rng=rng
        )
    rated = comprehension.draw([each.kind for each in choices], survey.comprehension_share, rng)
    return _questions(visit, choices, rated, rng)


def alone(visit: PreviewVisit, item: Item) -> list[Question]:
    """Return a block of one item in its present wording, approved or not."""
    choice = Choice(item.pk, item.revision.pk, item.kind)
    return _questions(visit, [choice], [False], random.Random())


def _questions(
    visit: PreviewVisit, choices: Sequence[Choice], rated: Sequence[bool], rng: random.Random
) -> list[Question]:
    ids, language = [choice.revision_id for choice in choices], visit.language
    revisions = Revision.objects.in_bulk(ids)
    translations = lookup.approved(ids, language) if language != visit.study.language else {}
    questions = []
    for choice, is_rated in zip(choices, rated, strict=True):
        original = revisions[choice.revision_id].wording
        stored = translations.get(choice.revision_id, original)
        words = Wording(stored.text, tuple(stored.options), details=original.details)
        part, order = ASKING[choice.kind].deal(original, rng)
        more = (language, is_rated)
        questions.append(Question.of(choice.kind, original, words, order, part, visit.voice, *more))
    return questions
