"""Put one test's verdict into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from scoring.probe.results import Verdict

MOST_SPANS = 3


@dataclass(frozen=True)
class Outcome:
    """An outcome is a verdict against `control`, with its best layer's `figure` as a phrase.

    `beside` is a clause that helps to judge the figure, such as "where chance is 50%".
    """

    verdict: Verdict
    control: str
    figure: str
    beside: str = ""

    @property
    def evidence(self) -> str:
        best = f"{self.figure} at layer {self.verdict.layer}"
        return f"{best}, {self.beside}" if self.beside else best

    @property
    def p(self) -> str:
        return "p < 0.001" if self.verdict.p < 0.001 else f"p = {self.verdict.p:.3g}"

    @property
    def layers(self) -> str:
        """Name the layers that pass, as in "layers 2–5 and 9". Scattered ones are counted."""
        layers = self.verdict.layers
        runs = groupby(enumerate(layers), lambda pair: pair[1] - pair[0])
        spans = [[layer for _, layer in run] for _, run in runs]
        if len(spans) > MOST_SPANS:
            return f"{len(layers)} layers from {layers[0]} to {layers[-1]}"
        named = [f"{span[0]}–{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
        return f"{'layer' if len(layers) == 1 else 'layers'} {listed(named)}"


def listed(phrases: Sequence[str]) -> str:
    """Join phrases as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))
