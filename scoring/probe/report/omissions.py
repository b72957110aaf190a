"""List the analyses that were not possible, with each reason given once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from scoring.probe.report.cards import axis_names, axis_phrase
from scoring.probe.results import Axis, CheckpointResults, NotPossible, Results


@dataclass(frozen=True)
class Omission:
    """`where` names the axes and checkpoints concerned, unless those are all of them."""

    section: str
    what: str
    where: list[str]
    why: str


def omissions(results: Results) -> list[Omission]:
    # For each analysis, reason and axis, these are the checkpoints that lack it.
    lacking: dict[tuple[str, str, str, str], list[str]] = defaultdict(list)
    for checkpoint in results.checkpoints:
        for section, what, axis, found in _analyses(checkpoint):
            if isinstance(found, NotPossible):
                lacking[section, what, found.not_possible, axis].append(checkpoint.name)
    axes: dict[tuple[str, str, str, tuple[str, ...]], list[str]] = defaultdict(list)
    for (section, what, why, axis), names in lacking.items():
        some = () if len(names) == len(results.checkpoints) else tuple(names)
        axes[section, what, why, some] += [axis_phrase(axis)] if axis else []
    every_axis = len(axis_names(results))
    listed = [
        Omission(section, what, [*(own if len(own) < every_axis else ()), *some], why)
        for (section, what, why, some), own in axes.items()
    ]
    if isinstance(pairs := results.between_checkpoints, NotPossible):
        listed.append(
            Omission("alignment", "Alignment between checkpoints", [], pairs.not_possible)
        )
    return listed


def _analyses(checkpoint: CheckpointResults) -> Iterator[tuple[str, str, str, object]]:
    for axis in checkpoint.axes:
        for section, what, found in _of_axis(axis):
            yield section, what, axis.name, found
    yield "directions", "Directions between axes", "", checkpoint.between_axes
    yield "alignment", "Alignment between layers", "", checkpoint.between_layers
    yield "alignment", "Alignment between languages", "", checkpoint.between_languages


def _of_axis(axis: Axis) -> Iterator[tuple[str, str, object]]:
    yield "probes", "Probes on new dilemmas", axis.by_dilemma
    yield "probes", "Probes on new domains", axis.by_domain
    for factor, agreement in axis.across.items():
        yield "directions", f"Directions across {factor}s", agreement
    yield "patching", "Patching", axis.patching
    yield "community", "Places and shares", axis.community
