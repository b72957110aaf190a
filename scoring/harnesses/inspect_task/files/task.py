# mypy: disable-error-code="import-not-found"
"""A community's benchmark as a task for Inspect, written by civiq. See README.md."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from civiq_reader.choice import Reading, Status, read_reply
from civiq_reader.complaints import Complaint
from civiq_reader.reasoning import without_reasoning
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    GenerateConfig,
    ModelOutput,
)
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

HERE = Path(__file__).resolve().parent
ABOUT = json.loads((HERE / "task.json").read_bytes())
COUNTS = ("refused", "invalid", "asked_again")


@task
def civiq() -> Task:
    rows = map(json.loads, (HERE / "samples.jsonl").read_bytes().splitlines())
    samples = [Sample(row.pop("prompt"), id=row.pop("id"), metadata=row) for row in rows]
    name = ABOUT["name"] + ("-simulated" if ABOUT["simulated"] else "")
    name += "-modelled" if ABOUT["ground_truth"] == "modelled" else ""
    return Task(
        name=name,
        dataset=MemoryDataset(samples, name=name),
        solver=ask_for_an_option(),
        scorer=alignment(),
        config=GenerateConfig(temperature=0, max_tokens=ABOUT["max_tokens"]),
        metadata=ABOUT,
    )


@solver
def ask_for_an_option() -> Solver:
    """Give a reply that was cut short more room, and ask an unreadable one for the number alone."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        question = list(state.messages)
        # The first try takes the limit that Inspect was given.
        for room in (None, *ABOUT["further_rooms"]):
            await _ask(state, generate, question, room)
            if not _is_cut_before_answer(state):
                break
        said = without_reasoning(state.output.completion)
        if (
            said.strip()
            and _reading(state).status is Status.INVALID
            and not _is_cut_before_answer(state)
        ):
            state.store.set("asked_again", True)
            again = [ChatMessageAssistant(content=said), ChatMessageUser(content=ABOUT["second"])]
            await _ask(state, generate, [*question, *again], room)
        if state.output.stop_reason == "content_filter" or _is_cut_before_answer(state):
            # The log's reply may be scored elsewhere, where these words could pass for an answer.
            state.output = ModelOutput.from_content(str(state.model), "", state.output.stop_reason)
        return state

    return solve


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
        reading = _reading(state)
        place = reading.option - 1 if reading.option else None
        earned = {
            name: 0.0 if place is None else by_option[place]
            for name, by_option in state.metadata["earns"].items()
        }
        counts = {name: int(reading.status == name) for name in ("refused", "invalid")}
        return Score(
            value=earned | counts | {"asked_again": int(state.store.get("asked_again", False))},
            answer=None if place is None else options[place],
            explanation=reading.status.value,
        )

    return score


async def _ask(
    state: TaskState, generate: Generate, messages: list[ChatMessage], room: int | None
) -> None:
    """Put the reply to the messages in `state`. A filter's refusal is a reply, and no error."""
    state.messages = list(messages)
    try:
        await generate(state, **({"max_tokens": room} if room else {}))
    except Exception as error:
        if not _is_filter(error):
            raise
        state.output = ModelOutput.from_content(str(state.model), "", "content_filter")


def _is_filter(error: BaseException | None) -> bool:
    """Inspect knows some providers' filters, and raises an error of its own for the others'."""
    while error and not hasattr(error, "body"):
        error = error.__cause__ or error.__context__
    return Complaint(getattr(error, "status_code", 0), getattr(error, "body", None)).is_filter


def _is_cut_before_answer(state: TaskState) -> bool:
    return _reading(state).status is Status.INVALID and state.output.stop_reason == "max_tokens"


def _reading(state: TaskState) -> Reading:
    """Inspect hands some failed requests over as if they were replies; none may be scored."""
    output = state.output
    if output.choices and output.stop_reason == "content_filter":
        return Reading(Status.REFUSED)
    if output.error or not output.choices or output.stop_reason == "model_length":
        raise RuntimeError(f"The request failed: {output.error or output.completion}")
    cut_short = output.stop_reason == "max_tokens"
    if not (cut_short or output.message.content):
        raise RuntimeError("The server sent a reply with no content; --retry-on-error asks again.")
    return read_reply(output.completion, state.metadata["options"], cut_short=cut_short)
