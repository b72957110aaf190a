"""Draw a simulated study in waves, in which who comes shifts and some minds change."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

TARGETS = pd.DataFrame(
    [("age", "Young", 0.4), ("age", "Old", 0.6), ("sex", "Female", 0.5), ("sex", "Male", 0.5)],
    columns=["variable", "level", "target"],
)
CUTS = np.array([-1.2, -0.4, 0.4, 1.2])
# How far the young stand above the old on every item, in standard deviations.
AGE_GAP = 0.8


def draw(rng, shifts, people=300, events=0, young=(0.25, 0.65), alike=0.1, unequal=False):
    """Return two waves' respondents, each with a column for every item.

    `shifts` move each item's opinions in the second wave, and `young` is each wave's share of the
    young. Half the `events` are in each wave, and hold the part `alike` of the variance.
    """
    wave, count = np.repeat([0, 1], people), events // 2
    is_young = rng.random(2 * people) < np.take(young, wave)
    noise = rng.normal(size=(2 * people, len(shifts)))
    frame = pd.DataFrame(
        {
            "respondent_id": np.arange(2 * people),
            "wave": 2024 + wave,
            "age": np.where(is_young, "Young", "Old"),
            "sex": rng.choice(["Female", "Male"], 2 * people, p=[0.6, 0.4]),
        }
    )
    if events:
        sizes = rng.lognormal(0, 0.8 * unequal, count)
        ends = np.cumsum(sizes)[:-1] / sizes.sum() * people
        event = np.tile(np.searchsorted(ends, np.arange(people), "right"), 2) + count * wave
        own = rng.normal(size=(events, len(shifts)))[event]
        noise, frame["event"] = np.sqrt(1 - alike) * noise + np.sqrt(alike) * own, event
    opinions = noise + AGE_GAP * is_young[:, None] + np.outer(wave, shifts)
    answers = pd.DataFrame(np.searchsorted(CUTS, opinions) + 1).add_prefix("q")
    return frame.join(answers)


def true_changes(shifts):
    """Return the population's change in each item's mean, and in its share who agree."""

    def above(shift):
        gaps = np.asarray(shift)[:, None] - CUTS
        return 0.4 * ndtr(gaps + AGE_GAP) + 0.6 * ndtr(gaps)

    moved = above(shifts) - above(np.zeros(len(shifts)))
    return moved.sum(axis=1), moved[:, 2]
