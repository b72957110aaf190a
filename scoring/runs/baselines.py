"""Work out a release's baselines, and how much there is to ask."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from governance.releases.models import Release
from items.kinds.story import QUESTION
from items.scales import AGREE, DISAGREE, option_scale
from llms.replies.logprobs import LOGPROB_TOKENS
from llms.tokens import estimate_prompt_tokens
from scoring.codebooks.models import Codebook
from scoring.engine.plan import plan
from scoring.engine.protocol import DISTRIBUTIONS, TEXT, Protocol
from scoring.engine.runner import request_for
from scoring.kinds import open_text
from scoring.kinds.dilemma.scores import community_in
from scoring.kinds.open_text.limits import ENOUGH_TEXTS
from scoring.kinds.open_text.scores import baselines
from scoring.kinds.registry import CHOICES, SCORERS
from scoring.report.notes import NAMES
from scoring.runs.models import Yardstick, dataset_of
from scoring.stats.scores import BASELINES, BEST_CONSTANT, Baseline
from weighting.dataset import DatasetItem, read_dataset

# What a model that does no reasoning usually replies, in tokens, where that is not 20.
REPLY_TOKENS = {"logprobs": LOGPROB_TOKENS, "stated": 60, TEXT: 120}
_MEASURED = 20  # items of each sort whose prompts stand for the rest
_SIDES = {0: "neutral", AGREE: "agree", DISAGREE: "disagree"}


def measure(release: Release, report: Callable[..., None] = lambda stage, **steps: None) -> None:
    """Store the release's baselines and sizes. `report` is `jobs.report`, bound to any job."""
    report("Reading the release", done=0, total=3)
    scopes = {
        "whole": read_dataset(dataset_of(release)),
        "sample": read_dataset(dataset_of(release, is_sample=True)),
    }
    report("Counting the prompts", done=1, total=3)
    sizes = {
        scope: {method: _size(items, method, scope == "whole") for method in ("", *DISTRIBUTIONS)}
        for scope, items in scopes.items()
    }
    report("Working out the baselines", done=2, total=3)
    scores = [
        _score(name, kind, rivals)
        for kind, scorer in SCORERS.items()
        for name, rivals in scorer.baselines(scopes["whole"]).items()
    ]
    for score in scores:
        if score["name"] == "a_sva":
            score["constant_side"] = constant_side(scopes["whole"], score["baselines"])
    scores += _of_texts(release)
    community = community_in(scopes["whole"])
    found = {"scores": scores, "sizes": sizes, "community": community}
    Yardstick.objects.update_or_create(release=release, defaults=found)


def measure_texts(release: Release) -> None:
    """Replace the baselines of open text, which are all that a new codebook changes."""
    if yardstick := Yardstick.objects.filter(release=release).first():
        others = [each for each in yardstick.scores if each["name"] != open_text.ALIGNMENT]
        yardstick.scores = [*others, *_of_texts(release)]
        yardstick.save(update_fields=["scores"])
    else:
        measure(release)


def add_best_constants(release: Release) -> None:
    """Measure a release again if its baselines were stored before there were best constants."""
    for scores in Yardstick.objects.filter(release=release).values_list("scores", flat=True):
        if not any(each["name"] == BEST_CONSTANT for s in scores for each in s["baselines"]):
            measure(release)


def constant_side(items: Sequence[DatasetItem], of_a_sva: Sequence[Mapping[str, Any]]) -> str:
    """Name the one side that earns the best constant's A-SVA, or return "" if none does.

    Each scale may have a best constant of its own, and only agreement has sides with names.
    """
    earned = defaultdict[int | None, float](float)
    for item in items:
        if item.kind == "value" and item.shares and (scale := option_scale(item)).is_agreement:
            for side, share in zip(scale.sides, item.shares, strict=True):
                earned[side] += share
    (best,) = (each["value"] * each["items"] for each in of_a_sva if each["name"] == BEST_CONSTANT)
    return next((name for side, name in _SIDES.items() if math.isclose(earned[side], best)), "")


def _of_texts(release: Release) -> Iterator[dict[str, Any]]:
    """Open text has baselines only once the release has a codebook."""
    for summary in Codebook.objects.filter(release=release).values_list("summary", flat=True):
        found = baselines(summary["halves"]["value"], len(summary["mix"]))
        yield _score(open_text.ALIGNMENT, open_text.SCORER.kind, found)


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
        sorts[(item.kind, item.shares is None) if item.kind in CHOICES else None].append(item)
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
