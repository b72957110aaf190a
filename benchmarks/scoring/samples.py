"""Measure how often the intervals of `--limit` hold the full run's figures, on simulated models.

uv run python -m benchmarks.scoring.samples [SEEDS]
"""

import sys

from tests.scoring.engine.limited import dataset, model, tally

# Topics, the model's ability, and the limit.
CASES = ((12, 0.5, 12), (12, 0.9, 30), (60, 0.5, 30), (60, 0.9, 100))


def main(seeds: int) -> None:
    print("Simulated, on 600 items. Each cell gives the range over SVA, A-SVA, N-SVA and CKA.")
    for topics, ability, limit in CASES:
        items = dataset(600, topics)
        found = tally(items, model(items, ability, 1), model(items, 0.6, 2), limit, range(seeds))
        print(f"{topics} topics, ability {ability}, limit {limit}")
        for figure in ("score", "skill", "difference"):
            held, bias = zip(*(f for (name, _), f in found.items() if name == figure), strict=True)
            print(
                f"  {figure:10} held {min(held):.1%} to {max(held):.1%}, "
                f"mean error {min(bias):+.3f} to {max(bias):+.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
