"""Hold the result of one run: weights, margins and estimates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from weighting.calibration.margins import Margin
from weighting.dataset import Cell, DatasetItem, ModelledCell
from weighting.estimation.answers import Answers
from weighting.estimation.changes import ByWave
from weighting.estimation.degrees_of_freedom import Support, group_support
from weighting.estimation.differences import Difference, differences
from weighting.estimation.means import MeansFound, estimate_means
from weighting.estimation.scores import scores_of
from weighting.estimation.sensitivity import Sensitivity
from weighting.estimation.shares import Estimates, effective_size
from weighting.estimation.subgroups import Breakdown, Grouping
from weighting.estimation.variance import Design
from weighting.inputs.respondents import Respondents
from weighting.inputs.responses import Responses
from weighting.model_verdicts import Verdict, verdicts_of
from weighting.run_options import Options
from weighting.wave_tables import wave_cells

if TYPE_CHECKING:
    from weighting.estimation.modelled.run import Group


@dataclass(frozen=True)
class Weighing:
    """Hold all that one run found.

    `responses`, `answers` and `estimates` are None in a run for the weights alone. `answers` are
    those of `responses` in any order, with any adjustment that the method makes by item.

    `raked` holds raked weights to show beside KorNAT's. `without_options` are the stories and open
    prompts, which have no shares of their own, and end the dataset. `trimming` says what a cap did.

    `answer_breakdowns` group people by their answer to an item. They stand apart from `breakdowns`,
    which go into the dataset and so into releases, since no rule for hiding covers such groups.
    """

    options: Options
    respondents: Respondents
    margins: list[Margin]
    design: Design
    warnings: list[str]
    sources: list[Path] = field(default_factory=list)
    responses: Responses | None = None
    answers: Answers | None = None
    estimates: Estimates | None = None
    breakdowns: list[Breakdown] = field(default_factory=list)
    answer_breakdowns: list[Breakdown] = field(default_factory=list)
    modelled: list["Group"] = field(default_factory=list)
    without_options: list[DatasetItem] = field(default_factory=list)
    waves: Grouping | None = None
    by_wave: ByWave | None = None
    raked: np.ndarray | None = None
    trimming: dict[str, float] | None = None
    replicates: np.ndarray | None = None
    sensitivity: Sensitivity = field(default_factory=Sensitivity)

    @property
    def weights(self) -> np.ndarray:
        return self.design.weights

    @property
    def simulated(self) -> bool:
        return bool(self.respondents.simulated.any())

    @property
    def verdicts(self) -> list[Verdict]:
        return verdicts_of(self.modelled)

    @cached_property
    def support(self) -> Support:
        """Return what the interval of an item that everyone answered rests on."""
        return group_support(self.design, np.ones(len(self.weights)))

    @cached_property
    def means(self) -> MeansFound | None:
        """Return the means of items and topics. Like differences, they wait until asked for."""
        if not (self.responses and self.answers and self.estimates):
            return None
        return estimate_means(self.responses.items, self.answers, self.design, self.estimates)

    @cached_property
    def differences(self) -> list[Difference]:
        groupings = [each.grouping for each in (*self.breakdowns, *self.answer_breakdowns)]
        if not (groupings and self.responses and self.answers):
            return []
        numbers = scores_of(self.responses.items).numbers
        return differences(groupings, self.answers, numbers, self.design)

    def item_columns(self) -> Iterator[tuple[DatasetItem, slice]]:
        """Yield each item, with the entries of `estimates` that are its options."""
        if self.responses:
            starts = self.responses.answers.starts.tolist()
            for item, start in zip(self.responses.items, starts, strict=True):
                yield item, slice(start, start + len(item.options))

    def moved_by_exclusions(self) -> np.ndarray | None:
        if self.sensitivity.shares is None or not (self.responses and self.estimates):
            return None
        return self.responses.answers.moved(self.estimates.share, self.sensitivity.shares)

    def dataset(self) -> list[DatasetItem]:
        return list(self.dataset_items())

    def dataset_items(self) -> Iterator[DatasetItem]:
        if self.estimates:
            yield from self._dataset(self.estimates)
            yield from (replace(item, simulated=self.simulated) for item in self.without_options)

    def _dataset(self, found: Estimates) -> Iterator[DatasetItem]:
        simulated = self.simulated
        shares, errors, counts = found.share.tolist(), found.se.tolist(), found.n.tolist()
        measured, modelled = self._cells(), self._modelled_cells()
        for place, (item, own) in enumerate(self.item_columns()):
            n = counts[own.start]
            yield replace(
                item,
                shares=tuple(shares[own]) if n else None,
                se=tuple(errors[own]) if n > 1 else None,
                n=n,
                effective_n=float(found.effective_n[own.start]) if n else None,
                simulated=simulated,
                subgroups=measured(own),
                modelled=modelled(own) if n else (),
                waves=tuple(wave_cells(self.by_wave, place, own)) if self.by_wave else (),
            )

    def _modelled_cells(self) -> Callable[[slice], tuple[ModelledCell, ...]]:
        """Return what gives an item's cells. One array for all groups makes that quick."""
        if not self.modelled:
            return lambda _: ()
        names = [(group.variable, group.level, group.shared_error) for group in self.modelled]
        figures = np.array([list(vars(group.figures).values()) for group in self.modelled])
        return lambda own: tuple(
            {"variable": v, "level": level, "shares": s, "low": lo, "high": hi, "shared_error": e}
            for (v, level, e), (s, lo, hi) in zip(names, figures[:, :, own].tolist(), strict=True)
        )

    def _cells(self) -> Callable[[slice], tuple[Cell, ...]]:
        """Return what gives an item's cells, for the groups in which someone answered it."""
        found = [level for each in self.breakdowns for level in each.estimates]
        names = [
            (each.grouping.variable, level, error)
            for each in self.breakdowns
            for level, error in zip(each.grouping.levels, each.shared_errors, strict=True)
        ]
        if not found:
            return lambda _: ()
        shares, counts, sizes = (
            np.array([vars(each)[name] for each in found]) for name in ("share", "n", "effective_n")
        )

        def cells(own: slice) -> tuple[Cell, ...]:
            figures = shares[:, own], counts[:, own.start], sizes[:, own.start]
            rows = zip(names, *(each.tolist() for each in figures), strict=True)
            return tuple(
                {
                    "variable": variable,
                    "level": level,
                    "shares": own_shares,
                    "n": n,
                    "effective_n": size,
                    "shared_error": error,
                }
                for (variable, level, error), own_shares, n, size in rows
                if n
            )

        return cells

    def clustering(self) -> dict[str, int | None]:
        """Count the clusters, and the intervals' degrees of freedom.

        As in R, `clusters` takes each person who shares none for a cluster of their own.
        Without clusters, each figure is None.
        """
        if self.design.clusters is None:
            counts = "clusters", "shared_clusters", "unclustered", "interval_degrees_of_freedom"
            return dict.fromkeys(counts)
        sizes = np.bincount(self.design.clusters)
        return {
            "clusters": len(sizes),
            "shared_clusters": int((sizes > 1).sum()),
            "unclustered": int((sizes == 1).sum()),
            "interval_degrees_of_freedom": round(np.fmax(self.support.df[0], 1)),
        }

    def summary(self) -> dict[str, Any]:
        effective_n = effective_size(self.weights)
        return {
            "method": self.options.title,
            "margins": [margin.variable for margin in self.margins],
            "respondents": len(self.weights),
            "excluded": sum(self.respondents.exclusions.values()),
            **self.clustering(),
            "strata": None if self.design.strata is None else len(self.design.units_in_stratum),
            "degrees_of_freedom": self.design.degrees_of_freedom,
            "items": len(self.responses.items) if self.responses else 0,
            "answers": len(self.responses.answers.column) if self.responses else 0,
            "effective_n": effective_n,
            "design_effect": len(self.weights) / effective_n,
            "min_weight": float(self.weights.min()),
            "max_weight": float(self.weights.max()),
            "trimming": self.trimming,
            "simulated": self.simulated,
            "warnings": self.warnings,
        }
