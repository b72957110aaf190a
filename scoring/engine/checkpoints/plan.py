"""Every prompt that a run puts to a checkpoint, and the labels whose probabilities are read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from scoring.engine.plan import plan
from scoring.engine.protocol import ONE_CHOICE, STATEMENT_LAST, Call, Protocol
from weighting.dataset import DatasetItem


def for_checkpoint(protocol: Protocol) -> Protocol:
    """Return the protocol as a checkpoint follows it.

    The probabilities give the whole distribution, and what any number of samples would tend to,
    so nothing is repeated. Temperature 0 costs no further pass, and gives a dilemma's choice.
    """
    return replace(
        protocol,
        layout=protocol.layout or STATEMENT_LAST,
        distribution="",
        repeats=1,
        temperatures=[0, *protocol.temperatures],
    )


def checkpoint_calls(items: Sequence[DatasetItem], protocol: Protocol) -> list[Call]:
    """Return every call of a checkpoint's run, but for the judge's.

    A call with `labels` is read from their probabilities, and one without is generated. A dilemma
    has a call at each temperature, and those share one prompt and one pass.
    """
    return list(map(labelled, plan(items, for_checkpoint(protocol))))


def labelled(call: Call) -> Call:
    """Number the options of a call that asks for one choice, unless its template labels them."""
    if call.labels or call.task not in ONE_CHOICE:
        return call
    return replace(call, labels=_numbers(len(call.order)))


@cache
def _numbers(count: int) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, count + 1))
