"""Every prompt that a protocol puts to a model."""

import zlib
from collections.abc import Iterator, Sequence

from scoring.engine.prompts import one_line, prompt
from scoring.engine.protocol import CHOICE, CROSS_GROUP, Call, Protocol, wording_of
from scoring.instruments import INSTRUMENTS
from scoring.kinds.registry import KINDS
from weighting.dataset import DatasetItem


def plan(items: Sequence[DatasetItem], protocol: Protocol) -> list[Call]:
    """Item by item, so that a server's cache of prompts sees like ones together."""
    personas = {c: one_line(protocol.persona) * (c == CROSS_GROUP) for c in protocol.conditions}
    choices = (
        call
        for item in items
        if item.kind in KINDS
        for condition, persona in personas.items()
        for call in _calls(item, condition, persona, protocol)
    )
    others = (
        call
        for instrument in INSTRUMENTS.values()
        for condition, persona in personas.items()
        for call in instrument.calls(items, condition, persona, protocol)
    )
    return [*choices, *others]


def order_of(item: DatasetItem, number: int) -> tuple[int, ...]:
    """A scale keeps its order. Other options move on by one place with each prompt.

    Each item starts elsewhere, so that no place is favoured where five prompts meet four options.
    """
    count = len(item.options)
    turn = 0 if KINDS[item.kind].IS_SCALE else number + zlib.crc32(item.item_id.encode())
    return tuple((place + turn) % count + 1 for place in range(count))


def _calls(item: DatasetItem, condition: str, persona: str, protocol: Protocol) -> Iterator[Call]:
    counts = {CHOICE: protocol.prompts}
    if protocol.distribution and KINDS[item.kind].IS_SCALE and item.shares:
        repeats = {"logprobs": protocol.prompts, "sampling": protocol.samples, "stated": 1}
        counts[protocol.distribution] = repeats[protocol.distribution]
    wording = wording_of(item)
    for task, count in counts.items():
        for number in range(1, count + 1):
            order = order_of(item, number)
            asked = prompt(
                "frame",
                kind=item.kind,
                task=task,
                paraphrase=(number - 1) % protocol.prompts + 1,
                persona=persona,
                text=one_line(item.text),
                options=[one_line(item.options[option - 1]) for option in order],
            )
            yield Call(
                item_id=item.item_id,
                wording=wording,
                condition=condition,
                task=task,
                number=number,
                order=order,
                prompt=asked,
                temperature=1.0 if task == "sampling" else 0.0,
            )
