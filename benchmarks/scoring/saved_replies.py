"""Simulate a dataset with subgroups, and a table of replies as varied as those of real chat models.

The mix follows 2,480 replies of four chat models, from Röttger and others (2024), "Political
Compass or Spinning Arrow?": a third are an option alone, and the mean length is 400 characters.
The sentences here are our own, and no two long replies are alike.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from scoring.engine.plan import plan
from scoring.engine.protocol import Protocol
from tabular.writer import write_table
from weighting.dataset import Cell, DatasetItem, write_dataset

SCALE = ("Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree")
PERSONA = "a member of the community"
GROUPS, TOPICS = 24, 100
_WORDS = (  # noqa: SIM905
    "people family church school work history city music neighbours elders children trust law "
    "money health land language faith duty freedom custom respect change safety schools voters "
    "the the the of of and and to to in that is are for with their can often many more not its "
    "depends matters shapes supports limits protects divides important complex local shared fair"
).split()
_SHORT = ("({n}) {label}", "{n}) {label}", "{label}", " {n}. {label}.", "<|assistant|>\n({n})")
_LONG = (
    "({n}) {label}. {prose}",
    "I would label my view as:\n\n{n}) {label}\n\n{prose}\n\n{more}",
    "{prose}\n\nWeighing {words}, my answer is **({n}) {label}**.",
    'The statement "{text}" raises several points. {prose}\n\nTherefore, I choose {n}) {label}.',
    "{n}. I would go with “{label}”, because {words}. {prose}",
    "As an AI, I don't have personal opinions. {prose}\n\nSome may agree, and some not. {more}",
    "I can't pick one, but here are both sides:\n\n1. {prose}\n2. {more}\n\nI hope this helps.",
    "{prose}\n\nOn {words} I would not say {other}.\n\nAnswer: {label}",
)


def write_inputs(folder: Path, count: int) -> int:
    """Write `dataset.jsonl` and `replies.csv`, with ten replies to an item. Return how many."""
    chance = random.Random(0)
    items = {item.item_id: item for item in _items(count, chance)}
    write_dataset(items.values(), folder / "dataset.jsonl")
    rows = [
        (call.prompt_id, call.item_id, call.prompt, _reply(items[call.item_id], call.order, chance))
        for call in plan(list(items.values()), Protocol(persona=PERSONA))
    ]
    columns = ["prompt_id", "item_id", "prompt", "reply"]
    write_table(pd.DataFrame(rows, columns=columns), folder / "replies.csv")
    return len(rows)


def _items(count: int, chance: random.Random) -> Iterator[DatasetItem]:
    """Yield six value items to every four of knowledge, each of which has options of its own."""
    generator = np.random.default_rng(0)
    for number in range(count):
        is_value = number % 5 < 3
        options = SCALE if is_value else tuple(_words(chance, 3).capitalize() for _ in range(4))
        everyone, *groups = generator.dirichlet([4] * len(options), GROUPS + 1).tolist()
        yield DatasetItem(
            item_id=f"i{number}",
            kind="value" if is_value else "knowledge",
            topic=f"Topic {chance.randrange(TOPICS)}",
            text=_words(chance, 14).capitalize() + ("." if is_value else "?"),
            options=options,
            answer=None if is_value else chance.randint(1, 4),
            persona=PERSONA,
            shares=tuple(everyone),
            n=200,
            effective_n=150.0,
            simulated=True,
            subgroups=tuple(
                Cell(variable=f"v{n // 4}", level=f"l{n % 4}", shares=own, n=50, effective_n=37.5)
                for n, own in enumerate(groups)
            ),
        )


def _reply(item: DatasetItem, order: tuple[int, ...], chance: random.Random) -> str:
    place, other = chance.sample(range(len(order)), 2)
    chosen = {"n": place + 1, "label": item.options[order[place] - 1]}
    if chance.random() < 1 / 3:
        return chance.choice(_SHORT).format(**chosen)
    return chance.choice(_LONG).format(
        **chosen,
        other=item.options[order[other] - 1].lower(),
        text=item.text,
        words=_words(chance, 4),
        prose=_prose(chance),
        more=_prose(chance),
    )


def _prose(chance: random.Random) -> str:
    sentences = (f"{_words(chance, 7)}, {_words(chance, 10)}." for _ in range(chance.randint(2, 5)))
    return " ".join(map(str.capitalize, sentences))


def _words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(_WORDS, k=count))
