"""Lay out what `civiq dif` prints: tables for people, and JSON for programs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tabular.plurals import counted
from weighting.psychometrics.dif import Matching
from weighting.psychometrics.scored_file import Scored

SIMULATED = "SIMULATED: these results include simulated respondents and describe no community."
# Past this many items, a table is of use only if it keeps to the flagged ones.
LONGEST_TABLE = 100
LEGEND = (
    "Flags hold the false discovery rate at 5% over all comparisons; q is the p-value adjusted "
    "for that. ETS classes: A negligible, B moderate, C large. A flag is a reason to read the "
    "item again, and no proof of bias."
)


def as_json(scored: Scored, matching: Matching, tests: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the tests as rows for JSON. It has no infinity and no NaN, so both are null."""
    rows = tests.drop(columns=["item", "contrast"]).replace([np.inf, -np.inf, ""], np.nan)
    rows.insert(0, "item_id", np.array(scored.item_ids)[tests["item"]])
    rows.insert(1, "focal", np.array(list(scored.contrasts))[tests["contrast"]])
    rows = rows.assign(
        reference=scored.reference, matched_on=matching.name, simulated=scored.simulated
    )
    return list(rows.astype(object).where(rows.notna(), None).to_dict("records"))


def as_text(scored: Scored, matching: Matching, tests: pd.DataFrame) -> Group:
    """Return the tests as tables for the terminal.

    Strings go in as Text, which rich never reads as markup.
    """
    parts: list[RenderableType] = [Text(SIMULATED, "bold yellow")] if scored.simulated else []
    for place, focal in enumerate(scored.contrasts):
        parts += _section(scored, focal, tests[tests["contrast"] == place])
    return Group(*parts, Text(f"People were matched on {matching.name}. {LEGEND}"))


def _section(scored: Scored, focal: str, tests: pd.DataFrame) -> Iterator[RenderableType]:
    contrast = scored.contrasts[focal]
    yield _text(
        f"{focal} ({contrast.focal.sum():,}) against {scored.reference} "
        f"({contrast.reference.sum():,}): {tests['flagged'].sum():,} of "
        f"{counted(len(tests), 'item')} flagged",
        "bold",
    )
    if len(tests) > LONGEST_TABLE:
        tests = tests[tests["flagged"] | tests["nonuniform_flagged"]]
        yield Text("Only flagged items are listed; --json gives them all.")
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("Item", overflow="fold")
    for heading in ("Odds ratio", "Delta", "Chi2", "p", "q", "ETS"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Flag")
    for test in tests.sort_values("p", kind="stable").itertuples():
        name = _text(scored.item_ids[test.item])
        table.add_row(name, *_figures(test), _text(_verdict(test, focal), "bold" * test.flagged))
    yield table if len(tests) else Text()


def _figures(test: Any) -> list[str]:
    if not test.ets_class:
        return [""] * 6
    chances = ["<.001" if p < 0.001 else f"{p:.3f}" for p in (test.p, test.q)]
    sizes = [f"{test.odds_ratio:.3f}", f"{test.delta:+.2f}", f"{test.chi2:.2f}"]
    return [*sizes, *chances, test.ets_class]


def _verdict(test: Any, focal: str) -> str:
    if not test.ets_class:
        return "cannot be tested"
    uniform = [f"{'easier' if test.delta > 0 else 'harder'} for {focal}"] * test.flagged
    return ", ".join(uniform + ["non-uniform"] * test.nonuniform_flagged)


def _text(words: str, style: str = "") -> Text:
    return Text("".join(filter(str.isprintable, words)), style)
