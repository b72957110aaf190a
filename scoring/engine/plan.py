"""Every prompt that a protocol puts to a model."""

from collections.abc import Sequence

from scoring.engine.prompts import one_line
from scoring.engine.protocol import CROSS_GROUP, Call, Protocol
from scoring.kinds.registry import CHOICES, SCORERS
from weighting.dataset import DatasetItem


def plan(items: Sequence[DatasetItem], protocol: Protocol) -> list[Call]:
    """Return every call of a run.

    Choices go item by item, so that a server's cache of prompts sees like ones together.
    """
    personas = {c: one_line(protocol.persona) * (c == CROSS_GROUP) for c in protocol.conditions}
    batches: list[tuple[str, Sequence[DatasetItem]]] = [
        *((item.kind, [item]) for item in items if item.kind in CHOICES),
        *((kind, items) for kind in SCORERS if kind not in CHOICES),
    ]
    return [
        call
        for kind, batch in batches
        for condition, persona in personas.items()
        for call in SCORERS[kind].calls(batch, condition, persona, protocol)
    ]
