"""Simulated activations and patched runs, of pure noise or with a planted direction."""

from dataclasses import fields, is_dataclass, replace

import numpy as np

from scoring.probe.inputs import Activations, Dilemma, PatchedRuns
from scoring.probe.results import Verdict

AXIS = "sacred–secular"
WORDS = [first + second for first in "bcdfgh" for second in "aeiou"]


def dilemmas(count=40, *, axes=(AXIS,), domains=2, roles=2, languages=("",), shares=True, seed=0):
    """Return `count` families on each axis, whose actions' words say nothing of the pole."""
    random = np.random.default_rng([seed, 1])
    made = []
    for axis in axes:
        for number in range(count):
            share = random.uniform(0.1, 0.9)
            made += [
                Dilemma(
                    item_id=f"{axis} {number:03}",
                    family=f"{axis} {number:03}",
                    axis=axis,
                    actions=tuple(" ".join(own) for own in random.choice(WORDS, (2, 3))),
                    domain=f"domain {number % domains}" if domains else "",
                    role=f"role {number // 2 % roles}" if roles else "",
                    language=language,
                    share=share if shares else None,
                    simulated=shares,
                )
                for language in languages
            ]
    return made


def activations(dilemmas, *, at=(), strength=3.0, lean=0.0, layers=4, width=24, seed=0, name="sim"):
    """Return noise as a transformer has it, with each axis's direction planted `at` some layers.

    Layers resemble their neighbours, dimensions differ in scale, a family's rows are nearly the
    same, and layer 0 is constant. Axis k lies along dimension k. With `lean`, a dilemma's midpoint
    moves along the direction with its share.
    """
    random = np.random.default_rng([seed, 2])
    _, family = np.unique([each.family for each in dilemmas], return_inverse=True)
    _, axis = np.unique([each.axis for each in dilemmas], return_inverse=True)

    def noise(rows, actions):
        steps = random.standard_normal((rows, actions, layers, width), dtype=np.float32)
        return steps.cumsum(axis=2) / np.sqrt(np.arange(1, layers + 1, dtype=np.float32))[:, None]

    count = family.max() + 1
    values = (noise(count, 1) + noise(count, 2))[family] + 0.2 * noise(len(dilemmas), 2)
    middles = np.array([lean * ((each.share or 0.5) - 0.5) for each in dilemmas])
    for layer in at:
        for action, side in enumerate((-0.5, 0.5)):
            values[np.arange(len(dilemmas)), action, layer, axis] += middles + side * strength
    values = values * np.geomspace(1, 0.3, width, dtype=np.float32) + 5
    values[:, :, 0] = 1
    return Activations(name, dilemmas, values)


def unrelated_domains(seed, count=112, layers=4, width=64):
    """Return activations in which each of seven domains has a strong direction of its own."""
    random = np.random.default_rng([seed, 4])
    values = random.normal(size=(count, 2, layers, width))
    values[:, 1] += random.normal(size=(7, layers, width))[np.arange(count) % 7]
    return Activations("sim", dilemmas(count, domains=7, roles=0, shares=False, seed=seed), values)


def only_words(seed, count=60, layers=4, width=96):
    """Return sums of word vectors, where one word marks the counted action in 70% of dilemmas."""
    random = np.random.default_rng([seed, 5])
    made = [
        replace(each, actions=(each.actions[0], f"{each.actions[1][:-2]}zu"))
        if random.random() < 0.7
        else each
        for each in dilemmas(count, domains=0, roles=0, shares=False, seed=seed)
    ]
    vectors = {word: random.normal(size=(layers, width)) for word in [*WORDS, "zu"]}
    values = [[sum(map(vectors.get, own.split())) for own in each.actions] for each in made]
    return Activations("sim", made, np.array(values))


def patched(count=24, *, at=(), layers=(1, 2, 3), axis=AXIS, seed=0, name="sim"):
    """Return runs in which the direction is one more random one, except `at` some layers."""
    random = np.random.default_rng([seed, 3])
    shape = (count, 2, len(layers))
    planted = np.isin(layers, at)
    baseline = random.normal(size=(count, 1)) + random.normal(0, 0.1, (count, 2))
    before = baseline[..., None]

    def steps(effects):
        effects = effects + random.normal(0, 0.01, shape)
        return np.stack([before + effects, before - effects], axis=-1)

    return PatchedRuns(
        checkpoint=name,
        axis=axis,
        families=[f"{axis} {number:03}" for number in range(count)],
        layers=layers,
        baseline=baseline,
        paired=np.where(planted, -before, 0.9 * before + random.normal(0, 0.1, shape)),
        paired_random=0.9 * before + random.normal(0, 0.1, shape),
        direction=steps(np.where(planted, 4, random.normal(0, 0.1, len(layers)))),
        random=steps(random.normal(0, 0.1, (count, 1, len(layers)))),
    )


def verdicts(result):
    """Return every verdict that a result holds, at any depth."""
    if isinstance(result, Verdict):
        return [result]
    if is_dataclass(result):
        result = [getattr(result, each.name) for each in fields(result)]
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return [verdict for each in result for verdict in verdicts(each)]
    return []
