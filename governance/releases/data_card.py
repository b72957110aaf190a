"""Gather what the data card says of the items, their review and the fieldwork.

It holds no item's wording.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any

import numpy as np

from governance.releases.records import Record
from items.kinds import KINDS
from items.models import Item
from items.oversight.results import results_of
from items.oversight.samples import note_reading
from items.review.models import Review
from studies.models import Study
from surveys import keys
from surveys.assignment.dif_audit import ENOUGH_ANSWERS
from surveys.sampling.error_bound import error_bound
from weighting.imports import field_dates
from weighting.imports.models import Import
from weighting.runs.membership import Membership
from weighting.runs.models import Run

# A source of answers. `key` names its import, and is None for the study's own survey. `first` and
# `last` are ISO dates of any precision, and empty where nobody knows them.
Source = dict[str, Any]

MOST_LISTED = 30


def contents(records: Sequence[Record], sampled: int) -> dict[str, Any]:
    """Count a release's items by kind and topic, and sum up their precision."""
    sizes = [record["effective_n"] for record in records if record["shares"]]
    without_shares = sum(bool(record["options"]) for record in records) - len(sizes)
    # A story's questions are lines of the dataset, but no items of their own.
    records = [record for record in records if record["kind"] in KINDS]
    topics = Counter(record["topic"] or "No topic" for record in records)
    return {
        "items": len(records),
        "sampled": sampled,
        "kinds": Counter(record["kind"] for record in records).most_common(),
        "topic_count": len(topics),
        "topics": topics.most_common(MOST_LISTED),
        "subgroups": list(dict.fromkeys(c["variable"] for r in records for c in r["subgroups"])),
        "without_shares": without_shares,
        "with_subgroups": sum(bool(record["subgroups"]) for record in records),
        "median_size": round(median(sizes)),
        "median_bound": round(100 * error_bound(median(sizes))),
        "widest_bound": round(100 * error_bound(min(sizes))),
    }


def dif_audit(records: Sequence[Record]) -> dict[str, int]:
    """Count the items with a key, and those with too few answers to be tested for DIF.

    It goes by the released bands, so the count does not move when one person's answers do.
    """
    sizes = [r["n"] for r in records if r["kind"] in KINDS and KINDS[r["kind"]].has_key]
    unaudited = sum(size < ENOUGH_ANSWERS for size in sizes)
    return {"items": len(sizes), "unaudited": unaudited, "needed": ENOUGH_ANSWERS}


def provenance(study: Study, records: Sequence[Record]) -> dict[str, Any]:
    """Count the released items by who or what wrote them."""
    released = {record["item_id"] for record in records}
    fields = ("code", "model", "source_id", "has_expert", "approved_revision__number")
    rows = [row for row in study.items.values_list(*fields) if row[0] in released]
    _, models, sources, experts, revisions = zip(*rows, strict=True)
    stated = Counter(
        record["provenance"]
        for record in records
        if record["provenance"] and record["kind"] in KINDS
    )
    return {
        "stated": stated.most_common(MOST_LISTED),
        "models": Counter(filter(None, models)).most_common(),
        "not_drafted": models.count(""),
        "sources": len(set(sources) - {None}),
        "by_expert": sum(experts),
        "reworded": sum((number or 1) > 1 for number in revisions),
    }


def review(study: Study) -> dict[str, Any]:
    """Count the editors and rejected items, and give the editors' agreement."""
    reviews = Review.objects.filter(revision__item__study=study)
    return {
        "editors": reviews.values("editor").distinct().count(),
        "rejected": study.items.filter(status=Item.Status.REJECTED).count(),
        "agreement": _agreement(study),
    }


def ethics(study: Study) -> list[str]:
    """Name each of the study's ethics approvals, with its date."""
    return [
        f"{each}, {each.approved_on:%d %B %Y}" for each in study.ethics_approvals.order_by("pk")
    ]


def sources_of(run: Run, people: Membership) -> tuple[list[Source], np.ndarray]:
    """Return the sources of a run's answers, and mark which of its people were imported."""
    stored = run.study.respondents.values_list(
        "pk", "simulated", "link__answer_import", "joined_on"
    )
    found = {keys.exported_id(pk, simulated=own): rest for pk, own, *rest in stored}
    weighed = [found[each] for each in people.ids if each in found]
    months = [f"{joined:%Y-%m}" for made, joined in weighed if made is None]
    own = [{"key": None, "source": "", "first": min(months), "last": max(months)}] if months else []
    used = {made for made, _ in weighed}
    imports = [
        _of_import(made)
        for made in run.study.answer_imports.defer("reading").order_by("pk")
        if made.pk in used or (not people.is_whole and _may_have_left(made, run))
    ]
    imported = [each in found and found[each][0] is not None for each in people.ids]
    return own + imports, np.array(imported)


def as_corrected(study: Study, sources: Sequence[Source]) -> list[Source]:
    """Give each import the source and the dates that are now on record, if it still is."""
    current = {each["key"]: each for each in map(_of_import, study.answer_imports.defer("reading"))}
    return [current.get(each["key"], each) for each in sources]


def for_card(sources: Sequence[Source]) -> list[dict[str, str]]:
    """Return sources as the card shows them, with their period in words and no key."""
    return [
        {name: each[name] for name in ("source", "first", "last")}
        | {"period": field_dates.period(each["first"], each["last"])}
        for each in sources
    ]


def _may_have_left(made: Import, run: Run) -> bool:
    return made.state == Import.State.REMOVED and made.made_on <= run.created_at.date()


def _of_import(made: Import) -> Source:
    return {
        "key": f"{made.pk}-{made.digest[:16]}",
        "source": made.source,
        "first": made.fielded_from,
        "last": made.fielded_to,
    }


def _agreement(study: Study) -> dict[str, Any] | None:
    """Return the editors' kappa from the latest blind sample that was closed or rated in full."""
    for sample in study.samples.order_by("-number"):
        results = results_of(sample)
        is_over = results and (sample.is_closed or results.items == sample.picks.count())
        if results and is_over and results.agreement.kappa is not None:
            note_reading(sample)
            return {
                "kappa": round(results.agreement.kappa, 2),
                "interval": [round(end, 2) for end in results.agreement.interval or ()],
                "items": results.items,
                "editors": len(results.habits),
            }
    return None
