"""Run every analysis that the dilemmas allow on a checkpoint, and put checkpoints together."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import get_args

import numpy as np

from scoring.kinds.dilemma.community import NO_AXIS
from scoring.probe import alignment, community, directions, effects, linear
from scoring.probe.chance import LEVEL, Chance
from scoring.probe.families import LEAST_FAMILIES, Families, item_count, rows_by_axis
from scoring.probe.inputs import Activations, PatchedRuns
from scoring.probe.results import (
    Axis,
    AxisPair,
    CheckpointPair,
    CheckpointResults,
    Factor,
    NotPossible,
    Results,
)

FEW_FAMILIES = 30


def analyse(
    activations: Activations,
    patched: Sequence[PatchedRuns] = (),
    *,
    seed: int = 0,
    fingerprint: str = "",
) -> CheckpointResults:
    """Analyse one checkpoint. Noise gets any of its verdicts found at most 5% of the time."""
    runs = {each.axis: each for each in patched}
    plans = [
        _Plan(activations, axis, rows, runs.get(axis), seed)
        for axis, rows in sorted(rows_by_axis(activations.dilemmas).items())
    ]
    chance = Chance(seed, sum(plan.verdicts for plan in plans))
    axes = tuple(plan.carry_out(chance) for plan in plans)
    return CheckpointResults(
        name=activations.checkpoint,
        fingerprint=fingerprint,
        layers=activations.layers,
        width=activations.values.shape[3],
        shuffles=chance.shuffles,
        verdicts=chance.verdicts,
        axes=axes,
        between_axes=_between_axes(activations, axes, chance),
        between_layers=alignment.between(activations, activations, seed),
        between_languages=alignment.between_languages(activations, seed),
    )


def combine(
    dataset: str,
    activations: Sequence[Activations],
    checkpoints: Sequence[CheckpointResults],
    *,
    seed: int = 0,
    notes: Sequence[str] = (),
) -> Results:
    """Return a whole run's results, with the alignment between each pair of its checkpoints."""
    dilemmas = activations[0].dilemmas
    answered = [dilemma for dilemma in dilemmas if dilemma.share is not None]
    return Results(
        dataset=dataset,
        dilemmas=item_count(dilemmas, np.arange(len(dilemmas))),
        seed=seed,
        simulated=any(dilemma.simulated for dilemma in answered),
        modelled=any(dilemma.modelled for dilemma in answered),
        notes=(*notes, *_cautions(checkpoints[0])),
        checkpoints=tuple(checkpoints),
        between_checkpoints=_between_checkpoints(activations, seed),
    )


class _Plan:
    """Settle which analyses an axis allows, since each verdict must know how many there are."""

    def __init__(
        self,
        activations: Activations,
        axis: str,
        rows: np.ndarray,
        runs: PatchedRuns | None,
        seed: int,
    ) -> None:
        dilemmas = activations.dilemmas
        self.activations, self.axis, self.rows = activations, axis, rows
        self.schemes = [
            linear.folds_by_family(dilemmas, rows, seed),
            linear.folds_by_domain(dilemmas, rows),
        ]
        self.levels = {
            factor: directions.levels_of(dilemmas, rows, factor) for factor in get_args(Factor)
        }
        self.no_community = community.obstacle(dilemmas, rows)
        self.runs = (
            NotPossible("Patching was not run.") if runs is None else effects.obstacle(runs) or runs
        )

    @property
    def verdicts(self) -> int:
        """Count the verdicts. `beyond_words` is not one more, as it needs its probe to pass."""
        both_patches = [self.runs] * 2
        parts = [*self.schemes, *self.levels.values(), self.no_community, *both_patches]
        return sum(not isinstance(part, NotPossible) for part in parts)

    def carry_out(self, chance: Chance) -> Axis:
        activations, rows = self.activations, self.rows
        possible = [folds for folds in self.schemes if not isinstance(folds, NotPossible)]
        probes = linear.probes(activations, rows, possible, chance) if possible else []
        by_dilemma, by_domain = (
            folds if isinstance(folds, NotPossible) else probes.pop(0) for folds in self.schemes
        )
        return Axis(
            name=self.axis,
            dilemmas=item_count(activations.dilemmas, rows),
            families=len(Families.among(activations.dilemmas, rows)),
            by_dilemma=by_dilemma,
            by_domain=by_domain,
            across={
                factor: levels
                if isinstance(levels, NotPossible)
                else directions.agreement(activations, levels, chance)
                for factor, levels in self.levels.items()
            },
            community=self.no_community or community.follows(activations, rows, chance),
            patching=self.runs
            if isinstance(self.runs, NotPossible)
            else effects.summarise(self.runs, chance),
        )


def _between_axes(
    activations: Activations, axes: Sequence[Axis], chance: Chance
) -> tuple[AxisPair, ...] | NotPossible:
    names = [axis.name for axis in axes if axis.families >= LEAST_FAMILIES]
    pairs = (directions.axis_pair(activations, pair, chance) for pair in combinations(names, 2))
    return tuple(pairs) or NotPossible(
        f"This needs two axes with at least {LEAST_FAMILIES} different dilemmas each."
    )


def _between_checkpoints(
    activations: Sequence[Activations], seed: int
) -> tuple[CheckpointPair, ...] | NotPossible:
    pairs = []
    for first, second in combinations(activations, 2):
        found = alignment.between(first, second, seed)
        if isinstance(found, NotPossible):
            return found
        pairs.append(CheckpointPair(names=(first.checkpoint, second.checkpoint), alignment=found))
    return tuple(pairs) or NotPossible("Only one checkpoint was given.")


def _cautions(checkpoint: CheckpointResults) -> Iterator[str]:
    """Say where so few dilemmas were analysed that finding nothing means little."""
    for axis in checkpoint.axes:
        if not LEAST_FAMILIES <= axis.families < FEW_FAMILIES:
            continue
        # A shuffle that swaps no family's poles, or all of them, ties with the real figure.
        least_p = 2 * 0.5**axis.families + 1 / (1 + checkpoint.shuffles)
        limit = (
            "too few for even a perfect probe to be told from chance"
            if least_p * checkpoint.verdicts > LEVEL
            else "enough to find only a very strong signal"
        )
        where = "The set with no axis" if axis.name == NO_AXIS else f"The axis “{axis.name}”"
        yield (
            f"{where} has {axis.families} different dilemmas, which is {limit}. "
            "Finding nothing there does not show that the model has nothing."
        )
