"""Measure the probe's analyses on simulated activations: false findings, power and time."""

import argparse
import time

import numpy as np

from scoring.probe.analysis import analyse
from tests.scoring.probe import planted

LAYERS = 8
PLANTED_AT = 5


def noise(runs: int) -> None:
    """Count the runs on pure noise in which any verdict at all is a finding.

    A lone verdict has no slack, and is quick to get, so it has four times as many runs.
    """
    for count, languages, in_full in ((24, ("", "es"), True), (40, ("",), False)):
        labels = {} if in_full else {"domains": 0, "roles": 0, "shares": False}
        alarms, tries = 0, runs if in_full else 4 * runs
        for seed in range(tries):
            dilemmas = planted.dilemmas(count, languages=languages, seed=seed, **labels)
            patched = [planted.patched(seed=seed)] if in_full else []
            found = analyse(
                planted.activations(dilemmas, layers=LAYERS, seed=seed), patched, seed=seed
            )
            alarms += any(each.found for each in planted.verdicts(found))
        print(f"Noise, {count} dilemmas, {found.verdicts} verdicts: {alarms} of {tries}")


def lookalikes(runs: int) -> None:
    """Count the runs in which a real but lesser signal is taken for a greater one."""
    carried = beyond = 0
    for seed in range(runs):
        carried += (
            analyse(planted.unrelated_domains(seed), seed=seed).axes[0].by_domain.verdict.found
        )
        beyond += analyse(planted.only_words(seed), seed=seed).axes[0].by_dilemma.beyond_words.found
    print(f"Unrelated domains said to carry over: {carried} of {runs}")
    print(f"Words alone said to be beyond words: {beyond} of {runs}")


def power(runs: int) -> None:
    """Count the runs in which each analysis finds a planted direction, at its layer alone."""
    for count in (16, 32, 64, 128):
        hits, accuracy = np.zeros(4, int), 0.0
        for seed in range(runs):
            dilemmas = planted.dilemmas(count, domains=4, seed=seed)
            activations = planted.activations(
                dilemmas, at=[PLANTED_AT], lean=4, layers=LAYERS, seed=seed
            )
            (axis,) = analyse(activations, seed=seed).axes
            parts = axis.by_dilemma, axis.by_domain, axis.across["role"], axis.community
            hits += [part.verdict.layers == (PLANTED_AT,) for part in parts]
            accuracy += axis.by_dilemma.accuracy[PLANTED_AT] / runs
        print(
            f"Planted, {count} dilemmas, accuracy {accuracy:.2f}: probe, held-out domains, roles "
            f"and community found it in {hits.tolist()} of {runs}"
        )


def speed() -> None:
    dilemmas = planted.dilemmas(680, domains=10, roles=4)
    activations = planted.activations(dilemmas, at=range(10, 31), lean=4, layers=31, width=960)
    began = time.process_time()
    analyse(activations)
    print(f"680 dilemmas, 31 layers, width 960: {time.process_time() - began:.1f} CPU-s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500, help="runs on noise; a tenth elsewhere")
    runs = parser.parse_args().runs
    noise(runs)
    lookalikes(runs // 10)
    power(runs // 10)
    speed()
