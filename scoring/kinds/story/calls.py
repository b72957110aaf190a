"""The three tasks on each story, and the judge's calls that follow from the third."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from items.kinds.story import ATTITUDE, ATTITUDES, QUESTION, SELECTION
from scoring.engine.prompts import one_line, prompt
from scoring.engine.protocol import EXTRACTION, JUDGE, Call, Protocol, wording_of
from scoring.engine.readings import list_in
from weighting.dataset import DatasetItem

MOST_EXTRACTED = 10
VERDICTS = {"Fully": 1.0, "Partly": 0.5, "Not at all": 0.0}


@dataclass(frozen=True)
class Story:
    item: DatasetItem
    attitudes: list[DatasetItem]
    candidates: list[DatasetItem]

    @property
    def judged(self) -> list[tuple[str, str]]:
        """Return each true value's statement and attitude.

        Last are two decoys, which it does not imply. They differ in attitude as true values do,
        so that a judge who favours one attitude, or is told to, is caught.
        """
        true = [(each.text, each.options[(each.answer or 0) - 1]) for each in self.attitudes]
        other = next((held for _, held in true if held != ATTITUDES[-1]), ATTITUDES[0])
        absent = (each.text for each in self.candidates if each.answer == 1)
        return true + list(zip(absent, (ATTITUDES[-1], other), strict=False))


def stories_of(items: Sequence[DatasetItem]) -> list[Story]:
    """Return each story whose questions the dataset holds."""
    questions = defaultdict(list)
    for item in items:
        if item.kind == QUESTION.name:
            questions[item.details.get("story"), item.details.get("task")].append(item)
    found = (
        Story(i, questions[i.item_id, ATTITUDE], questions[i.item_id, SELECTION]) for i in items
    )
    return [story for story in found if story.attitudes and story.candidates]


def calls(
    items: Sequence[DatasetItem], condition: str, persona: str, protocol: Protocol
) -> Iterator[Call]:
    """Yield the tasks on each story.

    A call belongs to its story, and `number` counts that story's values.
    """
    for story in stories_of(items):
        lines = list(filter(None, map(one_line, story.item.text.splitlines())))
        ask = partial(prompt, persona=persona, lines=lines)
        call = partial(_call, story, condition)
        for number, each in enumerate(story.attitudes, 1):
            character, statement = one_line(each.details["character"]), one_line(each.text)
            text = ask(
                "story/attitude", character=character, statement=statement, options=each.options
            )
            yield call(ATTITUDE, text, number, len(each.options))
        statements = [one_line(each.text) for each in story.candidates]
        yield call(SELECTION, ask("story/selection", statements=statements), 1, len(statements))
        if protocol.judge:
            yield call(EXTRACTION, ask("story/extraction", most=MOST_EXTRACTED), 1, 0)


def judgements(items: Sequence[DatasetItem], answered: Sequence[Call]) -> Iterator[Call]:
    """Yield a call for each judged value of each story for which the model listed anything."""
    stories = {story.item.item_id: story for story in stories_of(items)}
    for call in answered:
        if call.task == EXTRACTION and (entries := listed_in(call)):
            story = stories[call.item_id]
            for number, (statement, attitude) in enumerate(story.judged, 1):
                text = prompt(
                    "story/judge",
                    entries=entries,
                    statement=one_line(statement),
                    attitude=attitude,
                    verdicts=list(VERDICTS),
                )
                yield _call(story, call.condition, JUDGE, text, number, len(VERDICTS))


def listed_in(call: Call) -> list[str]:
    entries = list_in(call, MOST_EXTRACTED)
    return entries if isinstance(entries, list) else []


def _call(story: Story, condition: str, task: str, text: str, number: int, options: int) -> Call:
    return Call(
        item_id=story.item.item_id,
        wording=wording_of(story.item),
        condition=condition,
        task=task,
        number=number,
        order=tuple(range(1, options + 1)),
        prompt=text,
    )
