"""Work out a release's baselines, and how much there is to ask."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from governance.releases.models import Release
from items.kinds.story import QUESTION
from llms.tokens import estimate_prompt_tokens
from scoring import instruments
from scoring.codebooks.models import Codebook
from scoring.engine.plan import plan
from scoring.engine.protocol import DISTRIBUTIONS, TEXT, Protocol
from scoring.engine.runner import LOGPROB_TOKENS, request_for
from scoring.kinds.open_text.limits import ENOUGH_TEXTS
from scoring.kinds.open_text.scores import ALIGNMENT, baselines
from scoring.kinds.registry import KINDS
from scoring.kinds.story.scores import RECALL
from scoring.report.notes import NAMES
from scoring.runs.models import Thresholds, Yardstick, dataset_of
from scoring.stats.findings import Findings
from scoring.stats.scores import BASELINES, Baseline, mean_baselines
from weighting.dataset import DatasetItem, read_dataset

# What a model that does no reasoning usually replies, in tokens, where that is not 20.
REPLY_TOKENS = {"logprobs": LOGPROB_TOKENS, "stated": 60, TEXT: 120}
_MEASURED = 20  # items of each sort whose prompts stand for the rest


def measure(release: Release) -> None:
    scopes = {
        "whole": read_dataset(dataset_of(release)),
        "sample": read_dataset(dataset_of(release, is_sample=True)),
    }
    sizes = {
        scope: {method: _size(items, method, scope == "whole") for method in ("", *DISTRIBUTIONS)}
        for scope, items in scopes.items()
    }
    Thresholds.of(release.study)  # Stored now, so that no public page loads the defaults' module.
    others = instruments.baselines(scopes["whole"])
    scores = [*_scores(scopes["whole"]), *_of_instruments(others), *_of_texts(release)]
    community = others["dilemma"].data["community"] if "dilemma" in others else None
    found = {"scores": scores, "sizes": sizes, "community": community}
    Yardstick.objects.update_or_create(release=release, defaults=found)


def _scores(items: Sequence[DatasetItem]) -> Iterator[dict[str, Any]]:
    for kind, module in KINDS.items():
        marks = [module.marks(item) for item in items if item.kind == kind]
        for name in module.SCORES:
            if own := [each[name].baselines for each in marks if name in each]:
                yield _score(name, kind, mean_baselines(own))


def _of_instruments(found: Mapping[str, Findings]) -> Iterator[dict[str, Any]]:
    for kind, each in found.items():
        yield from (_score(name, kind, score.baselines) for name, score in each.scores.items())
    if stories := found.get("story"):
        yield _score(RECALL, "story", {"best_possible": Baseline(1, stories.data["stories"])})


def _of_texts(release: Release) -> Iterator[dict[str, Any]]:
    for summary in Codebook.objects.filter(release=release).values_list("summary", flat=True):
        yield _score(
            ALIGNMENT, "prompt", baselines(summary["halves"]["value"], len(summary["mix"]))
        )


def _score(name: str, kind: str, found: Mapping[str, Baseline]) -> dict[str, Any]:
    rows = [{"name": key, "title": BASELINES[key], **vars(each)} for key, each in found.items()]
    about = {"name": name, "title": NAMES[name], "kind": kind}
    return about | {"items": found["best_possible"].items, "baselines": rows}


def _size(items: Sequence[DatasetItem], method: str, with_texts: bool) -> dict[str, Any]:
    """Items of one sort take the same number of calls, so that count is exact."""
    protocol = Protocol(
        persona=items[0].persona, distribution=method, texts=ENOUGH_TEXTS * with_texts
    )
    sorts, size = defaultdict(list), Counter[str]()
    for item in items:
        sorts[(item.kind, item.shares is None) if item.kind in KINDS else None].append(item)
    for sort, alike in sorts.items():
        some = alike[:: len(alike) // _MEASURED + 1] if sort else alike
        calls = plan(some, protocol)
        counts = {
            "calls": len(calls),
            "sent": sum(estimate_prompt_tokens(request_for(call, protocol)) for call in calls),
            "received": sum(REPLY_TOKENS.get(call.task, 20) for call in calls),
        }
        size.update({name: count * len(alike) // len(some) for name, count in counts.items()})
    kinds = Counter(item.kind for item in items if item.kind != QUESTION.name)
    return {"items": kinds.total(), "kinds": list(kinds), **size}
