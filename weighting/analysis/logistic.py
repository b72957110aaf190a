"""The logistic test for non-uniform DIF: a gap between groups that changes with ability."""

import numpy as np
from scipy.special import expit

MOST_ROUNDS = 50
LONGEST_STEP = 4


def nonuniform_chi2(counts: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each item's likelihood ratio, on 1 degree of freedom, for score × group after both alone.

    `counts` is (reference, focal) × (wrong, right) × items × strata, and `scores` is by stratum.
    """
    score = np.tile((scores - scores.mean()) / (scores.std() or 1), 2)
    group = np.repeat([-0.5, 0.5], len(scores))
    design = np.column_stack([np.ones(len(score)), score, group, score * group])
    rights, asked = np.hstack([*counts[:, 1]]), np.hstack([*counts.sum(1)])
    gain = _log_likelihood(design, rights, asked) - _log_likelihood(design[:, :3], rights, asked)
    return np.maximum(2 * gain, 0)


def _log_likelihood(design: np.ndarray, rights: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """The maximum for each item, by Newton's method on all of them at once.

    Where the score separates right from wrong the coefficients run off, but the likelihood has
    a limit. So an item is done when a step would gain nothing.
    """
    terms = design.shape[1]
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    beta, going = np.zeros((len(rights), terms)), np.arange(len(rights))
    for _ in range(MOST_ROUNDS):
        chance = expit(beta[going] @ design.T)
        expected = asked[going] * chance
        slope = (rights[going] - expected) @ design
        information = ((expected * (1 - chance)) @ products).reshape(-1, terms, terms)
        step = np.linalg.solve(information + 1e-9 * np.eye(terms), slope[..., None])[..., 0]
        beta[going] += step / np.maximum(np.abs(step).max(1, keepdims=True) / LONGEST_STEP, 1)
        going = going[(slope * step).sum(1) > 1e-8]
        if not len(going):
            break
    logit = beta @ design.T
    return (rights * logit - asked * np.logaddexp(0, logit)).sum(1)
