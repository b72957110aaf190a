"""Write the files that the census gives to commands and jobs."""

import random
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.survey.study import WORDS
from studies.models import Study
from weighting.psychometrics.simulation import Design, simulate

ANSWERS_EACH = 100


def answers_from_elsewhere(study: Study, folder: Path) -> tuple[Path, Path]:
    """Write a survey of as many people as the study has, who each answer 100 of its items."""
    rng, count = np.random.default_rng(0), study.respondents.count()
    items = study.items.filter(status="approved", kind="value", code__regex=r"^\d+$")
    codes = list(items.values_list("code", flat=True))
    each = min(ANSWERS_EACH, len(codes))
    people = pd.DataFrame({"respondent_id": range(count)})
    people["age"] = rng.choice(["18-29", "60+"], count)
    answers = pd.DataFrame({"respondent_id": np.repeat(range(count), each)})
    answers["item_id"] = np.concatenate([rng.choice(codes, each, False) for _ in range(count)])
    answers["option"] = rng.integers(1, 6, len(answers))
    return _written(people, folder / "elsewhere.csv"), _written(answers, folder / "answers.csv")


def scored_test(people: int, folder: Path) -> Path:
    made = simulate(Design(people=people, items=400, answers=(50, 150)), seed=0)
    cells = np.full((people, made.scores.items), "", dtype=object)
    cells[made.scores.person, made.scores.item] = made.scores.right.astype(int)
    table = pd.DataFrame(cells).add_prefix("K")
    table.insert(0, "group", np.where(made.contrast.focal, "B", "A"))
    return _written(table.rename_axis("respondent_id").reset_index(), folder / "scored.csv")


def texts(count: int, sentences: int, path: Path) -> Path:
    rng = random.Random(path.name)
    written = [
        " ".join(f"{' '.join(rng.sample(WORDS, 12)).capitalize()}." for _ in range(sentences))
        for _ in range(count)
    ]
    return _written(pd.DataFrame({"text": written}), path)


def _written(table: pd.DataFrame, path: Path) -> Path:
    table.to_csv(path, index=False)
    return path
