"""Deal real answers out as a sparse survey, weigh it with the command, and judge the result."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

SHARED = Path(__file__).parents[3] / "shared"
POPULATION = SHARED / "data/anes/population.csv.gz"
DESIGN = ["respondent_id", "source_weight", "stratum", "psu"]
KEY = ["variable", "level", "item_id", "option"]


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values=[""], engine="pyarrow")


def deal(folder: Path, *flags: object) -> None:
    _sparse_survey("deal", POPULATION, folder, *flags)


def judge(folder: Path, estimates: Path) -> dict[str, dict[str, float]]:
    return json.loads(_sparse_survey("judge", folder, estimates))


def weigh(folder: Path) -> tuple[float, float]:
    """Run `civiq weigh --modelled` into `folder`/out. Return its CPU seconds and its peak in GB."""
    columns = pd.read_csv(folder / "respondents.csv", nrows=0).columns
    words = (
        "-m civiq weigh respondents.csv --targets targets.csv --responses responses.csv --items "
        "items.csv --base-weight source_weight --modelled --out out --by"
    )
    by = ",".join(name for name in columns if name not in DESIGN)
    with subprocess.Popen(
        [sys.executable, *words.split(), by], cwd=folder, stdout=subprocess.DEVNULL
    ) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("civiq weigh failed.")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6


def _sparse_survey(*words: object) -> str:
    tool = SHARED / "tools/sparse-survey"
    return subprocess.check_output([sys.executable, tool, *map(str, words)], text=True)
