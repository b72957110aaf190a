"""Sum up what patching did to the model's choices, beside random steps of the same length."""

import numpy as np
from scipy.stats import t as student

from scoring.probe.chance import LEVEL, Chance, band, rounded
from scoring.probe.families import Families
from scoring.probe.inputs import PatchedRuns
from scoring.probe.results import Band, NotPossible, Patch, Patching

# A change in log-odds below this may come from the order of a sum alone.
_NEGLIGIBLE = 1e-4


def obstacle(runs: PatchedRuns) -> NotPossible | None:
    return Families(runs.families).too_few("to be patched")


def summarise(runs: PatchedRuns, chance: Chance) -> Patching:
    families = Families(runs.families)
    return Patching(
        dilemmas=len(runs.families),
        layers=tuple(map(int, runs.layers)),
        direction=_direction(runs, families, chance),
        paired=_paired(runs, families, chance),
    )


def _direction(runs: PatchedRuns, families: Families, chance: Chance) -> Patch:
    """Test the direction's mean effect against the size of one random direction's effect.

    Any one direction pushes all dilemmas much the same way, so its mean effect differs from zero
    however many there are. The random directions' root mean square says by how much.
    """
    effect, random = (
        (each[..., 0] - each[..., 1]).mean(axis=1, dtype=np.float64) / 2
        for each in (runs.direction, runs.random)
    )
    by_family, count = families.means(effect), len(families)
    mean = by_family.mean(axis=0)
    variance = np.mean(random**2, axis=0) + by_family.var(axis=0, ddof=1) / count
    p = student.sf(mean / np.sqrt(variance + _NEGLIGIBLE**2), count - 1) * len(runs.layers)
    # The control's range holds 95% of single random directions, as the test has it.
    reach = student.isf(LEVEL / 2, count - 1) * np.sqrt(np.mean(random**2, axis=0))
    leans_to_counted = runs.baseline[..., None] > 0
    against, random_against = (
        np.where(leans_to_counted, each[..., 1], each[..., 0])
        for each in (runs.direction, runs.random)
    )
    return Patch(
        effect=_mean(by_family),
        random=band(random.mean(axis=0), -reach, reach),
        flipped=_flipped(runs.baseline, against),
        random_flipped=_flipped(runs.baseline, random_against),
        verdict=chance.verdict(p, mean, runs.layers),
    )


def _paired(runs: PatchedRuns, families: Families, chance: Chance) -> Patch:
    """Test the paired activation against a random step, dilemma by dilemma."""
    against_lean = -np.sign(runs.baseline.mean(axis=1))[:, None]
    effect, random = (
        families.means(against_lean * (each - runs.baseline[..., None]).mean(axis=1))
        for each in (runs.paired, runs.paired_random)
    )
    mean = effect.mean(axis=0)
    p = np.where(mean > _NEGLIGIBLE, chance.p_of_mean(effect - random), 1)
    return Patch(
        effect=_mean(effect),
        random=_mean(random),
        flipped=_flipped(runs.baseline, runs.paired),
        random_flipped=_flipped(runs.baseline, runs.paired_random),
        verdict=chance.verdict(p, mean, runs.layers),
    )


def _mean(effects: np.ndarray) -> Band:
    """Return the mean of (families, layers) effects, with Student's 95% interval."""
    count, mean = len(effects), effects.mean(axis=0)
    margin = student.isf(LEVEL / 2, count - 1) * effects.std(axis=0, ddof=1) / np.sqrt(count)
    return band(mean, mean - margin, mean + margin)


def _flipped(baseline: np.ndarray, patched: np.ndarray) -> tuple[float, ...]:
    return rounded((baseline[..., None] * patched < 0).mean(axis=(0, 1)))
