"""Draft open prompts from sources."""

from items.drafting import source_steps
from items.drafting.kinds import base
from items.drafting.kinds.base import LONGEST_PASSAGE, LONGEST_TEXT, one_over, steered
from items.wording import Wording


class OpenQuestion(base.Draft):
    usual_tokens = 80
    most_tokens = 220

    quote: str = steered(minLength=base.SHORTEST_TEXT, maxLength=one_over(LONGEST_PASSAGE))
    question: str = steered(minLength=base.SHORTEST_TEXT, maxLength=one_over(LONGEST_TEXT))

    def wording(self) -> Wording:
        text = base.tidy(self.question, LONGEST_TEXT)
        return Wording(text, (), passage=base.quotation(self.quote))


RECIPE = source_steps.recipe("prompt", OpenQuestion)
