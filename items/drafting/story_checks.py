"""Run the three checks of a story. Each run of each is a step, so it is budgeted like any other."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel

from items.drafting import requests
from items.drafting.drafts import flattened, steered
from items.drafting.models import Fault, Run, Unit
from items.drafting.steps import Kept, Load, Scope, Step
from items.drafting.usable_wordings import KnownTexts, fault_of
from items.kinds import story
from items.models import Item, Revision
from items.stories.flags import RUNS, standing_of
from items.stories.models import Criterion, Verdict
from items.wording import Wording
from llms.client import Reply, Request
from llms.tokens import estimate_prompt_tokens
from studies.models import Study

KIND = "story_check"
CALLS = RUNS * len(Criterion)
LONGEST_REASON = 200
USUAL_TOKENS, MOST_TOKENS = 50, 150

# Each check is a plain question, since models lose their way in a negated one.
_PASSING = {Criterion.PRESENT: "yes", Criterion.CONSISTENT: "yes", Criterion.IMPLICIT: "no"}
# The runs of a check differ only in their seeds. Further tries count on from there.
_SEEDS_APART = 1_000


class Judgement(BaseModel):
    reason: str = steered(maxLength=LONGEST_REASON)
    answer: str = steered(enum=["yes", "no"])


@dataclass(frozen=True, kw_only=True)
class Check(Step):
    revision: Revision
    criterion: Criterion
    number: int

    def key(self) -> dict[str, Any]:
        return {
            "study_id": self.revision.item.study_id,
            "kind": KIND,
            "subject": _subject(self.revision, self.criterion),
            "part": self.number,
            "prompt_version": version(),
        }

    def name(self, unit: Unit) -> str:
        return f"A check of {self.revision.item}"

    def is_moot(self, unit: Unit) -> bool:
        present = Item.objects.filter(pk=self.revision.item_id, current_revision=self.revision)
        return not present.exclude(status=Item.Status.REJECTED).exists()

    def load(self, study: Study) -> Load:
        request = request_for(study, self.revision.wording, self.criterion)
        return Load(0, 1, estimate_prompt_tokens(request), USUAL_TOKENS, request.max_tokens)

    def request(self, study: Study, unit: Unit) -> Request:
        return request_for(study, self.revision.wording, self.criterion, self.number)

    def keep(self, reply: Reply, unit: Unit, run: Run, known: KnownTexts) -> Kept:
        run.items.add(self.revision.item_id)
        said = reply.parsed
        answer = said.answer.strip(" .").lower() if isinstance(said, Judgement) else ""
        if not isinstance(said, Judgement) or answer not in ("yes", "no"):
            return Kept(faults=Counter([fault_of(reply)]))
        Verdict.objects.get_or_create(
            revision=self.revision,
            criterion=self.criterion,
            model=unit.model,
            number=self.number,
            defaults={
                "prompt_version": unit.prompt_version,
                "passes": answer == _PASSING[self.criterion],
                # A server may ignore the limit, and a long reason is no cause to lose a verdict.
                "reason": flattened(said.reason)[: 5 * LONGEST_REASON],
            },
        )
        return Kept(count=1)

    def give_up(self, unit: Unit, run: Run) -> None:
        run.faults = Counter(run.faults) + Counter([Fault.NO_VERDICT])


def checks_of(revision: Revision) -> list[Check]:
    return [
        Check(revision=revision, criterion=criterion, number=number)
        for criterion in Criterion
        for number in range(1, RUNS + 1)
    ]


def waiting(scope: Scope) -> tuple[list[Check], list[int]]:
    """Return the runs left for the stories named, or else for all unchecked ones in review.

    With them come the units of those that were given up.
    """
    named = scope.order.revisions
    stories = scope.study.items.filter(kind=story.KIND.name).order_by("pk")
    if named:
        stories = stories.filter(current_revision__in=named)
    else:
        stories = stories.filter(status__in=[*Item.IN_REVIEW, Item.Status.DISPUTED])
    units = Unit.objects.filter(
        study=scope.study, kind=KIND, model=scope.model, prompt_version=version()
    )
    spent = {
        (unit.subject, unit.part): unit
        for unit in units.filter(drafts=0)
        if unit.is_spent(scope.order.tries)
    }
    checks, given_up = [], []
    for item in stories.prefetch_related("current_revision__verdicts"):
        revision, standing = item.revision, standing_of(item)
        if not named and standing and standing.finished_by:
            continue
        revision.item = item
        made = {(each.model, each.criterion, each.number) for each in revision.verdicts.all()}
        for check in checks_of(revision):
            if (scope.model, check.criterion, check.number) in made:
                continue
            if unit := spent.get((_subject(revision, check.criterion), check.number)):
                given_up.append(unit.pk)
            if not (unit and scope.leaves_out(unit)):
                checks.append(check)
    return checks, given_up


def request_for(study: Study, wording: Wording, criterion: str, number: int = 0) -> Request:
    facts = {"text": wording.text, "values": story.values_of(wording), "criterion": criterion}
    return requests.ask(
        ("check", "checked"),
        study,
        facts,
        schema=Judgement,
        most_tokens=MOST_TOKENS,
        seed=number * _SEEDS_APART,
    )


@cache
def version() -> str:
    templates = ("check", "checked", *(f"checks/{criterion}" for criterion in Criterion))
    return requests.digest(KIND, templates, (Judgement.model_json_schema(),))


def _subject(revision: Revision, criterion: str) -> str:
    return f"Revision {revision.pk}: {criterion}"
