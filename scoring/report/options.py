"""What a report says of a run's sample, its own prompts and its groups' personas."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from llms.replies.choice import Status
from scoring.engine.options import custom_in, custom_names
from scoring.kinds.registry import CHOICES_IN_WORDS, METRICS, SUBGROUP_SCORE
from scoring.report import checkpoints
from scoring.stats.breakdowns import LEAST_PUBLIC_ITEMS
from scoring.stats.comparison import every_score
from scoring.stats.personas import PersonaResult, asked_groups
from scoring.stats.sample_intervals import is_sampled
from scoring.stats.scorecard import Graded

ON_PERSONAS = (
    "Each group’s persona is scored against that group’s own shares, beside the plain prompts on "
    "the same shares. Its intervals allow for the survey’s error in the group, and hold for one "
    "persona at a time."
)


def marks(graded: Graded) -> list[str]:
    """Return the short labels that go beside the model's name wherever its scores are shown."""
    found = ["Custom protocol"] if custom_in(graded.record.settings) else []
    if checkpoints.is_low(graded):
        found.append(checkpoints.LOW_MARK)
    return [f"Sample of {graded.sample.items:,} items", *found] if graded.sample else found


def shown(setting: Any) -> Any:
    """Return a setting as a report lists it."""
    is_object = isinstance(setting, Mapping) and setting
    return json.dumps(setting, ensure_ascii=False) if is_object else setting


def summary(graded: Graded) -> dict[str, Any]:
    """Return what the site keeps of a run's options. `sampled_items` are by score."""
    sampled = {name: s.items for name, s in every_score(graded.card).items() if is_sampled(s)}
    return {
        "sample": graded.sample and asdict(graded.sample),
        "sampled_items": sampled if graded.sample else {},
        "custom": custom_names(graded.record.settings),
        "marks": marks(graded),
        "off_the_board": _why_unranked(graded),
    }


def _why_unranked(graded: Graded) -> str:
    if graded.sample:
        return "A run on a sample of the items never reaches the leaderboard."
    if graded.record.is_of_checkpoint:
        return "A run that was read from probabilities never reaches the leaderboard."
    if custom := custom_in(graded.record.settings):
        return f"A run with {custom} never reaches the leaderboard."
    return ""


def cautions(graded: Graded) -> Iterator[str]:
    """Yield how the run departs from the standard one, on all the items."""
    if graded.sample:
        yield (
            f"SAMPLE: these scores rest on {graded.sample}. Their intervals are widened to hold "
            "the scores of all the items. Baselines and the community’s figures are the sample’s "
            "own. A sample’s skill can be too high or too low, though it tends to be low."
        )
    if custom := custom_in(graded.record.settings):
        yield f"This run had {custom}, so its scores are not those of the standard protocol."


def notes(graded: Graded) -> Iterator[str]:
    settings = graded.record.settings
    if settings.get("template"):
        yield f"The template words only the prompts for a choice on {CHOICES_IN_WORDS} items."
    if settings.get("own_prompts"):
        yield "The prompts beside these replies are not civiq’s own, word for word."
    yield from map(_finding, graded.personas)
    if graded.personas:
        yield ON_PERSONAS
    scored = {each.group.key for each in graded.personas}
    for key in asked_groups(graded):
        if key not in scored:
            yield (
                f"The persona of {key} has no score, since the group has shares on under "
                f"{LEAST_PUBLIC_ITEMS} of these items."
            )


def _finding(result: PersonaResult) -> str:
    name = SUBGROUP_SCORE if SUBGROUP_SCORE in result.effect else next(iter(result.effect))
    effect, group = result.effect[name], result.group
    verdict = ("makes no clear difference", "helps", "does harm")[effect.sign]
    unread = len(result.card.statuses) - result.card.count(Status.ANSWERED)
    return (
        f"For {group.name}{' (modelled)' if group.is_modelled else ''}, the persona {verdict}: "
        f"{METRICS[name].title} moves by {effect.value:+z.3f} ({effect.low:+z.3f} to "
        f"{effect.high:+z.3f})."
    ) + (f" Of its replies, {unread:,} were refused or invalid." if unread else "")
