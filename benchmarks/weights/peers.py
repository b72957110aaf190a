"""Time a Python peer, in an environment that has it: peers.py svy|weightipy FOLDER [ITEMS]."""

import sys
from importlib.metadata import version
from pathlib import Path
from time import perf_counter

import pandas as pd


def shares_of(folder: Path) -> dict[str, dict[str, float]]:
    groups = pd.read_csv(folder / "targets.csv").groupby("variable")
    return {name: rows.set_index("level")["target"].to_dict() for name, rows in groups}


def time_svy(folder: Path, count: str) -> None:
    import polars as pl
    import svy

    responses, shares = pd.read_csv(folder / "responses.csv"), shares_of(folder)
    items = sorted(responses["item_id"].unique())[: int(count)]
    wide = responses[responses["item_id"].isin(items)].pivot(
        index="respondent_id", columns="item_id", values="option"
    )
    people = pd.read_csv(folder / "respondents.csv").join(wide.astype("Int64"), on="respondent_id")
    frame = pl.from_pandas(people.assign(base=1.0))
    start = perf_counter()
    raked = svy.Sample(frame, svy.Design(wgt="base")).weighting.rake(shares=shares)
    between = perf_counter()
    found = [raked.estimation.prop(item, drop_nulls=True) for item in items]
    print(between - start, perf_counter() - between, found[0].estimates[0].se, version("svy"))


def time_weightipy(folder: Path) -> None:
    import weightipy

    people, shares, times = pd.read_parquet(folder / "million.parquet"), shares_of(folder), []
    for _ in range(3):
        start = perf_counter()
        weightipy.weight(people, weightipy.scheme_from_dict(shares))
        times.append(perf_counter() - start)
    print(min(times), version("weightipy"))


if __name__ == "__main__":
    {"svy": time_svy, "weightipy": time_weightipy}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
