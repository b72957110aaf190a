"""A draw from a small simulated frame, which holds numbers and no people."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import pandas as pd

from studies.models import Study, User
from surveys.models import Link
from surveys.sampling import draws, frame_subprocess, frames
from surveys.sampling.allocation import FrameStratum, allocate
from tabular.writing import write_table

PEOPLE = 2400
INVITED = 300
SEED = 20
OVERSAMPLED = "West"


def add(study: Study, staff: dict[str, User]) -> None:
    levels = list(study.strata.get(name="region").levels.all())
    shares = [level.percent for level in levels]
    regions = random.Random(SEED).choices([level.label for level in levels], shares, k=PEOPLE)
    rows = pd.DataFrame({"id": [f"simulated-{n}" for n in range(PEOPLE)], "region": regions})
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "simulated.csv"
        write_table(rows, path)
        census = frames.count(path=path, name=path.name, id_columns=["id"], columns=["region"])
        strata = [
            FrameStratum(label, people, factor=2 if label == OVERSAMPLED else None)
            for label, people in zip(census.labels, census.people, strict=True)
        ]
        order = draws.Order(
            wave=Link.objects.get(slug=study.slug).wave,
            name="Drawn from a simulated frame",
            census=census,
            allocation=allocate(strata, INVITED),
            seed=SEED,
            nonce=uuid4(),
            site="",
        )
        draws.draw(
            order=order,
            path=path,
            name=path.name,
            run=frame_subprocess.here,
            by=staff["demo-researcher"],
        )
