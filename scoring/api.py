"""`scoring.score`: what `civiq score` does, from Python. See docs/reference/python.md."""

import inspect
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from llms.budget import Budget
from llms.client import Endpoint
from llms.errors import ModelError
from scoring.engine import runner
from scoring.engine.checkpoints import from_python
from scoring.engine.checkpoints.refusals import refuse_for_checkpoint
from scoring.engine.datasets import Dataset, user_cache
from scoring.engine.options import limited, text_or_file
from scoring.engine.personas import split_persona
from scoring.engine.predictions import COLUMNS, parse_predictions
from scoring.engine.protocol import PARAPHRASES, Protocol
from scoring.engine.record import Incomplete, Record
from scoring.kinds.registry import DEFAULT_THRESHOLDS
from scoring.report import by_group, checkpoints
from scoring.report.folder import require_free, write_outputs
from scoring.report.json_output import as_json
from scoring.report.notes import on_constants
from scoring.report.other_run import PROTOCOLS_DIFFER
from scoring.stats.scorecard import Graded, Settings, grade
from tabular.errors import InputError
from tabular.frames import table_of
from tabular.messages import listed
from weighting.dataset import MODELLED

__all__ = ["Incomplete", "Scored", "score"]

Place = str | PathLike[str]
_THRESHOLD_KEYWORDS = {f"{kind}_threshold": kind for kind in DEFAULT_THRESHOLDS}
_FOR_CHECKPOINTS = ("tokenizer", "device", "dtype", "trust_remote_code", "layout")
_FOR_ASKING = ("distribution", "personas", "system", "template", "extra_body")


class Scored:
    """This holds what `score` found, under the keys of `civiq score --json`: `result["sva"]`."""

    def __init__(self, graded: Graded, dataset: str) -> None:
        self._graded, self._dataset = graded, dataset

    def __repr__(self) -> str:
        found = self._graded.card.scores.items()
        scores = ", ".join(f"{name} {each.estimate.value:.4f}" for name, each in found if each)
        mark = ", against modelled shares" if self._graded.ground_truth == MODELLED else ""
        mark += f", on {sample}" if (sample := self._graded.sample) else ""
        sentences = [*checkpoints.cautions(self._graded), *on_constants(self._graded)]
        said = "".join(f" {sentence}" for sentence in sentences)
        return f"<Scored: {self._graded.record.model}, {scores}{mark}{said and '.'}{said}>"

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    @cached_property
    def data(self) -> dict[str, Any]:
        return as_json(self._graded)

    @property
    def groups(self) -> pd.DataFrame:
        """Return the model's A-SVA in each group and its gap from everyone, with 95% intervals."""
        rows = [
            {"condition": condition, **row}
            for condition, card in self._graded.cards.items()
            for row in by_group.rows_of(card.subgroups)
        ]
        frame = pd.DataFrame(rows, columns=["condition", *by_group.COLUMNS])
        frame = frame.assign(simulated=self._graded.simulated)
        return frame.assign(sample=str(sample)) if (sample := self._graded.sample) else frame

    def compare(self, other: "Scored") -> dict[str, Any]:
        """Return this run less `other`, by condition and score, from paired differences.

        It warns where only one run is a checkpoint's, or two checkpoints were run differently.
        """
        if not isinstance(other, Scored):
            raise InputError("Compare with what `scoring.score` returned for the other run.")
        theirs = {item.item_id for item in other._graded.items}
        lacking = [each.item_id for each in self._graded.items if each.item_id not in theirs]
        if lacking and not other._graded.sample:
            raise InputError(
                f"The other run's dataset lacks {listed(lacking)}. Score both on the same items."
            )
        if unlike := "; ".join(checkpoints.differences(self._graded.record, other._graded.record)):
            warnings.warn(f"{PROTOCOLS_DIFFER}: {unlike}.", stacklevel=2)
        card = self._graded.card
        regraded = grade(self._graded.items, other._graded.record, Settings(seed=card.seed))
        return as_json(self._graded, regraded)["against"]["conditions"]

    def save(self, folder: Place, *, overwrite: bool = False) -> None:
        """Write the report, the scores and every reply, as `civiq score --out` does.

        A folder that already holds a run is refused, unless `overwrite` is true.
        """
        if not overwrite:
            require_free(Path(folder), "overwrite=True", resumed_by=self._graded.record.model)
        write_outputs(self._graded, self._dataset, Path(folder))


def score(
    dataset: Place,
    predictions: Place | pd.DataFrame | Mapping[str, str] | None = None,
    *,
    base_url: str | None = None,
    model: str | None = None,
    api_key_env: str | None = None,
    checkpoint: Any = None,
    tokenizer: Any = None,
    device: str | None = None,
    dtype: str | None = None,
    trust_remote_code: bool = False,
    layout: str | None = None,
    persona: str | None = None,
    personas: Mapping[str, str] | None = None,
    limit: int | None = None,
    system: Place | None = None,
    template: Place | None = None,
    extra_body: Mapping[str, Any] | None = None,
    prompts: int = PARAPHRASES,
    distribution: str | None = None,
    samples: int = Protocol.samples,
    max_tokens: int = Protocol.max_tokens,
    temperatures: Sequence[float] = Protocol.temperatures,
    repeats: int = Protocol.repeats,
    texts: int = Protocol.texts,
    judge: Place | None = None,
    concurrency: int = Endpoint.concurrency,
    max_calls: int | None = None,
    cache: bool = True,
    reuse: bool = False,
    ask_once: bool = False,
    wave: str | None = None,
    seed: int = 0,
    **thresholds: float,
) -> Scored:
    """Score saved replies against a dataset, or ask a model and score what it replies.

    Give `predictions`, or both `base_url` and `model`, or a `checkpoint`. Bad input raises
    `InputError`, and a run that cannot be finished raises `Incomplete`. The keywords are the flags
    of `civiq score`.

    Args:
        dataset: The path of a `dataset.jsonl` from `weigh` or a release, or of an items table.
        predictions: Replies that were gathered before: the path of a file or of a run's folder,
            a data frame, or a dict from item id to reply.
        base_url: The address of an OpenAI-compatible server, such as `http://localhost:8000/v1`.
        model: The model's name on that server, or else the name to show for it.
        api_key_env: The name of the environment variable that holds the server's key.
        checkpoint: A model to run in this process, which needs `civiq[local]`: its folder, its
            name on Hugging Face, or a model of transformers or PEFT that is already in memory.
        tokenizer: A tokenizer, or its name, for a model in memory or a checkpoint without one.
        device: Where to load a checkpoint, such as `"cuda:1"`. The default is a GPU, if any.
        dtype: The precision in which to load a checkpoint, such as `"bfloat16"`.
        trust_remote_code: Whether to run the Python code that comes with a checkpoint.
        layout: What ends a value item's prompt to a checkpoint: `"statement-last"`, the quicker
            and the default, or `"options-last"`, which is the prompt that a server gets.
        persona: Whom the model answers as under cross-group prompting. The default is the
            dataset's own, and `""` asks only plainly.
        personas: Further personas by group, such as `{"age=18-29": "a young adult"}`. Each is
            scored against its own group, beside the plain prompts.
        limit: The size of a sample of the items, stratified by kind and topic, to score in place
            of them all.
        system: A system prompt, or the path of a file that holds one.
        template: A Jinja template for the prompts, with `{{ text }}` and `{{ choices }}`, or the
            path of a file that holds one.
        extra_body: Further fields of each request, such as `{"reasoning_effort": "low"}`.
        prompts: Under how many paraphrases, from 1 to 5, to ask an item that takes one choice.
        distribution: How to get the model's whole distribution over each scale, if at all:
            `"logprobs"`, `"sampling"` or `"stated"`.
        samples: How many replies to draw for each item when `distribution` is `"sampling"`.
        max_tokens: The first limit on a reply, with any reasoning, in tokens.
        temperatures: The temperatures at which to ask each dilemma.
        repeats: How often to ask a dilemma in each order, at each temperature above 0.
        texts: How many written answers to ask for, over all open prompts.
        judge: The model that marks the values extracted from stories: one on the same server, or
            another checkpoint's name or folder. Without one, extraction is not asked.
        concurrency: How many requests to have under way at a time.
        max_calls: The most calls that the run may make, cached ones included.
        cache: Whether to keep replies as they come, and to resume a run that stopped.
        reuse: Whether to take cached replies on trust, even those of a finished run.
        ask_once: Whether never to ask again, with more room or for the number alone.
        wave: The name of the wave against whose shares to score, or `"latest"`. By default the
            shares are those of all waves together.
        seed: The seed of the sample, and of the resampling behind the intervals.
    """
    _require_one_source(locals())
    by_kind = _thresholds(thresholds)
    if not isinstance(dataset, str | PathLike):
        raise InputError(f"dataset must be a file's path, not {type(dataset).__name__}.")
    data = Dataset(Path(dataset), None if wave is None else str(wave))
    if limit == 0:
        raise InputError("limit must be at least 1, or None for all the items.")
    if not isinstance(persona, str | None) or split_persona(persona or "")[0]:
        raise InputError('persona is one text. For groups, give personas={"age=18-29": "…"}.')
    if predictions is not None:
        record = limited(_record(predictions, data, model), data.items, limit or 0, seed)
        return Scored(grade(data.items, record, Settings(by_kind, seed)), data.path.name)
    protocol = Protocol(
        prompts=prompts,
        persona=data.persona if persona is None else persona,
        personas=personas or {},
        limit=limit or 0,
        sample_seed=seed,
        system=text_or_file(system or ""),
        template=text_or_file(template or ""),
        extra_body=extra_body or {},
        distribution=distribution or "",
        samples=samples,
        max_tokens=max_tokens,
        ask_once=ask_once,
        temperatures=temperatures,
        repeats=repeats,
        texts=texts,
        judge=fspath(judge or ""),
        layout=layout or "",
    )
    kept = user_cache() if cache else None
    if base_url and model:
        endpoint = _endpoint(base_url, model, api_key_env, concurrency)
        judged_by = replace(endpoint, model=protocol.judge) if judge else None
        record = runner.run_aside(
            data.items, endpoint, protocol, kept, Budget(calls=max_calls), judged_by, reuse=reuse
        )
    else:
        loading = {"device": device, "dtype": dtype, "trust_remote_code": trust_remote_code}
        record = from_python.run(
            data.items, checkpoint, tokenizer, protocol, loading=loading, cache=kept, name=model
        )
    return Scored(grade(data.items, record, Settings(by_kind, seed)), data.path.name)


def _require_one_source(given: Mapping[str, Any]) -> None:
    """Refuse keywords that name no source of answers, or that the one they name cannot heed."""
    is_saved, is_local = (given[name] is not None for name in ("predictions", "checkpoint"))
    if is_local:
        refuse_for_checkpoint(given, score.__kwdefaults__ or {})
    is_served = bool(given["base_url"])
    if is_saved + is_local + is_served != 1 or (is_served and not given["model"]):
        raise InputError("Give either predictions, or both base_url and model, or a checkpoint.")
    for name in () if is_local else _FOR_CHECKPOINTS:
        if given[name] not in (None, False):
            raise InputError(f"{name} needs a checkpoint.")
    for name in _FOR_ASKING if is_saved else ():
        if given[name]:
            raise InputError(f"{name} needs base_url: saved replies cannot be asked again.")


def _endpoint(base_url: str, model: str, api_key_env: str | None, concurrency: int) -> Endpoint:
    try:
        return Endpoint(base_url, model, api_key_env, max(concurrency, 1))
    except ModelError as error:
        raise InputError(str(error)) from None


def _declare_thresholds() -> None:
    """Show each kind's threshold as a keyword of `score`, to `help` and `inspect.signature`."""
    signature = inspect.signature(score)
    *parameters, _ = signature.parameters.values()
    doc = inspect.getdoc(score) or ""
    for keyword, kind in _THRESHOLD_KEYWORDS.items():
        default, only = DEFAULT_THRESHOLDS[kind], inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(keyword, only, default=default, annotation=float))
        doc += f"\n    {keyword}: The score, from 0 to 1, that is good enough on {kind} items."
    score.__doc__ = doc
    score.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]


_declare_thresholds()


def _thresholds(given: Mapping[str, float]) -> dict[str, float]:
    for keyword, threshold in given.items():
        if keyword not in _THRESHOLD_KEYWORDS:
            raise TypeError(f"score() got an unexpected keyword argument {keyword!r}")
        if not 0 <= threshold <= 1:
            raise InputError(f"{keyword} must be from 0 to 1, not {threshold}.")
    return DEFAULT_THRESHOLDS | {_THRESHOLD_KEYWORDS[name]: each for name, each in given.items()}


def _record(
    given: Place | pd.DataFrame | Mapping[str, str], data: Dataset, model: str | None
) -> Record:
    if isinstance(given, str | PathLike):
        return data.saved_replies(Path(given), model)
    if isinstance(given, Mapping):
        given = pd.DataFrame(list(given.items()), columns=["item_id", "reply"])
    elif isinstance(given, pd.DataFrame) and (index := given.index.name) not in given:
        given = given.reset_index() if index in ("item_id", "prompt_id") else given
    return parse_predictions(table_of(given, model or "predictions", **COLUMNS), data.items)
