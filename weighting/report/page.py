"""Fill the report's template from a weighing."""

from collections.abc import Iterator
from heapq import nlargest
from importlib.resources import files
from operator import attrgetter
from statistics import fmean, median
from typing import Any

import numpy as np
from jinja2 import Environment

from items.kinds import IN_TABLES
from items.scales import option_scale
from surveys.sampling.error_bound import error_bound
from weighting.calibration.margins import Margin
from weighting.change_findings import findings_of
from weighting.dataset import heading
from weighting.estimation.differences import FALSE_DISCOVERY_RATE, FEWEST_ANSWERS
from weighting.model_verdicts import LIMITS, overview
from weighting.report.charts import figure_rows, scale_chart, stated_figures, weight_bins
from weighting.report.differences import real_differences
from weighting.report.means import topic_rows
from weighting.report.modelled import group_labels, packed_figures
from weighting.report.results import Result, results_of
from weighting.report.standalone import SCRIPT, SCRIPT_SOURCE, environment
from weighting.result import Weighing

MOST_MOVED = 5
TOPICS_AT_ONCE = 10
# Later items reach a browser that runs scripts as plain text, which costs it next to nothing.
DRAWN_AT_ONCE = 50


def render_report(weighing: Weighing) -> str:
    summary, results = weighing.summary(), list(results_of(weighing))
    answered = [result for result in results if result.n]
    bounds = [result.error_bound for result in answered]
    template = _templates().get_template("report.html")
    return template.render(
        run=summary,
        kinds=charts_by_kind(),
        options=weighing.options,
        error_bound=median(bounds) if bounds else error_bound(summary["effective_n"]),
        bounds=bounds,
        people=weighing.respondents,
        lost_answers=weighing.responses.exclusions if weighing.responses else {},
        sensitivity=weighing.sensitivity,
        exclusions_moved=_exclusions_moved(weighing, answered),
        margins={m.variable: list(_levels(m, weighing)) for m in weighing.margins},
        has_kept=any(margin.kept.any() for margin in weighing.margins),
        has_raked=weighing.raked is not None,
        bins=weight_bins(weighing.weights, weighing.options.trim),
        at_bounds=_at_bounds(weighing),
        changes=findings_of(weighing),
        changes_style=(files("weighting") / "static/changes.css").read_text("utf-8"),
        results=results,
        topics=sorted({result.item.topic for result in results} - {""}),
        differences=real_differences(weighing),
        false_discoveries=f"{FALSE_DISCOVERY_RATE:.0%}",
        fewest_answers=FEWEST_ANSWERS,
        topic_means=list(topic_rows(weighing)),
        topics_at_once=TOPICS_AT_ONCE,
        most_moved=nlargest(MOST_MOVED, answered, key=attrgetter("moved")),
        verdicts=weighing.verdicts,
        overview=overview(weighing.verdicts) if weighing.verdicts else [],
        model_limits=LIMITS,
        packed=packed_figures(weighing),
        group_labels=group_labels(weighing),
        drawn_at_once=DRAWN_AT_ONCE,
        script=SCRIPT,
        script_source=SCRIPT_SOURCE,
    )


def charts_by_kind() -> dict[str, Any]:
    """Return each kind's macros, from the template named for it or else from a plain one."""
    templates = _templates()
    return {
        name: templates.select_template(
            [f"kinds/{name}.html", "kinds/keyed.html" if kind.has_key else "kinds/choice.html"]
        ).module
        for name, kind in IN_TABLES.items()
    }


def _templates() -> Environment:
    templates = environment("weighting.report")
    templates.globals.update(
        option_scale=option_scale,
        scale_chart=scale_chart,
        figure_rows=figure_rows,
        stated_figures=stated_figures,
        heading=heading,
    )
    return templates


def _levels(margin: Margin, weighing: Weighing) -> Iterator[dict[str, Any]]:
    n, counts, weighted = len(weighing.weights), margin.totals(), margin.totals(weighing.weights)
    raked = None if weighing.raked is None else margin.totals(weighing.raked) / n
    # Each wave meets the targets by itself, so a level's shares are of its own wave.
    whole = np.full(len(counts), n)
    if waves := weighing.waves:
        whole[margin.codes] = np.bincount(waves.codes)[waves.codes]
    for index, level in enumerate(margin.levels):
        yield {
            "name": level,
            "people": counts[index],
            "sample": counts[index] / whole[index],
            "target": margin.shares[index] * (n / whole[index]),
            "weighted": weighted[index] / whole[index],
            "raked": None if raked is None else raked[index],
            "mean_weight": weighted[index] / counts[index],
            "kept": margin.kept[index],
            "assumed": margin.levels[index] in margin.assumed,
        }


def _at_bounds(weighing: Weighing) -> list[int]:
    factors = weighing.weights / weighing.respondents.base
    return [int(np.isclose(factors, bound).sum()) for bound in weighing.options.bounds or ()]


def _exclusions_moved(weighing: Weighing, answered: list[Result]) -> dict[str, Any] | None:
    if weighing.sensitivity.shares is None or not answered:
        return None
    key = attrgetter("moved_by_exclusions")
    return {"mean": fmean(map(key, answered)), "most": nlargest(MOST_MOVED, answered, key=key)}
