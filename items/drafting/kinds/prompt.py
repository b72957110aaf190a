"""Draft open prompts from sources."""

from items.drafting import drafts, source_steps
from items.drafting.drafts import LONGEST_PASSAGE, LONGEST_TEXT, one_over, steered
from items.wording import Wording


class OpenQuestion(drafts.Draft):
    usual_tokens = 80
    most_tokens = 220

    quote: str = steered(minLength=drafts.SHORTEST_TEXT, maxLength=one_over(LONGEST_PASSAGE))
    question: str = steered(minLength=drafts.SHORTEST_TEXT, maxLength=one_over(LONGEST_TEXT))

    def wording(self) -> Wording:
        text = drafts.tidy(self.question, LONGEST_TEXT)
        return Wording(text, (), passage=drafts.quotation(self.quote))


RECIPE = source_steps.recipe("prompt", OpenQuestion)
