"""Describe the sample and its weights for the data card, under the rules for an item's figures."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from governance.releases import margin_shares, named_groups
from governance.releases.disclosure import EVERYONE, Figures, Key, band, band_label
from governance.releases.figures import SAMPLE, WEIGHTS, Basis, Shown
from tabular.reader import read_table
from weighting.inputs.targets import variable_keys
from weighting.runs import membership
from weighting.runs.choices import Choices
from weighting.runs.membership import Membership
from weighting.runs.models import Run

_TARGETS = ("variable", "level", "target")
_OF_SAMPLE = ("figures_from", "respondents", "answers", "exclusions")
_OF_WEIGHTS = ("effective_n", "design_effect", "weights")


def basis_of(run: Run) -> Basis:
    """Read a run's people, and digest every choice and target that sets their weights."""
    chosen = Choices(**run.choices)
    used = {key for margin in run.summary["margins"] for key in variable_keys(margin)}
    targets = read_table(run.folder / "targets.csv", required=_TARGETS).frame[list(_TARGETS)]
    recipe = [
        [chosen.method, chosen.bounds, chosen.merge, chosen.merge_under, chosen.by_event],
        # Only KorNAT's method treats its first margin differently.
        run.summary["margins"] if chosen.method == "kornat" else sorted(run.summary["margins"]),
        sorted(row for row in targets.to_numpy().tolist() if used & set(variable_keys(row[0]))),
    ]
    if chosen.trim:
        recipe.append([chosen.trim])
    digest = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()
    return Basis(membership.load(run.folder, chosen.method), digest, named_groups.withheld(run))


def figures(run: Run, people: Membership, version: int) -> dict[str, dict[Key, Figures]]:
    """Return the rounded figures of the sample and its weights, before any is hidden.

    The levels among them are those without a population figure, as shares of everyone.
    """
    summary, reasons = run.summary, Counter[str]()
    for reason, count in run.exclusions["respondents"].items():
        # What follows a colon is a detail, or a note by staff.
        reasons[reason.partition(":")[0]] += count
    overall: dict[str, Figures] = {
        SAMPLE: {
            "respondents": _about(summary["respondents"]),
            "answers": _about(summary["answers"]),
            # By name, since their order by size would compare counts that the bands hide.
            "exclusions": [[why, band_label(band(reasons[why]))] for why in sorted(reasons)],
        },
        WEIGHTS: {
            "effective_n": _about(summary["effective_n"]),
            "design_effect": round(summary["design_effect"], 1),
            "weights": [round(summary["min_weight"], 1), round(summary["max_weight"], 1)],
        },
    }
    source = {"figures_from": version}
    return {
        name: {EVERYONE: overall[name] | source}
        | {
            (row["variable"], row["level"]): {share: round(100 * row[share])} | source
            for row in people.levels
            if row["kept"]
        }
        for name, share in ((SAMPLE, "sample"), (WEIGHTS, "weighted"))
    }


def totals(run: Run, shown: Mapping[str, Shown]) -> dict[str, Any]:
    """Return the card's totals, and the run's weighting.

    That weighting holds for every figure, since no figure of another weighting is repeated.
    """
    chosen = Choices(**run.choices).described()
    found: dict[str, Any] = {
        "weighting": [[name, chosen[name]] for name in ("Method", "Margins", "Merged", "Clusters")]
    }
    for key, names in ((SAMPLE, _OF_SAMPLE), (WEIGHTS, _OF_WEIGHTS)):
        if cell := shown[key].cells.get(EVERYONE):
            found |= {name: cell.figures[name] for name in names}
    return found


def margins(run: Run, people: Membership, shown: Mapping[str, Shown]) -> list[dict[str, Any]]:
    """Describe each margin's levels by their shares of the population and the sample.

    The three shares of a level with a population figure are of the people in such levels. The other
    levels have shares of everyone, and are named only where they are large enough to show.
    """
    sources = {} if run.choices["targets"] else {s.name: s for s in run.study.strata.all()}
    described = []
    for variable in (each.variable for each in people.margins):
        rows = [row for row in people.levels if row["variable"] == variable]
        targeted = sum(row["target"] for row in rows if not row["kept"])
        sample, weighted = (
            margin_shares.newest(shown[margin_shares.key_of(column, variable)])
            for column in (SAMPLE, WEIGHTS)
        )
        levels = []
        for row, level in ((row, row["level"]) for row in rows):
            if not row["kept"]:
                columns = {"sample": sample, "weighted": weighted} if level in sample else {}
                shares = {n: c[level].figures["percent"] for n, c in columns.items() if level in c}
                population = round(100 * row["target"] / targeted)
                levels.append({"level": level, "population": population, **shares})
            elif shares := _shares(row, shown):
                levels.append({"level": level, "population": None, **shares})
        stratum = sources.get(variable)
        said = (stratum.source, stratum.caveat, stratum.assumption) if stratum else ()
        described.append(
            {
                "variable": variable,
                "source": " ".join(filter(None, said)),
                "levels": levels,
                "has_one_base": True,
                "figures_from": next((cell.source for cell in sample.values()), None),
            }
        )
    return described


def _shares(row: Mapping[str, Any], shown: Mapping[str, Shown]) -> dict[str, int]:
    sample, weighted = (
        shown[n].cells.get((row["variable"], row["level"])) for n in (SAMPLE, WEIGHTS)
    )
    if not (sample and weighted):
        return {}
    return {"sample": sample.figures["sample"], "weighted": weighted.figures["weighted"]}


def _about(count: float) -> int:
    """Round to two significant figures, and at least to the nearest ten."""
    return int(round(count, -max(len(str(int(count))) - 2, 1)))
