"""Answers that are no single option, as the exported tables hold them."""

import json
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from items.kinds import KINDS, story
from items.table import ItemRow
from items.wording import Wording

WITH_QUESTIONS = [name for name, kind in KINDS.items() if kind.questions]
WRITTEN = [name for name, kind in KINDS.items() if kind.option_count == 0 and not kind.questions]


def with_questions(row: ItemRow) -> Iterator[ItemRow]:
    """The item, then each of its questions as an item of its own, which can be weighed."""
    yield row
    ask = KINDS[row.kind].questions
    for number, question in enumerate(ask(Wording.of(row)) if ask else (), 1):
        details = {"story": row.item_id, "task": question.task, "character": question.character}
        yield replace(
            row,
            item_id=f"{row.item_id}#{number}",
            kind=story.QUESTION.name,
            text=question.text,
            options=question.options,
            answer=question.answer,
            details={name: said for name, said in details.items() if said},
        )


def by_question(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each question of an item that has several. One left open is skipped."""
    has_several = answers["kind"].isin(WITH_QUESTIONS)
    if not has_several.any():
        return answers
    several = answers[has_several]
    numbers = several["order"].map(json.loads)
    options = [
        json.loads(value) if isinstance(value, str) else [0] * len(asked)
        for value, asked in zip(several["option"], numbers, strict=True)
    ]
    rows = several.assign(number=numbers, option=options).explode(["number", "option"])
    is_open = rows["option"] == 0
    rows = rows.assign(
        item_id=rows["item_id"] + "#" + rows.pop("number").astype(str),
        status=rows["status"].mask(is_open, "skipped"),
        option=rows["option"].astype(str).mask(is_open),
        order="",
    )
    return pd.concat([answers[~has_several], rows]).sort_index(kind="stable").reset_index(drop=True)
