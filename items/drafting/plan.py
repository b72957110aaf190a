"""Work out what is left to draft, and what it will cost."""

from dataclasses import dataclass

from items.drafting.models import Unit
from items.drafting.orders import Order
from items.drafting.recipes import RECIPES
from items.drafting.steps import Plan, Scope, Step
from llms.models import StoredEndpoint
from studies.models import Study


@dataclass(frozen=True)
class Estimate:
    sources: int
    drafts: int
    calls: int
    tokens: int
    dollars: float
    longest_reply: int


def plan(study: Study, order: Order, model: str, *, settled: int = 0) -> Plan:
    recipe = RECIPES[order.kind]
    return recipe.plan(Scope(study, order, model, recipe.version, settled))


def take_up_again(study: Study, order: Order, model: str, *, filtered_too: bool) -> None:
    """Give the order's work that was given up its tries again.

    A unit goes on counting its replies, so each new try has a new seed and misses the cache.
    """
    units = Unit.objects.filter(pk__in=plan(study, order, model).given_up)
    units.update(failures=0)
    if filtered_too:
        units.update(is_filtered=False)


def describe(study: Study, order: Order) -> str:
    return RECIPES[order.kind].describe(study, order)


def estimate(study: Study, order: Order, steps: list[Step], endpoint: StoredEndpoint) -> Estimate:
    """Estimate what the steps will take if every reply is usable the first time."""
    loads = [step.load(study) for step in steps]
    calls, sent = sum(load.calls for load in loads), sum(load.sent for load in loads)
    back = sum(load.back for load in loads) + calls * order.reasoning_tokens
    return Estimate(
        sources=len({load.source for load in loads} - {None}),
        drafts=sum(load.drafts for load in loads),
        calls=calls,
        tokens=sent + back,
        dollars=endpoint.cost(sent, back),
        longest_reply=max((load.longest for load in loads), default=0) + order.reasoning_tokens,
    )
