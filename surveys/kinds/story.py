"""A story, with one of its two tasks: each would give away the other's answers."""

import random
import re
from collections.abc import Sequence
from typing import Any

from items.kinds import story
from items.wording import Wording
from surveys.kinds.base import Asking, NotAsked

ATTITUDES, SELECTION = PARTS = (1, 2)

_FIELD = re.compile(r"([0-9]{1,2}):([1-3])")


class Reading(Asking):
    """This asks one task of a story.

    `order` holds the numbers of its questions. The value has an option for each, or 0.
    """

    def deal(self, wording: Wording, rng: random.Random) -> tuple[int, list[int]]:
        part = rng.choice(PARTS)
        asked = enumerate(story.questions(wording), 1)
        order = [number for number, each in asked if each.task == story.TASKS[part - 1]]
        rng.shuffle(order)
        return part, order

    def instruction_for(self, part: int) -> str:
        return "ask_attitudes" if part == ATTITUDES else "ask_selection"

    def shown(self, wording: Wording, order: Sequence[int]) -> Sequence[Any]:
        questions = story.questions(wording)
        return [(questions[number - 1].character, questions[number - 1].text) for number in order]

    def most_ticks(self, part: int) -> int | None:
        return story.VALUES if part == SELECTION else None

    def is_overfull(self, value: Any, part: int) -> bool:
        return part == SELECTION and value.count(2) > story.VALUES

    def value(self, written: Sequence[str], order: Sequence[int], part: int) -> list[int] | None:
        """Read fields that each hold a slot and an option. What is not ticked is "not implied"."""
        options = [0 if part == ATTITUDES else 1] * len(order)
        for field in filter(None, written):
            found = _FIELD.fullmatch(field)
            if not found or not 1 <= int(found[1]) <= len(order):
                raise NotAsked
            if part == SELECTION and found[2] != "2":
                raise NotAsked
            options[int(found[1]) - 1] = int(found[2])
        return options if any(written) else None


def speeches(text: str) -> list[tuple[int, str, str]]:
    """Return each line of a story as its speaker's number, their name, and their words."""
    speakers, found = story.speakers_of(text), []
    for line in filter(str.strip, text.split("\n")):
        if names := story.speakers_of(line):
            found.append(
                (speakers.index(names[0]), names[0], re.split("[:：]", line, maxsplit=1)[1])
            )
        else:
            found.append((0, "", line))
    return [(number, name, words.strip()) for number, name, words in found]


ASKING = Reading(
    "story",
    "ask_attitudes",
    is_long=True,
    answer_minutes=2,
    parts=len(PARTS),
    template="surveys/respondent/kinds/story.html",
)
