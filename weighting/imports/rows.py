"""Hold the rows that an import will store, and nothing else of the files that they came from."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass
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
