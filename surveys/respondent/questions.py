"""Lay out questions as a page shows them. None holds an earlier answer or the key."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from items.wording import Wording
from surveys import sql
from surveys.assignment import spares, wordings
from surveys.kinds import ASKING, story
from surveys.kinds.prompt import Writing
from surveys.language.voice import Voice
from surveys.models import Spare

_IN_BLOCK = """
SELECT i.kind, COALESCE(x.text, v.text), v.options, x.options, v.details, a."order",
       a.part, a.language, a.asks_comprehension, a.status <> 'pending', a.turn
FROM surveys_answer a JOIN items_item i ON i.id = a.item_id
JOIN items_revision v ON v.id = a.revision_id
LEFT JOIN items_translation x ON x.id = a.translation_id
WHERE a.block_id = %s ORDER BY a.position
"""


@dataclass(frozen=True)
class Question:
    kind: str
    instruction: str
    text: str
    options: Sequence[Any]  # in the order shown
    part: int
    language: str
    asks_comprehension: bool = False
    is_saved: bool = False
    turn: int = 0
    draft: tuple[str, ...] = ()  # written fields that a plain form is to show again
    apart: tuple[int, ...] = ()  # the places, from 1, of the options that are off the scale

    @property
    def is_long(self) -> bool:
        return ASKING[self.kind].is_long

    @property
    def speeches(self) -> list[tuple[int, str, str]]:
        return story.speeches(self.text)

    @property
    def most_ticks(self) -> int | None:
        return ASKING[self.kind].most_ticks(self.part)

    @property
    def is_overfull(self) -> bool:
        return self.most_ticks is not None and len(self.draft) > self.most_ticks

    @property
    def is_typed(self) -> bool:
        return isinstance(ASKING[self.kind], Writing)

    @property
    def template(self) -> str:
        return ASKING[self.kind].template

    @classmethod
    def of(
        cls,
        kind: str,
        original: Wording,
        words: Wording,
        order: Sequence[int],
        part: int,
        voice: Voice,
        *more: Any,
    ) -> "Question":
        """Lay out an item in `words`. Its scale is read from the `original`, in any language."""
        asking = ASKING[kind]
        instruction = voice.say[asking.instruction_of(original, part)]
        apart = tuple(order.index(number) + 1 for number in asking.set_apart(original))
        shown = asking.shown(words, order)
        return cls(kind, instruction, words.text, shown, part, *more, apart=apart)  # type: ignore[misc]


def in_block(block_id: int, voice: Voice) -> list[Question]:
    """Return a block's questions in their order and their language."""
    questions = []
    for kind, text, own, translated, details, order, part, *more in sql.rows(_IN_BLOCK, block_id):
        original = wordings.decoded(text, own, details)
        words = wordings.decoded(text, translated, details) if translated else original
        questions.append(Question.of(kind, original, words, json.loads(order), part, voice, *more))
    return questions


def in_spare(spare: Spare, voice: Voice) -> list[Question]:
    """Return a spare block's questions as `in_block` will once it is opened."""
    dealt = spares.questions_of(spare)
    originals = wordings.of_revisions(spare.revision_ids)
    translated = wordings.translated(
        originals, [q.translation_id for q in dealt if q.translation_id]
    )
    questions = []
    for each in dealt:
        original = originals[each.revision_id]
        words = translated[each.translation_id] if each.translation_id else original
        more = (spare.language, each.asks_comprehension)
        questions.append(
            Question.of(each.kind, original, words, each.order, each.part, voice, *more)
        )
    return questions
