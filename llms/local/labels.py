"""Say which text stands for each option when a checkpoint's probabilities are read.

This module loads no PyTorch, so that exported tasks can follow the same rule.
"""

from collections.abc import Sequence
from itertools import pairwise

# The answer is begun for the model, so that an option's label is the natural thing to write next.
OPENING = "("
CLOSING = ")"


def continuations(labels: Sequence[str]) -> list[str]:
    """Return the text that is scored after `OPENING` for each label.

    Where one label begins another, as 1 begins 10, every label takes the closing bracket.
    Otherwise the probability of 1 would include that of 10.
    """
    overlap = any(later.startswith(earlier) for earlier, later in pairwise(sorted(labels)))
    return [label + CLOSING if overlap else label for label in labels]
