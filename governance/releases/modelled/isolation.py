"""Measure how few people a linear combination of groups can single out.

A modelled figure is linear in its group's weighted mean scores. So a combination of groups with the
coefficients c is a sum over people, in which a person with the memberships x has the part c·x.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from tabular.smallest_cell import SMALLEST_CELL

_ROUNDING = 1e-6
_PROJECTIONS = 200
_MOMENTUM = 0.9
# Where a combination is narrow, one of the first few suspects usually shows it.
_FIRST_SUSPECTS = 8


@dataclass(frozen=True)
class Combination:
    """Hold a `coefficient` for each group, and the `part` that each person then has."""

    coefficient: np.ndarray
    part: np.ndarray

    @property
    def people(self) -> float:
        """Count the people in it, each by their part against the largest."""
        return float(np.abs(self.part).sum() / np.abs(self.part).max())


def too_narrow(members: np.ndarray) -> Combination | None:
    """Return a combination of under 30 people, if there is one. `members` is groups × people.

    People with the same memberships form an atom. A combination in which an atom has the largest
    part holds at least 1 / leverage people, so only atoms with a leverage over 1/30 are searched.
    """
    _, first, counts = np.unique(
        np.packbits(members, axis=0), axis=1, return_index=True, return_counts=True
    )
    atoms = members[:, first].astype(float)
    leverage = leverages(atoms, np.sqrt(counts)) / counts
    suspects = np.argsort(-leverage, kind="stable")[: (leverage > 1 / SMALLEST_CELL).sum()]
    for some in np.split(suspects, [_FIRST_SUSPECTS]):
        for atom in _not_cleared(atoms, counts, some):
            if (coefficient := _narrowest(atoms, counts, atom)) is not None:
                return Combination(coefficient, coefficient @ members)
    return None


def leverages(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the largest share of Σd² that each person holds in any weighted combination d."""
    rows = members * weights
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)
    return ((np.linalg.pinv(rows @ rows.T, 1e-11, hermitian=True) @ rows) * rows).sum(axis=0)


def is_implied(members: np.ndarray) -> np.ndarray:
    """Mark the groups that are a combination of the others."""
    gram = members @ members.T.astype(float)
    return np.diag(gram @ np.linalg.pinv(gram, 1e-11, hermitian=True)) < 1 - _ROUNDING


def _not_cleared(atoms: np.ndarray, counts: np.ndarray, suspects: np.ndarray) -> np.ndarray:
    """Return the suspects that a quick search cannot clear, since a programme for each is slow.

    It looks for a solution of the dual programme of `_narrowest` by alternating projections, with
    momentum. A suspect is cleared only by a solution that meets both the sums and the bounds.
    """
    weighted = atoms * counts
    lifted = np.linalg.pinv(weighted @ atoms.T, 1e-11, hermitian=True) @ atoms
    guess = before = np.zeros((len(suspects), len(counts)))
    for _ in range(_PROJECTIONS):
        if not len(suspects):
            break
        taken = guess + (SMALLEST_CELL * atoms[:, suspects].T - guess @ weighted.T) @ lifted
        is_left = np.abs(taken).max(axis=1) > 1 + _ROUNDING
        suspects, taken, before = suspects[is_left], taken[is_left], before[is_left]
        guess, before = (taken + _MOMENTUM * (taken - before)).clip(-0.97, 0.97), taken
    return suspects


def _narrowest(atoms: np.ndarray, counts: np.ndarray, atom: int) -> np.ndarray | None:
    """Return the coefficients that minimise Σ n|part| with the atom's part at 1, if that is < 30.

    The dual programme has a row for each group only: it maximises t such that t times the atom's
    memberships are a sum of all atoms' memberships, each taken at most n times either way.
    """
    found = linprog(
        np.append(np.zeros(len(counts)), -1),
        A_eq=sparse.csc_array(np.column_stack([atoms, -atoms[:, atom]])),
        b_eq=np.zeros(len(atoms)),
        bounds=np.vstack([np.column_stack([-counts, counts]), [0, SMALLEST_CELL]]),
        options={"presolve": False},
    )
    if not found.success:
        raise ArithmeticError(f"The search for a narrow combination failed: {found.message}")
    if -found.fun >= SMALLEST_CELL - _ROUNDING:
        return None
    coefficient: np.ndarray = found.eqlin.marginals
    return coefficient / (coefficient @ atoms[:, atom])
