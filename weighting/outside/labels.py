"""Value labels: what the codes in a column stand for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tabular.folding import fold
from tabular.header import name_key
from tabular.messages import quoted
from tabular.reading import read_table
from weighting.outside.layout import File

EVERY_ITEM = "*"
_NUMBER = r"-?\d{1,15}(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER})? ?\.\. ?({_NUMBER})?")
_WHOLE = re.compile(r"(-?)0*(\d+)(?:[.,]00?)?")


def code_key(code: str) -> str:
    """Spreadsheets turn the code 01 into 1, and pandas turns it into 1.0."""
    whole = _WHOLE.fullmatch(code := fold(code))
    return whole[1] + whole[2] if whole else code


def code_number(code: str) -> float | None:
    return float(key) if re.fullmatch(_NUMBER, key := code_key(code)) else None


@dataclass(frozen=True)
class Codes:
    """One variable's labels, from one source. A blank label stands for no answer."""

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
    """A column's labels. A later layer relabels a code, or the label that it has so far."""

    layers: Sequence[Codes] = ()

    def __bool__(self) -> bool:
        return bool(self.layers)

    @property
    def codes(self) -> list[str]:
        """Those of the first layer, since a later one may name labels instead."""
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
    """For each source, in the order in which they apply, the codes by variable."""

    sources: Sequence[Mapping[str, Codes]]

    def __bool__(self) -> bool:
        return any(self.sources)

    def labels(self, names: Iterable[str], own: Mapping[str, str] | None = None) -> Labels:
        """Each source speaks under the first of `names` that it knows, after the file's `own`."""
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
