"""Measure how often a simulated release's pages claim something false, and what they find.

    python benchmarks/findings.py [--releases N] [--seed N] [--scenario NAME]

Each scenario has N releases with no real differences, and a fifth as many with some.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import numpy as np
import pandas as pd
from django.apps import apps

sys.path.insert(0, str(Path(__file__).parents[1]))

if not apps.ready:  # The code that writes releases imports models. It opens no database here.
    _home = TemporaryDirectory()
    os.environ.update(CIVIQ_HOME=_home.name, DJANGO_SETTINGS_MODULE="civiq.settings")
    django.setup()

from tests.governance.findings.simulated_releases import Scenario, judged, release

SCENARIOS = {
    "No events": Scenario(),
    "No events, 2 waves": Scenario(waves=2),
    "220 answers, very unequal weights": Scenario(asked=0.185, spread=1),
    "60 events, 3 waves": Scenario(people=2400, events=60, waves=3),
    "30 events, much alike": Scenario(events=30, alike=0.2),
    "12 events, 2 waves": Scenario(events=12, waves=2),
    "12 events, much alike": Scenario(events=12, alike=0.2),
    "6 events": Scenario(events=6, alike=0.1),
    "60 large, equal events": Scenario(people=4200, events=60, alike=0.1, unequal=0, items=12),
    "30 events, alike on few items": Scenario(events=30, alike=0.2, moody=5),
}


def summary(null: pd.DataFrame, real: pd.DataFrame) -> dict[str, float]:
    """Return rates over the counts of releases without and with real differences."""

    def any_of(counts: pd.DataFrame, pattern: str) -> float:
        return float(counts.filter(regex=pattern).sum(axis=1).gt(0).mean())

    def rate(counts: pd.DataFrame, part: str, whole: str) -> float:
        return float(counts[part].sum() / counts[whole].sum()) if whole in counts else np.nan

    return {
        "false difference": any_of(null, "^false (group|change)"),
        "any false claim": any_of(null, "^false"),
        "the same, some real": any_of(real, "^false"),
        **{
            f"{cell} covered": rate(null, f"{cell} covered", f"{cell} intervals")
            for cell in ("everyone", "group", "wave")
        },
        "power, group": rate(real, "group differences found", "group differences"),
        "power, wave": rate(real, "changes found", "changes"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--releases", type=int, default=80)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--scenario", choices=SCENARIOS, action="append")
    args, rows = parser.parse_args(), {}
    for name in args.scenario or SCENARIOS:
        rng = np.random.default_rng([args.seed, list(SCENARIOS).index(name)])
        null, real = (
            pd.DataFrame(judged(release(SCENARIOS[name], rng, some)) for _ in range(count))
            for some, count in ((False, args.releases), (True, -(-args.releases // 5)))
        )
        rows[name] = summary(null, real)
    print(f"SIMULATED. In percent, over {args.releases} releases with no real differences:")
    print((100 * pd.DataFrame(rows).T).round(1).to_string())


if __name__ == "__main__":
    main()
