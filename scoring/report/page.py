"""A graded run as one HTML file."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from heapq import nlargest

from llms.replies import Status
from scoring.breakdowns import Part
from scoring.calls import CONDITIONS
from scoring.kinds import KINDS, SCORES, value
from scoring.report.notes import NAMES, notes, voices
from scoring.report.tables import tables_of
from scoring.scorecard import Graded, Scorecard
from weighting.dataset import DatasetItem
from weighting.report.standalone import environment

PARTS = ("topic", "theme", "difficulty")
MOST_MISSED = 20
LONGEST_REPLY = 600
# A public figure for fewer items would tell the community's answers to ones outside the sample.
LEAST_PUBLIC_ITEMS = 5


@dataclass(frozen=True)
class Miss:
    """`picks` counts the prompts under which the model chose each option, or None."""

    item: DatasetItem
    shortfall: float
    picks: Counter[int | None]
    shares: list[float] | None
    replies: list[tuple[str, str]]


def render(
    graded: Graded,
    dataset: str,
    against: Graded | None = None,
    public_ids: Collection[str] | None = None,
) -> str:
    """With `public_ids` the page is fit for anyone: it quotes only those items, and no address."""
    card, is_public = graded.card, public_ids is not None
    least = LEAST_PUBLIC_ITEMS if is_public else 1
    parts = sorted((p for p in card.parts if p.items >= least), key=_first_score)
    settings = dict(graded.record.settings)
    if is_public:
        settings.pop("base_url", None)
    return (
        environment("scoring.report")
        .get_template("scores.html")
        .render(
            graded=graded,
            model=graded.record.model,
            dataset=dataset,
            against=against,
            settings=settings,
            is_public=is_public,
            tables=tables_of(graded, against),
            counts={
                CONDITIONS[name]: {status: each.count(status) for status in Status}
                for name, each in graded.cards.items()
            },
            condition=CONDITIONS[next(iter(graded.cards))].lower(),
            notes=list(notes(graded)),
            voices=list(voices(card)),
            subgroups=[group for group in card.subgroups if group.items >= least],
            main_score=value.MAIN_SCORE,
            parts={by: own for by in PARTS if (own := [p for p in parts if p.by == by])},
            misses={kind: worst for kind in KINDS if (worst := _worst(card, kind, public_ids))},
            names=NAMES,
            score_keys=list(SCORES),
        )
    )


def _first_score(part: Part) -> float:
    return -next(iter(part.scores.values())).value


def _worst(card: Scorecard, kind: str, public_ids: Collection[str] | None) -> list[Miss]:
    quotable = set(card.readings if public_ids is None else public_ids)
    misses = _misses(card, [i for i in card.items if i.kind == kind and i.item_id in quotable])
    return nlargest(MOST_MISSED, misses, key=lambda miss: miss.shortfall)


def _misses(card: Scorecard, items: list[DatasetItem]) -> Iterator[Miss]:
    """By how far the model falls short of the community's own answer to the item."""
    for item in items:
        kind = KINDS[item.kind]
        marks, score = kind.marks(item).get(kind.MAIN_SCORE), card.scores[kind.MAIN_SCORE]
        if not (marks and score):
            continue
        aim = marks.baselines.get("community") or marks.baselines["best_possible"] or 0
        if (shortfall := aim - score.earned[item.item_id]) > 1e-9:
            readings = card.readings[item.item_id]
            yield Miss(
                item,
                shortfall,
                Counter(reading.option for reading in readings),
                card.distributions.shares.get(item.item_id) if card.distributions else None,
                [
                    (
                        (reply or "")[:LONGEST_REPLY],
                        item.options[r.option - 1] if r.option else r.status,
                    )
                    for reply, r in zip(card.replies[item.item_id], readings, strict=True)
                ],
            )
