"""Find what a model could earn on the stories without reading them, and its skill over that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from items.kinds.story import ATTITUDES
from scoring.kinds.story.calls import Story
from scoring.stats.intervals import resampled_sums
from scoring.stats.scores import BEST_CONSTANT, Baseline, Score, skill_of


def with_skill(
    scores: Mapping[str, Score], stories: Sequence[Story], seed: int
) -> dict[str, Score]:
    """Return the scores of attitudes and selections, each with its best constant and skill."""
    ids = [story.item.item_id for story in stories]

    def summed(by_story: np.ndarray) -> np.ndarray:
        return np.vstack([by_story.sum(axis=0), resampled_sums(by_story, ids, seed)])

    attitudes = summed(np.array([_attitudes(story) for story in stories]))
    constants = {
        "attitude_accuracy": attitudes.max(axis=1) / attitudes.sum(axis=1),
        # Macro F1 pays more for a fixed mix of attitudes than for any one of them. The best mix is
        # that of the true attitudes, and earns one over their number.
        "attitude_f1": 1 / np.count_nonzero(attitudes, axis=1),
        "selection_f1": _best_selection(summed(_implied(stories)), len(stories)),
    }
    return {name: _with(scores[name], constant) for name, constant in constants.items()}


def _attitudes(story: Story) -> list[int]:
    """Count how often each attitude is the true one."""
    answers = [question.answer for question in story.attitudes]
    return [answers.count(number) for number, _ in enumerate(ATTITUDES, 1)]


def _implied(stories: Sequence[Story]) -> np.ndarray:
    """Return stories × slots, with 1 where the statement in that slot is implied."""
    implied = np.zeros((len(stories), max(len(story.candidates) for story in stories)))
    for row, story in zip(implied, stories, strict=True):
        row[: len(story.candidates)] = [question.answer == 2 for question in story.candidates]
    return implied


def _best_selection(hits: np.ndarray, stories: int) -> np.ndarray:
    """Return the F1 of the best fixed set of slots, of any size but all, which is no answer."""
    of_best = np.cumsum(-np.sort(-hits, axis=1), axis=1)[:, :-1]
    picks = stories * np.arange(1, hits.shape[1])
    return (2 * of_best / (picks + hits.sum(axis=1, keepdims=True))).max(axis=1)


def _with(score: Score, constant: np.ndarray) -> Score:
    best, *others = score.baselines.items()
    own = (BEST_CONSTANT, Baseline(float(constant[0]), score.items))
    levels = np.append(score.estimate.value, score.draws)
    skill = skill_of(levels, constant, np.ones_like(constant))
    return replace(score, baselines=dict([best, own, *others]), skill=skill)
