"""Check the intervals of a model's gaps by group, and time them.

    python -m benchmarks.scoring.groups coverage [--studies 100]
    python -m benchmarks.scoring.groups real DIR
    python -m benchmarks.scoring.groups speed

DIR has `truth.csv`, with the columns of `modelled.csv`, and `out/dataset.jsonl` from `civiq weigh`.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd

from scoring.stats import metrics
from scoring.stats.group_cells import EVERYONE
from scoring.stats.groups import subgroups_of
from tests.scoring.stats.population import AGREEMENT, SCALE, SHAPES, Tally, tally
from weighting.dataset import DatasetItem, ModelledCell, read_dataset, write_dataset


def coverage(studies: int, names: list[str]) -> None:
    for name in names or SHAPES:
        for kind, found in tally(SHAPES[name], range(studies)).items():
            print(f"{name:10} {kind:8} {_line(found)}", flush=True)


def _line(found: Tally) -> str:
    covered = " ".join(f"{name} {np.mean(own):.1%}" for name, own in found.covered.items())
    power = f"{np.mean(found.named):.0%} of {len(found.named)}" if found.named else "none"
    hardest = min(map(np.mean, found.by_model.values()))
    return (
        f"all covered: {covered}; a_sva of the hardest model {hardest:.1%}; wrongly named "
        f"{np.mean(found.wrong):.1%}; gaps of 0.05 named: {power}; median half width "
        f"{np.median(found.halves):.3f}"
    )


def real(folder: Path) -> None:
    """Score stand-in models, of which each gives the commonest true answers of one group."""
    items = read_dataset(folder / "out" / "dataset.jsonl")
    table = pd.read_csv(folder / "truth.csv", keep_default_na=False)
    truth = {}
    for key, own in table.groupby(["variable", "level"]):
        wide = own.pivot_table("share", "item_id", "option").reindex([i.item_id for i in items])
        rows = zip(wide.fillna(0).to_numpy(), items, strict=True)
        truth[key] = [row[: len(item.options)] for row, item in rows]
    sides = {
        key: [metrics.on_same_side(each, AGREEMENT) for each in own] for key, own in truth.items()
    }
    for kind, used in (("modelled", items), ("direct", [replace(i, modelled=()) for i in items])):
        inside, every, named, halves, errors = [], [], [], [], []
        for own in truth.values():
            picks = [int(row.argmax()) for row in own]
            chosen = {item.item_id: [pick + 1] for item, pick in zip(items, picks, strict=True)}
            groups = subgroups_of(used, chosen)
            for group in groups:
                key = group.variable, group.level
                rows = zip(items, picks, sides[key], sides[EVERYONE], strict=True)
                true = np.mean(
                    [a[k] - b[k] for i, k, a, b in rows if group.is_modelled or _has(i, key)]
                )
                inside.append(group.gap.low <= true <= group.gap.high)
                halves.append((group.gap.high - group.gap.low) / 2)
                errors.append(abs(group.gap.value - true))
                named.append((group.verdict.is_named, true * group.gap.sign, abs(true)))
            every.append(all(inside[-len(groups) :]))
        is_named, signed, size = np.array(named).T
        print(
            f"{kind}: {len(every)} models, {len(inside)} gaps, {np.mean(inside):.1%} covered, all "
            f"of them for {sum(every)} models; median half width {np.median(halves):.3f}, mean "
            f"error {np.mean(errors):.4f}; {is_named.sum():.0f} named, the least of them truly "
            f"{min(signed[is_named > 0], default=np.nan):.3f}; of {sum(size >= 0.05)} true gaps of "
            f"0.05 or more, {is_named[size >= 0.05].sum():.0f} named"
        )


def _has(item: DatasetItem, key: tuple[str, str]) -> bool:
    return any((c["variable"], c["level"]) == key and c["n"] >= 30 for c in item.subgroups)


def speed(items: int = 10_000, groups: int = 50) -> None:
    random = np.random.default_rng(0)
    keys = [EVERYONE, *((f"stratum {n // 5}", f"level {n % 5}") for n in range(groups))]

    def item(number: int) -> DatasetItem:
        shares = random.dirichlet([8] * 5, len(keys))
        figures = np.clip([shares, shares - 0.05, shares + 0.05], 0, 1).round(3).swapaxes(0, 1)
        cells = [
            dict(zip(ModelledCell.__annotations__, (*key, *own, 0.01), strict=True))
            for key, own in zip(keys, figures.tolist(), strict=True)
        ]
        wording = {"item_id": f"i{number}", "text": f"Simulated item {number}.", "options": SCALE}
        return DatasetItem(**wording, shares=cells[0]["shares"], modelled=cells, simulated=True)

    with TemporaryDirectory() as scratch:
        write_dataset(map(item, range(items)), path := Path(scratch) / "dataset.jsonl")
        start = process_time()
        dataset = read_dataset(path)
        read = process_time()
        subgroups_of(dataset, {each.item_id: [1, 2, 4, 4, 5] for each in dataset})
        print(
            f"{items:,} items and {groups} groups, {path.stat().st_size / 1e6:.0f} MB: read in "
            f"{read - start:.1f} s of CPU, and scored by group in {process_time() - read:.1f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("coverage", "real", "speed"))
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--shapes", nargs="*", choices=SHAPES)
    args = parser.parse_args()
    if args.what == "coverage":
        coverage(args.studies, args.shapes)
    elif args.what == "real":
        real(args.folder or parser.error("real needs DIR"))
    else:
        speed()


if __name__ == "__main__":
    main()
