"""Answers that are no single option, as the exported tables hold them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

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
    has_several = answers["kind"].isin(WITH_QUESTIONS).to_numpy()
    if not has_several.any():
        return answers
    several = answers[has_several]
    numbers, has_options = _lists(several["order"]), (several["option"] != "").to_numpy()
    sizes = np.ones(len(answers), np.int16)
    sizes[has_several] = pc.list_value_length(numbers)
    rows = answers.take(np.arange(len(answers)).repeat(sizes)).reset_index(drop=True)
    is_question = has_several.repeat(sizes)
    options = np.zeros(is_question.sum(), int)
    given = _lists(several["option"][has_options]).flatten().cast(pa.int64())
    options[has_options.repeat(sizes[has_several])] = given
    questions, is_open = rows[is_question], options == 0
    own = {
        "item_id": questions["item_id"].astype(str) + "#" + pd.array(numbers.flatten(), dtype=str),
        "status": questions["status"].astype(str).mask(is_open, "skipped"),
        "option": pd.Series(options).astype(str).mask(is_open, ""),
        "order": pd.Series("", questions.index),
    }
    return rows.assign(**{name: _with(rows[name], is_question, own[name]) for name in own})


def _lists(cells: pd.Series) -> pa.ListArray:
    """Lists of whole numbers in JSON, as lists of their digits."""
    texts = pa.array(cells).dictionary_decode().cast(pa.large_string())
    return pc.split_pattern(pc.replace_substring(pc.utf8_trim(texts, "[]"), " ", ""), ",")


def _with(categories: pd.Series, where: np.ndarray, texts: pd.Series) -> pd.Categorical:
    known = categories.cat.categories.append(pd.Index(texts.unique())).unique()
    codes = categories.cat.codes.to_numpy(np.int32, copy=True)
    codes[where] = known.get_indexer(texts)
    return pd.Categorical.from_codes(codes, known)
