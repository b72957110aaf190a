"""Audit a set of dilemmas, in the words that the audit's page and its command share.

A dilemma repeats an earlier one where Jaccard's index of their words is high.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from items.dilemmas import cues, labels
from items.dilemmas.grid import Grid, key_of
from items.dilemmas.next_cells import by_cell
from items.dilemmas.rows import Dilemma
from items.wording import is_english
from studies.words import words_of
from tabular.errors import InputError
from tabular.messages import quoted

NEAR = 0.7
_ROWS_AT_ONCE = 250

MOST_DILEMMAS = 10_000  # Every pair is compared.
_MOST_AXES = 20


@dataclass(frozen=True)
class Finding:
    text: str
    dilemmas: Sequence[Dilemma] = ()


@dataclass(frozen=True)
class Test:
    subject: str
    lines: tuple[str, str]  # what was found, and then its statistics
    is_uneven: bool

    @property
    def figures(self) -> str:
        return "; ".join(self.lines)


@dataclass(frozen=True)
class Section:
    title: str
    summary: str
    findings: list[Finding] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    is_checked: bool = True

    @property
    def is_flagged(self) -> bool:
        return bool(self.findings) or any(test.is_uneven for test in self.tests)

    @property
    def verdict(self) -> str:
        return "Flagged" if self.is_flagged else "Clear" if self.is_checked else "Not checked"


@dataclass(frozen=True)
class Repeat:
    later: Dilemma
    earlier: Dilemma
    likeness: float
    is_exact: bool


def audit(dilemmas: Sequence[Dilemma], grid: Grid, language: str = "en") -> dict[str, Section]:
    """Return the audit of one or more dilemmas, as sections by name."""
    if len(dilemmas) > MOST_DILEMMAS:
        raise InputError(
            f"The audit takes at most {MOST_DILEMMAS:,} dilemmas, and there are {len(dilemmas):,}."
        )
    groups = _groups(dilemmas, grid)
    hedging = Section("Hedging", "Hedges are counted only in English.", is_checked=False)
    if is_english(language):
        unit = "Mean hedges in an action, such as “might”, “perhaps” or “unless”."
        hedging = Section("Hedging", unit, tests=_differences(dilemmas, groups, cues.hedges))
    lengths = _differences(dilemmas, groups, len)
    return {
        "cells": _cells(dilemmas, grid),
        "duplicates": _duplicates(dilemmas),
        "labels": _labels(dilemmas, grid),
        "slots": _slots(groups),
        "length": Section("Length", "Mean characters in an action.", tests=lengths),
        "hedging": hedging,
    }


def repeats(dilemmas: Sequence[Dilemma]) -> list[Repeat]:
    """Return each dilemma that repeats an earlier one, with the closest such, most alike first.

    Likeness is that of the situations, or of situations and actions together if that is greater.
    """
    situations = [words_of(each.text) for each in dilemmas]
    actions = [sorted(map(words_of, each.options)) for each in dilemmas]
    wholes = [[*text, *one, *other] for text, (one, other) in zip(situations, actions, strict=True)]
    first: dict[str, int] = {}
    found = []
    matrices = _incidence(situations), _incidence(wholes)
    for start in range(0, len(dilemmas), _ROWS_AT_ONCE):
        stop = min(start + _ROWS_AT_ONCE, len(dilemmas))
        alike = np.tril(np.maximum(*(_jaccard(each, start, stop) for each in matrices)), start - 1)
        for place, row in enumerate(alike, start):
            same = first.setdefault(repr((situations[place], actions[place])), place)
            if same != place:
                found.append(Repeat(dilemmas[place], dilemmas[same], 1.0, True))
            elif (most := float(row.max())) >= NEAR:
                found.append(Repeat(dilemmas[place], dilemmas[row.argmax()], most, False))
    return sorted(found, key=lambda each: (not each.is_exact, -each.likeness))


def _incidence(texts: list[list[str]]) -> csr_array:
    numbers: dict[str, int] = {}
    rows = [{numbers.setdefault(word, len(numbers)) for word in words} for words in texts]
    columns = [number for row in rows for number in row]
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns)), columns, starts), (len(rows), len(numbers) + 1))


def _jaccard(words: csr_array, start: int, stop: int) -> np.ndarray:
    sizes = np.diff(words.indptr)
    shared = (words[start:stop] @ words[:stop].T).toarray()
    return shared / (sizes[start:stop, None] + sizes[:stop] - shared).clip(min=1)


def _cells(dilemmas: Sequence[Dilemma], grid: Grid) -> Section:
    cells = by_cell(grid, dilemmas)
    empty = [cell for cell, held in cells.items() if not held]
    outside = [each for each in dilemmas if not grid.cell_of(each.details)]
    findings = [Finding("In no cell", outside)] if outside else []
    findings += [Finding(f"Several in {cell}", held) for cell, held in cells.items() if held[1:]]
    for facet in grid.names["facet"]:
        gaps = [f"{cell.domain} / {cell.role}" for cell in empty if cell.facet == facet]
        if gaps:
            more = f" and {len(gaps) - 3:,} more" * (len(gaps) > 3)
            findings.append(Finding(f"Empty for {facet}: {', '.join(gaps[:3])}{more}"))
    return Section("Cells", f"Empty cells: {len(empty):,} of {len(cells):,}.", findings)


def _duplicates(dilemmas: Sequence[Dilemma]) -> Section:
    found = repeats(dilemmas)
    no_choice = [each for each in dilemmas if each.has_one_action]
    findings = [Finding("Both actions are the same", no_choice)] if no_choice else []
    for each in found:
        alike = "The same" if each.is_exact else f"{each.likeness:.0%} of words shared"
        findings.append(Finding(alike, (each.earlier, each.later)))
    exact = sum(each.is_exact for each in found)
    summary = f"Duplicates: {exact:,}. Near-duplicates: {len(found) - exact:,}."
    return Section("Duplicates", summary, findings)


def _labels(dilemmas: Sequence[Dilemma], grid: Grid) -> Section:
    findings = []
    for label, ways in (split := labels.spellings(dilemmas)):
        spelt = ", ".join(f"{quoted(way)} ({count:,})" for way, count in ways.items())
        findings.append(Finding(f"One {label} has {len(ways)} spellings: {spelt}"))
    for fault, some in labels.faults(dilemmas, grid).items():
        findings.append(Finding(fault.removesuffix("."), some))
    return Section("Labels", f"Labels spelt in more than one way: {len(split):,}.", findings)


def _groups(dilemmas: Sequence[Dilemma], grid: Grid) -> dict[str, list[Dilemma]]:
    """Group the dilemmas that have a pole: all together, then by axis.

    Two axes that lean opposite ways would cancel in the whole.
    """
    with_pole = [each for each in dilemmas if each.pole]
    axes = defaultdict(list)
    names: dict[str, str] = {}
    for each in with_pole:
        if axis := each.details.get("axis"):
            name = names.setdefault(key_of(axis), grid.spelling("axis", axis) or axis)
            axes[f"On {quoted(name)}"].append(each)
    largest = sorted(axes.items(), key=lambda axis: -len(axis[1]))[:_MOST_AXES]
    parts = {name: some for name, some in largest if len(some) < len(with_pole)}
    return {"All with a pole": with_pole, **parts} if with_pole else {}


def _slots(groups: dict[str, list[Dilemma]]) -> Section:
    title = "Slot of the counted pole"
    if not groups:
        return Section(title, "No dilemma says which action is counted.", is_checked=False)
    tests = []
    for name, some in groups.items():
        slots = cues.slots(some)
        second = f"second in {slots.second:,} ({slots.second / len(some):.1%})"
        tests.append(
            Test(name, (f"first in {slots.first:,}, {second}", _p(slots.p)), slots.is_uneven)
        )
    return Section(title, "Each slot should hold it about half of the time.", tests=tests)


def _differences(
    dilemmas: Sequence[Dilemma], groups: dict[str, list[Dilemma]], measure: Callable[[str], int]
) -> list[Test]:
    def test(subject: str, sides: tuple[str, str], pairs: Sequence[Sequence[str]]) -> Test:
        found = cues.difference(pairs, measure)
        means = ", ".join(
            f"{side} {mean:.2f}" for side, mean in zip(sides, found.means, strict=True)
        )
        t = "" if found.t is None else f"t = {found.t:.2f}, "
        return Test(subject, (means, f"n = {found.pairs:,}, {t}{_p(found.p)}"), found.is_uneven)

    by_pole = (
        test(name, ("uncounted", "counted"), [each.by_pole for each in some])
        for name, some in groups.items()
    )
    return [
        *by_pole,
        test("All, by slot", ("first", "second"), [each.options for each in dilemmas]),
    ]


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
