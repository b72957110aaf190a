"""Show, on a sampled item's page, which options each published model chose."""

from dataclasses import dataclass

from django.template.loader import render_to_string

from governance.findings.totals import Record
from governance.public import PublicRequest
from governance.releases.models import Release
from scoring.runs.models import Pick, Run

MOST_MODELS = 30  # More would make the page slow to load.


@dataclass(frozen=True)
class Chosen:
    """This is one option that a model chose, with the share of people who chose it too."""

    label: str
    times: int
    share: float | None
    is_correct: bool


def section(request: PublicRequest, release: Release, record: Record) -> str:
    """Draw the models' answers to an item. Only options are shown, and never a reply's own text."""
    picks = Pick.objects.filter(
        item_id=record["item_id"], run__release=release, run__is_published=True
    ).values("counts", "asked", "run__model", "run__number", "run__source")
    wording = request.reader.item(record)
    models = [
        {
            "name": pick["run__model"],
            "number": pick["run__number"],
            "is_upload": pick["run__source"] == Run.Source.UPLOAD,
            "asked": pick["asked"],
            "chosen": _chosen(pick["counts"], list(wording.options), record),
            "none": pick["asked"] - sum(pick["counts"]),
        }
        for pick in picks
    ]
    if not models:
        return ""
    models.sort(key=lambda model: (model["is_upload"], model["name"].casefold()))
    context = {
        "release": release,
        "models": models[:MOST_MODELS],
        "others": len(models[MOST_MODELS:]),
        "wording": wording,
        "is_modelled": record.get("ground_truth") == "modelled",
    }
    return render_to_string("scoring/leaderboard/item_answers.html", context, request)


def _chosen(counts: list[int], labels: list[str], record: Record) -> list[Chosen]:
    """Return the options that were chosen at all, the most often first."""
    shares = record["shares"] or [None] * len(labels)
    found = (
        Chosen(label, times, share, number == record["answer"])
        for number, (label, times, share) in enumerate(zip(labels, counts, shares, strict=True), 1)
        if times
    )
    return sorted(found, key=lambda each: -each.times)
