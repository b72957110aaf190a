"""The whole command on a simulated study of the paper's size, and on ten times its people."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.modelled.surveys import weigh

PEOPLE, EACH, ITEMS, TRAITS = 6000, 150, 10_000, 6
LEVELS = (6, 3, 4, 5, 6, 3, 4, 2, 2, 7, 4)


def run(scratch: Path) -> bool:
    found = []
    for people in (PEOPLE, 10 * PEOPLE):
        # A child's peak memory starts from its parent's, so the parent stays small.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(_write, scratch, people).result()
        found.append(weigh(scratch))
        print(f"{people:,} simulated people: {found[-1][0]:.0f} s of CPU, {found[-1][1]:.2f} GB")
    (seconds, memory), growth = found[0], np.divide(found[1], found[0])
    print(f"Time grew {growth[0]:.1f}-fold, and memory {growth[1]:.1f}-fold")
    return bool(seconds < 60 and memory < 2 and growth.max() <= 12)


def _write(folder: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"respondent_id": np.arange(count), "source_weight": 1})
    traits, targets = rng.normal(size=(count, TRAITS)), []
    for number, levels in enumerate(LEVELS):
        shares = rng.dirichlet(np.full(levels, 5))
        people[name := f"stratum{number}"] = codes = rng.choice(levels, count, p=shares)
        traits += rng.normal(0, 0.2, (levels, TRAITS))[codes]
        wanted = rng.dirichlet(100 * shares)
        targets.append(pd.DataFrame({"variable": name, "level": range(levels), "target": wanted}))
    who = np.repeat(np.arange(count), EACH)
    item = np.concatenate([rng.choice(ITEMS, EACH, replace=False) for _ in range(count)])
    opinion = (rng.normal(0, 0.3, (ITEMS, TRAITS))[item] * traits[who]).sum(axis=1)
    opinion += rng.normal(0, 0.6, ITEMS)[item] + rng.normal(size=len(who))
    option = 1 + np.digitize(opinion, [-1.5, -0.5, 0.5, 1.5])
    wording = {f"option_{k}": f"Point {k}" for k in range(1, 6)}
    tables = {
        "respondents": people,
        "targets": pd.concat(targets[:5]),
        "responses": pd.DataFrame({"respondent_id": who, "item_id": item, "option": option}),
        "items": pd.DataFrame({"item_id": range(ITEMS), **wording}).assign(
            text=lambda items: "Simulated statement " + items.item_id.astype(str)
        ),
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
