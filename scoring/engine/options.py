"""What a run records of its protocol, and how it departs from the standard one."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scoring.engine.extra_body import without_secrets
from scoring.engine.personas import personas_for
from scoring.engine.protocol import LONGEST_TEXT, Protocol
from scoring.engine.record import Record
from scoring.engine.samples import draw, sample_in, sample_settings
from tabular.encoding import as_utf8
from tabular.errors import InputError
from weighting.dataset import DatasetItem

# The settings that change what a model is told, with their names for readers.
CUSTOM = {
    "system": "a system prompt",
    "template": "a prompt template of its own",
    "extra_body": "extra request fields",
}
_FILE_ENDINGS = (".txt", ".md", ".j2", ".jinja", ".jinja2", ".json", ".prompt", ".tmpl")


def options_of(protocol: Protocol, items: Sequence[DatasetItem]) -> dict[str, Any]:
    """Return, fit for anyone's eyes, those options of a run that are in use."""
    used = {
        "personas": {group.key: text for group, text in personas_for(items, protocol.personas)},
        "layout": protocol.layout,
        "system": protocol.system,
        "template": protocol.template,
        "extra_body": without_secrets(protocol.extra_body),
    }
    sample = sample_settings(items, protocol.limit, protocol.sample_seed)
    return sample | {name: each for name, each in used.items() if each}


def settings_of(protocol: Protocol, items: Sequence[DatasetItem]) -> dict[str, Any]:
    """Return a protocol as its run records it."""
    options = ("personas", "limit", "sample_seed", "layout", *CUSTOM)
    usual = {name: each for name, each in vars(protocol).items() if name not in options}
    return usual | options_of(protocol, items)


def custom_names(settings: Mapping[str, Any]) -> list[str]:
    return [name for name in CUSTOM if settings.get(name)]


def custom_in(settings: Mapping[str, Any]) -> str:
    """Name in words what a run's model was given that the standard protocol does not give."""
    used = [CUSTOM[name] for name in custom_names(settings)]
    return " and ".join(", ".join(used).rsplit(", ", 1))


def limited(record: Record, items: Sequence[DatasetItem], limit: int, seed: int) -> Record:
    """Return saved replies as if only a sample had been asked. One that was keeps its seed."""
    Protocol(limit=limit)
    held, earlier = sample_in(items, record.settings, {call.item_id for call in record.calls})
    if earlier and limit > earlier.items:
        raise InputError(f"{record.model} was asked {earlier}, so the limit cannot be higher.")
    seed = earlier.seed if earlier else seed
    if not (sample := sample_settings(items, limit, seed)):
        return record
    drawn = {item.item_id for item in draw(items, limit, seed)}
    if not drawn <= {item.item_id for item in held}:
        raise InputError(f"{record.model} was asked a sample of another dataset; give no limit.")
    calls = [call for call in record.calls if call.item_id in drawn]
    return replace(record, calls=calls, settings=record.settings | sample)


def text_or_file(given: str | os.PathLike[str]) -> str:
    """Return the text of the file that `given` names, or else `given` itself.

    A mistyped file name is refused, since it would otherwise be sent as the prompt.
    """
    if isinstance(given, str):
        is_name = len(given.split()) == 1 and given.lower().endswith(_FILE_ENDINGS)
        # Unlike pathlib, this does not raise on a text that is too long to be a name.
        if not (is_name or os.path.isfile(given)):  # noqa: PTH113
            return given.strip()
    elif not isinstance(given, os.PathLike):
        raise InputError(f"Give text or a file’s path, not {type(given).__name__}.")
    try:
        with Path(given).expanduser().open("rb") as file:
            data = file.read(most := 4 * LONGEST_TEXT + 4)
    except OSError as error:
        raise InputError(f"{given} cannot be read: {error.strerror}.") from None
    if len(data) == most:
        raise InputError(f"{given} is over the limit of {LONGEST_TEXT:,} characters.")
    if not (text := "\n".join(as_utf8(data, str(given)).decode().splitlines()).strip()):
        raise InputError(f"{given} is empty.")
    return text
