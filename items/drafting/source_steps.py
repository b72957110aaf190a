"""Draft items from sources, one part of a source at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from django.db.models import QuerySet

from items.drafting import context, requests, text_parts
from items.drafting.draft_steps import Writing
from items.drafting.drafts import Draft
from items.drafting.excerpts import Excerpt, excerpts_of
from items.drafting.models import Unit
from items.drafting.orders import Order
from items.drafting.steps import Load, Plan, Recipe, Scope, stretch
from items.kinds import KINDS
from items.new_items import NewItem
from items.sources.models import Source
from items.topics.models import Topic
from items.wording import Wording
from llms.client import Request
from llms.tokens import estimate_prompt_tokens
from studies.models import Study

# Tokens a character for which an item's usual room is enough, and the most times that room.
_LATIN_DENSITY, _MOST_SCALE = 0.6, 3
_LONGER_COUNT = 20  # the tokens by which asking for several items lengthens a prompt
_UNASKED = Unit()
_NO_SOURCE = {"topic": "", "title": "", "text": "", "part": 0, "parts": 1, "written": ()}


@dataclass(frozen=True, kw_only=True)
class Part(Writing):
    kind: str
    prompt_version: str
    draft: type[Draft]
    source: int
    topic: int
    parts: int
    excerpt: Excerpt
    wanted: int

    def key(self) -> dict[str, Any]:
        place = {"part": self.excerpt.part, "piece": self.excerpt.piece}
        about = {"source_id": self.source, "topic_id": self.topic}
        return about | place | {"kind": self.kind, "prompt_version": self.prompt_version}

    def name(self, unit: Unit) -> str:
        part = f", part {unit.part + 1} of {self.parts}" if self.parts > 1 else ""
        piece = f", piece {unit.piece}" if unit.piece else ""
        return f"“{unit.source}”{part}{piece}, on {unit.topic}"

    def asked(self, request: Request) -> int:
        assert request.schema is not None
        return request.schema.model_json_schema()["properties"]["items"]["minItems"]

    def is_moot(self, unit: Unit) -> bool:
        return unit.topic is None or bool(bar_to_drafting(unit.topic, self.kind))

    def load(self, study: Study) -> Load:
        frame, room = _frame(self.kind, self.draft, study)
        count, each = self._batch(self.wanted, room - self.excerpt.most_tokens)
        calls = -(-self.wanted // count)
        sent = calls * (frame + self.excerpt.usual_tokens)
        back = self.wanted * self.draft.usual_tokens
        longest = requests.SPARE_TOKENS + count * each
        return Load(self.wanted, calls, sent, back, longest, self.source)

    def request(self, study: Study, unit: Unit) -> Request:
        """Ask for as many of the items left as fit the context. Further calls ask for the rest."""
        assert unit.source is not None
        assert unit.topic is not None
        facts = {
            "topic": context.shortened(unit.topic.name),
            "title": context.shortened(unit.source.title),
            "text": unit.source.text[self.excerpt.span].strip(),
            "part": self.excerpt.part,
            "parts": self.parts,
        }

        def build(latest: Sequence[str], count: int = 1, each: int = 0) -> Request:
            all_facts = facts | {"written": latest[::-1]}
            return _request(self.kind, self.draft, study, all_facts, count=count, each=each)

        def batch(latest: Sequence[str]) -> Request:
            room = context.room_for_reply(build(latest)) - _LONGER_COUNT
            count, each = self._batch(self.share - unit.drafts, room, stretch(unit))
            return build(latest, count, each)

        least = stretch(unit) * (requests.SPARE_TOKENS + self._tokens_an_item) + _LONGER_COUNT
        return context.with_most_that_fit(unit.texts[::-1], batch, reply_tokens=least)

    @property
    def _tokens_an_item(self) -> int:
        """The room for one item. A script that takes more tokens needs more for its quotation."""
        excerpt = self.excerpt
        density = excerpt.most_tokens / (excerpt.span.stop - excerpt.span.start)
        return round(self.draft.most_tokens * min(max(density / _LATIN_DENSITY, 1), _MOST_SCALE))

    def _batch(self, wanted: int, room: int, times: int = 1) -> tuple[int, int]:
        """Return how many items to ask for in one call, and the tokens to allow for each."""
        each = min(self._tokens_an_item, max(room - requests.SPARE_TOKENS, self.draft.most_tokens))
        return max(1, min(wanted, (room // times - requests.SPARE_TOKENS) // each)), each

    def wording(self, study: Study, draft: Draft) -> Wording:
        return draft.wording()

    def filed(self, new: NewItem, place: int) -> NewItem:
        # Parts take turns, so the first drafts to be reviewed span the whole source.
        return replace(new, rank=place * self.parts + self.excerpt.part)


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
    theirs = set() if order.again else _drafted(study, order.kind) - set(units)
    new_part = partial(Part, kind=order.kind, prompt_version=scope.prompt_version, draft=draft)
    steps, given_up = [], []
    chosen = [
        (source, topic)
        for source, topic in pairs.order_by("topic", "source").values_list("source", "topic")
        if topic not in barred and (source, topic) not in theirs
    ]
    excerpts = excerpts_of(study, {source for source, _ in chosen})
    for source, topic_id in chosen:
        about = {"source": source, "topic": topic_id, "parts": len(excerpts[source])}
        known = units.get((source, topic_id), {})
        for excerpt, share in _shares(excerpts[source], order.per_source, known):
            unit = known.get((excerpt.part, excerpt.piece), _UNASKED)
            if unit.drafts >= share:
                continue
            if unit.is_spent(order.tries):
                given_up.append(unit.pk)
            if not scope.leaves_out(unit):
                step = new_part(share=share, wanted=share - unit.drafts, excerpt=excerpt, **about)
                steps.append((unit.asker_id is not None, step))
    # A part that the server refused goes last, so that it cannot stop every resumption at once.
    return Plan(
        [step for _, step in sorted(steps, key=lambda each: each[0])],
        [f"Left out, as {why}: {_some(names)}." for why, names in skipped.items()],
        given_up=given_up,
    )


def _shares(
    parts: Sequence[Sequence[Excerpt]], items: int, units: dict[tuple[int, int], Unit]
) -> Iterator[tuple[Excerpt, int]]:
    """Share a source's items among its parts, and a part's among its pieces."""
    for part, pieces in enumerate(parts):
        share = text_parts.share(items, parts=len(parts), part=part)
        if len(pieces) > 1:
            # An earlier release sent every part whole, and the drafts that it got still count.
            share -= units.get((part, 0), _UNASKED).drafts
        if share > 0:
            for place, piece in enumerate(pieces):
                yield piece, text_parts.share(share, parts=len(pieces), part=place)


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
    kind: str, draft: type[Draft], study: Study, facts: dict[str, Any], *, count: int, each: int
) -> Request:
    return requests.ask(
        ("system", "source"),
        study,
        facts | {"kind": kind, "count": count},
        schema=requests.list_of(draft, count),
        most_tokens=count * each,
    )


@lru_cache
def _frame(kind: str, draft: type[Draft], study: Study) -> tuple[int, int]:
    """The usual tokens of a prompt without its source, and the room that it leaves."""
    request = _request(kind, draft, study, _NO_SOURCE, count=10, each=0)
    return estimate_prompt_tokens(request), context.room_for_reply(request)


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


def _units(scope: Scope) -> dict[tuple[int | None, ...], dict[tuple[int, int], Unit]]:
    """The units of each source and topic, by part and piece."""
    found: dict[tuple[int | None, ...], dict[tuple[int, int], Unit]] = {}
    for unit in scope.units.filter(topic__study=scope.study).defer("texts"):
        found.setdefault((unit.source_id, unit.topic_id), {})[unit.part, unit.piece] = unit
    return found


def _drafted(study: Study, kind: str) -> set[tuple[int | None, ...]]:
    drafts = study.items.filter(kind=kind).exclude(model="")
    return set(drafts.values_list("source", "topic").distinct())


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
