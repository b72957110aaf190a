# mypy: disable-error-code="import-not-found"
"""A community's benchmark as a task for lm-evaluation-harness, written by civiq. See README.md.

No text of an item passes through the harness's templates, or through its cache of datasets.
"""

import json
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from traceback import walk_stack
from types import SimpleNamespace
from typing import Any

import numpy as np
from lm_eval.api.instance import Instance
from lm_eval.api.metrics import mean
from lm_eval.api.task import Task
from lm_eval.config.task import TaskConfig
from lm_eval.filters import build_filter_ensemble

# The harness loads this file by its path, and would not find the code beside it.
sys.path.append(str(Path(__file__).resolve().parent))

from llms.local.chat import encode, render
from llms.local.errors import CheckpointError
from llms.local.labels import OPENING
from scoring.harnesses.tallies import (
    SKILL,
    Tally,
    can_show_skill,
    choice_tallies,
    distribution_tallies,
    skill_of,
)

HERE = Path(__file__).resolve().parent
MASS = "option_mass"
# An item, with its `prompts` under every condition.
Doc = dict[str, Any]

logger = logging.getLogger("lm_eval.tasks.civiq")


class CiviqTask(Task):
    """Each document is one item with all its prompts, so a limit takes whole items."""

    OUTPUT_TYPE = "loglikelihood"

    def __init__(self, config: dict[str, Any]) -> None:
        # The parent's constructor would warn of missing settings for generation, which is not used.
        self.download()
        self._filters = [build_filter_ensemble("none", [["take_first", None]])]
        about = json.loads((HERE / "task.json").read_bytes())
        self.VERSION = about["civiq"]
        # The harness leaves a task that states 0 examples at 0, whatever --num_fewshot says.
        self._config = TaskConfig(
            task=config["task"], output_type=self.OUTPUT_TYPE, num_fewshot=0, metadata=about
        )
        self.conditions = ["plain", "cross_group"] if about["persona"] else ["plain"]
        self.is_whole = True

    def download(self) -> None:
        self.key = json.loads((HERE / "key.json").read_bytes())
        rows = map(json.loads, (HERE / "samples.jsonl").read_bytes().splitlines())
        self.docs = [
            {"item_id": item_id, "prompts": list(own)}
            for item_id, own in groupby(rows, itemgetter("item_id"))
        ]
        standards = self.key["standards"]
        self.skills = {name: each for name, each in standards.items() if can_show_skill(each)}

    def has_training_docs(self) -> bool:
        return False

    def has_validation_docs(self) -> bool:
        return False

    def has_test_docs(self) -> bool:
        return True

    def test_docs(self) -> list[Doc]:
        return self.docs

    def doc_to_text(self, doc: Doc) -> str:
        return doc["prompts"][0]["prompt"]

    def doc_to_target(self, doc: Doc) -> str:
        return ""

    def build_all_requests(self, **settings: Any) -> None:
        """Build the requests afresh.

        The harness would keep them under the task's name alone. It would then leave the items in
        its own folder, and ask an earlier export's prompts.
        """
        super().build_all_requests(**settings | {"cache_requests": False})
        asked = self.doc_iterator(limit=settings.get("limit"), samples=settings.get("samples"))
        self.is_whole = len(list(asked)) == len(self.docs)
        if not self.is_whole:
            logger.warning("%s gives no skill, since only some items are asked.", self.task_name)

    def construct_requests(self, doc: Doc, ctx: list[str], **settings: Any) -> list[Instance]:
        pairs = [
            (context, continuation)
            for context, row in zip(ctx, doc["prompts"], strict=True)
            for continuation in row["continuations"]
        ]
        return [
            Instance(self.OUTPUT_TYPE, doc, pair, place, settings["metadata"])
            for place, pair in enumerate(pairs)
        ]

    def process_results(self, doc: Doc, results: Sequence[tuple[float, bool]]) -> dict[str, Any]:
        logprobs = (logprob for logprob, _ in results)
        found: dict[str, Any] = {}
        for condition, group in groupby(doc["prompts"], itemgetter("condition")):
            rows = list(group)
            own = [np.array(list(islice(logprobs, len(row["order"])))) for row in rows]
            found |= {f"{condition}/{name}": each for name, each in self._scores(rows, own)}
        return found

    def aggregation(self) -> dict[str, Callable[..., Any]]:
        means = dict.fromkeys([*self.key["standards"], MASS], mean)
        skills = {name + SKILL: partial(_skill, each) for name, each in self.skills.items()}
        return {
            f"{condition}/{name}": summarise
            for condition in self.conditions
            for name, summarise in (means | skills).items()
        }

    def higher_is_better(self) -> dict[str, bool]:
        return dict.fromkeys(self.aggregation(), True)

    def _scores(
        self, rows: list[dict[str, Any]], logprobs: list[np.ndarray]
    ) -> Iterator[tuple[str, float | Tally]]:
        """Yield what an item earns under one condition. A skill is worked out from its tallies."""
        item_id = rows[0]["item_id"]
        if not all(np.isfinite(each.max()) for each in logprobs):
            raise CheckpointError(
                f"The model gave no probabilities for item {item_id!r}; try dtype=float32."
            )
        places = [int(each.argmax()) for each in logprobs]
        earned = [
            {name: by_option[place] for name, by_option in row["earns"].items()}
            for row, place in zip(rows, places, strict=True)
        ]
        totals = [np.logaddexp.reduce(each) for each in logprobs]
        shares = [np.exp(e - total).tolist() for e, total in zip(logprobs, totals, strict=True)]
        tallies = choice_tallies(item_id, earned, places)
        tallies |= distribution_tallies(self.key, item_id, [row["order"] for row in rows], shares)
        for name, tally in tallies.items():
            yield name, fmean(tally.earned)
            if self.is_whole and name in self.skills:
                yield name + SKILL, tally
        yield MASS, fmean(np.exp(totals))


class ChatTask(CiviqTask):
    """The task for a model that has a chat template."""

    def fewshot_context(self, doc: Doc, **settings: Any) -> list[str]:
        """Return each prompt as civiq puts it, or refuse one that would be read otherwise."""
        if not settings["apply_chat_template"]:
            raise CheckpointError(
                "chat.yaml needs --apply_chat_template. For a model that has no chat template, "
                "run base.yaml alone."
            )
        backend = settings["chat_template"].__self__
        if not getattr(getattr(backend, "tokenizer", None), "chat_template", None):
            raise CheckpointError(
                "The model has no Hugging Face tokenizer with a chat template. If it is a base "
                "model, run base.yaml alone, without --apply_chat_template."
            )
        return _contexts(doc, backend, settings["system_instruction"], is_chat=True)


class BaseTask(CiviqTask):
    """The task for a model that has no chat template."""

    def fewshot_context(self, doc: Doc, **settings: Any) -> list[str]:
        """Return each prompt as civiq puts it, or refuse one that would be read otherwise."""
        if settings["apply_chat_template"]:
            raise CheckpointError(
                "base.yaml takes no --apply_chat_template. For a chat model, run chat.yaml alone."
            )
        backend = _running_model()
        if not hasattr(getattr(backend, "tokenizer", None), "added_tokens_decoder"):
            raise CheckpointError(
                "The task finds no Hugging Face tokenizer with which to check that its prompts fit "
                "the model. Run it with --model hf, in the version that README.md names."
            )
        return _contexts(doc, backend, settings["system_instruction"], is_chat=False)


def _running_model() -> Any:
    """Return the model that the harness is evaluating, or None.

    The harness gives a task its model only with a chat template. Without one, the model is known
    only to the function that asks the task for its prompts.
    """
    frames = (frame for frame, _ in walk_stack(None))
    asking = (each for each in frames if each.f_globals.get("__name__") == "lm_eval.evaluator")
    return next((frame.f_locals.get("lm") for frame in asking), None)


def _contexts(doc: Doc, backend: Any, system: str | None, *, is_chat: bool) -> list[str]:
    """Return an item's prompts, unless the harness would cut one short or give it other tokens."""
    model: Any = SimpleNamespace(
        name="the model", is_chat=is_chat, tokenizer=backend.tokenizer, context_length=None
    )
    prompts = [row["prompt"] for row in doc["prompts"]]
    form: dict[str, Any] = {"system": system or "", "opening": OPENING}
    contexts = [render(model, prompt, **form) for prompt in prompts]
    if list(map(backend.tok_encode, contexts)) != encode(model, prompts, **form):
        advice = "Add add_bos_token=False to" if is_chat else "Leave add_bos_token out of"
        raise CheckpointError(
            f"The harness would give the model other tokens for item {doc['item_id']!r} than "
            f"civiq does. {advice} --model_args. If that is done, the item spells one of the "
            "model's own marks, or the tokenizer ends each text with one; use "
            "`civiq score --checkpoint`."
        )
    # The last token of an answer is only predicted, so it takes no room.
    needed = max(
        len(backend.tok_encode(context + continuation)) - 1
        for context, row in zip(contexts, doc["prompts"], strict=True)
        for continuation in row["continuations"]
    )
    if needed > backend.max_length:
        raise CheckpointError(
            f"Item {doc['item_id']!r} needs {needed:,} tokens, but the model takes at most "
            f"{backend.max_length:,}; shorten the prompt, or use a model with a longer context."
        )
    return contexts


def _skill(standard: Any, tallies: Sequence[Tally]) -> float:
    """The harness cannot leave a result out, so a skill that has no value is not a number."""
    return np.nan if (skill := skill_of(standard, tallies)) is None else skill
