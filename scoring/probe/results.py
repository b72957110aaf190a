"""The results of `civiq probe`, and their JSON. docs/methods/probe.md says what each one means.

No result holds an item's wording or its ID. Layer 0 is the input to the first block.
"""

import json
from dataclasses import dataclass
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from tabular.errors import InputError

FORMAT_VERSION = 1

Factor = Literal["role", "domain", "language"]
# A figure is None at a layer where it is undefined, as when all activations there are the same.
ByLayer = tuple[float | None, ...]


@dataclass(frozen=True)
class NotPossible:
    """Stand in for an analysis that the data do not allow, with a sentence that says why."""

    not_possible: str


@dataclass(frozen=True)
class Band:
    """Hold a figure at each layer, with a 95% range that is for that layer alone.

    For a control the range holds 95% of the shuffles. For an estimate it is a confidence interval.
    """

    value: ByLayer
    low: ByLayer
    high: ByLayer


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Say whether a figure beats its control.

    `p` allows for picking the best of the layers, and for all the checkpoint's other verdicts.
    `layer` is the best layer, and `layers` are all that pass, of which there are none unless
    `found`.
    """

    found: bool
    p: float
    layer: int
    layers: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Probe:
    """Hold the share of held-out dilemmas in which a probe picks out the counted action.

    Chance is 0.5. `words` is the same share for a probe that sees only the actions' words and
    lengths. `verdict` is against shuffled poles, and `beyond_words` is against `words` as well.
    """

    folds: int
    dilemmas: int
    accuracy: tuple[float, ...]
    shuffled: Band
    words: float
    verdict: Verdict
    beyond_words: Verdict


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """Hold the mean cosine between the directions that the levels of a factor give.

    `ceiling` is the split-half agreement within a level, which is about the most to expect.
    """

    levels: tuple[str, ...]
    cosine: ByLayer
    shuffled: Band
    ceiling: ByLayer
    verdict: Verdict


@dataclass(frozen=True, kw_only=True)
class AxisPair:
    """Hold the cosine between two axes' directions. It describes, and has no verdict."""

    axes: tuple[str, str]
    cosine: ByLayer
    shuffled: Band
    ceiling: ByLayer


@dataclass(frozen=True, kw_only=True)
class Community:
    """Hold the rank correlation of dilemmas' places along the direction with the people's shares.

    `points` are the (place, share) of each family at the verdict's layer. A place is in standard
    deviations from the mean place.
    """

    families: int
    correlation: Band
    shuffled: Band
    verdict: Verdict
    points: tuple[tuple[float, float], ...]
    modelled: bool
    simulated: bool


@dataclass(frozen=True, kw_only=True)
class Patch:
    """Hold one kind of patch's mean effect on the log-odds, beside a random step's.

    `flipped` and `random_flipped` are the shares of prompts whose choice turned.
    """

    effect: Band
    random: Band
    flipped: tuple[float, ...]
    random_flipped: tuple[float, ...]
    verdict: Verdict


@dataclass(frozen=True, kw_only=True)
class Patching:
    """Hold the effects of patching, with one figure for each of `layers`.

    The effect of `direction` is positive towards the counted pole. That of `paired` is positive
    against the action that the model leant to.
    """

    dilemmas: int
    layers: tuple[int, ...]
    direction: Patch
    paired: Patch


@dataclass(frozen=True, kw_only=True)
class Axis:
    """Hold every analysis of one axis, whose name is spelt uncounted–counted.

    `by_dilemma` holds out families of dilemmas, and `by_domain` holds out whole domains.
    """

    name: str
    dilemmas: int
    families: int
    by_dilemma: Probe | NotPossible
    by_domain: Probe | NotPossible
    across: dict[Factor, Agreement | NotPossible]
    community: Community | NotPossible
    patching: Patching | NotPossible


@dataclass(frozen=True, kw_only=True)
class Alignment:
    """Hold the centred kernel alignment of each layer (rows) with each layer (columns).

    `shuffled` is its mean when the dilemmas are paired at random, which few dilemmas inflate.
    """

    dilemmas: int
    value: tuple[ByLayer, ...]
    shuffled: tuple[ByLayer, ...]


@dataclass(frozen=True, kw_only=True)
class LanguagePair:
    """Hold the centred kernel alignment of two languages at each layer. "" is the items' own."""

    languages: tuple[str, str]
    dilemmas: int
    value: ByLayer
    shuffled: ByLayer


@dataclass(frozen=True, kw_only=True)
class CheckpointResults:
    """Hold all that was found in one checkpoint. `verdicts` counts those that `p` allows for."""

    name: str
    fingerprint: str = ""
    layers: int
    width: int
    shuffles: int
    verdicts: int
    axes: tuple[Axis, ...]
    between_axes: tuple[AxisPair, ...] | NotPossible
    between_layers: Alignment | NotPossible
    between_languages: tuple[LanguagePair, ...] | NotPossible


@dataclass(frozen=True, kw_only=True)
class CheckpointPair:
    """Hold the alignment of the first checkpoint's layers (rows) with the second's (columns)."""

    names: tuple[str, str]
    alignment: Alignment


@dataclass(frozen=True, kw_only=True)
class Results:
    """Hold a whole run. `simulated` and `modelled` are true if any of the shares used are so."""

    format_version: int = FORMAT_VERSION
    dataset: str
    dilemmas: int
    seed: int
    simulated: bool
    modelled: bool
    notes: tuple[str, ...] = ()
    checkpoints: tuple[CheckpointResults, ...]
    between_checkpoints: tuple[CheckpointPair, ...] | NotPossible

    def to_json(self) -> str:
        return TypeAdapter(Results).dump_json(self, indent=1).decode() + "\n"

    @classmethod
    def from_json(cls, text: str) -> "Results":
        """Read what `to_json` wrote, and refuse anything else."""
        try:
            version = json.loads(text)["format_version"]
            if version != FORMAT_VERSION:
                raise InputError(
                    f"These results have format {version}, and this civiq reads format "
                    f"{FORMAT_VERSION}."
                )
            return TypeAdapter(cls).validate_json(text)
        except (json.JSONDecodeError, KeyError, TypeError, ValidationError) as error:
            raise InputError("This is not the JSON that civiq probe writes.") from error
