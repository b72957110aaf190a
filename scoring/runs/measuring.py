"""Work out a release's baselines, and how much there is to ask."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from governance.releases.models import Release
from llms.tokens import estimate_prompt_tokens
from scoring.calls import CHOICE, DISTRIBUTIONS, Protocol
from scoring.kinds import KINDS, SCORES
from scoring.planning import plan
from scoring.running import LOGPROB_TOKENS, request_for
from scoring.runs.models import Thresholds, Yardstick, dataset_of
from scoring.scores import BASELINES, mean_baselines
from weighting.dataset import DatasetItem, read_dataset

# What a model that does no reasoning usually replies, in tokens.
REPLY_TOKENS = {CHOICE: 20, "sampling": 20, "logprobs": LOGPROB_TOKENS, "stated": 60}
_MEASURED = 20  # items of each sort whose prompts stand for the rest


def measure(release: Release) -> None:
    scopes = {
        "whole": read_dataset(dataset_of(release)),
        "sample": read_dataset(dataset_of(release, is_sample=True)),
    }
    sizes = {
        scope: {method: _size(items, method) for method in ("", *DISTRIBUTIONS)}
        for scope, items in scopes.items()
    }
    Thresholds.of(release.study)  # Stored now, so that no public page loads the defaults' module.
    found = {"scores": list(_scores(scopes["whole"])), "sizes": sizes}
    Yardstick.objects.update_or_create(release=release, defaults=found)


def _scores(items: Sequence[DatasetItem]) -> Iterator[dict[str, Any]]:
    for kind, module in KINDS.items():
        marks = [module.marks(item) for item in items if item.kind == kind]
        for name in module.SCORES:
            if own := [each[name].baselines for each in marks if name in each]:
                baselines = [
                    {"name": key, "title": BASELINES[key], **vars(baseline)}
                    for key, baseline in mean_baselines(own).items()
                ]
                about = {"name": name, "title": SCORES[name], "kind": kind, "items": len(own)}
                yield about | {"baselines": baselines}


def _size(items: Sequence[DatasetItem], method: str) -> dict[str, int]:
    """Items of one sort take the same number of calls, so that count is exact."""
    protocol = Protocol(persona=items[0].persona, distribution=method)
    sorts, size = defaultdict(list), Counter[str]()
    for item in items:
        sorts[item.kind, item.shares is None].append(item)
    for alike in sorts.values():
        some = alike[:: len(alike) // _MEASURED + 1]
        calls = plan(some, protocol)
        counts = {
            "calls": len(calls),
            "sent": sum(estimate_prompt_tokens(request_for(call, protocol)) for call in calls),
            "received": sum(REPLY_TOKENS[call.task] for call in calls),
        }
        size.update({name: count * len(alike) // len(some) for name, count in counts.items()})
    return {"items": len(items), **size}
