"""A run as it is kept: its settings in `run.json`, and every prompt and reply in `calls.jsonl`."""

import json
import math
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from scoring.engine.protocol import TASKS, Asking, Call, is_condition
from tabular.errors import InputError

# Version 2 added fields to a call, so a run of version 1 is read as it is.
FORMAT_VERSION = 2
RUN, CALLS = "run.json", "calls.jsonl"


class StopReason(Enum):
    """This says why a run ended before every call had a reply."""

    BUDGET = auto()
    FAILURE = auto()


@dataclass(frozen=True, kw_only=True)
class Record:
    """A record holds a run's calls and what is known of it.

    `incomplete` says why some calls have no reply. `settings` and `usage` are only shown.
    """

    model: str
    calls: list[Call]
    settings: dict[str, Any] = field(default_factory=dict)
    usage: dict[str, Any] = field(default_factory=dict)
    incomplete: str = ""
    # For the caller of a run that has just ended. It is not saved.
    stop_reason: StopReason | None = field(default=None, compare=False)

    @property
    def is_of_checkpoint(self) -> bool:
        return "checkpoint" in self.settings

    def require_complete(self) -> None:
        if self.incomplete:
            done = sum(call.reply is not None for call in self.calls)
            raise Incomplete(
                f"The run is incomplete, with {done:,} of {len(self.calls):,} replies, so it has "
                f"no scores: {self.incomplete[0].lower()}{self.incomplete[1:]}"
            )

    def save(self, folder: Path) -> None:
        about = dict(vars(self))
        del about["calls"], about["stop_reason"]
        about = {"format_version": FORMAT_VERSION, "calls": len(self.calls)} | about
        (folder / RUN).write_text(json.dumps(about, indent=2) + "\n")
        with (folder / CALLS).open("w", newline="\n") as file:
            encode = json.JSONEncoder(default=vars, check_circular=False).encode
            file.writelines(encode(vars(call)) + "\n" for call in self.calls)


class Incomplete(InputError):
    """A run ended before every prompt had a reply."""


def load(folder: Path) -> Record:
    if not (folder / RUN).is_file():
        raise InputError(f"{folder} has no {RUN}: name a folder that `civiq score --out` wrote.")
    try:
        about = json.loads((folder / RUN).read_bytes())
        if (version := about.pop("format_version")) not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{folder / RUN} has the format version {version!r}, and this civiq reads "
                f"versions 1 to {FORMAT_VERSION}."
            )
        with (folder / CALLS).open("rb") as file:
            calls = [_call(json.loads(line)) for line in file if line.strip()]
        if about.pop("calls") != len({call.prompt_id for call in calls}) or not calls:
            raise ValueError
        return Record(calls=calls, **about)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError(
            f"The run in {folder} is damaged, or was cut short; ask the model again."
        ) from None


def _call(saved: dict[str, Any]) -> Call:
    cut_off = tuple(Asking(**each) for each in saved.pop("cut_off", ()))
    second = None if (asked := saved.pop("second", None)) is None else Asking(**asked)
    call = Call(**saved, cut_off=cut_off, second=second)
    if (
        not is_condition(call.condition)
        or call.task not in TASKS
        or sorted(call.order) != list(range(1, len(call.order) + 1))
        or not isinstance(call.reply, str | None)
        or (second and not isinstance(second.reply, str))
        or len(call.label_logprobs) not in (0, len(call.order))
        or not all(-math.inf < each < 1 for each in call.label_logprobs)
    ):
        raise ValueError
    return call.but(
        order=tuple(call.order),
        labels=tuple(call.labels),
        label_logprobs=tuple(call.label_logprobs),
    )
