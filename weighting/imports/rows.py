"""Hold the rows that an import will store, and nothing else of the files that they came from."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tabular.atomic_files import staged_file


@dataclass(frozen=True)
class Rows:
    """Hold an import's people and answers as arrays.

    People stand in the order of their keys, which is no order of the file.

    `person`, `item`, `revision`, `options` (how many) and `option` have an entry for each answer,
    grouped by person. `demographics` are places in `patterns`, which are JSON texts.
    `base_weight`, `design_stratum` and `design_cluster` have an entry for each person, or none.
    """

    keys: np.ndarray
    demographics: np.ndarray
    patterns: np.ndarray
    simulated: np.ndarray
    person: np.ndarray
    item: np.ndarray
    revision: np.ndarray
    options: np.ndarray
    option: np.ndarray
    base_weight: np.ndarray = field(default_factory=partial(np.zeros, 0))
    design_stratum: np.ndarray = field(default_factory=partial(np.zeros, 0))
    design_cluster: np.ndarray = field(default_factory=partial(np.zeros, 0))

    def save(self, path: Path) -> None:
        with staged_file(path) as draft:
            np.savez(draft, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Rows":
        with np.load(path) as stored:
            return cls(**stored)

    @property
    def starts(self) -> np.ndarray:
        """Return where each person's answers start, and where the last one's end."""
        return np.searchsorted(self.person, np.arange(len(self.keys) + 1))

    def design_of(self, person: int) -> dict[str, float]:
        """Return those fields of a respondent's design that the import has."""
        names = ("base_weight", "design_stratum", "design_cluster")
        return {name: own[person].item() for name in names if len(own := getattr(self, name))}

    def by_level(self) -> Counter[tuple[str, str]]:
        """Count the people by stratum and level."""
        counts: Counter[tuple[str, str]] = Counter()
        for pattern, people in zip(self.patterns, np.bincount(self.demographics), strict=True):
            counts.update(dict.fromkeys(json.loads(pattern).items(), int(people)))
        return counts

    def fingerprint(self) -> str:
        """Return a checksum of the people and answers that ignores ids, order and file format."""
        answers = pd.util.hash_array(self.revision * 100 + self.option)
        sums = np.add.reduceat(answers, self.starts[:-1])
        said = pd.util.hash_array(self.patterns.astype(object))[self.demographics]
        return hashlib.sha256(np.sort(pd.util.hash_array(sums ^ said)).tobytes()).hexdigest()
