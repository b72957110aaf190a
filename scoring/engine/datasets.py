"""A dataset's file, and the saved replies that go with it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from platformdirs import user_cache_path

from items.kinds import CHECKS
from llms.cache import Cache
from scoring.engine import record
from scoring.engine.predictions import read_predictions
from scoring.engine.record import Record
from weighting.dataset import MEASURED, MODELLED, DatasetItem, read_dataset
from weighting.dataset_waves import at_wave


class Dataset:
    def __init__(self, path: Path, wave: str | None = None) -> None:
        self.path = path
        self._with_checks = read_dataset(path, with_checks=True)
        if wave:
            self._with_checks = at_wave(self._with_checks, wave)
        self.items = [item for item in self._with_checks if item.kind not in CHECKS]

    @property
    def persona(self) -> str:
        return self.items[0].persona

    def saved_replies(self, path: Path, model: str | None = None) -> Record:
        """Read the replies from the folder of an earlier run, or from a predictions file."""
        if path.name in (record.RUN, record.CALLS) and path.with_name(record.RUN).is_file():
            path = path.parent
        found = record.load(path) if path.is_dir() else read_predictions(path, self._with_checks)
        return replace(found, model=model) if model else found


def ground_truth_of(items: Iterable[DatasetItem]) -> str:
    """Say whether a score over these items rests on measured shares alone."""
    return MODELLED if any(item.ground_truth == MODELLED for item in items) else MEASURED


def user_cache() -> Cache:
    return Cache(user_cache_path("civiq") / "replies.sqlite3")
