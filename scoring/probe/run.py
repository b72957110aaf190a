"""`scoring.probe.probe`: what `civiq probe` does, from Python. See docs/reference/python.md."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from llms.local import chat, checkpoint, extra
from llms.local.checkpoint import Checkpoint
from llms.local.errors import CheckpointError, PromptTooLong
from scoring.probe import analysis, folder
from scoring.probe.dilemmas import by_axis, select, wordings
from scoring.probe.families import LEAST_FAMILIES
from scoring.probe.inputs import Activations, PatchedRuns
from scoring.probe.results import CheckpointResults, NotPossible, Results
from tabular.errors import InputError
from tabular.messages import quoted
from weighting.dataset import DatasetItem

PATCHED = 24
# Below this share of its probability on the options, a model is hardly making the choice.
_LEAST_MASS = 0.5

Place = str | PathLike[str]
Progress = Callable[[str, int, int], None]


def probe(
    dataset: Place,
    checkpoints: Any,
    *,
    tokenizer: Any = None,
    out: Place | None = None,
    overwrite: bool = False,
    limit: int | None = None,
    patch: int = PATCHED,
    seed: int = 0,
    device: str | None = None,
    dtype: str | None = None,
    trust_remote_code: bool = False,
    progress: Progress | None = None,
) -> Results:
    """Find where checkpoints represent the poles of a dataset's dilemmas, and whether they use it.

    Bad input raises `InputError`, and so does a checkpoint that cannot be run.

    Args:
        dataset: The path of a `dataset.jsonl`, or of an items table.
        checkpoints: A name on Hugging Face, a folder or a model in memory; a list of those; or a
            dict of them by the names to show. Each is loaded when the one before is let go. A
            model in memory is left as it was.
        tokenizer: A tokenizer, or its name, for models in memory and checkpoints without one.
        out: A folder for `probe.json` and `report.html`.
        overwrite: Whether to replace those files if the folder has them.
        limit: The size of a sample of the dilemmas, spread over the axes.
        patch: The most dilemmas to patch on each axis, or 0 for none.
        seed: The seed of the samples, the shuffles and the random directions.
        device: Where to run the checkpoints that are loaded. The default is a GPU, if any.
        dtype: The precision of the checkpoints that are loaded.
        trust_remote_code: Whether to run the Python code that comes with a checkpoint.
        progress: A function that is told a stage, its steps done and its steps in all.
    """
    extra.require()
    _require_settings(limit, patch, seed)
    named = _named(checkpoints)
    selection = select(Path(dataset), limit, seed)
    if out is not None:
        folder.require_free(Path(out), overwrite=overwrite)
    options: dict[str, Any] = {
        "tokenizer": tokenizer,
        "device": device,
        "dtype": dtype,
        "trust_remote_code": trust_remote_code,
    }
    run = _Run(selection.items, patch, seed, progress or (lambda *_: None), [*selection.notes])
    try:
        for name, source in _located(named, tokenizer, trust_remote_code):
            if isinstance(source, str):
                run.add(checkpoint.load(source, **options), name)
                gc.collect()  # A model may hold cycles, and must be freed before the next loads.
            else:
                run.add(source, name)
    except CheckpointError as error:
        raise InputError(str(error)) from None
    results = analysis.combine(
        Path(dataset).name, run.activations, run.results, seed=seed, notes=run.notes
    )
    if out is not None:
        folder.write(results, Path(out))
    return results


def _require_settings(limit: int | None, patch: int, seed: int) -> None:
    for name, value in {"limit": limit or 0, "patch": patch, "seed": seed}.items():
        if not isinstance(value, int) or value < 0:
            raise InputError(f"The {name} must be a whole number of 0 or more, not {value!r}.")
    if 0 < patch < LEAST_FAMILIES:
        raise InputError(f"Patch {LEAST_FAMILIES} or more dilemmas on each axis, or 0 for none.")


def _named(checkpoints: Any) -> list[tuple[str, Any]]:
    """Return each checkpoint with the name that the caller gave it, or with an empty one."""
    if isinstance(checkpoints, Mapping):
        named = [(str(name), source) for name, source in checkpoints.items()]
    else:
        several = isinstance(checkpoints, list | tuple)
        named = [("", source) for source in (checkpoints if several else [checkpoints])]
    if not named:
        raise InputError("Give at least one checkpoint to probe.")
    return named


def _located(
    named: list[tuple[str, Any]], tokenizer: Any, trust_remote_code: bool
) -> list[tuple[str, str | Checkpoint]]:
    """Find every checkpoint first, so that a slip in the last does not waste the others' work."""
    found: list[tuple[str, str | Checkpoint]] = []
    for name, source in named:
        if isinstance(source, str | PathLike):
            checkpoint.check(
                fspath(source), tokenizer=tokenizer, trust_remote_code=trust_remote_code
            )
            found.append((name, fspath(source)))
        else:
            found.append((name, checkpoint.of(source, tokenizer)))
    return found


@dataclass
class _Run:
    """This gathers what each checkpoint gives, and keeps no hold on the checkpoint itself."""

    items: Sequence[DatasetItem]
    patch: int
    seed: int
    progress: Progress
    notes: list[str]
    activations: list[Activations] = field(default_factory=list)
    results: list[CheckpointResults] = field(default_factory=list)

    def add(self, model: Checkpoint, name: str) -> None:
        model = replace(model, name=self._unused(name or model.name))
        activations = self._read(model)
        patched, obstacle = self._patch(model, activations)
        self.progress(f"{model.name}: analysing", 0, 1)
        found = analysis.analyse(
            activations, patched, seed=self.seed, fingerprint=model.fingerprint
        )
        if obstacle:
            axes = (replace(axis, patching=NotPossible(obstacle)) for axis in found.axes)
            found = replace(found, axes=tuple(axes))
        self.activations.append(activations)
        self.results.append(found)

    def _unused(self, name: str) -> str:
        """Number a name that an earlier checkpoint has, as two steps of one training run do."""
        taken, own, number = {each.name for each in self.results}, name, 1
        while own in taken:
            number += 1
            own = f"{name} ({number})"
        return own

    def _read(self, model: Checkpoint) -> Activations:
        from scoring.probe.residuals import last_token_streams

        dilemmas, texts = [], []
        for dilemma, situation in wordings(self.items):
            dilemmas.append(dilemma)
            with _about(dilemma.item_id):
                for action in dilemma.actions:
                    texts += chat.encode(model, [situation], opening=action)
        advance = self._counter(f"{model.name}: reading actions", len(texts))
        streams = last_token_streams(model, texts, advance)
        return Activations(model.name, dilemmas, streams.reshape(-1, 2, *streams.shape[1:]))

    def _patch(self, model: Checkpoint, activations: Activations) -> tuple[list[PatchedRuns], str]:
        """Return the patched runs of each axis, or else a sentence on why there are none."""
        from scoring.probe.interventions import Unpatchable
        from scoring.probe.patching import choices, patch_axis

        if not self.patch:
            return [], "Patching was turned off."
        axes = {
            axis: own[: self.patch]
            for axis, own in by_axis(self.items).items()
            if len(own) >= LEAST_FAMILIES
        }
        advance = self._counter(f"{model.name}: patching", sum(map(len, axes.values())))
        rng, patched, masses = np.random.default_rng(self.seed), [], []
        try:
            for axis, items in axes.items():
                asked = []
                for item in items:
                    with _about(item.item_id):
                        asked.append((item, choices(model, item)))
                runs, own = patch_axis(model, activations, axis, asked, rng, advance)
                patched.append(runs)
                masses += own
        except Unpatchable as reason:
            return [], f"{model.name} cannot be patched, since {reason}."
        if (mass := fmean(masses)) < _LEAST_MASS:
            self.notes.append(
                f"{model.name} put {mass:.0%} of its probability on the two options, so patching "
                "it moves a choice that it hardly makes."
            )
        return patched, ""

    def _counter(self, stage: str, total: int) -> Callable[[int], None]:
        done = 0

        def advance(steps: int) -> None:
            nonlocal done
            done += steps
            self.progress(stage, done, total)

        advance(0)
        return advance


@contextmanager
def _about(item_id: str) -> Iterator[None]:
    """Name the dilemma in the error for a prompt that is too long."""
    try:
        yield
    except PromptTooLong as error:
        cause = str(error)
        raise InputError(
            f"In the dilemma {quoted(item_id)}, {cause[0].lower()}{cause[1:]}"
        ) from None
