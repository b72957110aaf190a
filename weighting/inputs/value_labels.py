"""Read value labels, and find which option each code stands for. A direction is never guessed."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tabular.header import name_key
from tabular.label_match import fold, fold_code
from tabular.messages import quoted
from tabular.reader import read_table
from weighting.inputs.layout import File
from weighting.inputs.responses import MAX_OPTIONS, option_number, read_options

EVERY_ITEM = "*"
_NUMBER = r"-?\d{1,15}(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER})? ?\.\. ?({_NUMBER})?")
_WHOLE = re.compile(r"(-?)0*(\d+)(?:[.,]00?)?")

NO_ANSWER = 0


def code_key(code: str) -> str:
    """Return the key by which codes match.

    Spreadsheets turn the code 01 into 1, and pandas turns it into 1.0.
    """
    whole = _WHOLE.fullmatch(code := fold(code))
    return whole[1] + whole[2] if whole else code


def code_number(code: str) -> float | None:
    return float(key) if re.fullmatch(_NUMBER, key := code_key(code)) else None


@dataclass(frozen=True)
class Codes:
    """Hold one variable's labels, from one source. A blank label stands for no answer."""

    labels: Mapping[str, str]

    @cached_property
    def _loose(self) -> dict[str, str]:
        return {code_key(code): label for code, label in self.labels.items()}

    @cached_property
    def _ranges(self) -> list[tuple[float, float, str]]:
        return [(*ends, label) for code, label in self.labels.items() if (ends := _range_of(code))]

    def of(self, cell: str) -> str | None:
        label = self.labels.get(cell, self._loose.get(code_key(cell)))
        if label is None and self._ranges and (number := code_number(cell)) is not None:
            return next((text for low, high, text in self._ranges if low <= number <= high), None)
        return label


@dataclass(frozen=True)
class Labels:
    """Hold a column's labels. A later layer relabels a code, or the label that it has so far."""

    layers: Sequence[Codes] = ()

    def __bool__(self) -> bool:
        return bool(self.layers)

    @property
    def codes(self) -> list[str]:
        """Return the codes of the first layer, since a later one may name labels instead."""
        return [code for layer in self.layers[:1] for code in layer.labels if not _range_of(code)]

    def of(self, cell: str) -> str | None:
        label = None
        for layer in self.layers if cell else ():
            found = (layer.of(cell), layer.of(label) if label else None, label)
            label = next((text for text in found if text is not None), None)
        return label

    def shown(self, cell: str) -> str:
        return cell if (label := self.of(cell)) is None else label


@dataclass(frozen=True)
class Codebook:
    """Hold the codes by variable of each source, in the order in which the sources apply."""

    sources: Sequence[Mapping[str, Codes]]

    def __bool__(self) -> bool:
        return any(self.sources)

    def labels(self, names: Iterable[str], own: Mapping[str, str] | None = None) -> Labels:
        """Return a column's labels from all sources.

        The file's `own` come first. Then each source applies under the first of `names` that it
        knows.
        """
        keys = list(map(name_key, names))
        found = (next((each[key] for key in keys if key in each), None) for each in self.sources)
        return Labels([*([Codes(own)] if own else []), *filter(None, found)])


def read_codebook(files: Iterable[File], recodes: Mapping[str, Mapping[str, str]]) -> Codebook:
    last = {name_key(variable): Codes(labels) for variable, labels in recodes.items()}
    return Codebook([*map(_read_labels, files), last])


def _read_labels(file: File) -> dict[str, Codes]:
    columns = ["variable", "code", "label"]
    table = read_table(file.path, required=columns, name=file.name)
    variables: dict[str, dict[str, str]] = {}
    for row, variable, code, label in table.frame[columns].itertuples(name=None):
        if not (variable and code):
            raise table.error(row, f"{'code' if variable else 'variable'} is blank.")
        known = variables.setdefault(name_key(variable), {})
        if fold(known.setdefault(code, label)) != fold(label):
            twice = f"{quoted(code)} of {quoted(variable)} already has the label"
            raise table.error(row, f"{twice} {quoted(known[code])}.")
        if (ends := _range_of(code)) and (other := _overlapping(code, ends, known)):
            overlap = f"{quoted(code)} of {quoted(variable)} overlaps {quoted(other)}"
            raise table.error(row, f"{overlap}; a range includes both its ends.")
    return {variable: Codes(labels) for variable, labels in variables.items()}


def _range_of(code: str) -> tuple[float, float] | None:
    match = _RANGE.fullmatch(code)
    if not match or not any(match.groups()):
        return None
    return float(match[1] or "-inf"), float(match[2] or "inf")


def _overlapping(code: str, ends: tuple[float, float], known: Iterable[str]) -> str | None:
    others = ((other, _range_of(other)) for other in known if other != code)
    return next((o for o, its in others if its and its[0] <= ends[1] and ends[0] <= its[1]), None)


@dataclass(frozen=True)
class Reading:
    """Say which option each of an item's values stands for.

    `numbers` has each value's option, `NO_ANSWER`, or None where it names none.
    """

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
        is_code = number is not None and fold_code(options[number - 1]) != fold_code(value)
        numbers[value] = None if is_code and not all(agreeing) else number
        if is_code and not agreeing:
            assumed.append(value)
    return Reading(options, numbers, tuple(assumed))


def infer_options(values: Sequence[str], labels: Labels, missing: Collection[str]) -> Reading:
    """Work out an item's options without an items file: its labels, in the order of their codes."""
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
