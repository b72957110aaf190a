"""The calls that have a model write on each open prompt."""

from collections.abc import Iterator, Sequence

from items.kinds.prompt import KIND
from scoring.engine.prompts import one_line, prompt
from scoring.engine.protocol import TEXT, Call, Protocol, wording_of
from weighting.dataset import DatasetItem


def calls(
    items: Sequence[DatasetItem], condition: str, persona: str, protocol: Protocol
) -> Iterator[Call]:
    """Yield `protocol.texts` calls in all, rounded up to the same number for each prompt."""
    prompts = [item for item in items if item.kind == KIND.name]
    for item in prompts:
        asked = prompt("text/answer", persona=persona, text=one_line(item.text))
        for number in range(1, -(-protocol.texts // len(prompts)) + 1):
            yield Call(
                item_id=item.item_id,
                wording=wording_of(item),
                condition=condition,
                task=TEXT,
                number=number,
                order=(),
                prompt=asked,
                temperature=1.0,
            )
