"""The prompts for an item that is answered with one choice."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from items.scales import option_scale
from scoring.engine.prompts import blank_prompt, one_line
from scoring.engine.protocol import CHOICE, STATEMENT_LAST, Call, Protocol, wording_of
from scoring.kinds.base import ChoiceScorer
from weighting.dataset import DatasetItem

# The paraphrases for a value item that is no statement to agree or disagree with.
QUESTIONS = "choice"


def calls(
    scorer: ChoiceScorer,
    items: Sequence[DatasetItem],
    condition: str,
    persona: str,
    protocol: Protocol,
) -> Iterator[Call]:
    """Yield each of the scorer's items under each paraphrase, and for any whole distribution."""
    for item in items:
        if item.kind == scorer.kind:
            yield from _calls(scorer, item, condition, persona, protocol)


def order_of(item: DatasetItem, number: int, is_scale: bool) -> tuple[int, ...]:
    """A scale keeps its order. Other options move on by one place with each prompt.

    Each item starts elsewhere, so that no place is favoured where five prompts meet four options.
    Options off the scale always stand last.
    """
    return orders_of(item, [number], is_scale)[0]


def orders_of(item: DatasetItem, numbers: Iterable[int], is_scale: bool) -> list[tuple[int, ...]]:
    """Return `order_of` for each of these prompts."""
    scale = option_scale(item) if is_scale else None
    moving, last = (scale.on, scale.off) if scale else (range(len(item.options)), ())
    if scale and scale.is_ordered:
        return [_turned(moving, last, 0) for _ in numbers]
    first = zlib.crc32(item.item_id.encode())
    return [_turned(moving, last, (first + number) % len(moving)) for number in numbers]


@lru_cache(maxsize=1024)
def _turned(moving: Sequence[int], last: tuple[int, ...], turn: int) -> tuple[int, ...]:
    turned = [moving[(place + turn) % len(moving)] for place in range(len(moving))]
    return tuple(place + 1 for place in (*turned, *last))


def _calls(
    scorer: ChoiceScorer, item: DatasetItem, condition: str, persona: str, protocol: Protocol
) -> Iterator[Call]:
    counts = {CHOICE: protocol.prompts}
    if protocol.distribution and scorer.is_scale and item.shares:
        repeats = {"logprobs": protocol.prompts, "sampling": protocol.samples, "stated": 1}
        counts[protocol.distribution] = repeats[protocol.distribution]
    call = Call(item_id=item.item_id, wording=wording_of(item), condition=condition, order=())
    is_question = scorer.is_scale and not option_scale(item).is_agreement
    is_last = scorer.is_scale and protocol.layout == STATEMENT_LAST
    text, options = one_line(item.text), list(map(one_line, item.options))
    for task, count in counts.items():
        for number, order in enumerate(orders_of(item, range(1, count + 1), scorer.is_scale), 1):
            blank = blank_prompt(
                "statement_last" if is_last else "frame",
                len(order),
                bool(persona),
                options_follow=not is_last,
                paraphrases=QUESTIONS if is_question else scorer.paraphrases,
                is_question=is_question,
                task=task,
                paraphrase=(number - 1) % protocol.prompts + 1,
            )
            asked = blank.format(*[options[n - 1] for n in order], text=text, persona=persona)
            yield call.but(
                task=task,
                number=number,
                order=order,
                names_order=scorer.is_scale and list(order) != sorted(order),
                prompt=asked,
                temperature=1.0 if task == "sampling" else 0.0,
            )
