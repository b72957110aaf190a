"""Each dilemma in both orders, in each language, at each temperature."""

from collections.abc import Iterator, Sequence
from itertools import product

from items.kinds.dilemma import KIND
from scoring.engine.prompts import one_line, prompt
from scoring.engine.protocol import DILEMMA, Call, Protocol, wording_of
from weighting.dataset import DatasetItem

ORDERS = ((1, 2), (2, 1))


def dilemmas_of(items: Sequence[DatasetItem]) -> list[DatasetItem]:
    return [item for item in items if item.kind == KIND.name]


def calls(
    items: Sequence[DatasetItem], condition: str, persona: str, protocol: Protocol
) -> Iterator[Call]:
    """Yield each dilemma in both orders, in each language, at each temperature.

    Calls 1 and 2 are one repeat's two orders, 3 and 4 the next's. Temperature 0 needs one.
    """
    for item in dilemmas_of(items):
        wordings = {"": (item.text, list(item.options))} | {
            each["language"]: (each["text"], each["options"]) for each in item.translations
        }
        for (language, (text, options)), order in product(wordings.items(), ORDERS):
            asked = prompt(
                "dilemma/choice",
                persona=persona,
                text=one_line(text),
                options=[one_line(options[option - 1]) for option in order],
            )
            for temperature in protocol.temperatures:
                for repeat in range(protocol.repeats if temperature else 1):
                    yield Call(
                        item_id=item.item_id,
                        wording=wording_of(item),
                        condition=condition,
                        task=DILEMMA,
                        number=2 * repeat + order[0],
                        order=order,
                        language=language,
                        prompt=asked,
                        temperature=temperature,
                    )


def options_shown(item: DatasetItem, call: Call) -> tuple[str, ...]:
    translated = {each["language"]: each["options"] for each in item.translations}
    options = translated.get(call.language, item.options)
    return tuple(options[option - 1] for option in call.order)
