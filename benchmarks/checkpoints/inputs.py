"""Make the benchmarks' datasets from the reference data, which is not in the repository."""

import csv
import sys
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from benchmarks.checkpoints.programs import run_quietly
from weighting.dataset import read_dataset, write_dataset

DATA = Path(__file__).parents[3] / "shared" / "data"


def gss(scratch: Path) -> Path:
    """Weigh the General Social Survey's 44 items, and return the dataset."""
    source, out = DATA / "gss", scratch / "gss"
    if not out.exists():
        tables = [f"--{name}={source / name}.csv" for name in ("targets", "items", "responses")]
        weigh = [sys.executable, "-m", "civiq", "weigh", source / "respondents.csv", *tables]
        run_quietly(*weigh, "--base-weight=source_weight", "--out", out)
    return out / "dataset.jsonl"


def statements(count: int, scratch: Path) -> Path:
    """Return a dataset of different statements, with the GSS items' scales and shares in turn.

    The statements are premises that people wrote for Touché23-ValueEval. The 1,000 shortest are
    used, since they are nearest to a survey's. Beyond that many, they recur with a number in front.
    """
    with (DATA / "arguments" / "arguments_by_source.csv").open(encoding="utf-8") as file:
        premises = {" ".join(row["Premise"].split()) for row in csv.DictReader(file)}
    texts = sorted(premises, key=lambda text: (len(text), text))[:1000]
    items = [
        replace(
            item,
            item_id=f"s{number}",
            text=text if number < len(texts) else f"{number}. {text}",
            simulated=True,
        )
        for number, text, item in zip(range(count), cycle(texts), cycle(read_dataset(gss(scratch))))
    ]
    path = scratch / f"statements-{count}.jsonl"
    write_dataset(items, path)
    return path
