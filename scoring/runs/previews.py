"""Plan a run with options before it is queued, to refuse what does not fit and to size the rest."""

from dataclasses import dataclass

from llms.budget import in_dollars
from scoring.runs.models import dataset_of
from scoring.runs.services import Order
from studies.errors import Refused
from tabular.errors import InputError

_MEASURED = 200  # calls whose tokens stand for the rest


@dataclass(frozen=True)
class Preview:
    calls: int
    cost: str  # blank where the endpoint has no prices


def preview(order: Order) -> Preview:
    """Return what an order would take. It reads the dataset, so call it outside a transaction."""
    from llms.tokens import estimate_prompt_tokens
    from scoring.engine.plan import plan
    from scoring.engine.protocol import Protocol
    from scoring.engine.runner import request_for
    from scoring.runs.baselines import REPLY_TOKENS
    from weighting.dataset import read_dataset

    items = read_dataset(dataset_of(order.release, is_sample=order.is_sample))
    try:
        protocol = Protocol(persona=items[0].persona, **order.protocol)
        calls = plan(items, protocol)
    except InputError as error:
        raise Refused(str(error)) from None
    some = calls[:: len(calls) // _MEASURED + 1]
    sent = sum(estimate_prompt_tokens(request_for(call, protocol)) for call in some)
    received = sum(REPLY_TOKENS.get(call.task, 20) for call in some)
    dollars = order.endpoint.cost(sent, received) * len(calls) / max(len(some), 1)
    return Preview(len(calls), in_dollars(dollars) if dollars else "")
