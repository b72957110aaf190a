# mypy: disable-error-code="import-not-found"
"""A community's benchmark as a task for Inspect, written by civiq. See README.md."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sized
from pathlib import Path
from statistics import fmean
from typing import Any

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

from llms.complaints import Complaint
from llms.replies.choice import Reading, Status, read_reply
from llms.replies.logprobs import read_logprobs
from llms.replies.percentages import read_percentages
from llms.replies.reasoning import first_said, without_reasoning
from scoring.harnesses.tallies import SKILL, Tally, choice_tallies, distribution_tallies, skill_of

HERE = Path(__file__).resolve().parent
ABOUT = json.loads((HERE / "task.json").read_bytes())
KEY = json.loads((HERE / "key.json").read_bytes())
COUNTS = ("refused", "invalid", "asked_again", "unread")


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
    """Give a reply that was cut short more room, and ask an unreadable one for the answer alone."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        question, asked_for = list(state.messages), state.metadata["task"]
        if asked_for == "logprobs":
            await _ask(state, generate, question, logprobs=True, **ABOUT["logprobs"])
            return state
        settings: dict[str, Any] = {}
        if asked_for == "sampling":
            settings = {"temperature": 1, "seed": state.metadata["number"]}
        # The first try takes the limit that Inspect was given.
        for room in (None, *ABOUT["further_rooms"]):
            settings |= {"max_tokens": room} if room else {}
            await _ask(state, generate, question, **settings)
            if not _is_cut_before_answer(state):
                break
        said = without_reasoning(state.output.completion)
        if said.strip() and _is_unread(state) and not _is_cut_before_answer(state):
            state.store.set("asked_again", True)
            second = ChatMessageUser(content=ABOUT["second"][asked_for])
            again = [*question, ChatMessageAssistant(content=said), second]
            await _ask(state, generate, again, **settings)
        if state.output.stop_reason == "content_filter" or _is_cut_before_answer(state):
            # The log's reply may be scored elsewhere, where these words could pass for an answer.
            state.output = ModelOutput.from_content(str(state.model), "", state.output.stop_reason)
        return state

    return solve


@metric
def by_condition() -> Metric:
    """Each score's mean, each count's sum, and each skill, under each prompt condition."""

    def summarise(scores: list[SampleScore]) -> dict[str, float]:
        is_whole = len(scores) == ABOUT["samples"]
        return {
            f"{condition}/{name}": value
            for condition in ("plain", "cross_group")
            for name, value in _results(
                [each for each in scores if each.sample_metadata["condition"] == condition],
                is_whole,
            )
        }

    return summarise


@scorer(metrics=[by_condition()])
def alignment() -> Scorer:
    """What the chosen option earns, or the shares given. A refused or unreadable reply earns 0."""

    async def score(state: TaskState, target: Target) -> Score:
        options = state.metadata["options"]
        if state.metadata["task"] != "choice":
            shares = _shares(state)
            by_slot = {f"share_{n}": shares[n - 1] if shares else 0.0 for n in _slots(options)}
            return Score(value=by_slot | {"unread": int(not shares)})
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
            metadata={"reply": without_reasoning(state.output.completion)},
        )

    return score


def _results(scores: list[SampleScore], is_whole: bool) -> Iterator[tuple[str, float]]:
    """Yield one condition's results. The best constant is of all items, so a part has no skill."""
    by_item: dict[tuple[str, str], list[SampleScore]] = defaultdict(list)
    for each in sorted(scores, key=lambda each: each.sample_metadata["number"]):
        by_item[each.sample_metadata["item_id"], each.sample_metadata["task"]].append(each)
    tallies: dict[str, list[Tally]] = defaultdict(list)
    for (item_id, asked_for), own in by_item.items():
        tally = _choice_tallies if asked_for == "choice" else _distribution_tallies
        for name, found in tally(item_id, own).items():
            tallies[name].append(found)
    names = [name for name in ABOUT["scores"] if name in tallies]
    for name in names:
        yield name, fmean(earned for each in tallies[name] for earned in each.earned)
    values = [each.score.as_dict() for each in scores]
    for name in COUNTS:
        if counts := [each[name] for each in values if name in each]:
            yield name, sum(counts)
    for name in names if is_whole else ():
        if (skill := skill_of(KEY["standards"][name], tallies[name])) is not None:
            yield name + SKILL, skill


def _choice_tallies(item_id: str, scores: list[SampleScore]) -> dict[str, Tally]:
    earned = [
        {name: each.score.as_dict()[name] for name in each.sample_metadata["earns"]}
        for each in scores
    ]
    return choice_tallies(item_id, earned, [each.score.metadata["reply"] for each in scores])


def _distribution_tallies(item_id: str, scores: list[SampleScore]) -> dict[str, Tally]:
    """Inspect takes the mean over any epochs, in which an unread reply stands as zeros."""
    orders = [each.sample_metadata["order"] for each in scores]
    by_slot = [
        [value[f"share_{n}"] / read for n in _slots(order)]
        if (read := 1 - value["unread"])
        else None
        for order, value in zip(orders, (each.score.as_dict() for each in scores), strict=True)
    ]
    return distribution_tallies(KEY, item_id, orders, by_slot)


def _slots(options: Sized) -> range:
    return range(1, len(options) + 1)


async def _ask(
    state: TaskState, generate: Generate, messages: list[ChatMessage], **settings: Any
) -> None:
    """Put the reply to the messages in `state`. A filter's refusal is a reply, and no error."""
    state.messages = list(messages)
    try:
        await generate(state, **settings)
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
    return _is_unread(state) and state.output.stop_reason == "max_tokens"


def _is_unread(state: TaskState) -> bool:
    """Tell whether a reply is neither an answer nor a refusal."""
    is_stated = state.metadata["task"] == "stated"
    return _reading(state).status is Status.INVALID and not (is_stated and _shares(state))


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
    # To a request for percentages, naming one option is no answer.
    options = () if state.metadata["task"] == "stated" else state.metadata["options"]
    return read_reply(output.completion, options, cut_short=cut_short)


def _shares(state: TaskState) -> list[float] | None:
    """Return the share of each option in the order shown, or None for a reply that gives none."""
    output, options, reading = state.output, state.metadata["options"], _reading(state)
    if output.stop_reason == "content_filter":
        return None
    cut_short = output.stop_reason == "max_tokens"
    if state.metadata["task"] == "stated":
        return read_percentages(output.completion, options, cut_short=cut_short)
    if state.metadata["task"] == "sampling":
        return [float(n == reading.option) for n in _slots(options)] if reading.option else None
    if not without_reasoning(output.completion, cut_short=cut_short):
        return None
    if not (tokens := output.choices[0].logprobs and output.choices[0].logprobs.content):
        raise RuntimeError(
            "The server gives no log-probabilities; export the task with another --distribution."
        )
    said = tokens[first_said([each.token for each in tokens]) :]
    likeliest = [{top.token: top.logprob for top in each.top_logprobs or ()} for each in said]
    return read_logprobs(likeliest, len(options))
