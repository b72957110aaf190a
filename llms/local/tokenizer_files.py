"""Find the tokenizer that goes with a checkpoint, which training often saves elsewhere."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

from llms.local import quiet, sources, weights
from llms.local.errors import CheckpointError
from llms.local.sources import Source
from tabular.messages import flag, message


def find(name: str, source: Source, base: Source, given: Any, *, trust_remote_code: bool) -> Any:
    """Return the checkpoint's own tokenizer, else the one given, else its run's or its base's."""
    if (own := _read(source, trust_remote_code)) is not None:
        return own
    if given is not None:
        return _given(given, trust_remote_code)
    for place in _other_places(source, base):
        if (found := _read(place, trust_remote_code)) is not None:
            return found
    advice = "name the folder or the model whose tokenizer it was trained with"
    raise CheckpointError(message(f"{name} has no tokenizer; {advice}", flag("--tokenizer"), "."))


def for_model(name: str, model: Any, given: Any) -> Any:
    """Return the tokenizer given for a model in memory, or else that of the place it came from."""
    with quiet.loading(), weights.explained(name):
        if given is not None:
            return _given(given, False)
        with suppress(CheckpointError):
            source = sources.model(model.name_or_path)
            return find(name, source, source, None, trust_remote_code=False)
    raise CheckpointError(f"Give the tokenizer of {name} too, since none was found with it.")


def _given(given: Any, trust_remote_code: bool) -> Any:
    from transformers import PreTrainedTokenizerBase

    if isinstance(given, str | os.PathLike):
        if (found := _read(sources.tokenizer(str(given)), trust_remote_code)) is None:
            raise CheckpointError(f"There is no tokenizer in {given}.")
        return found
    given = getattr(given, "tokenizer", given)  # A processor holds one.
    if not isinstance(given, PreTrainedTokenizerBase):
        raise CheckpointError(
            f"A tokenizer is a name, a folder or one of transformers, not a {type(given).__name__}."
        )
    return deepcopy(given)  # Each call to a tokenizer resets its padding and truncation.


def _other_places(source: Source, base: Source) -> Iterator[Source | None]:
    yield from (source.training_run(), base, base.training_run())
    # Before version 5, transformers noted which model a checkpoint was trained from.
    config = base.file(sources.CONFIG)
    if config and (origin := json.loads(config.read_bytes()).get("_name_or_path")):
        with suppress(CheckpointError):
            yield sources.tokenizer(origin)


def _read(source: Source | None, trust_remote_code: bool) -> Any:
    """Return the tokenizer there, or None. Without files, transformers would make an empty one."""
    from transformers import AutoTokenizer

    if not (source and source.has_tokenizer()):
        return None
    tokenizer = AutoTokenizer.from_pretrained(
        source.place, trust_remote_code=trust_remote_code, **source.options
    )
    has_words = set(tokenizer.encode("a", add_special_tokens=False)) - {tokenizer.unk_token_id}
    return tokenizer if has_words else None
