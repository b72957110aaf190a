"""The modelled shares' error and coverage on real answers, whose true shares are known."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.modelled.surveys import DESIGN, KEY, POPULATION, deal, judge, read, weigh

SEEDS = (1, 2, 3)
GSS_PEOPLE, GSS_ITEMS, GSS_ASKED, GSS_SEEDS = 875, 44, 2 / 3, range(1, 7)


def run(scratch: Path) -> bool:
    whole, least = _measured("All of ANES", scratch, SEEDS, lambda to, s: deal(to, "--seed", s))
    black, _ = _measured(
        "Black respondents",
        scratch,
        SEEDS,
        lambda to, seed: deal(to, "--seed", seed, "--where", "race=Black"),
    )
    small, _ = _measured("The size of the GSS", scratch, GSS_SEEDS, _deal_like_the_gss)
    return bool(
        whole.gain["everyone"] >= 2
        and whole.gain["small"] >= 13
        and whole.gain_over_alike["small"] >= 2.2
        and whole.coverage.min() >= 0.92
        and least >= 0.88
        and min(black.gain.min(), small.gain.min()) >= 1 / 1.05
    )


def _measured(
    title: str, scratch: Path, seeds: Sequence[int], dealt: Callable[[Path, int], None]
) -> tuple[pd.DataFrame, float]:
    """Return the means over seeds by size of group, and the least coverage of any one group."""
    judged, covered = [], []
    for seed in seeds:
        dealt(folder := scratch / f"{title} {seed}", seed)
        weigh(folder)
        judged.append(pd.DataFrame(judge(folder, folder / "out/modelled.csv")).T)
        cells = read(folder / "truth.csv").merge(read(folder / "out/modelled.csv"), on=KEY)
        inside = cells.share_x.between(cells.low, cells.high)
        covered.append(inside.groupby([cells.variable, cells.level]).mean())
    means = pd.concat(judged).groupby(level=0).mean()
    by_group = pd.concat(covered, axis=1).mean(axis=1)
    print(f"\n{title}, {len(seeds)} seeds")
    print(means[["gain", "gain_over_alike", "tv", "tv_direct", "coverage", "width"]].round(3))
    print(f"The least covered group: {' '.join(by_group.idxmin())}, {by_group.min():.1%}")
    return means, by_group.min()


def _deal_like_the_gss(folder: Path, seed: int) -> None:
    """Sample people and questions, none of them twice. The truth is that of the whole of ANES."""
    rng, everyone = np.random.default_rng(seed), read(POPULATION)
    questions = [name for name in everyone if name[0] == "V"]
    people = everyone.drop(columns=questions)
    variables = [name for name in people if name not in DESIGN]
    asked = rng.choice(questions, GSS_ITEMS, replace=False)
    answers = everyone.melt(list(people), asked, "item_id", "option").dropna(subset="option")
    answers = answers.astype({"option": int}).assign(all="all")
    counts = answers.groupby("item_id").option.max()
    truth = []
    for variable in ("all", *variables):
        sums = answers.pivot_table(
            "source_weight", [variable, "item_id"], "option", "sum", fill_value=0
        )
        shares = sums.div(sums.sum(axis=1), axis=0).stack().rename("share").reset_index()
        truth.append(shares.rename(columns={variable: "level"}).assign(variable=variable))
    sample = people.sample(GSS_PEOPLE, random_state=rng)
    kept = answers[answers.respondent_id.isin(sample.respondent_id)]
    labels = {f"option_{k}": np.where(counts >= k, f"Point {k}", "") for k in range(1, 8)}
    totals = (people.groupby(name).source_weight.sum() for name in variables[:5])
    tables = {
        "respondents": sample,
        "responses": kept.sample(frac=GSS_ASKED, random_state=rng)[["respondent_id", *KEY[2:]]],
        "items": pd.DataFrame({"item_id": counts.index, "text": counts.index, **labels}),
        "targets": pd.concat(
            pd.DataFrame({"variable": s.index.name, "level": s.index, "target": s / s.sum()})
            for s in totals
        ),
        "truth": pd.concat(truth).loc[lambda t: t.option <= t.item_id.map(counts)],
    }
    folder.mkdir()
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
