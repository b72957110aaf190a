"""Simulated answers to open prompts and stories."""

import json
import random
import tomllib
from functools import cache
from math import exp
from pathlib import Path
from typing import Any

from items.kinds import story
from items.models import Item
from surveys.kinds import ASKING

SENTENCES = Path(__file__).with_name("sample_sentences.toml")
# How often a reader finds the key, by task. Otherwise they guess.
READS_RIGHT = {story.ATTITUDE: 0.7, story.SELECTION: 0.75}


def answer(item: Item, age: float, rng: random.Random) -> tuple[int, str, str]:
    """The part, order and value, as they are stored. `age` runs from -0.5 to 0.5."""
    wording = item.revision.wording
    part, order = ASKING[item.kind].deal(wording, rng)
    if ask := item.rules.questions:
        questions = ask(wording)
        value: Any = [
            each.answer
            if rng.random() < READS_RIGHT[each.task]
            else rng.randint(1, len(each.options))
            for each in (questions[number - 1] for number in order)
        ]
    else:
        value = _text(item.code, age, rng)
    return part, json.dumps(order), json.dumps(value)


def _text(code: str, age: float, rng: random.Random) -> str:
    themes = _themes()
    main, other = rng.choices(themes, [exp(theme["lean"] * age) for theme in themes], k=2)
    sentences = [*rng.sample(main["sentences"], 2), rng.choice(other["sentences"])]
    opening = [main["openings"][code]] if code in main["openings"] else []
    return " ".join(dict.fromkeys([*opening, *sentences]))


@cache
def _themes() -> list[dict[str, Any]]:
    return list(tomllib.loads(SENTENCES.read_text("utf-8")).values())
