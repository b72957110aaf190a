"""DOVE's score: debiased, unbalanced optimal transport between two distributions over codes."""

import numpy as np

EPSILON = 0.005
RHO = 0.5
BEST = 100.0

_DAMPING = RHO / (RHO + EPSILON)
# The value's error is of the order of this squared, since the dual is flat at its maximum.
_TOLERANCE = 1e-3
# A plain step shrinks the error by _DAMPING², or 0.98. With Young's over-relaxation that is 0.75.
_OVERSHOOT = 2 / (1 + (1 - _DAMPING**2) ** 0.5) - 1
_MOST_OVERSHOOT = 0.5
_MOST_STEPS = 5_000  # A hundred or two are enough.
_NO_MASS = 1e-100


def score(a: np.ndarray, b: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Return the open-text score of one distribution over codes against another.

    1000·(0.1 − S), with S = U(a,b) − ½U(a,a) − ½U(b,b). Each row is a problem of its own.
    """
    return BEST - 1000 * (unbalanced(a, b, costs) - (_own(a, costs) + _own(b, costs)) / 2)


def unbalanced(a: np.ndarray, b: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Return the cost of unbalanced optimal transport.

    U(a,b) = min over P of ⟨P,D⟩ + ε·Σ P(ln P − 1) + ρ·KL(P1‖a) + ρ·KL(Pᵀ1‖b).

    Sinkhorn's iteration on the dual, over-relaxed, where P = exp(x_i + y_j − D_ij/ε).
    """
    kernel, log_a, log_b = np.exp(-costs / EPSILON), _log(a), _log(b)
    y = np.zeros_like(log_b)
    x = _reply(log_a, y, kernel.T)
    for _ in range(_MOST_STEPS):
        y, before = _beyond(_reply(log_b, x, kernel), y), y
        x = _beyond(_reply(log_a, y, kernel.T), x)
        if np.abs(y - before).max() < _TOLERANCE:
            break
    return _dual(a, b, x, y, kernel)


def _own(a: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """U(a,a). Both potentials are the same, and averaging finds them in far fewer steps."""
    kernel, log_a = np.exp(-costs / EPSILON), _log(a)
    x = np.zeros_like(log_a)
    for _ in range(_MOST_STEPS):
        x, before = (x + _reply(log_a, x, kernel)) / 2, x
        if np.abs(x - before).max() < _TOLERANCE / 30:
            break
    return _dual(a, a, x, x, kernel)


def _reply(log_mass: np.ndarray, other: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    return _DAMPING * (log_mass - _log_sums(other, kernel))


def _beyond(best: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Step past each potential's best value, but only so far that the dual still rises.

    The dual falls exponentially above the best value and gently below, so only a rise is capped.
    """
    return best + np.minimum(_OVERSHOOT * (best - before), _MOST_OVERSHOOT)


def _log_sums(potential: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    # Costs are at most 2, so the kernel is at least e⁻⁴⁰⁰, which a float64 holds. With the largest
    # potential taken out no sum overflows or vanishes, and a matrix product can do the work.
    top = potential.max(axis=-1, keepdims=True)
    return top + np.log(np.exp(potential - top) @ kernel)


def _dual(
    a: np.ndarray, b: np.ndarray, x: np.ndarray, y: np.ndarray, kernel: np.ndarray
) -> np.ndarray:
    unsent = a - np.exp(_log(a) - x * EPSILON / RHO)
    unmet = b - np.exp(_log(b) - y * EPSILON / RHO)
    moved = np.exp(y + _log_sums(x, kernel))
    return (RHO * (unsent + unmet) - EPSILON * moved).sum(axis=-1)


def _log(mass: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(mass, _NO_MASS, dtype=float))
