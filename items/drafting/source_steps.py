"""Draft items from sources, one part of a source at a time."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Length

from items.drafting import requests, text_parts
from items.drafting.draft_steps import Writing
from items.drafting.drafts import Draft
from items.drafting.models import Unit
from items.drafting.orders import Order
from items.drafting.steps import Load, Plan, Recipe, Scope
from items.kinds import KINDS
from items.new_items import NewItem
from items.sources.models import Source
from items.topics.models import Topic
from items.wording import Wording
from llms.client import Request
from llms.tokens import estimate_prompt_tokens
from studies.models import Study

_CHARACTERS_A_TOKEN = 4
_NO_SOURCE = {"topic": "", "title": "", "text": "", "part": 0, "parts": 1, "written": ()}


@dataclass(frozen=True, kw_only=True)
class Part(Writing):
    kind: str
    prompt_version: str
    draft: type[Draft]
    source: int
    topic: int
    part: int
    parts: int
    wanted: int
    length: int

    def key(self) -> dict[str, Any]:
        place = {"source_id": self.source, "topic_id": self.topic, "part": self.part}
        return place | {"kind": self.kind, "prompt_version": self.prompt_version}

    def is_moot(self, unit: Unit) -> bool:
        return unit.topic is None or bool(bar_to_drafting(unit.topic, self.kind))

    def load(self, study: Study) -> Load:
        frame, longest = _frame(self.kind, self.draft, self.wanted, study)
        sent = frame + self.length // _CHARACTERS_A_TOKEN
        back = self.wanted * self.draft.usual_tokens
        return Load(self.wanted, 1, sent, back, longest, self.source)

    def request(self, study: Study, unit: Unit) -> Request:
        assert unit.source is not None
        assert unit.topic is not None
        facts = {
            "topic": unit.topic.name,
            "title": unit.source.title,
            "text": text_parts.split(unit.source.text, self.parts)[self.part].strip(),
            "part": self.part,
            "parts": self.parts,
            "written": unit.texts,
        }
        return _request(self.kind, self.draft, self.share - unit.drafts, study, facts)

    def wording(self, study: Study, draft: Draft) -> Wording:
        return draft.wording()

    def filed(self, new: NewItem, place: int) -> NewItem:
        # Parts take turns, so the first drafts to be reviewed span the whole source.
        return replace(new, rank=place * self.parts + self.part)


def recipe(kind: str, draft: type[Draft]) -> Recipe:
    return Recipe(
        kind=kind,
        plan=partial(_plan, draft),
        describe=_describe,
        settings=("topics", "category", "sources", "again", "per_source"),
        steps="parts of sources",
        guide="items/drafting/kinds/sources.html",
        templates=("system", "source", kind),
        shape=(draft.model_json_schema(), text_parts.PART_LENGTH),
    )


def bar_to_drafting(topic: Topic, kind: str) -> str:
    if topic.fill == Topic.Fill.MET:
        return "the quota is met"
    if KINDS[kind].needs_expert and topic.is_theme and not topic.vetted_by_id:
        return "no subject expert has vetted the theme"
    return ""


def _plan(draft: type[Draft], scope: Scope) -> Plan:
    study, order = scope.study, scope.order
    pairs = _pairs(study, order)
    skipped: dict[str, list[str]] = {}
    barred = set()
    for topic in study.topics.filter(pk__in=pairs.values("topic")).order_by("name"):
        if why := bar_to_drafting(topic, order.kind):
            skipped.setdefault(why, []).append(topic.name)
            barred.add(topic.pk)
    units = _units(scope)
    theirs = set() if order.again else _drafted(study, order.kind) - {key[:2] for key in units}
    new_part = partial(Part, kind=order.kind, prompt_version=scope.prompt_version, draft=draft)
    steps = []
    lengths = pairs.order_by("topic", "source").values_list(
        "source", "topic", Length("source__text")
    )
    for source, topic_id, length in lengths:
        if topic_id in barred or (source, topic_id) in theirs:
            continue
        parts = text_parts.count_parts(length)
        for part in range(parts):
            drafts, failures, is_unanswered = units.get((source, topic_id, part), (0, 0, False))
            share = text_parts.share(order.per_source, parts=parts, part=part)
            if wanted := order.wanted(share, drafts=drafts, failures=failures):
                place = {"source": source, "topic": topic_id, "part": part, "parts": parts}
                step = new_part(share=share, wanted=wanted, length=length // parts, **place)
                steps.append((is_unanswered, step))
    # A part that the server refused goes last, so that it cannot stop every resumption at once.
    return Plan(
        [step for _, step in sorted(steps, key=lambda each: each[0])],
        [f"Left out, as {why}: {_some(names)}." for why, names in skipped.items()],
    )


def _describe(study: Study, order: Order) -> str:
    names = study.topics.filter(pk__in=order.topics).order_by("name").values_list("name", flat=True)
    words = [f"{KINDS[order.kind].label} items"]
    if names:
        words.append(f"on {_some(list(names))}")
    if order.category:
        words.append(f"in the category {order.category}")
    if len(order.sources) == 1:
        words.append(f"from “{study.sources.get(pk=order.sources[0])}”")
    elif order.sources:
        words.append(f"from {len(order.sources):,} sources")
    if len(words) == 1:
        words.append("from all sources" if order.again else "from everything not drafted yet")
    return " ".join(words)


def _request(
    kind: str, draft: type[Draft], count: int, study: Study, facts: dict[str, Any]
) -> Request:
    return requests.ask(
        ("system", "source"),
        study,
        facts | {"kind": kind, "count": count},
        schema=requests.list_of(draft, count),
        most_tokens=count * draft.most_tokens,
    )


@lru_cache
def _frame(kind: str, draft: type[Draft], count: int, study: Study) -> tuple[int, int]:
    """The tokens of a prompt without its source, and of the longest reply."""
    request = _request(kind, draft, count, study, _NO_SOURCE)
    return estimate_prompt_tokens(request), request.max_tokens


def _pairs(study: Study, order: Order) -> QuerySet:
    pairs = Source.topics.through.objects.filter(topic__study=study)
    if order.sources:
        pairs = pairs.filter(source__in=order.sources)
    if order.category:
        pairs = pairs.filter(topic__category=order.category)
    if order.topics:
        pairs = pairs.filter(topic__in=order.topics)
    if order.topics or order.sources:
        return pairs
    # Unless they are named, themes get only knowledge items, and keywords only the other kinds.
    narrow = pairs.filter if KINDS[order.kind].needs_expert else pairs.exclude
    return narrow(topic__pool=Topic.Pool.KNOWLEDGE)


def _units(scope: Scope) -> dict[tuple[int | None, ...], tuple[int, int, bool]]:
    units = scope.units.filter(topic__study=scope.study)
    rows = units.values_list("source", "topic", "part", "drafts", "failures", "asker")
    return {row[:3]: (row[3], row[4], row[5] is not None) for row in rows}


def _drafted(study: Study, kind: str) -> set[tuple[int | None, ...]]:
    drafts = study.items.filter(kind=kind).exclude(model="")
    return set(drafts.values_list("source", "topic").distinct())


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
