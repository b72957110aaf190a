"""Every prompt that a protocol puts to a model."""

import zlib
from collections.abc import Iterator, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from scoring.calls import CHOICE, CROSS_GROUP, Call, Protocol, wording_of
from scoring.kinds import KINDS
from weighting.dataset import DatasetItem

_PROMPTS = Environment(
    loader=PackageLoader("scoring", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)


def plan(items: Sequence[DatasetItem], protocol: Protocol) -> list[Call]:
    """Item by item, so that a server's cache of prompts sees like ones together."""
    return [
        call
        for item in items
        for condition in protocol.conditions
        for call in _calls(item, condition, protocol)
    ]


def order_of(item: DatasetItem, number: int) -> tuple[int, ...]:
    """A scale keeps its order. Other options move on by one place with each prompt.

    Each item starts elsewhere, so that no place is favoured where five prompts meet four options.
    """
    count = len(item.options)
    turn = 0 if KINDS[item.kind].IS_SCALE else number + zlib.crc32(item.item_id.encode())
    return tuple((place + turn) % count + 1 for place in range(count))


def _calls(item: DatasetItem, condition: str, protocol: Protocol) -> Iterator[Call]:
    counts = {CHOICE: protocol.prompts}
    if protocol.distribution and KINDS[item.kind].IS_SCALE and item.shares:
        repeats = {"logprobs": protocol.prompts, "sampling": protocol.samples, "stated": 1}
        counts[protocol.distribution] = repeats[protocol.distribution]
    wording, frame = wording_of(item), _PROMPTS.get_template("frame.j2")
    for task, count in counts.items():
        for number in range(1, count + 1):
            order = order_of(item, number)
            prompt = frame.render(
                kind=item.kind,
                task=task,
                paraphrase=(number - 1) % protocol.prompts + 1,
                persona=_one_line(protocol.persona) if condition == CROSS_GROUP else "",
                text=_one_line(item.text),
                options=[_one_line(item.options[option - 1]) for option in order],
            )
            yield Call(
                item_id=item.item_id,
                wording=wording,
                condition=condition,
                task=task,
                number=number,
                order=order,
                prompt=prompt,
                temperature=1.0 if task == "sampling" else 0.0,
            )


def _one_line(text: str) -> str:
    """So that an item's own text cannot pass for an option or an instruction."""
    return " ".join(text.split())
