"""A simulated dataset and models, for judging samples against the run on all the items."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from scoring.engine.options import limited
from scoring.engine.plan import plan
from scoring.engine.protocol import Protocol
from scoring.engine.record import Record
from scoring.stats.comparison import compare
from scoring.stats.scorecard import Settings, grade
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE


def dataset(count, topics, seed=0):
    """Return two value items to each knowledge item, on topics of very unequal size."""
    rng = np.random.default_rng(seed)
    sizes = 1 / np.arange(1, topics + 1)
    return [
        replace(
            VALUE if number % 3 else KNOWLEDGE,
            item_id=f"I{number}",
            text=f"Item {number}.",
            topic=f"T{topic}",
            shares=tuple(rng.dirichlet([1, 2, 1.5, 3, 1.5])) if number % 3 else None,
            answer=None if number % 3 else int(rng.integers(len(KNOWLEDGE.options))) + 1,
        )
        for number, topic in enumerate(rng.choice(topics, count, p=sizes / sizes.sum()))
    ]


def model(items, ability, seed):
    """Return the run of a model that gives the best answer more often on some topics."""
    rng, by_id = np.random.default_rng(seed), {item.item_id: item for item in items}
    knows = {t: rng.beta(4 * ability, 4 * (1 - ability)) for t in sorted({i.topic for i in items})}

    def reply(call):
        item = by_id[call.item_id]
        if rng.random() > knows[item.topic]:
            return f"({rng.integers(len(call.order)) + 1})"
        return f"({call.order.index(item.answer or int(np.argmax(item.shares)) + 1) + 1})"

    calls = plan(items, Protocol(prompts=1))
    return Record(model="simulated", calls=[replace(call, reply=reply(call)) for call in calls])


def tally(items, run, rival, limit, seeds):
    """Return, by figure, how often a sample's interval held the full run's, and its mean error."""

    def figures(record):
        graded = grade(items, record, Settings())
        found = compare(graded, other)["plain"]
        for name, score in graded.card.scores.items():
            yield "score", name, score.estimate
            yield "skill", name, score.skill
            yield "difference", name, found[name]

    other = grade(items, rival, Settings())
    full = {(figure, name): each.value for figure, name, each in figures(run)}
    held, errors = Counter(), defaultdict(list)
    for seed in seeds:
        for figure, name, each in figures(limited(run, items, limit, seed)):
            if each:
                held[figure, name] += each.low <= full[figure, name] <= each.high
                errors[figure, name].append(each.value - full[figure, name])
    return {key: (held[key] / len(own), float(np.mean(own))) for key, own in errors.items()}
