"""Draft a story from five values and the community's attitudes, and then check it."""

import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, islice
from typing import Any

from pydantic import BaseModel, create_model

from items.drafting import context, requests, story_checks
from items.drafting.draft_steps import Writing
from items.drafting.drafts import SHORTEST_TEXT, Unusable, flattened, steered
from items.drafting.models import Fault, Unit
from items.drafting.orders import Order
from items.drafting.steps import Load, Plan, Recipe, Scope, Step
from items.kinds.story import KIND, VALUES, Value
from items.models import Item
from items.new_items import NewItem
from items.stories.models import Criterion
from items.stories.values import Cast, Casting
from items.wording import MAX_TEXT_LENGTH, Wording
from llms.client import Request
from llms.tokens import estimate_prompt_tokens
from studies.models import Study
from tabular.label_match import fold
from tabular.plurals import counted

LONGEST_NAME, LONGEST_TURN = 20, 400
USUAL_TOKENS, MOST_TOKENS = 45, 150  # for one turn
_TEMPLATES = ("story", "cast")


class Turn(BaseModel):
    speaker: int = steered(enum=list(range(1, VALUES + 1)))
    says: str = steered(minLength=SHORTEST_TEXT, maxLength=LONGEST_TURN)


# Speakers go by number, so that a name cannot be spelt in two ways or part from its value.
class Conversation(BaseModel):
    names: list[str] = steered(
        minItems=VALUES, maxItems=VALUES, items={"type": "string", "maxLength": LONGEST_NAME}
    )
    turns: list[Turn]


@dataclass(frozen=True, kw_only=True)
class Story(Writing):
    study: int
    number: int
    cast: Cast
    turns: int

    def key(self) -> dict[str, Any]:
        place = {"study_id": self.study, "subject": KIND.label, "part": self.number}
        return place | {"kind": KIND.name, "prompt_version": RECIPE.version}

    def name(self, unit: Unit) -> str:
        return f"Story {self.number}"

    def is_moot(self, unit: Unit) -> bool:
        return False

    def load(self, study: Study) -> Load:
        request, told = self._request(study), self.turns * USUAL_TOKENS
        unwritten = Wording("", (), details=self._details(_names([])))
        check = estimate_prompt_tokens(
            story_checks.request_for(study, unwritten, Criterion.PRESENT)
        )
        sent = estimate_prompt_tokens(request) + story_checks.CALLS * (check + told)
        back = told + story_checks.CALLS * story_checks.USUAL_TOKENS
        return Load(1, 1 + story_checks.CALLS, sent, back, request.max_tokens)

    def request(self, study: Study, unit: Unit) -> Request:
        return self._request(study)

    def wording(self, study: Study, draft: Conversation) -> Wording:
        """Return the story's wording.

        One that is too short, or has too few speakers, is kept: review shows it flagged.
        """
        turns = [turn for turn in draft.turns if any(map(str.isalnum, turn.says))]
        if not turns or not all(1 <= turn.speaker <= VALUES for turn in turns):
            raise Unusable(Fault.MALFORMED)
        names = _names(draft.names)
        text = "\n".join(f"{names[turn.speaker - 1]}: {flattened(turn.says)}" for turn in turns)
        if len(text) > MAX_TEXT_LENGTH:
            raise Unusable(Fault.TOO_LONG)
        return Wording(text, (), details=self._details(names))

    def filed(self, new: NewItem, place: int) -> NewItem:
        return replace(new, provenance=f"{new.provenance}, {self.cast.origin}")

    def after(self, item: Item) -> list[Step]:
        return [*story_checks.checks_of(item.revision)]

    def _details(self, names: list[str]) -> dict[str, str]:
        values = (Value(name, *held) for name, held in zip(names, self.cast.values, strict=True))
        return {"values": "\n".join(map(str, values)), "other_values": "\n".join(self.cast.others)}

    def _request(self, study: Study) -> Request:
        request = requests.ask(
            _TEMPLATES,
            study,
            {"values": self.cast.values, "turns": self.turns},
            schema=requests.list_of(_of_length(self.turns), 1),
            most_tokens=self.turns * MOST_TOKENS,
        )
        room = max(context.room_for_reply(request), self.turns * USUAL_TOKENS)
        return replace(request, max_tokens=min(request.max_tokens, room))


def _names(given: list[str]) -> list[str]:
    """Five that differ, and hold nothing that parts a speaker from their line or their value."""
    names: list[str] = []
    for number, said in enumerate([*given, *[""] * VALUES][:VALUES], start=1):
        name = flattened(re.sub("[:：|]", " ", said)[:LONGEST_NAME]) or f"Speaker {number}"
        while fold(name) in map(fold, names):
            name += f" {number}"
        names.append(name)
    return names


@cache
def _of_length(turns: int) -> type[BaseModel]:
    length = steered(minItems=turns, maxItems=turns)
    return create_model("Conversation", __base__=Conversation, turns=(list[Turn], length))


def _plan(scope: Scope) -> Plan:
    """Checks come first, so that a budget which runs out leaves few stories without them."""
    (checks, given_up), notes = story_checks.waiting(scope), []
    if checks:
        stories = len({check.revision for check in checks})
        notes.append(f"Stories in review whose checks it will run first: {stories:,}.")
    if not scope.count:
        return Plan([*checks], notes, given_up=given_up)
    study, casting = scope.study, Casting(scope.study)
    if casting.obstacle:
        only = ["To check the stories in review without writing any, ask for 0."]
        return Plan([], only if checks else [], casting.obstacle)
    told = Unit.objects.filter(study=study, kind=KIND.name, drafts__gt=0)
    taken = set(told.values_list("part", flat=True))
    untold = scope.units.filter(study=study).exclude(part__in=told.values("part"))
    spent = [unit for unit in untold if unit.is_spent(scope.order.tries)]
    taken |= {unit.part for unit in spent if scope.leaves_out(unit)}
    free = islice((number for number in count(1) if number not in taken), scope.count)
    new = [
        Story(study=study.pk, number=number, cast=casting.cast(number), turns=scope.order.turns)
        for number in free
    ]
    return Plan([*checks, *new], notes, given_up=[*given_up, *(unit.pk for unit in spent)])


def _describe(study: Study, order: Order) -> str:
    if order.count:
        return f"{counted(order.count, 'story', 'stories')}, with the checks"
    named = study.items.filter(revisions__in=order.revisions).order_by("code")
    return f"The checks of {', '.join(map(str, named)) or 'the stories in review'}"


RECIPE = Recipe(
    kind=KIND.name,
    plan=_plan,
    describe=_describe,
    settings=("count", "turns"),
    steps="stories and checks",
    guide="items/drafting/kinds/story.html",
    quotes_bank=True,
    templates=_TEMPLATES,
    shape=(Conversation.model_json_schema(),),
)
