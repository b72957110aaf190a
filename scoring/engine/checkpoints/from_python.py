"""Run the checkpoint that `scoring.score` was given: a name, a folder or a model in memory."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from llms.cache import Cache
from llms.errors import ModelError
from llms.local import checkpoint as checkpoints
from llms.local.errors import OutOfMemory
from llms.local.extra import MissingExtra
from scoring.engine.checkpoints import runner
from scoring.engine.protocol import Protocol
from scoring.engine.record import Incomplete, Record
from tabular.errors import InputError
from weighting.dataset import DatasetItem


def run(
    items: Sequence[DatasetItem],
    given: Any,
    tokenizer: Any,
    protocol: Protocol,
    *,
    loading: Mapping[str, Any],
    cache: Cache | None,
    name: str | None,
) -> Record:
    """Return the record of a checkpoint's run, or raise one of the errors that `score` names.

    `loading` holds the keywords of `llms.local.checkpoint.load`.
    """
    try:
        source = _source(given, tokenizer, loading, has_judge=bool(protocol.judge))
        load = partial(checkpoints.load, tokenizer=tokenizer, **loading)
        return runner.run(items, source, protocol, load=load, cache=cache, name=name)
    except OutOfMemory as error:
        raise Incomplete(str(error)) from None
    except (ModelError, MissingExtra) as error:
        raise InputError(str(error)) from None


def _source(
    given: Any, tokenizer: Any, loading: Mapping[str, Any], *, has_judge: bool
) -> str | checkpoints.Checkpoint:
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    if not has_judge and (moved := [name for name, each in loading.items() if each]):
        raise InputError(f"{moved[0]} needs a name or folder; a model in memory is run as it is.")
    return checkpoints.of(given, tokenizer)
