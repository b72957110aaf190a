"""How many direct cells a release shows, in a simulated study of the paper's shape.

python benchmarks/direct_cells.py [--items N] [--seed N] [--blank SHARE]
"""

import argparse
import time
from collections import Counter

import numpy as np
import pandas as pd

import weighting
from civiq import presets
from governance.releases.disclosure import EVERYONE, Cells, Earlier, Key, Present, disclose
from tabular.smallest_cell import SMALLEST_CELL

PRESET = presets.load("black-us-adults")
PEOPLE, ANSWERS = 6000, 220
# Invented shares, in the preset's order of levels, for the strata that no targets describe.
SHARES = {
    "gender": [0.42, 0.572, 0.002, 0.002, 0.004],
    "diaspora": [0.76, 0.09, 0.09, 0.06],
    "faith": [0.72, 0.03, 0.01, 0.03, 0.21],
    "carceral_history": [0.73, 0.17, 0.10],
    "sexual_orientation": [0.88, 0.02, 0.02, 0.05, 0.01, 0.01, 0.01],
}
# By what share the sample has grown at a second release.
GROWTH = (0.1, 0.5)


def sample(size: int, blank: float, rng: np.random.Generator) -> pd.DataFrame:
    """Draw people whose strata are independent, and who leave each blank with that chance."""
    columns = {}
    for stratum in PRESET.strata:
        shares = np.array(SHARES.get(stratum.name) or list(stratum.targets.values()))
        levels = rng.choice(stratum.levels, size, p=shares / shares.sum())
        columns[stratum.name] = np.where(rng.random(size) < blank, "", levels)
    base = rng.lognormal(0, 0.5, size)
    return pd.DataFrame(columns).assign(respondent_id=range(size), base_weight=base)


def cells_of(people: pd.DataFrame) -> dict[Key, np.ndarray]:
    members = {EVERYONE: np.ones(len(people), bool)}
    for stratum in PRESET.strata:
        column = people[stratum.name].to_numpy()
        members |= {(stratum.name, level): column == level for level in stratum.levels}
    rows = people.to_dict("records")
    for group in (each.definition for each in PRESET.groups):
        members[group.name, group.name] = np.array([bool(group.includes(row)) for row in rows])
    return members


def weights_of(people: pd.DataFrame) -> np.ndarray:
    targets = {
        each.name: {level: each.targets.get(level, "keep") for level in each.levels}
        for each in PRESET.strata
        if each.targets
    }
    return weighting.weigh(people, targets).weights["weight"].to_numpy()


def release(
    rows: np.ndarray, weights: np.ndarray, cells: dict[Key, np.ndarray], history: list[Earlier]
) -> Cells:
    members = {key: own[rows] for key, own in cells.items()}
    figures = {key: {"figures_from": len(history) + 1} for key in members if members[key].any()}
    return disclose(Present(weights[rows], members, figures, turn=int(rows[0])), history)


def most_possible(members: dict[Key, np.ndarray]) -> int:
    """Count the levels that could be shown, if only each stratum's own rest were guarded."""
    count = 0
    for stratum in PRESET.strata:
        sizes = [members[stratum.name, level].sum() for level in stratum.levels]
        large = [size for size in sizes if size >= SMALLEST_CELL]
        count += len(large) - (0 < len(members[EVERYONE]) - sum(large) < SMALLEST_CELL)
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--blank", type=float, default=0.005)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    sizes = [PEOPLE, *(round(PEOPLE * (1 + growth)) for growth in GROWTH)]
    people = sample(sizes[-1], args.blank, rng)
    cells, weights = cells_of(people), [weights_of(people[:size]) for size in sizes]
    counts: dict[str, Counter[Key]] = {}
    seconds, possible = 0.0, 0
    for _ in range(args.items):
        asked = np.flatnonzero(rng.random(len(people)) < ANSWERS / PEOPLE)
        rows, start = asked[asked < PEOPLE], time.process_time()
        first = release(rows, weights[0], cells, [])
        seconds += time.process_time() - start
        possible += most_possible({key: own[rows] for key, own in cells.items()})
        found = {"30 answers": [k for k in cells if cells[k][rows].sum() >= SMALLEST_CELL]}
        found["shown"] = list(first)
        for growth, size, own in zip(GROWTH, sizes[1:], weights[1:], strict=True):
            rows = asked[asked < size]
            stayed = rows < PEOPLE
            then = {key: inside[rows] & stayed for key, inside in cells.items()}
            past = Earlier(1, first, weights[0][rows * stayed] * stayed, then, ~stayed)
            second = release(rows, own, cells, [past])
            found[f"+{growth:.0%} shown"] = list(second)
            found[f"+{growth:.0%} new"] = [key for key in second if second[key].source == 2]
        for name, keys in found.items():
            counts.setdefault(name, Counter()).update(keys)
    keys = [key for key in cells if key != EVERYONE]
    table = pd.DataFrame({name: [own[key] for key in keys] for name, own in counts.items()})
    table = table.set_axis([": ".join(dict.fromkeys(key))[:44] for key in keys]) / args.items
    is_group = np.array([variable == level for variable, level in keys])
    table.loc["All levels of strata"] = table[~is_group].mean()
    print("SIMULATED. The percentage of items on which a cell has 30 answers, and is shown:")
    print((100 * table[table.any(axis="columns")]).round(1).to_string())
    print(f"At most {possible / args.items / (~is_group).sum():.1%} of the levels could be shown.")
    print(f"A first release takes {1000 * seconds / args.items:.1f} ms of CPU time an item.")


if __name__ == "__main__":
    main()
