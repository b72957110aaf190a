"""Score a model on the stories by CQ-Bench's measures, beside the community's own answers.

Each measure takes sums over stories in its last axes, so that resamples go at once.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from items.kinds.story import ATTITUDE, ATTITUDES, SELECTION
from llms.replies.choice import Status
from scoring.engine.protocol import EXTRACTION, JUDGE, Call
from scoring.engine.readings import choice_in, list_in, selection_in
from scoring.kinds.story import RECALL, limits
from scoring.kinds.story.calls import MOST_EXTRACTED, VERDICTS, Story, listed_in, stories_of
from scoring.kinds.story.constants import with_skill
from scoring.kinds.story.judge_checks import Verdicts
from scoring.stats.findings import Findings, Settings
from scoring.stats.intervals import Estimate, resampled_sums
from scoring.stats.scores import Baseline, Score
from weighting.dataset import DatasetItem

_TASKS = {
    "attitude_accuracy": ATTITUDE,
    "attitude_f1": ATTITUDE,
    "selection_f1": SELECTION,
    RECALL: EXTRACTION,
}

Replies = Mapping[tuple[str, str, int], Call]
# One story's sums for a metric, which add up over stories.
Sums = np.ndarray


def accuracy(confusion: np.ndarray) -> np.ndarray:
    """Return the share of attitudes that were named rightly.

    `confusion[true, said]` counts attitudes. A last column holds replies that named none.
    """
    right = np.trace(confusion, axis1=-2, axis2=-1)
    return right / confusion.sum(axis=(-2, -1))


def macro_f1(confusion: np.ndarray) -> np.ndarray:
    """Return the mean F1 of the attitudes that were true or were said, as scikit-learn has it."""
    right = np.diagonal(confusion, axis1=-2, axis2=-1)
    both = confusion.sum(axis=-1) + confusion.sum(axis=-2)[..., : right.shape[-1]]
    return (2 * right / np.where(both > 0, both, 1)).sum(axis=-1) / (both > 0).sum(axis=-1)


def selection_f1(sums: np.ndarray) -> np.ndarray:
    """Return the F1 of mean precision and mean recall, from the sums of precision, recall and 1."""
    precision, recall, stories = np.moveaxis(sums, -1, 0)
    return (
        2 * precision * recall / np.where(precision + recall > 0, precision + recall, 1) / stories
    )


def recall(sums: np.ndarray) -> np.ndarray:
    """Return recall from two sums: the judge's marks (1, 0.5 or 0), and the values marked."""
    return sums[..., 0] / np.maximum(sums[..., 1], 1)


def findings(
    items: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings
) -> Findings | None:
    if not (stories := stories_of(items)):
        return None
    replies = {(call.item_id, call.task, call.number): call for call in calls}
    statuses: dict[str, list[Status]] = {ATTITUDE: [], SELECTION: [], EXTRACTION: []}
    ids = [story.item.item_id for story in stories]

    def score(
        metric: Callable[[Sums], np.ndarray], sums: list[Sums], **baselines: list[Sums | None]
    ) -> Score:
        draws = metric(resampled_sums(np.array(sums), ids, settings.seed))
        value = float(metric(np.sum(sums, axis=0)))
        rivals = {name: [s for s in own if s is not None] for name, own in baselines.items()}
        return Score(
            estimate=Estimate.of(value, draws),
            resampled="stories",
            threshold=None,
            baselines={"best_possible": Baseline(1, len(ids))}
            | {
                n: Baseline(float(metric(np.sum(s, axis=0))), len(s))
                for n, s in rivals.items()
                if s
            },
            by_prompt=[value],
            earned={i: float(metric(own)) for i, own in zip(ids, sums, strict=True)},
            draws=draws,
        )

    attitudes = [_attitudes(story, replies, statuses[ATTITUDE]) for story in stories]
    rivals = {
        "community": [_expected_attitudes(s, [q.shares for q in s.attitudes]) for s in stories],
        "chance": [_expected_attitudes(s, [(1 / 3,) * 3] * len(s.attitudes)) for s in stories],
    }
    scores = {
        "attitude_accuracy": score(accuracy, attitudes, **rivals),
        "attitude_f1": score(macro_f1, attitudes, **rivals),
        "selection_f1": score(
            selection_f1,
            [_selection(story, replies, statuses[SELECTION]) for story in stories],
            community=[
                _picked(s, [q.shares and q.shares[1] for q in s.candidates]) for s in stories
            ],
            chance=[
                _picked(s, [len(s.attitudes) / len(s.candidates)] * len(s.candidates))
                for s in stories
            ],
        ),
    }
    scores = with_skill(scores, stories, settings.seed)
    data: dict[str, Any] = {"stories": len(stories)}
    notes = []
    if any(call.task == EXTRACTION for call in calls):
        marks = [_extraction(story, replies, statuses[EXTRACTION]) for story in stories]
        data["unjudged"] = sum(len(story.attitudes) for story in stories) - int(np.sum(marks, 0)[1])
        verdicts = _verdicts(stories, calls)
        data |= {"decoys": len(verdicts.decoy_marks), "decoy_credit": verdicts.decoy_credit}
        if np.sum(marks, 0)[1]:
            scores[RECALL] = replace(score(recall, marks), unranked=" ".join(verdicts.doubts()))
        if data["unjudged"]:
            notes.append(
                f"Recall leaves out {data['unjudged']:,} unreadable verdicts of the judge."
            )
    else:
        notes.append("Value extraction needs a judge, so it was not asked.")
    if len(stories) < limits.ENOUGH_STORIES:
        notes.append(limits.too_few(len(stories)))
    asked = {call.item_id for call in calls}
    return Findings(
        scores,
        [status for own in statuses.values() for status in own],
        data,
        missing=[i for i in ids if i not in asked],
        notes=notes,
        by_score={name: statuses[_TASKS[name]] for name in scores},
    )


def mark_of(verdict: Call | None) -> float | None:
    """Return what a judge's reply is worth, or None where it names no verdict."""
    option = choice_in(verdict, tuple(VERDICTS)).option
    return None if option is None else list(VERDICTS.values())[option - 1]


def _attitudes(story: Story, replies: Replies, statuses: list[Status]) -> Sums:
    confusion = np.zeros((len(ATTITUDES), len(ATTITUDES) + 1))
    for number, question in enumerate(story.attitudes, 1):
        read = choice_in(replies.get((story.item.item_id, ATTITUDE, number)), question.options)
        statuses.append(read.status)
        confusion[(question.answer or 0) - 1, (read.option or 0) - 1] += 1
    return confusion


def _expected_attitudes(story: Story, shares: Sequence[Sequence[float] | None]) -> Sums | None:
    confusion = np.zeros((len(ATTITUDES), len(ATTITUDES) + 1))
    for question, own in zip(story.attitudes, shares, strict=True):
        if own is None:
            return None
        confusion[(question.answer or 0) - 1, :-1] += own
    return confusion


def _selection(story: Story, replies: Replies, statuses: list[Status]) -> Sums:
    count = len(story.candidates)
    picked = selection_in(replies.get((story.item.item_id, SELECTION, 1)), count)
    statuses.append(picked if isinstance(picked, Status) else Status.ANSWERED)
    chosen = () if isinstance(picked, Status) else picked
    sums = _picked(story, [float(number in chosen) for number in range(1, count + 1)])
    assert sums is not None
    return sums


def _picked(story: Story, ticks: Sequence[object]) -> Sums | None:
    """Precision, recall and 1. `ticks` are how often each candidate is picked, from 0 to 1."""
    if None in ticks:
        return None
    is_true = np.array([question.answer == 2 for question in story.candidates])
    often = np.array(ticks, dtype=float)
    hits = often[is_true].sum()
    return np.array([hits / often.sum() if hits else 0, hits / is_true.sum(), 1])


def _extraction(story: Story, replies: Replies, statuses: list[Status]) -> Sums:
    """A model that lists nothing misses every value. A verdict that cannot be read is left out."""
    item_id, count = story.item.item_id, len(story.attitudes)
    listed = list_in(replies.get((item_id, EXTRACTION, 1)), MOST_EXTRACTED)
    statuses.append(listed if isinstance(listed, Status) else Status.ANSWERED)
    if isinstance(listed, Status):
        return np.array([0, count])
    marks = [mark_of(replies.get((item_id, JUDGE, n))) for n in range(1, count + 1)]
    given = [mark for mark in marks if mark is not None]
    return np.array([sum(given), len(given)])


def _verdicts(stories: Sequence[Story], calls: Sequence[Call]) -> Verdicts:
    """A missing verdict on a true value is unreadable. An older run has fewer decoys."""
    values = {story.item.item_id: len(story.attitudes) for story in stories}
    own = [call for call in calls if call.item_id in values]
    lists = {c.item_id: found for c in own if c.task == EXTRACTION and (found := listed_in(c))}
    marks = {(c.item_id, c.number): mark_of(c) for c in own if c.task == JUDGE}
    return Verdicts(
        lists=list(lists.values()),
        true=[marks.get((story, n)) for story in lists for n in range(1, values[story] + 1)],
        decoys=[mark for (story, n), mark in marks.items() if story in lists and n > values[story]],
    )
