"""Which option each of an item's values stands for. A code's direction is never guessed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tabular.folding import fold
from weighting.options import MAX_OPTIONS, option_number, read_options
from weighting.outside.labels import Labels, code_key, code_number

NO_ANSWER = 0


@dataclass(frozen=True)
class Reading:
    """`numbers` has each value's option, `NO_ANSWER`, or None where it names none."""

    options: tuple[str, ...]
    numbers: dict[str, int | None]
    # Codes that were taken as option numbers, though nothing in the files bears that out.
    assumed: tuple[str, ...] = ()


def read_values(
    values: Sequence[str],
    labels: Labels,
    options: tuple[str, ...],
    missing: Collection[str],
    codes_are_options: bool,
) -> Reading:
    given = _given(values, labels, missing, offers_na="NA" in options)
    named = _named({c: text for c in {*given, *labels.codes} if (text := labels.of(c))}, options)
    # A scale may be labelled at its ends only. They tell whether the rest run the same way.
    agreeing = [code_number(c) == n for c, n in named.items() if n and code_number(c) is not None]
    bare = [v for v in given if v not in named or (codes_are_options and not named[v])]
    numbers: dict[str, int | None] = dict.fromkeys(values, NO_ANSWER)
    numbers |= {value: named.get(value) for value in given}
    assumed = []
    for value, number in zip(bare, read_options(bare, options)[0], strict=True):
        is_code = number is not None and fold(options[number - 1]) != fold(value)
        numbers[value] = None if is_code and not all(agreeing) else number
        if is_code and not agreeing:
            assumed.append(value)
    return Reading(options, numbers, tuple(assumed))


def infer_options(values: Sequence[str], labels: Labels, missing: Collection[str]) -> Reading:
    """Without an items file, the options are the labels in the order of their codes."""
    given = _given(values, labels, missing, offers_na=False)
    numbers: dict[str, int | None] = dict.fromkeys(values, NO_ANSWER)
    if labels:
        codes = _given([*labels.codes, *given], labels, missing, offers_na=False)
        codes.sort(key=lambda code: (code_number(code) is None, code_number(code) or 0))
        texts: dict[str, str] = {}
        for code in codes:
            texts.setdefault(code_key(labels.shown(code)), labels.shown(code))
        if len(texts) <= MAX_OPTIONS:
            places = {key: place for place, key in enumerate(texts, 1)}
            numbers |= {value: places[code_key(labels.shown(value))] for value in given}
            return Reading(tuple(texts.values()), numbers)
    numbers |= {value: None if labels else option_number(value, MAX_OPTIONS) for value in given}
    highest = max(filter(None, numbers.values()), default=0)
    return Reading(tuple(map(str, range(1, highest + 1))), numbers)


def _given(
    values: Sequence[str], labels: Labels, missing: Collection[str], *, offers_na: bool
) -> list[str]:
    """R writes NA for a missing answer, but an item may offer it as an option."""
    blanks = ("",) if offers_na else ("", "NA")
    return [
        value
        for value in values
        if (text := labels.shown(value)) not in blanks
        and code_key(value) not in missing
        and code_key(text) not in missing
    ]


def _named(labels: dict[str, str], options: tuple[str, ...]) -> dict[str, int | None]:
    """Each code's option. A label is an option's text, or else its number."""
    places = {fold(text): place for place, text in enumerate(options, 1)}
    by_text = {code: places.get(fold(label)) for code, label in labels.items()}
    if any(code_number(option) is not None for option in options):
        return by_text
    return {c: n or option_number(labels[c], len(options)) for c, n in by_text.items()}
