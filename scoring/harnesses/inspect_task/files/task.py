# mypy: disable-error-code="import-not-found"
"""A community's benchmark as a task for Inspect, written by civiq. See README.md."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from civiq_reader.choice import read_reply
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig, ModelOutput
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState, generate

HERE = Path(__file__).resolve().parent
ABOUT = json.loads((HERE / "task.json").read_bytes())
COUNTS = ("refused", "invalid")


@task
def civiq() -> Task:
    rows = map(json.loads, (HERE / "samples.jsonl").read_bytes().splitlines())
    samples = [Sample(row.pop("prompt"), id=row.pop("id"), metadata=row) for row in rows]
    name = ABOUT["name"] + ("-simulated" if ABOUT["simulated"] else "")
    name += "-modelled" if ABOUT["ground_truth"] == "modelled" else ""
    return Task(
        name=name,
        dataset=MemoryDataset(samples, name=name),
        solver=generate(),
        scorer=alignment(),
        config=GenerateConfig(temperature=0, max_tokens=ABOUT["max_tokens"]),
        metadata=ABOUT,
    )


@metric
def by_condition() -> Metric:
    """Each score's mean, and each count's sum, under each prompt condition."""

    def summarise(scores: list[SampleScore]) -> dict[str, float]:
        earned: dict[str, dict[str, list[float]]] = {
            condition: defaultdict(list) for condition in ("plain", "cross_group")
        }
        for each in scores:
            for name, value in each.score.as_dict().items():
                earned[each.sample_metadata["condition"]][name].append(value)
        return {
            f"{condition}/{name}": sum(own[name]) if name in COUNTS else fmean(own[name])
            for condition, own in earned.items()
            for name in (*ABOUT["scores"], *COUNTS)
            if name in own
        }

    return summarise


@scorer(metrics=[by_condition()])
def alignment() -> Scorer:
    """What the chosen option earns. A refused or unreadable reply earns 0."""

    async def score(state: TaskState, target: Target) -> Score:
        options = state.metadata["options"]
        reading = read_reply(_reply(state.output), options)
        place = reading.option - 1 if reading.option else None
        earned = {
            name: 0.0 if place is None else by_option[place]
            for name, by_option in state.metadata["earns"].items()
        }
        return Score(
            value=earned | {name: int(reading.status == name) for name in COUNTS},
            answer=None if place is None else options[place],
            explanation=reading.status.value,
        )

    return score


def _reply(output: ModelOutput) -> str:
    """Inspect hands some failed requests over as if they were replies; none may be scored."""
    if output.error or not output.choices or _is_rejection(output):
        raise RuntimeError(f"The request failed: {output.error or output.completion}")
    if output.completion or output.stop_reason == "content_filter":
        return output.completion
    if output.stop_reason == "max_tokens":
        raise RuntimeError("The model used all its tokens before it answered; raise --max-tokens.")
    raise RuntimeError("The server sent a reply with no content; --retry-on-error asks again.")


def _is_rejection(output: ModelOutput) -> bool:
    """Inspect puts the message of an HTTP 400 where the reply would be, with no token counts."""
    is_message = bool(output.completion) and output.usage is None
    return output.stop_reason == "model_length" or (
        output.stop_reason == "content_filter" and is_message
    )
