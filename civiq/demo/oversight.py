"""A sample with scripted ratings: seeded random numbers, which know nothing of a wording."""

import random

from items.oversight import samples
from items.oversight.models import Rating
from studies.models import Study, User

SEED = 7
SIZE = 30
# Each editor is left a few items, so that there is something to try.
RATED = {"demo-editor": SIZE - 5, "demo-editor-2": SIZE - 3, "demo-expert": SIZE - 3}
SHARES = (0.55, 0.3, 0.15)
CONFORMITY = 0.75


def add(study: Study, staff: dict[str, User]) -> None:
    editors = [staff[name] for name in RATED]
    sample = samples.draw(study=study, size=SIZE, editors=editors, seed=SEED, by=staff["demo-lead"])
    rng = random.Random(SEED)
    for pick in sample.picks.order_by("position"):
        usual, *whims = rng.choices(Rating.Verdict.values, SHARES, k=1 + len(RATED))
        for (name, rated), whim in zip(RATED.items(), whims, strict=True):
            if pick.position <= rated:
                verdict = usual if rng.random() < CONFORMITY else whim
                samples.rate(pick=pick, verdict=verdict, by=staff[name])
