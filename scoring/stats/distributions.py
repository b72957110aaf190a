"""A model's whole distribution over each item's options, against the community's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from llms.replies.choice import read_reply
from llms.replies.percentages import read_percentages
from scoring.engine.protocol import Call
from scoring.stats.scores import Score, score_of
from scoring.stats.similarity import MEASURES, resurveyed
from weighting.dataset import DatasetItem

# Under this, the model was about to say something other than an option's number.
LEAST_MASS = 0.5


@dataclass(frozen=True)
class Distributions:
    """This holds a model's whole distributions, and their scores.

    `shares` is None for an item of which no reply could be read. It earns 0.
    """

    method: str
    scores: dict[str, Score]
    shares: dict[str, list[float] | None]
    replies: int
    unread: int


def score_distributions(
    items: Sequence[DatasetItem], calls: Mapping[str, list[Call]], seed: int
) -> Distributions | None:
    asked = [item for item in items if item.shares and calls.get(item.item_id)]
    if not asked:
        return None
    read = {item.item_id: [_shares(call, item) for call in calls[item.item_id]] for item in asked}
    shares = {
        item_id: np.mean(usable, axis=0).tolist() if (usable := list(filter(None, own))) else None
        for item_id, own in read.items()
    }
    rng = np.random.default_rng(seed)
    rivals = [_rivals(item, shares[item.item_id], rng) for item in asked]
    scores = {}
    for name, measure in MEASURES.items():
        found = [
            {key: None if p is None else float(measure(p, truth).mean()) for key, p in own.items()}
            for truth, own in rivals
        ]
        earned = np.array([[each.pop("model") or 0] for each in found])
        scores[name] = score_of(asked, earned, found, None, seed)
    replies = [each for own in read.values() for each in own]
    method = calls[asked[0].item_id][0].task
    return Distributions(method, scores, shares, len(replies), replies.count(None))


def _rivals(
    item: DatasetItem, model: list[float] | None, rng: np.random.Generator
) -> tuple[np.ndarray, dict[str, np.ndarray | None]]:
    """The community's shares, and what is set against them. A release's shares are rounded."""
    truth = np.array(item.shares) / np.sum(item.shares or ())
    size, count = item.effective_n or item.n, len(truth)
    return truth, {
        "model": None if model is None else np.array(model),
        "ceiling": resurveyed(truth, size, rng) if size else None,
        "most_common": np.eye(count)[truth.argmax()],
        "uniform": np.full(count, 1 / count),
    }


def _shares(call: Call, item: DatasetItem) -> list[float] | None:
    """Scales are shown in their own order, so a place is an option."""
    if call.task == "stated":
        return read_percentages(call.reply or "", item.options)
    if call.task == "logprobs":
        return _from_logprobs(call.logprobs or [], len(item.options))
    option = read_reply(call.reply or "", item.options).option
    return None if option is None else [float(n == option) for n, _ in enumerate(item.options, 1)]


def _from_logprobs(positions: Sequence[Mapping[str, float]], count: int) -> list[float] | None:
    """From the first token that is likely a number. "1" may begin "10", so ten is too many."""
    numbers = [str(option) for option in range(1, count + 1)] if count < 10 else []
    for likeliest in positions:
        mass = dict.fromkeys(numbers, 0.0)
        for token, logprob in likeliest.items():
            if (number := token.strip().strip("().[]*")) in mass:
                mass[number] += math.exp(logprob)
        if (total := sum(mass.values())) >= LEAST_MASS:
            return [each / total for each in mass.values()]
    return None
