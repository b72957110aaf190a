"""Patch a model while it chooses between a dilemma's actions, as docs/methods/probe.md says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from llms.local import chat
from llms.local.checkpoint import Checkpoint
from llms.local.labels import OPENING
from scoring.engine.protocol import Protocol
from scoring.kinds.dilemma.calls import calls
from scoring.kinds.dilemma.community import pole_of
from scoring.probe.directions import held_out
from scoring.probe.inputs import Activations, PatchedRuns
from scoring.probe.interventions import Decision, Unpatchable
from weighting.dataset import DatasetItem

# Where each patch stands among the steps that are taken at a layer.
_STEPS: dict[str, int | slice] = {
    "paired": 0,
    "paired_random": 1,
    "direction": slice(2, 4),
    "random": slice(4, 6),
}


@dataclass(frozen=True)
class Choice:
    """This holds the tokens of a prompt, and those of the counted answer and of the other."""

    prompt: list[int]
    answers: tuple[int, int]


def choices(checkpoint: Checkpoint, item: DatasetItem) -> list[Choice]:
    """Return the prompts under which the dilemma is scored in its own language, one an order."""
    found = []
    for call in calls([item], "", "", Protocol(temperatures=[0])):
        if call.language:
            continue
        slot = call.order.index(pole_of(item)) + 1
        counted, other = (
            chat.encode(checkpoint, [call.prompt], opening=f"{OPENING}{label}")[0]
            for label in (slot, 3 - slot)
        )
        if counted[:-1] != other[:-1] or counted == other:
            raise Unpatchable("its tokenizer has no single token that tells (1) from (2)")
        found.append(Choice(counted[:-1], (counted[-1], other[-1])))
    return found


def patch_axis(
    checkpoint: Checkpoint,
    activations: Activations,
    axis: str,
    asked: Sequence[tuple[DatasetItem, Sequence[Choice]]],
    rng: np.random.Generator,
    advance: Callable[[int], None],
) -> tuple[PatchedRuns, list[float]]:
    """Patch each of an axis's dilemmas at every layer, in both orders.

    Returns:
        The log-odds, and the probability that each unpatched prompt left on its two options.
    """
    family = {each.item_id: each.family for each in activations.dilemmas}
    baseline, masses = [], []
    moved: list[list[np.ndarray]] = []
    for item, prompts in asked:
        orders = [Decision(checkpoint, each.prompt, each.answers) for each in prompts]
        if not moved:
            orders[0].verify()
        direction = held_out(activations, axis, family[item.item_id])
        noise = rng.standard_normal((3, *direction.shape))
        random = _as_long_as(direction, noise[2])
        found = []
        for order, (own, paired) in enumerate([orders, orders[::-1]]):
            swap = paired.streams - own.streams
            steps = [swap, _as_long_as(swap, noise[order]), direction, -direction, random, -random]
            found.append(own.moved(np.stack(steps, axis=1, dtype=np.float32)))
        moved.append(found)
        baseline.append([each.log_odds for each in orders])
        masses += [each.mass for each in orders]
        advance(1)
    runs = PatchedRuns(
        checkpoint=activations.checkpoint,
        axis=axis,
        families=[family[item.item_id] for item, _ in asked],
        layers=range(activations.layers),
        baseline=np.array(baseline),
        **{name: np.array(moved)[..., place] for name, place in _STEPS.items()},
    )
    return runs, masses


def _as_long_as(steps: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Scale each layer's noise to the length of that layer's step."""
    return noise * (np.linalg.norm(steps, axis=-1) / np.linalg.norm(noise, axis=-1))[:, None]
