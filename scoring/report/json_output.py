"""A graded run as JSON. docs/reference/score.md lists the keys."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from llms.replies.choice import Reading, Status
from scoring.engine.options import custom_names
from scoring.report import askings, by_group, checkpoints
from scoring.report.notes import notes
from scoring.stats.comparison import Differences, compare, effect_of_prompting
from scoring.stats.groups import Subgroup
from scoring.stats.personas import PersonaResult
from scoring.stats.scorecard import Graded, Scorecard
from scoring.stats.scores import Score


def as_json(graded: Graded, against: Graded | None = None) -> dict[str, Any]:
    """Return a graded run as `civiq score --json` prints it.

    The headline condition's keys stand at the top too.
    """
    conditions = {name: _card(card) for name, card in graded.cards.items()}
    record = graded.record
    return {
        "model": record.model,
        **next(iter(conditions.values())),
        "conditions": conditions,
        "cross_group_effect": _differences(effect_of_prompting(graded)) or None,
        "against": against
        and {
            "model": against.record.model,
            "conditions": {name: _differences(d) for name, d in compare(graded, against).items()},
        },
        "personas": list(map(persona_as_json, graded.personas)),
        "sample": graded.sample and asdict(graded.sample),
        "custom": custom_names(record.settings),
        "simulated": graded.simulated,
        "ground_truth": graded.ground_truth,
        "wave": graded.wave,
        "seed": graded.card.seed,
        "settings": record.settings,
        "usage": record.usage,
        "askings": askings.as_json(record),
        "notes": list(notes(graded, against)),
        "items": [_item(item_id, own) for item_id, own in graded.card.readings.items()],
    }


def _card(card: Scorecard) -> dict[str, Any]:
    whole = card.distributions
    return {
        **{name: score and _score(score) for name, score in card.scores.items()},
        **{status.value: card.count(status) for status in Status},
        "missing": sum(own.count(None) for own in card.replies.values()),
        "distribution": whole
        and {
            "method": whole.method,
            "unread": whole.unread,
            **{name: _score(score) for name, score in whole.scores.items()},
        },
        "option_mass": card.option_mass and checkpoints.mass_as_json(card.option_mass),
        "instruments": {
            kind: {name: _score(score) for name, score in found.scores.items()} | found.data
            for kind, found in card.findings.items()
        },
        "parts": list(map(asdict, card.parts)),
        "subgroups": list(map(_subgroup, card.subgroups)),
        "findings": list(by_group.findings(by_group.rows_of(card.subgroups))),
    }


def _score(score: Score) -> dict[str, Any]:
    return {
        **asdict(score.estimate),
        "items": score.items,
        "resampled": score.resampled,
        "by_prompt": score.by_prompt,
        "spread": score.spread,
        "unranked": score.unranked or None,
        "threshold": score.threshold,
        "meets_threshold": None if score.threshold is None else score.reaches(score.estimate.value),
        **skill_as_json(score),
        "baselines": {name: asdict(baseline) for name, baseline in score.baselines.items()},
    }


def skill_as_json(score: Score) -> dict[str, Any]:
    """Return a score's skill and the verdict on it, for its JSON and the site's summary."""
    return {
        "skill": score.skill and asdict(score.skill),
        "beats_constant": score.beats_constant and score.beats_constant.value,
    }


def persona_as_json(result: PersonaResult) -> dict[str, Any]:
    """Return a persona's scores against its group, for a run's JSON and the site's summary."""
    scores = {
        condition: {name: score and _score(score) for name, score in card.scores.items()}
        | {status.value: card.count(status) for status in Status}
        for condition, card in {"plain": result.plain, "with_persona": result.card}.items()
    }
    return {
        "group": result.group.key,
        "persona": result.persona,
        "modelled": result.group.is_modelled,
        **scores,
        "effect": _differences(result.effect),
    }


def _subgroup(group: Subgroup) -> dict[str, Any]:
    return {
        "variable": group.variable,
        "level": group.level,
        "modelled": group.is_modelled,
        "items": group.items,
        "scores": {name: each.value for name, each in group.scores.items()},
        "intervals": {name: {"low": e.low, "high": e.high} for name, e in group.scores.items()},
        "gaps": {name: asdict(each) for name, each in group.gaps.items()},
        "verdict": group.verdict.value,
    }


def _differences(found: Differences) -> dict[str, Any]:
    return {name: asdict(each) | {"distinct": bool(each.sign)} for name, each in found.items()}


def _item(item_id: str, readings: Sequence[Reading]) -> dict[str, Any]:
    """Under several prompts, the commonest reading."""
    ((usual, _),) = Counter(readings).most_common(1)
    return {"item_id": item_id, "option": usual.option, "status": usual.status.value}
