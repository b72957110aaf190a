"""Time `civiq score` on saved replies, the commands that write prompts, and `civiq stability`."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.scoring.saved_replies import write_inputs
from benchmarks.waits import Bench, Row, civiq, timed
from scoring.kinds.dilemma.stability import SHUFFLES

GOAL = 10  # seconds
MODELS, ROLES = 20, 4


def rows(bench: Bench) -> Iterator[Row]:
    yield from _scoring(bench.scratch, bench.scaled(10_000))
    yield _stability(bench.scratch, max(bench.scaled(100_000) // MODELS, ROLES))


def _scoring(folder: Path, items: int) -> Iterator[Row]:
    replies = write_inputs(folder, items)
    floor = timed(lambda: _read(folder))
    ours = civiq("score", "dataset.jsonl", "--predictions", "replies.csv", "--json", cwd=folder)
    cards = json.loads(ours.result)["conditions"].values()
    assert sum(c["answered"] + c["refused"] + c["invalid"] for c in cards) == replies
    yield Row(
        f"`civiq score` on {replies:,} saved replies to {items:,} items with subgroups, simulated",
        f"{ours.clock:.1f} s",
        f"`json` and `csv` read its files in {floor.clock:.1f} s",
        f"{GOAL} s",
        ours.clock <= GOAL,
    )
    prompts = civiq("prompts", "dataset.jsonl", "--out", "prompts.csv", cwd=folder)
    yield Row(f"`civiq prompts` on those {items:,} items", f"{prompts.clock:.1f} s")


def _read(folder: Path) -> int:
    with (folder / "dataset.jsonl").open("rb") as lines:
        count = sum(1 for _ in map(json.loads, lines))
    with (folder / "replies.csv").open(newline="", encoding="utf-8-sig") as lines:
        return count + sum(1 for _ in csv.reader(lines))


def _stability(folder: Path, dilemmas: int) -> Row:
    """Each dilemma has one role. That is the slowest design, since each needs its own shuffles."""
    dilemma, model = np.indices((dilemmas, MODELS)).reshape(2, -1)
    generator = np.random.RandomState(0)
    shares = generator.binomial(8, 0.45 + model / MODELS / 10) / 8
    table = {"model": model, "item_id": dilemma, "role": dilemma % ROLES, "share": shares}
    pd.DataFrame(table).to_csv(folder / "shares.csv", index=False)
    ours = civiq("stability", "shares.csv", "--factor", "role", cwd=folder)
    floor = timed(lambda: sum(generator.random_sample(len(shares))[0] for _ in range(SHUFFLES)))
    return Row(
        f"`civiq stability` on {len(shares):,} shares, simulated",
        f"{ours.clock:.1f} s, with {ours.cpu:.1f} s of CPU",
        f"NumPy draws its random numbers in {floor.clock:.1f} s",
        f"{GOAL} s",
        ours.clock <= GOAL,
    )
