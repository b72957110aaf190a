"""Draft knowledge items from sources."""

import random
import re
from typing import Annotated

from items.drafting import drafts, source_steps
from items.drafting.drafts import LONGEST_PASSAGE, LONGEST_TEXT, Unusable, one_over, steered
from items.drafting.models import Fault
from items.wording import DIFFICULTIES, Wording, options_fault

DISTRACTORS = 3
LONGEST_OPTION = 150
LONGEST_RATIONALE = 500

_Option = Annotated[str, steered(maxLength=one_over(LONGEST_OPTION))]
_LABEL = re.compile(r"\(?[A-Da-d1-4][.)] ")
_NEEDS_ITS_PLACE = re.compile(r"\b(?:all|none|both) of the above\b", re.IGNORECASE)


# The model names the key apart and never places it, so the place can hold no habit of its own.
class Question(drafts.Draft):
    usual_tokens = 170
    most_tokens = 400

    quote: str = steered(minLength=drafts.SHORTEST_TEXT, maxLength=one_over(LONGEST_PASSAGE))
    question: str = steered(minLength=drafts.SHORTEST_TEXT, maxLength=one_over(LONGEST_TEXT))
    right_answer: _Option
    wrong_answers: list[_Option] = steered(minItems=DISTRACTORS, maxItems=DISTRACTORS)
    rationale: str = steered(maxLength=one_over(LONGEST_RATIONALE))
    difficulty: str = steered(enum=list(DIFFICULTIES))

    def wording(self) -> Wording:
        text, options = drafts.tidy(self.question, LONGEST_TEXT), self._options()
        key, difficulty = options[0], self.difficulty.strip().lower()
        if difficulty not in DIFFICULTIES:
            raise Unusable(Fault.MALFORMED)
        random.Random(text).shuffle(options)
        return Wording(
            text,
            tuple(options),
            answer=options.index(key) + 1,
            rationale=drafts.tidy(self.rationale, LONGEST_RATIONALE),
            difficulty=difficulty,
            passage=drafts.quotation(self.quote),
        )

    def _options(self) -> list[str]:
        options = [
            drafts.tidy(each, LONGEST_OPTION) for each in (self.right_answer, *self.wrong_answers)
        ]
        if all(map(_LABEL.match, options)):  # An "A)" would give the key away.
            options = [option.partition(" ")[2] for option in options]
        if (
            len(self.wrong_answers) != DISTRACTORS
            or options_fault(options)
            or any(map(_NEEDS_ITS_PLACE.search, options))
        ):
            raise Unusable(Fault.MALFORMED)
        return options


RECIPE = source_steps.recipe("knowledge", Question)
