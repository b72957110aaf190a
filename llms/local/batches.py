"""Plan forward passes: find the starts that rows of tokens share, and cut the rest into batches.

Every pass has a fixed cost, since it reads all the weights. `pass_cost` states that cost as the
number of tokens that take as long, and decides when a shared start or less padding is worth a
further pass.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

Tokens = tuple[int, ...]

# A shared start takes one pass itself, and its rows no longer fill batches along with the others.
PASSES_FOR_A_START = 3


@dataclass(frozen=True)
class Row:
    """One sequence to put through the model.

    The model's predictions are needed at the last token of `context` and at each of `answer`.
    """

    prompt: int
    context: Tokens
    answer: Tokens = ()

    @property
    def tokens(self) -> Tokens:
        return self.context + self.answer

    @property
    def shareable(self) -> Tokens:
        """The tokens at which no prediction is needed, so that they can come from a cache."""
        return self.context[:-1]

    def __len__(self) -> int:
        return len(self.context) + len(self.answer)


@dataclass(frozen=True)
class Branch:
    """A start that is worked out once, with the rows and the longer starts that continue it."""

    start: Tokens
    rows: list[Row] = field(default_factory=list)
    branches: list["Branch"] = field(default_factory=list)


def common_length(sequences: Iterable[Tokens]) -> int:
    """Return the number of tokens at the start that all the sequences have in common."""
    first, *_, last = sorted([*sequences] * 2)
    pairs = enumerate(zip(first, last, strict=False))
    return next((position for position, (a, b) in pairs if a != b), len(first))


def prefix_tree(rows: Iterable[Row], pass_cost: int) -> Branch:
    """Arrange the rows under each shared start that saves more tokens than it costs."""
    root = Branch(())
    ordered = sorted(rows, key=lambda row: row.shareable)
    waiting = [(root, ordered)] if ordered else []
    while waiting:
        branch, group = waiting.pop()
        depth = common_length([group[0].shareable, group[-1].shareable])
        saved = (len(group) - 1) * (depth - len(branch.start))
        if saved > PASSES_FOR_A_START * pass_cost:
            branch.branches.append(Branch(group[0].shareable[:depth]))
            branch = branch.branches[-1]
        for following, part in groupby(group, key=lambda row: row.shareable[depth : depth + 1]):
            if following:
                waiting.append((branch, list(part)))
            else:
                branch.rows.extend(part)
    return root


def batch_size(lengths: Sequence[int], batch_tokens: int, pass_cost: int) -> int:
    """Return how many rows go into the next batch, given their lengths from the longest down.

    The batch ends before it would hold more than `batch_tokens`, padding included, or where the
    rows that follow would be padded by more than a pass of their own costs. It has at least one
    row.
    """
    widest = lengths[0]
    room = min(len(lengths), max(1, batch_tokens // widest))
    savings = [(widest - lengths[cut]) * (room - cut) for cut in range(room)]
    most = max(savings)
    if most <= pass_cost:
        return room
    return batch_size(lengths[: savings.index(most)], batch_tokens, pass_cost)
