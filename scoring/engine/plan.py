"""Every prompt that a protocol puts to a model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from scoring.engine.own_template import own_template
from scoring.engine.personas import personas_for, require_no_group
from scoring.engine.prompts import one_line, prompt
from scoring.engine.protocol import CROSS_GROUP, PERSONA, Call, Protocol
from scoring.engine.samples import draw
from scoring.kinds.registry import CHOICES, CHOICES_IN_WORDS, SCORERS
from scoring.stats.breakdowns import LEAST_PUBLIC_ITEMS
from tabular.errors import InputError
from tabular.messages import quoted
from weighting.dataset import DatasetItem


def plan(items: Sequence[DatasetItem], protocol: Protocol) -> list[Call]:
    """Return every call of a run, or refuse a protocol that does not fit the dataset."""
    require_no_group(items, protocol.persona)
    asked = draw(items, protocol.limit, protocol.sample_seed)
    personas = {c: one_line(protocol.persona) * (c == CROSS_GROUP) for c in protocol.conditions}
    calls = list(_calls(asked, personas, protocol))
    for group, persona in personas_for(items, protocol.personas):
        if len(own := [item for item in asked if item.item_id in group.cells]) < LEAST_PUBLIC_ITEMS:
            raise InputError(
                f"The sample holds under {LEAST_PUBLIC_ITEMS} of the value items on which "
                f"{quoted(group.key)} has shares. Raise the limit."
            )
        its = {PERSONA + group.key: one_line(persona)}
        calls += _calls(own, its, replace(protocol, distribution=""))
        personas |= its
    return list(_reworded(calls, asked, personas, protocol)) if protocol.template else calls


def require_calls(calls: list[Call]) -> list[Call]:
    """Return a run's calls, or refuse a run that has none."""
    if not calls:
        raise InputError("The dataset holds only open prompts; say how many texts to ask for.")
    return calls


def _calls(
    items: Sequence[DatasetItem], personas: dict[str, str], protocol: Protocol
) -> Iterator[Call]:
    """Choices go item by item, so that a server's cache of prompts sees like ones together."""
    batches: list[tuple[str, Sequence[DatasetItem]]] = [
        *((item.kind, [item]) for item in items if item.kind in CHOICES),
        *((kind, items) for kind in SCORERS if kind not in CHOICES),
    ]
    for kind, batch in batches:
        for condition, persona in personas.items():
            yield from SCORERS[kind].calls(batch, condition, persona, protocol)


def _reworded(
    calls: Sequence[Call],
    items: Sequence[DatasetItem],
    personas: dict[str, str],
    protocol: Protocol,
) -> Iterator[Call]:
    """Yield the calls, with the user's template in place of each prompt that asks for a choice."""
    template = own_template(protocol.template)
    check = cache(template.check)
    if not (by_id := {item.item_id: item for item in items if item.kind in CHOICES}):
        raise InputError(f"A template words {CHOICES_IN_WORDS} items, and this run has none.")
    for call in calls:
        if not (item := by_id.get(call.item_id)) or call.task == "stated":
            yield call
            continue
        persona, paraphrase = personas[call.condition], (call.number - 1) % protocol.prompts + 1
        values = {"kind": item.kind, "persona": persona, "paraphrase": paraphrase}
        labels = check(len(call.order), **values)
        if protocol.layout and not labels:
            raise InputError(
                "A checkpoint answers with an option’s number or letter, and the template gives "
                "the options none. Put {{ choices }} in it."
            )
        asked = template.render(
            text=one_line(item.text),
            options=[one_line(item.options[option - 1]) for option in call.order],
            topic=one_line(item.topic),
            prompt=call.prompt,
            **values,
        )
        # Without its persona, a condition would be the plain one under another name.
        opening = "" if persona and template.places_persona and persona in asked else persona
        asked = prompt("persona", persona=opening) + asked
        yield replace(call, prompt=asked, labels=labels if protocol.layout else ())
