"""`scoring.score`: what `civiq score` does, from Python. See docs/reference/python.md."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from llms.budget import Budget
from llms.client import Endpoint
from llms.errors import ModelError
from scoring.engine import runner
from scoring.engine.datasets import Dataset, user_cache
from scoring.engine.predictions import COLUMNS, parse_predictions
from scoring.engine.protocol import PARAPHRASES, Protocol
from scoring.engine.record import Incomplete, Record
from scoring.kinds.registry import THRESHOLDS
from scoring.report.folder import write_outputs
from scoring.report.json_output import as_json
from scoring.stats.scorecard import Graded, Settings, grade
from tabular.errors import InputError
from tabular.frames import table_of
from tabular.messages import listed

__all__ = ["Incomplete", "Scored", "score"]

Place = str | PathLike[str]


class Scored:
    """What `score` found. `result["sva"]` and the other keys are those of `civiq score --json`."""

    def __init__(self, graded: Graded, dataset: str) -> None:
        self._graded, self._dataset = graded, dataset

    def __repr__(self) -> str:
        found = self._graded.card.scores.items()
        scores = ", ".join(f"{name} {each.estimate.value:.4f}" for name, each in found if each)
        return f"<Scored: {self._graded.record.model}, {scores}>"

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    @cached_property
    def data(self) -> dict[str, Any]:
        return as_json(self._graded)

    def compare(self, other: "Scored") -> dict[str, Any]:
        """This run less `other`, by condition and score, from paired differences."""
        if not isinstance(other, Scored):
            raise InputError("Compare with what `scoring.score` returned for the other run.")
        theirs = {item.item_id for item in other._graded.items}
        if lacking := [each.item_id for each in self._graded.items if each.item_id not in theirs]:
            raise InputError(
                f"The other run's dataset lacks {listed(lacking)}. Score both on the same items."
            )
        card = self._graded.card
        regraded = grade(self._graded.items, other._graded.record, Settings(seed=card.seed))
        return as_json(self._graded, regraded)["against"]["conditions"]

    def save(self, folder: Place) -> None:
        write_outputs(self._graded, self._dataset, Path(folder))


def score(
    dataset: Place,
    predictions: Place | pd.DataFrame | Mapping[str, str] | None = None,
    *,
    base_url: str | None = None,
    model: str | None = None,
    api_key_env: str | None = None,
    persona: str | None = None,
    prompts: int = PARAPHRASES,
    distribution: str | None = None,
    samples: int = Protocol.samples,
    max_tokens: int = Protocol.max_tokens,
    temperatures: Sequence[float] = Protocol.temperatures,
    repeats: int = Protocol.repeats,
    texts: int = Protocol.texts,
    judge: str | None = None,
    concurrency: int = Endpoint.concurrency,
    max_calls: int | None = None,
    cache: bool = True,
    value_threshold: float = THRESHOLDS["value"],
    knowledge_threshold: float = THRESHOLDS["knowledge"],
    seed: int = 0,
) -> Scored:
    """Score `predictions`, or ask `model` at `base_url`. The keywords are the command's flags.

    Bad input raises `InputError`, and a run that cannot be finished raises `Incomplete`.
    """
    if not isinstance(dataset, str | PathLike):
        raise InputError(f"dataset must be a file's path, not {type(dataset).__name__}.")
    thresholds = {"value": value_threshold, "knowledge": knowledge_threshold}
    for kind, threshold in thresholds.items():
        if not 0 <= threshold <= 1:
            raise InputError(f"{kind}_threshold must be from 0 to 1, not {threshold}.")
    data = Dataset(Path(dataset))
    if predictions is not None and not base_url:
        if distribution:
            raise InputError("distribution needs base_url: saved replies cannot be asked for one.")
        record = _record(predictions, data, model)
    elif predictions is None and base_url and model:
        protocol = Protocol(
            prompts=prompts,
            persona=data.persona if persona is None else persona,
            distribution=distribution or "",
            samples=samples,
            max_tokens=max_tokens,
            temperatures=temperatures,
            repeats=repeats,
            texts=texts,
            judge=judge or "",
        )
        try:
            endpoint = Endpoint(base_url, model, api_key_env, max(concurrency, 1))
        except ModelError as error:
            raise InputError(str(error)) from None
        budget = Budget(calls=max_calls)
        judged_by = replace(endpoint, model=judge) if judge else None
        record = runner.run_aside(
            data.items, endpoint, protocol, user_cache() if cache else None, budget, judged_by
        )
    else:
        raise InputError("Give either predictions, or both base_url and model.")
    return Scored(grade(data.items, record, Settings(thresholds, seed)), data.path.name)


def _record(
    given: Place | pd.DataFrame | Mapping[str, str], data: Dataset, model: str | None
) -> Record:
    if isinstance(given, str | PathLike):
        return data.saved_replies(Path(given), model)
    if isinstance(given, Mapping):
        given = pd.DataFrame(list(given.items()), columns=["item_id", "reply"])
    elif isinstance(given, pd.DataFrame) and (index := given.index.name) not in given:
        given = given.reset_index() if index in ("item_id", "prompt_id") else given
    return parse_predictions(table_of(given, model or "predictions", **COLUMNS), data.items)
