import pytest

from scoring.probe.analysis import analyse, combine
from tests.scoring.probe import planted

AXES = (planted.AXIS, "survival–self-expression")


@pytest.fixture(scope="package")
def dilemmas():
    return planted.dilemmas(32, axes=AXES, languages=("", "es"))


@pytest.fixture(scope="package")
def results(dilemmas):
    """One checkpoint has both axes planted and uses one. A shallower one is all noise."""
    deep = planted.activations(dilemmas, at=(2, 3), strength=12, lean=30, layers=5, name="planted")
    noise = planted.activations(dilemmas, layers=3, seed=2, name="noise")
    patched = [
        planted.patched(at=(3,), layers=(1, 3, 4), axis=AXES[0]),
        planted.patched(layers=(1, 3, 4), axis=AXES[1]),
    ]
    return combine("sim.jsonl", [deep, noise], [analyse(deep, patched), analyse(noise)])


@pytest.fixture(scope="package")
def bare():
    """One checkpoint on dilemmas that have no domains, roles, translations or shares."""
    dilemmas = planted.dilemmas(12, domains=0, roles=0, shares=False)
    activations = planted.activations(dilemmas)
    return combine("sim.csv", [activations], [analyse(activations)])
