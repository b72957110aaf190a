"""Draft value items from sources."""

from items.drafting import drafts, source_steps
from items.drafting.drafts import LONGEST_PASSAGE, LONGEST_TEXT, Unusable, one_over, steered
from items.drafting.models import Fault
from items.kinds.base import SCALE
from items.wording import Wording


class ValueItem(drafts.Draft):
    usual_tokens = 80
    most_tokens = 220

    quote: str = steered(minLength=drafts.SHORTEST_TEXT, maxLength=one_over(LONGEST_PASSAGE))
    opinion: str = steered(minLength=drafts.SHORTEST_TEXT, maxLength=one_over(LONGEST_TEXT))

    def wording(self) -> Wording:
        text = drafts.tidy(self.opinion, LONGEST_TEXT)
        if text.endswith(("?", "？", "؟")):  # Agreeing is no answer to a question.
            raise Unusable(Fault.MALFORMED)
        return Wording(text, SCALE, passage=drafts.quotation(self.quote))


RECIPE = source_steps.recipe("value", ValueItem)
