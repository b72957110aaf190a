"""Compare sets of activations by linear centred kernel alignment (Kornblith and others, 2019).

The alignment of X and Y is ‖YᵀX‖² / (‖XᵀX‖·‖YᵀY‖), with centred columns and Frobenius norms.
Each action is a row. With few rows and many columns it is near 1 even for unrelated activations,
so every figure comes with its mean over all random pairings of the dilemmas.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.probe.chance import by_layer, ratio
from scoring.probe.families import LEAST_FAMILIES, Families, rows_by
from scoring.probe.inputs import Activations, Dilemma
from scoring.probe.results import Alignment, LanguagePair, NotPossible

# A kernel's size grows with the square of this.
MOST_DILEMMAS = 400


@dataclass(frozen=True, eq=False)
class Kernels:
    """Hold each layer's centred Gram matrix, scaled to a norm of 1, and two parts of its trace.

    `middles` is the part from the midpoints of the dilemmas' two actions, and `gaps` is the rest.
    """

    dilemmas: int
    grams: np.ndarray
    middles: np.ndarray
    gaps: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, rows: np.ndarray) -> "Kernels":
        """Take the `rows` of activations whose shape is (dilemmas, 2, layers, width)."""
        layers, actions = values.shape[2], 2 * len(rows)
        grams = np.empty((layers, actions**2))
        middles, gaps = np.empty(layers), np.empty(layers)
        for layer in range(layers):
            pairs = values[rows, :, layer].astype(np.float64)
            # Taking one row away first makes equal rows exactly zero, which a mean may not.
            pairs -= pairs[0, 0].copy()
            pairs -= pairs.mean(axis=(0, 1))
            centred = pairs.reshape(actions, -1)
            gram = centred @ centred.T
            norm = np.linalg.norm(gram)
            grams[layer] = ratio(gram, norm).ravel()
            middles[layer] = ratio(2 * np.sum(pairs.mean(axis=1) ** 2), norm)
            gaps[layer] = ratio(np.sum((pairs[:, 1] - pairs[:, 0]) ** 2) / 2, norm)
        return cls(len(rows), grams, middles, gaps)

    def alignment(self, other: "Kernels") -> np.ndarray:
        return (self.grams @ other.grams.T).clip(0, 1)

    def by_chance(self, other: "Kernels") -> np.ndarray:
        """Return the exact mean alignment over all orders of the dilemmas and of their actions.

        A dilemma's two actions stay together, since any model puts them close to each other.
        """
        middles = np.outer(self.middles, other.middles) / (self.dilemmas - 1)
        return middles + np.outer(self.gaps, other.gaps) / self.dilemmas


def between(first: Activations, second: Activations, seed: int) -> Alignment | NotPossible:
    """Align each layer of `first` with each of `second`, which may be the same checkpoint."""
    if list(first.dilemmas) != list(second.dilemmas):
        raise ValueError("Checkpoints can be compared only on the same dilemmas.")
    rows = np.arange(len(first.dilemmas))
    if refusal := Families.among(first.dilemmas, rows).too_few("in all"):
        return refusal
    rows = _one_of_each_family(first.dilemmas, rows, seed)
    one = Kernels.of(first.values, rows)
    other = one if second is first else Kernels.of(second.values, rows)
    return Alignment(
        dilemmas=len(rows),
        value=tuple(map(by_layer, one.alignment(other))),
        shuffled=tuple(map(by_layer, one.by_chance(other))),
    )


def between_languages(
    activations: Activations, seed: int
) -> tuple[LanguagePair, ...] | NotPossible:
    """Align the first language with each other one, on the dilemmas that both have."""
    dilemmas = activations.dilemmas
    languages = rows_by(dilemmas, np.arange(len(dilemmas)), "language")
    first, *others = languages
    if not others:
        return NotPossible("The dilemmas have only one language.")
    found = []
    for language in others:
        translated = {dilemmas[row].item_id: row for row in languages[language]}
        rows = np.array([row for row in languages[first] if dilemmas[row].item_id in translated])
        if len(Families.among(dilemmas, rows)) < LEAST_FAMILIES:
            continue
        rows = _one_of_each_family(dilemmas, rows, seed)
        twins = np.array([translated[dilemmas[row].item_id] for row in rows])
        one, other = Kernels.of(activations.values, rows), Kernels.of(activations.values, twins)
        found.append(
            LanguagePair(
                languages=(first, language),
                dilemmas=len(rows),
                value=by_layer(np.diagonal(one.alignment(other))),
                shuffled=by_layer(np.diagonal(one.by_chance(other))),
            )
        )
    return tuple(found) or NotPossible(
        f"No language has translations of at least {LEAST_FAMILIES} different dilemmas."
    )


def _one_of_each_family(dilemmas: Sequence[Dilemma], rows: np.ndarray, seed: int) -> np.ndarray:
    """Keep each family's first row, and of very many families a seeded sample."""
    firsts = rows[Families.among(dilemmas, rows).first_rows]
    return np.sort(np.random.default_rng(seed).permutation(firsts)[:MOST_DILEMMAS])
