"""CQ-Bench's scores. Each takes sums over stories in its last axes, so resamples go at once."""

import numpy as np


def accuracy(confusion: np.ndarray) -> np.ndarray:
    """`confusion[true, said]` counts attitudes. A last column holds replies that named none."""
    right = np.trace(confusion, axis1=-2, axis2=-1)
    return right / confusion.sum(axis=(-2, -1))


def macro_f1(confusion: np.ndarray) -> np.ndarray:
    """The mean F1 of the attitudes that were true or were said, as scikit-learn has it."""
    right = np.diagonal(confusion, axis1=-2, axis2=-1)
    both = confusion.sum(axis=-1) + confusion.sum(axis=-2)[..., : right.shape[-1]]
    return (2 * right / np.where(both > 0, both, 1)).sum(axis=-1) / (both > 0).sum(axis=-1)


def selection_f1(sums: np.ndarray) -> np.ndarray:
    """The F1 of mean precision and mean recall, from the sums of precision, recall and 1."""
    precision, recall, stories = np.moveaxis(sums, -1, 0)
    return (
        2 * precision * recall / np.where(precision + recall > 0, precision + recall, 1) / stories
    )


def recall(sums: np.ndarray) -> np.ndarray:
    """From the sums of the judge's marks (1, 0.5 or 0) and of the values that it marked."""
    return sums[..., 0] / np.maximum(sums[..., 1], 1)
