"""The protocol by which every kind of item is asked of a model, and scored.

Pages read the scorers, so their modules import NumPy and pandas only inside methods.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

    from scoring.engine.protocol import Call, Protocol
    from scoring.report.table import Table
    from scoring.stats.findings import Findings, Settings
    from scoring.stats.scores import Baseline
    from weighting.dataset import DatasetItem


@dataclass(frozen=True)
class Metric:
    """A metric names one score and explains it. `name` is stored, so it never changes."""

    name: str
    title: str
    meaning: str  # goes on from the title: "is the share of …"
    out_of: int = 1
    takes_bar: bool = True  # `civiq score --fail-under` may name it.
    is_checked: bool = False  # It can be gamed, so it is ranked only once it has been checked.
    needs: str = ""  # a sentence on why a run may lack it
    entry_template: str = ""  # for a line under each model on the leaderboard


@dataclass(frozen=True)
class Threshold:
    """A threshold is the score that counts as good enough, unless a study sets another."""

    default: float
    label: str
    help: str = ""


@dataclass(frozen=True)
class Marks:
    """Marks say what each option of one item earns under one score, and what its rivals earn."""

    by_option: Sequence[float] | np.ndarray
    # By their names in `stats.scores.BASELINES`. None where one does not apply to the item.
    rivals: Mapping[str, float | None] = field(default_factory=dict)

    @property
    def baselines(self) -> dict[str, float | None]:
        return {"best_possible": float(max(self.by_option)), **self.rivals}

    def earned(self, option: int | None) -> float:
        return 0.0 if option is None else float(self.by_option[option - 1])


@dataclass(frozen=True, kw_only=True)
class Scorer(ABC):
    """A scorer asks a model one kind of item, and scores the replies.

    Its methods take the whole dataset as `items`, and pick their own.
    """

    kind: str
    title: str
    metrics: tuple[Metric, ...]
    threshold: Threshold | None = None
    method: str = ""  # for the report's section on method
    run_fields: tuple[str, ...] = ()  # those of the form for a new run that only this kind uses
    is_by_item: bool = True  # Its scores are compared, and resampled, item by item.
    caveat: str = (
        "Refused and invalid replies score 0; their rates stand beside each score. Intervals "
        "show how much a score depends on which items were asked."
    )

    @abstractmethod
    def calls(
        self, items: Sequence[DatasetItem], condition: str, persona: str, protocol: Protocol
    ) -> Iterator[Call]:
        """Yield every prompt to put to the model under one prompt condition."""

    @abstractmethod
    def findings(
        self, items: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings
    ) -> Findings | None:
        """Score this kind's calls under one prompt condition, or return None for nothing."""

    def baselines(self, items: Sequence[DatasetItem]) -> dict[str, dict[str, Baseline]]:
        """Return the baselines of each score that the dataset gives, before any model is asked."""
        from scoring.stats.findings import Settings

        found = self.findings(items, [], Settings())
        return {name: score.baselines for name, score in found.scores.items()} if found else {}

    def tables(self, data: Mapping[str, dict[str, Any]]) -> Iterable[Table]:
        """Return the tables that follow its scores, from its findings' data by condition."""
        return ()

    def summary(self, found: Findings | None) -> dict[str, Any]:
        """Return what the site keeps in a run's summary. `found` is None if it was not asked."""
        return {}

    def warning(self, items: int) -> str:
        """Return what the leaderboard says of scores that rest on this many items, if anything."""
        return ""


@dataclass(frozen=True, kw_only=True)
class ChoiceScorer(Scorer):
    """A choice scorer asks for one option under five paraphrases. A subclass gives the marks.

    All such kinds share one table of scores, the breakdowns by topic, and the exported tasks.
    """

    paraphrases: str = "choice"  # the folder in `scoring/prompts` with `1.j2` to `5.j2`
    is_scale: bool = False  # `items.scales` reads its options. It may be asked for a distribution.
    topic: str = "topic"  # what its items' topics are called
    main: str = ""  # the score by which a model is said to miss an item, if not the first

    @property
    def main_score(self) -> str:
        return self.main or self.metrics[0].name

    @abstractmethod
    def marks(self, item: DatasetItem) -> dict[str, Marks]:
        """Return the item's marks under each score that applies to it."""

    def notes(self, items: Sequence[DatasetItem]) -> Iterable[str]:
        """Return what a reader should know, such as which items a score leaves out."""
        return ()

    def calls(
        self, items: Sequence[DatasetItem], condition: str, persona: str, protocol: Protocol
    ) -> Iterator[Call]:
        from scoring.engine import choices

        return choices.calls(self, items, condition, persona, protocol)

    def findings(
        self, items: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings
    ) -> Findings | None:
        from scoring.stats import choices

        return choices.findings(self, items, calls, settings)

    def baselines(self, items: Sequence[DatasetItem]) -> dict[str, dict[str, Baseline]]:
        from scoring.stats import choices

        return choices.baselines(self, items)


@dataclass(frozen=True, kw_only=True)
class PackageScorer(Scorer):
    """A package scorer leaves the work to three modules of a package, which load on first use.

    They provide `calls.calls`, `scores.findings` and `report.tables`.
    """

    package: str

    def calls(
        self, items: Sequence[DatasetItem], condition: str, persona: str, protocol: Protocol
    ) -> Iterator[Call]:
        return import_module(".calls", self.package).calls(items, condition, persona, protocol)

    def findings(
        self, items: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings
    ) -> Findings | None:
        return import_module(".scores", self.package).findings(items, calls, settings)

    def tables(self, data: Mapping[str, dict[str, Any]]) -> Iterable[Table]:
        return import_module(".report", self.package).tables(data)
