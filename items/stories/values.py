"""Choose the five values that a story implies, their attitudes, and ten that it does not."""

import random
from dataclasses import dataclass

from items.kinds.story import CANDIDATES, VALUES
from items.models import Item
from items.stories.attitudes import attitudes_of
from studies.models import Study
from tabular.label_match import fold
from tabular.smallest_cell import SMALLEST_CELL

# Ten statements of this length still fit the field in which editors revise them.
LONGEST_STATEMENT = 450


@dataclass(frozen=True)
class Cast:
    values: tuple[tuple[str, str], ...]  # each character's attitude and statement
    others: tuple[str, ...]
    origin: str


class Casting:
    """Draw the values for a study's stories from its answered and approved value items."""

    def __init__(self, study: Study) -> None:
        self._slug = study.slug
        attitudes, in_bank = attitudes_of(study), study.items.filter(kind="value").order_by("pk")
        self._origin = attitudes.origin
        rejected = set(in_bank.filter(status=Item.Status.REJECTED).values_list("code", flat=True))
        answered = [
            each
            for each in attitudes.statements
            if each.code not in rejected and len(each.text) <= LONGEST_STATEMENT
        ]
        self._answered = list({fold(each.text): each for each in answered}.values())
        # A value that is not implied needs no attitude, and so no answers.
        approved = in_bank.filter(status=Item.Status.APPROVED)
        rows = {
            code: (text, topic or "")
            for code, text, topic in approved.values_list(
                "code", "current_revision__text", "topic__name"
            )
        } | {each.code: (each.text, each.topic) for each in answered}
        self._candidates = {
            fold(text): (text, topic)
            for text, topic in rows.values()
            if len(text) <= LONGEST_STATEMENT
        }

    @property
    def obstacle(self) -> str:
        """Return why no story can be cast, or "" if one can."""
        if not self._origin:
            return (
                "Stories take their attitudes from the community’s answers to value items, so"
                " field those and weigh the answers first."
            )
        if len(self._answered) < VALUES:
            return (
                f"A story needs {VALUES} value items with at least {SMALLEST_CELL} answers on a"
                f" scale of agreement, and {self._origin} has {len(self._answered)}; collect more"
                " answers and weigh again."
            )
        if len(self._candidates) < CANDIDATES:
            return (
                f"A story needs {CANDIDATES} different value items, and the study has"
                f" {len(self._candidates)}; approve more first."
            )
        return ""

    def cast(self, number: int) -> Cast:
        """Draw the values for one story.

        The same number and answers give the same values, so that a repeated call is in the cache.
        """
        seed = f"{self._slug}:{number}"
        chance = random.Random(seed)
        chosen = chance.sample(self._answered, VALUES)
        implied = {fold(each.text) for each in chosen}
        topics = {each.topic for each in chosen} - {""}
        others = [each for key, each in self._candidates.items() if key not in implied]
        chance.shuffle(others)
        # A story is likely to imply other values on its own topics too, so those come last.
        others.sort(key=lambda each: each[1] in topics)
        answers = "simulated answers" if any(each.is_simulated for each in chosen) else "answers"
        return Cast(
            tuple((each.draw(f"{seed}:{each.code}"), _line(each.text)) for each in chosen),
            tuple(_line(text) for text, _ in others[: CANDIDATES - VALUES]),
            f"with attitudes drawn from the {answers} of {self._origin}",
        )


def _line(text: str) -> str:
    return " ".join(text.split())
