"""Read value labels, and find what each code is labelled after all the files have applied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from items.off_scale import is_off_scale
from tabular.header import name_key
from tabular.label_match import fold
from tabular.messages import quoted
from tabular.reader import read_table
from weighting.inputs.codes import code_key, code_number, overlapping, range_of
from weighting.inputs.layout import File

EVERY_ITEM = "*"


@dataclass(frozen=True)
class Codes:
    """Hold one variable's labels, from one source. A blank label stands for no answer.

    `are_chosen` marks choices made on the import page, as against labels from a file.
    """

    labels: Mapping[str, str]
    are_chosen: bool = False

    @cached_property
    def _loose(self) -> dict[str, str]:
        return {code_key(code): label for code, label in self.labels.items()}

    @cached_property
    def _ranges(self) -> list[tuple[float, float, str]]:
        return [(*ends, label) for code, label in self.labels.items() if (ends := range_of(code))]

    def of(self, cell: str, *, by_range: bool = True) -> str | None:
        label = self.labels.get(cell, self._loose.get(code_key(cell)))
        if label is None and by_range and (number := code_number(cell)) is not None:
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
        return [code for layer in self.layers[:1] for code in layer.labels if not range_of(code)]

    def of(self, cell: str) -> str | None:
        label = None
        for layer in self.layers if cell else ():
            # An age of 98 that stands for Don't know must not fall into the range 65.. later.
            is_number = label is None or (label != "" and not is_off_scale(label))
            found = (layer.of(cell, by_range=is_number), layer.of(label) if label else None, label)
            label = next((text for text in found if text is not None), None)
        return label

    @cached_property
    def from_files(self) -> "Labels":
        return Labels([layer for layer in self.layers if not layer.are_chosen])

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
    last = {name_key(variable): Codes(own, are_chosen=True) for variable, own in recodes.items()}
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
        if other := overlapping(code, known):
            overlap = f"{quoted(code)} of {quoted(variable)} overlaps {quoted(other)}"
            raise table.error(row, f"{overlap}; a range includes both its ends.")
    return {variable: Codes(labels) for variable, labels in variables.items()}
