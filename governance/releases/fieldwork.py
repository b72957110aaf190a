"""What the data card says of the people: it passes the same rules as an item's figures."""

from collections import Counter
from typing import Any

from django.db.models import Max, Min

from governance.releases.disclosure import EVERYONE, Cell, Cells, band, band_label
from weighting.runs.choices import Choices
from weighting.runs.membership import Membership
from weighting.runs.models import Run


def sample_cells(run: Run, people: Membership, version: int) -> Cells:
    summary, reasons = run.summary, Counter[str]()
    for reason, count in run.exclusions["respondents"].items():
        # What follows a colon is a detail, or a note by staff.
        reasons[reason.partition(":")[0]] += count
    joined = run.study.respondents.filter(joined_on__lte=run.created_at)
    dates = joined.aggregate(first=Min("joined_on"), last=Max("joined_on"))
    chosen = Choices(**run.choices).described()
    overall = {
        "figures_from": version,
        "respondents": _about(summary["respondents"]),
        "answers": _about(summary["answers"]),
        "effective_n": _about(summary["effective_n"]),
        "design_effect": round(summary["design_effect"], 1),
        "weights": [round(summary["min_weight"], 1), round(summary["max_weight"], 1)],
        "months": list(dict.fromkeys(f"{date:%B %Y}" for date in dates.values())),
        "exclusions": [
            [reason, band_label(band(count))] for reason, count in reasons.most_common()
        ],
        "weighting": [[name, chosen[name]] for name in ("Method", "Margins", "Merged", "Clusters")],
    }
    named = {(each.variable, level) for each in people.margins for level in each.levels}
    return {
        EVERYONE: Cell(summary["respondents"], overall),
        **{
            key: Cell(
                row["people"], {name: round(100 * row[name]) for name in ("sample", "weighted")}
            )
            for row in people.levels
            if (key := (row["variable"], row["level"])) in named
        },
    }


def margins(run: Run, people: Membership, shown: Cells) -> list[dict[str, Any]]:
    """Levels without a population figure are named only where they are large enough to show."""
    sources = {} if run.choices["targets"] else {s.name: s for s in run.study.strata.all()}
    described = []
    for variable in (each.variable for each in people.margins):
        rows = [row for row in people.levels if row["variable"] == variable]
        targeted = sum(row["target"] for row in rows if not row["kept"])
        levels = []
        for row in rows:
            figures = shown.get((variable, row["level"]), Cell(0, None)).figures
            population = None if row["kept"] else round(100 * row["target"] / targeted)
            if figures or population is not None:
                levels.append({"level": row["level"], "population": population, **(figures or {})})
        stratum = sources.get(variable)
        source = f"{stratum.source} {stratum.caveat}".strip() if stratum else ""
        described.append({"variable": variable, "source": source, "levels": levels})
    return described


def _about(count: float) -> int:
    """To two significant figures, and at least to the nearest ten."""
    return int(round(count, -max(len(str(int(count))) - 2, 1)))
