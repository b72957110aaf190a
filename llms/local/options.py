"""Read from a checkpoint the probability that it gives to each option of a prompt."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from llms.local.batches import Row, Tokens, common_length
from llms.local.chat import encode
from llms.local.checkpoint import Checkpoint
from llms.local.errors import CheckpointError, PromptTooLong
from llms.local.labels import OPENING, continuations

if TYPE_CHECKING:
    from llms.local.passes import Passes

# Only this many prompts are held as tokens at once, so that memory does not grow with their number.
PROMPTS_AT_ONCE = 1024
# The tokenizer takes many times the room of the tokens that it returns, so it gets fewer.
_ENCODED_AT_ONCE = 64


class Question(NamedTuple):
    """The tokens up to where an answer starts, and those of each possible answer."""

    context: Tokens
    answers: list[Tokens]


def option_logprobs(
    checkpoint: Checkpoint,
    prompts: Sequence[str],
    labels: Sequence[Sequence[str]],
    *,
    system: str = "",
    batch_tokens: int | None = None,
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each prompt's index with the log-probability of each of its labels, in any order.

    The probabilities are not normalised, so their sum says how much fell on the options at all.

    Args:
        checkpoint: The model to ask.
        prompts: The prompts. Starts that they share are worked out once, so pass them all together.
        labels: For each prompt, its options' labels, such as "1" to "5".
        system: The system message, if any.
        batch_tokens: The most tokens in a batch, counting the shared start of each row.

    Raises:
        PromptTooLong: A prompt does not fit in the model's context.
        OutOfMemory: There is no room even for one prompt at a time.
    """
    from llms.local.passes import Passes

    windows = _in_parts(sorted(range(len(prompts)), key=prompts.__getitem__), PROMPTS_AT_ONCE)
    # A prompt that is too long is refused before the model has spent time on the others.
    for indices in windows[1:]:
        for part in _in_parts(indices, _ENCODED_AT_ONCE):
            _encoded(checkpoint, prompts, part, system, OPENING)
    passes = Passes(checkpoint, batch_tokens)
    for indices in windows:
        alike = defaultdict(list)
        for index in indices:
            alike[tuple(labels[index])].append(index)
        questions = {}
        for same_labels, group in alike.items():
            openings = [OPENING + text for text in ["", *continuations(same_labels)]]
            for part in _in_parts(group, _ENCODED_AT_ONCE):
                texts = [_encoded(checkpoint, prompts, part, system, each) for each in openings]
                for index, opened, *answered in zip(part, *texts, strict=True):
                    questions[index] = _split(checkpoint, opened, answered)
        yield from answer_logprobs(passes, questions)


def _in_parts(indices: list[int], size: int) -> list[list[int]]:
    return [indices[first : first + size] for first in range(0, len(indices), size)]


def _encoded(
    checkpoint: Checkpoint, prompts: Sequence[str], indices: list[int], system: str, opening: str
) -> list[Tokens]:
    try:
        encoded = encode(checkpoint, [prompts[i] for i in indices], system=system, opening=opening)
    except PromptTooLong as error:
        raise PromptTooLong(str(error), indices[error.index]) from None
    return [tuple(tokens) for tokens in encoded]


def _split(checkpoint: Checkpoint, opened: Tokens, answered: list[Tokens]) -> Question:
    """Split a prompt's tokens, without and with each label, into its context and its answers.

    Each label is tokenized in its place, since alone it may get other tokens. If a tokenizer joins
    the opening bracket to a label, the bracket counts as a part of every answer.
    """
    length = common_length([opened, *answered])
    answers = [tokens[length:] for tokens in answered]
    if not all(answers) or len(set(answers)) < len(answers):
        raise CheckpointError(
            f"The tokenizer of {checkpoint.name} cannot tell the options' numbers apart, "
            "so check that it is the one that the model was trained with."
        )
    return Question(tuple(map(_shared, opened[:length])), answers)


@cache
def _shared(token: int) -> int:
    """Return one object for each token. A fresh integer takes four times a reference's room."""
    return token


def answer_logprobs(
    passes: "Passes", questions: Mapping[int, Question]
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each question's key with the log-probabilities of its answers, in any order."""
    # An answer's last token is predicted and never read, so answers of one token need one row.
    rows = [
        Row(index, question.context, begun)
        for index, question in questions.items()
        for begun in dict.fromkeys(answer[:-1] for answer in question.answers)
    ]
    rows_left = Counter(row.prompt for row in rows)
    logprobs = {index: np.zeros(len(question.answers)) for index, question in questions.items()}
    for row, predicted in passes.predictions(rows):
        for option, answer in enumerate(questions[row.prompt].answers):
            if answer[:-1] == row.answer:
                logprobs[row.prompt][option] = predicted[range(len(answer)), answer].sum().item()
        rows_left[row.prompt] -= 1
        if not rows_left[row.prompt]:
            yield row.prompt, logprobs.pop(row.prompt)
