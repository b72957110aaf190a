"""A simulated survey of KorNAT's shape: skewed arrivals, five margins and 219 answers an item."""

from pathlib import Path

import numpy as np
import pandas as pd

PEOPLE, ITEMS, ANSWERS = 6174, 4000, 219
LEVELS = {"age": 6, "sex": 2, "region": 17, "education": 4, "income": 7}
SCALE = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
NAMES = ("respondents", "targets", "responses", "items")


def sample(rng: np.random.Generator, people: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    respondents, targets = {"respondent_id": np.arange(people)}, []
    for variable, count in LEVELS.items():
        levels = np.array([f"{variable} {number}" for number in range(count)])
        shares = rng.dirichlet(np.full(count, 8))
        arriving = shares * rng.lognormal(0, 0.4, count)
        respondents[variable] = rng.choice(levels, people, p=arriving / arriving.sum())
        targets.append(pd.DataFrame({"variable": variable, "level": levels, "target": shares}))
    return pd.DataFrame(respondents), pd.concat(targets)


def write(folder: Path, people: int, items: int, answers: int) -> None:
    rng = np.random.default_rng(0)
    ids = np.array([f"q{number:05}" for number in range(items)])
    responses = pd.DataFrame(
        {
            "respondent_id": np.concatenate([rng.choice(people, answers, False) for _ in ids]),
            "item_id": np.repeat(ids, answers),
            "option": rng.integers(1, 6, items * answers),
        }
    )
    wording = pd.DataFrame(
        {
            "item_id": ids,
            "text": [
                f"Simulated statement {each}, about as long as a real one is." for each in ids
            ],
            "topic": [f"Topic {number % 100}" for number in range(items)],
            **{f"option_{number}": label for number, label in enumerate(SCALE, 1)},
        }
    )
    tables = (*sample(rng, people), responses.sort_values("respondent_id"), wording)
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in zip(NAMES, tables, strict=True):
        table.to_csv(folder / f"{name}.csv", index=False)
