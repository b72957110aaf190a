"""Find an axis's direction as the difference of its poles' means, and compare directions."""

from collections.abc import Sequence

import numpy as np

from scoring.probe.chance import Chance, by_layer, p_of_cosines, ratio, shuffled_band
from scoring.probe.families import Families, rows_by, rows_by_axis
from scoring.probe.inputs import Activations, Dilemma
from scoring.probe.results import Agreement, AxisPair, Factor, NotPossible

LEAST_IN_A_LEVEL = 4
MOST_LEVELS = 12


def held_out(activations: Activations, axis: str, family: str) -> np.ndarray:
    """Return the (layers, width) direction that the axis's other families give.

    It points to the counted pole, and is zero if there is no other family.
    """
    dilemmas = activations.dilemmas
    rows = [row for row in rows_by_axis(dilemmas)[axis] if dilemmas[row].family != family]
    families = Families.among(dilemmas, np.array(rows))
    sizes = np.bincount(families.of_row)[families.of_row]
    direction = np.zeros(activations.values.shape[2:])
    for row, size in zip(rows, sizes, strict=True):
        uncounted, counted = activations.values[row]
        direction += (counted - uncounted) / (size * len(families))
    return direction


def levels_of(
    dilemmas: Sequence[Dilemma], rows: np.ndarray, factor: Factor
) -> dict[str, np.ndarray] | NotPossible:
    """Return the rows of each level that has dilemmas enough for a direction of its own."""
    levels = rows_by(dilemmas, rows, factor)
    if factor != "language":
        levels.pop("", None)
    if not levels:
        return NotPossible(f"The dilemmas name no {factor}.")
    if len(levels) == 1:
        return NotPossible(f"The dilemmas have only one {factor}.")
    sizes = {level: len(Families.among(dilemmas, own)) for level, own in levels.items()}
    largest = sorted(sizes, key=lambda level: -sizes[level])[:MOST_LEVELS]
    kept = {level: levels[level] for level in sorted(largest) if sizes[level] >= LEAST_IN_A_LEVEL}
    if len(kept) < 2:
        return NotPossible(
            f"This needs two {factor}s with at least {LEAST_IN_A_LEVEL} different dilemmas each."
        )
    used = Families.among(dilemmas, np.concatenate(list(kept.values())))
    return used.too_few(f"in the {factor}s compared") or kept


def agreement(activations: Activations, levels: dict[str, np.ndarray], chance: Chance) -> Agreement:
    cosine, ceiling = _cosines(activations, list(levels.values()), chance)
    return Agreement(
        levels=tuple(levels),
        cosine=by_layer(cosine[:, 0]),
        shuffled=shuffled_band(cosine),
        ceiling=by_layer(ceiling),
        verdict=chance.verdict(p_of_cosines(cosine), cosine[:, 0]),
    )


def axis_pair(activations: Activations, axes: tuple[str, str], chance: Chance) -> AxisPair:
    rows = rows_by_axis(activations.dilemmas)
    cosine, ceiling = _cosines(activations, [rows[axis] for axis in axes], chance)
    return AxisPair(
        axes=axes,
        cosine=by_layer(cosine[:, 0]),
        shuffled=shuffled_band(cosine),
        ceiling=by_layer(ceiling),
    )


def _cosines(
    activations: Activations, groups: Sequence[np.ndarray], chance: Chance
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean cosine between the groups' directions under each shuffle, and its ceiling.

    The product of two directions is the mean product of their families' gaps. A family's product
    with itself is left out, or two translations would agree just for telling the same story.
    Within one group, that gives the split-half reliability of its direction, over all splits.
    """
    dilemmas = activations.dilemmas
    everyone = Families.among(dilemmas, np.concatenate(groups))
    signs = chance.signs(len(everyone)).T
    families = [Families.among(dilemmas, rows) for rows in groups]
    members = [np.searchsorted(everyone.names, own.names) for own in families]
    present = np.array([np.isin(everyone.names, own.names) for own in families], dtype=float)
    sizes = present.sum(axis=1)
    pairs = np.outer(sizes, sizes) - present @ present.T
    between = np.triu_indices(len(groups), 1)
    width = activations.values.shape[3]

    cosines, ceilings = [], []
    for layer in range(activations.layers):
        gaps = np.zeros((len(groups), len(everyone), width))
        sums = np.empty((len(signs), len(groups), width))
        for group, (rows, own, member) in enumerate(zip(groups, families, members, strict=True)):
            gaps[group, member] = own.means(activations.gaps(rows, layer))
            sums[:, group] = signs[:, member] @ gaps[group, member]
        flat = gaps.reshape(len(groups), -1)
        products = sums @ sums.transpose(0, 2, 1)
        lengths = np.sqrt(np.diagonal(products, axis1=1, axis2=2)) / sizes
        scales = pairs * lengths[:, :, None] * lengths[:, None, :]
        # A direction of no length, which a shuffle can give, agrees with nothing.
        cosine = np.nan_to_num(ratio(products - flat @ flat.T, scales)).clip(-1, 1)
        if not gaps.any():
            cosine[:] = np.nan
        cosines.append(cosine[:, *between].mean(axis=1))
        reliability = np.diagonal(cosine[0]).clip(0)
        ceilings.append(np.sqrt(np.outer(reliability, reliability))[between].mean())
    return np.array(cosines), np.array(ceilings)
