"""Measure how often a persona's intervals hold the truth, in simulated studies.

uv run python -m benchmarks.scoring.personas [STUDIES]
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

import numpy as np

from scoring.engine.personas import groups_of
from scoring.engine.plan import plan
from scoring.engine.protocol import PERSONA, PLAIN, Protocol
from scoring.engine.record import Record
from scoring.stats.scorecard import Settings, grade
from tests.scoring.stats.population import SHAPES, study

SIDES = np.array([-1, -1, 0, 1, 1])


def outcomes(shape: str, seed: int) -> Iterator[tuple[str, bool, bool, bool]]:
    """Yield whether the A-SVA and the effect were held, and whether the verdict was wrong.

    Plainly, the model gives everyone's commonest answer. Its personas give their group's, or agree.
    """
    modelled, truth, _ = study(SHAPES[shape], seed)
    for items in (modelled, [replace(item, modelled=()) for item in modelled]):
        groups = {key: g for key, g in groups_of(items).items() if len(g.cells) >= 20}
        calls = plan(items, Protocol(prompts=1, personas=dict.fromkeys(list(groups)[:6], "one")))
        usual = truth["all", "all"].argmax(axis=1)
        for persona in ("knows its group", "always agrees"):
            picks = {PLAIN: usual} | {
                PERSONA + key: truth[g.variable, g.level].argmax(axis=1)
                if persona == "knows its group"
                else np.full_like(usual, 3)
                for key, g in groups.items()
            }
            said = [replace(c, reply=f"({picks[c.condition][int(c.item_id)] + 1})") for c in calls]
            for found in grade(items, Record(model="simulated", calls=said), Settings()).personas:
                group, score, effect = (
                    found.group,
                    found.card.scores["a_sva"],
                    found.effect["a_sva"],
                )
                own, plain = (
                    (truth[group.variable, group.level] * (SIDES[picks[c], None] == SIDES))
                    .sum(axis=1)
                    .mean()
                    for c in (PERSONA + group.key, PLAIN)
                )
                assert score
                yield (
                    f"{'modelled' if group.is_modelled else 'measured'}, {persona}",
                    score.estimate.low <= own <= score.estimate.high,
                    effect.low <= own - plain <= effect.high,
                    effect.sign * (own - plain) < 0,
                )


def main(studies: int) -> None:
    found = defaultdict(list)
    for shape in ("apart", "peculiar", "dense"):
        for seed in range(studies):
            for case, *outcome in outcomes(shape, seed):
                found[f"{shape}, {case}"].append(outcome)
    for case, own in found.items():
        score, effect, wrong = map(fmean, zip(*own, strict=True))
        print(f"{case} ({len(own)}): score {score:.0%}, effect {effect:.0%}, wrong {wrong:.0%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
