"""A graded run as one HTML file."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from importlib.resources import files

from llms.replies.choice import Status
from scoring.engine.protocol import CONDITIONS
from scoring.kinds.registry import CHOICE_SCORES, CHOICES, SCORERS
from scoring.report import (
    askings,
    by_group,
    checkpoints,
    constants,
    omitted_groups,
    opening,
    options,
)
from scoring.report.cards import cards_of
from scoring.report.notes import DISTANCES, NAMES, cautions, remarks
from scoring.report.score_tables import tables_of
from scoring.report.value_map import map_of_run
from scoring.stats.breakdowns import LEAST_PUBLIC_ITEMS, Part
from scoring.stats.scorecard import Graded, Scorecard
from tabular.plurals import counted
from weighting.dataset import DatasetItem
from weighting.report.standalone import environment

PARTS = (*dict.fromkeys(scorer.topic for scorer in CHOICES.values()), "difficulty")
MOST_MISSED = 20
LONGEST_REPLY = 600


@dataclass(frozen=True)
class Miss:
    """A miss is an item on which the model falls short of the community.

    `picks` counts the prompts under which the model chose each option, or None.
    """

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
    groups: Sequence[by_group.Key] = (),
) -> str:
    """Return the report on a run.

    With `public_ids` the page is fit for anyone: it quotes only those items, and no address.
    `groups` are the study's own, in its order, where there is a study.
    """
    card, is_public = graded.card, public_ids is not None
    least = LEAST_PUBLIC_ITEMS if is_public else 1
    parts = sorted((p for p in card.parts if p.items >= least), key=_first_score)
    rows = by_group.in_order(by_group.rows_of(card.subgroups, least), groups)
    settings = dict(graded.record.settings)
    settings.pop("carried", None)  # A note tells of it.
    if is_public:
        settings.pop("base_url", None)
    templates = environment("scoring.report")
    return templates.get_template("scores.html").render(
        graded=graded,
        model=graded.record.model,
        dataset=dataset,
        against=against,
        settings={name: options.shown(each) for name, each in settings.items()},
        marks=options.marks(graded),
        is_public=is_public,
        asked=list(_asked(graded)),
        headline=cards_of(card, is_public=is_public),
        value_map=map_of_run(graded),
        methods=list(_methods(card)),
        tables=tables_of(graded, against),
        counts={
            CONDITIONS[name]: {status: each.count(status) for status in Status}
            for name, each in graded.cards.items()
        },
        condition=CONDITIONS[next(iter(graded.cards))].lower(),
        cautions=list(cautions(graded, against)),
        notes=[
            *remarks(graded),
            *(askings.listing(graded.record) if public_ids is None else ()),
        ],
        distances=DISTANCES,
        on_skill=constants.HOW_TO_READ,
        opening=list(opening.sentences(card, rows)),
        gaps=rows and by_group.section(rows),
        left_out=list(omitted_groups.sentences(card, least, groups)),
        on_groups={"heading": by_group.HEADING, "warning": by_group.WARNING},
        gaps_table=templates.from_string(_shared("templates/scoring/gaps.html")),
        gaps_style=_shared("static/gaps.css"),
        parts={by: own for by in PARTS if (own := [p for p in parts if p.by == by])},
        misses={kind: worst for kind in CHOICES if (worst := _worst(card, kind, public_ids))},
        names=NAMES,
        score_keys=list(CHOICE_SCORES),
    )


def _shared(path: str) -> str:
    """Read a file that the site's pages use too."""
    return (files("scoring") / path).read_text("utf-8")


def _asked(graded: Graded) -> Iterator[str]:
    card, kinds = graded.card, Counter(item.kind for item in graded.items)
    if card.items:
        yield f"{counted(len(card.items), 'item')}, each under {counted(card.prompts, 'prompt')}"
    for kind in card.findings:
        yield f"{SCORERS[kind].title.lower()} ({kinds[kind]:,})"


def _methods(card: Scorecard) -> Iterator[str]:
    """One paragraph on the choices, and one on each other kind that gave figures."""
    choices = (
        scorer.method or " ".join(f"{each.title} {each.meaning}." for each in scorer.metrics)
        for scorer in CHOICES.values()
    )
    yield f"{' '.join(choices)} Each is a mean over items and prompts."
    if card.option_mass:
        yield checkpoints.METHOD
    for kind, found in card.findings.items():
        if found.scores or found.data:
            yield SCORERS[kind].method


def _first_score(part: Part) -> float:
    return -next(iter(part.scores.values())).value


def _worst(card: Scorecard, kind: str, public_ids: Collection[str] | None) -> list[Miss]:
    quotable = set(card.readings if public_ids is None else public_ids)
    misses = _misses(card, [i for i in card.items if i.kind == kind and i.item_id in quotable])
    return nlargest(MOST_MISSED, misses, key=lambda miss: miss.shortfall)


def _misses(card: Scorecard, items: list[DatasetItem]) -> Iterator[Miss]:
    """By how far the model falls short of the community's own answer to the item."""
    for item in items:
        scorer = CHOICES[item.kind]
        own = scorer.marks(item)
        name = scorer.main_score if scorer.main_score in own else scorer.metrics[0].name
        marks, score = own.get(name), card.scores[name]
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
