"""What the analyses are given: dilemmas, a checkpoint's activations on them, and its patched runs.

Layer 0 is the input to the first block, and layer k is the output of block k.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tabular.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Dilemma:
    """Describe one dilemma in one language. A label that is not known is empty.

    Translations have the same `item_id`. They and the variants of one situation, such as its
    roles, have the same `family`, which is held out, shuffled and counted as one.

    `actions` are the uncounted action and then the counted one. `share` is the share of the
    community that chose the counted one.
    """

    item_id: str
    family: str
    axis: str
    actions: tuple[str, str]
    domain: str = ""
    role: str = ""
    language: str = ""
    share: float | None = None
    modelled: bool = False
    simulated: bool = False


@dataclass(frozen=True, eq=False)
class Activations:
    """Hold one checkpoint's residual stream at the last token of each action.

    `values` has the shape (dilemmas, 2, layers, width), with the uncounted action first.
    """

    checkpoint: str
    dilemmas: Sequence[Dilemma]
    values: np.ndarray

    def __post_init__(self) -> None:
        if self.values.ndim != 4 or self.values.shape[:2] != (len(self.dilemmas), 2):
            raise ValueError(
                f"Expected the shape ({len(self.dilemmas)}, 2, layers, width), "
                f"not {self.values.shape}."
            )
        _require_finite(self.checkpoint, self.values)

    @property
    def layers(self) -> int:
        return self.values.shape[2]

    def gaps(self, rows: np.ndarray, layer: int) -> np.ndarray:
        """Return the counted action's activation less the other's, for the dilemmas in `rows`."""
        pairs = self.values[rows, :, layer].astype(np.float64)
        return pairs[:, 1] - pairs[:, 0]


@dataclass(frozen=True, kw_only=True, eq=False)
class PatchedRuns:
    """Hold the counted pole's log-odds on one axis, without and with each patch.

    `baseline` has the shape (dilemmas, 2 orders). `paired` and `paired_random` add a dimension for
    `layers`. `direction` and `random` add one more, for the step added and then subtracted.

    Each dilemma must have a random direction of its own, drawn afresh. The spread of their effects
    is then a measure of what any one direction does by chance.
    """

    checkpoint: str
    axis: str
    families: Sequence[str]
    layers: Sequence[int]
    baseline: np.ndarray
    paired: np.ndarray
    paired_random: np.ndarray
    direction: np.ndarray
    random: np.ndarray

    def __post_init__(self) -> None:
        shape = (len(self.families), 2, len(self.layers), 2)
        ranks = {"baseline": 2, "paired": 3, "paired_random": 3, "direction": 4, "random": 4}
        for name, rank in ranks.items():
            values = getattr(self, name)
            if values.shape != shape[:rank]:
                raise ValueError(f"Expected {name} of shape {shape[:rank]}, not {values.shape}.")
            _require_finite(self.checkpoint, values)


def _require_finite(checkpoint: str, values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        raise InputError(
            f"{checkpoint} gave numbers that are not finite, so try it with --dtype float32."
        )
