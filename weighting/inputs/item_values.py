"""Find which option each of an item's values stands for. A direction is never guessed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from items.numbered_scales import point_of, scale_numbers
from items.off_scale import is_off_scale, is_unsure, off_scale
from weighting.inputs.codes import code_key, code_number
from weighting.inputs.option_numbers import MAX_OPTIONS, named_option, option_number, read_options
from weighting.inputs.value_labels import Labels

NO_ANSWER = 0
# Stata writes its missing values so, also when it saves them as text.
_STATA_MISSING = re.compile(r"\.[a-z]?")
# What codebooks use for no answer, beside a scale's own codes.
_USUAL_MISSING = re.compile(r"-\d+|9+[6-9]|7{2,}|8{2,}")


@dataclass(frozen=True)
class Reading:
    """Say which option each of an item's values stands for.

    `numbers` has each value's option, `NO_ANSWER`, or None where it names none.
    """

    options: tuple[str, ...]
    numbers: dict[str, int | None]
    # Codes that were taken as option numbers, though nothing in the files bears that out.
    assumed: tuple[str, ...] = ()
    # Codes that were taken as no answer, though nobody declared them missing.
    left_out: tuple[str, ...] = ()
    # The values would do both as option numbers and as points of a numbered scale.
    fits_both: bool = False


def read_values(
    values: Sequence[str],
    labels: Labels,
    options: tuple[str, ...],
    missing: Collection[str],
    codes_are_options: bool,
    by_scale: bool = True,
) -> Reading:
    """Read an item's values as its options. `by_scale` is as in `read_options`."""
    given = given_values(values, labels, missing, offers_na="NA" in options)
    texts = {code: text for code in {*given, *labels.codes} if (text := labels.of(code))}
    named = _named(texts, options)
    off = {c for c in _off_scale(texts) if not named[c] and not _may_be_offered(texts[c], options)}
    named = {code: number for code, number in named.items() if code not in off}
    named |= _by_their_codes([c for c in named if not named[c]], texts, options)
    numbers: dict[str, int | None] = dict.fromkeys(values, NO_ANSWER)
    numbers |= {value: named.get(value) for value in given if value not in off}
    # A scale may be labelled at its ends only. They tell whether the rest run the same way.
    anchors = {c: n for c, n in named.items() if n and code_number(c) is not None}
    are_numbers = all(code_number(code) == number for code, number in anchors.items())
    are_points = all(named_option(code, options) == number for code, number in anchors.items())
    unnamed = (v for v in given if v not in named or (codes_are_options and not named[v]))
    bare = [value for value in unnamed if value not in off]
    found, fits_both = read_options(bare, options, are_points if anchors else by_scale)
    scale, assumed = scale_numbers(options), []
    for value, number in zip(bare, found, strict=True):
        if number is None:
            continue
        if scale and code_number(value) is not None and named_option(value, options) == number:
            numbers[value] = number if are_points else None
        elif named_option(value, options) == number:
            numbers[value] = number
        else:
            numbers[value] = number if are_numbers else None
            assumed += [] if anchors else [value]
    left_out = tuple(value for value in given if value in off)
    return Reading(options, numbers, tuple(assumed), left_out, fits_both and not anchors)


def infer_options(values: Sequence[str], labels: Labels, missing: Collection[str]) -> Reading:
    """Work out an item's options without an items file: its labels, in the order of their codes."""
    given = given_values(values, labels, missing, offers_na=False)
    numbers: dict[str, int | None] = dict.fromkeys(values, NO_ANSWER)
    if not labels:
        numbers |= {value: option_number(value, MAX_OPTIONS) for value in given}
        highest = max(filter(None, numbers.values()), default=0)
        return Reading(tuple(map(str, range(1, highest + 1))), numbers)
    codes = given_values([*labels.codes, *given], labels, missing, offers_na=False)
    labelled = {code: text for code in codes if (text := labels.of(code))}
    off = _off_scale(labelled)
    points = [n for c in labelled if c not in off and (n := code_number(c)) is not None]
    bare = {c: n for c in codes if c not in labelled and (n := code_number(c)) is not None}
    if len(set(points)) > 1:
        low, high = min(points), max(points)
        outside = (code for code, number in bare.items() if not low < number < high)
        off |= {code for code in outside if _USUAL_MISSING.fullmatch(code_key(code))}
        # A scale that is labelled at its ends has all its points, also those that nobody chose.
        if high - low < MAX_OPTIONS and any(low < number < high for number in bare.values()):
            between = list(map(str, range(int(low) + 1, int(high))))
            codes += given_values(between, labels, missing, offers_na=False)
    texts: dict[str, str] = {}
    for code in sorted(codes, key=_in_order):
        if code not in off:
            texts.setdefault(code_key(labels.shown(code)), labels.shown(code))
    if len(texts) > MAX_OPTIONS:
        return Reading((), numbers | dict.fromkeys(given))
    places = {key: place for place, key in enumerate(texts, 1)}
    numbers |= {v: places[code_key(labels.shown(v))] for v in given if v not in off}
    return Reading(tuple(texts.values()), numbers, left_out=tuple(v for v in given if v in off))


def given_values(
    values: Sequence[str], labels: Labels, missing: Collection[str], *, offers_na: bool
) -> list[str]:
    """Return the values that are neither blank nor declared missing.

    R writes NA for a missing answer, but an item may offer it as an option.
    """
    blanks = ("",) if offers_na else ("", "NA")
    return [
        value
        for value in values
        if (text := labels.shown(value)) not in blanks
        and not _STATA_MISSING.fullmatch(value)
        and code_key(value) not in missing
        and code_key(text) not in missing
    ]


def _in_order(code: str) -> tuple[bool, float]:
    return code_number(code) is None, code_number(code) or 0


def _off_scale(labels: dict[str, str]) -> set[str]:
    """Return the codes whose labels mean no answer. A Not sure in the very middle is an answer."""
    by_key = {code_key(code): labels[code] for code in sorted(labels, key=_in_order)}
    is_off = dict(zip(by_key, off_scale(list(by_key.values())), strict=True))
    return {code for code in labels if is_off[code_key(code)]}


def _may_be_offered(label: str, options: tuple[str, ...]) -> bool:
    """A label such as DK may be the item's own Don't know, which only the user can tell."""
    return any(is_off_scale(each) and is_unsure(each) == is_unsure(label) for each in options)


def _named(labels: dict[str, str], options: tuple[str, ...]) -> dict[str, int | None]:
    """Each code's option. A label is an option's text, or else its number."""
    by_text = {code: named_option(label, options) for code, label in labels.items()}
    if scale_numbers(options) or any(code_number(option) is not None for option in options):
        return by_text
    return {c: n or option_number(labels[c], len(options)) for c, n in by_text.items()}


def _by_their_codes(
    codes: list[str], labels: dict[str, str], options: tuple[str, ...]
) -> dict[str, int | None]:
    """A file may have words for the ends of a scale whose options are plain numbers."""
    points = [number for number in scale_numbers(options) or () if number is not None]
    if not points or any(point_of(labels[code])[0] is not None for code in codes):
        return {}
    ends = {points[0], points[-1]}
    if not ends <= set(map(code_number, codes)) <= {*ends, sum(ends) / 2}:
        return {}
    found = {code: named_option(code, options) for code in codes}
    return found if all(n and not point_of(options[n - 1])[1] for n in found.values()) else {}
