"""An answer in the respondent's own words, under a warning that it could identify them."""

import re
from collections.abc import Sequence

from surveys.kinds.base import Asking, NotAsked

# The page's own limit is half this, so that no browser's way of counting can pass it.
LONGEST = 4000

_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f]")


class Writing(Asking):
    def value(self, written: Sequence[str], order: Sequence[int], part: int) -> str | None:
        text = _UNSEEN.sub("", "".join(written)).strip()
        if len(text) > LONGEST:
            raise NotAsked
        return text or None


ASKING = Writing(
    "prompt",
    "ask_prompt",
    is_long=True,
    answer_minutes=2,
    template="surveys/respondent/kinds/prompt.html",
)
