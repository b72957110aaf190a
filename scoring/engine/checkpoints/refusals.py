"""The settings for servers that a checkpoint's run refuses, in the command and from Python."""

from collections.abc import Callable, Mapping
from typing import Any

from tabular.errors import InputError

_WHY = {
    ("base_url", "api_key_env", "concurrency", "timeout", "retries", "extra_body"): (
        "it runs on this machine, and no request is sent"
    ),
    ("max_calls", "budget", "prices", "judge_prices"): (
        "it makes no paid calls, and a limit on the items is what shortens its run"
    ),
    ("distribution", "samples"): "its probabilities already give the whole distribution",
    ("repeats",): "its probabilities already give what repeats would tend to",
    ("reuse",): "a stopped run goes on by itself, and a finished one is scored from its folder",
    ("judge_base_url", "judge_api_key_env"): (
        "its judge is another checkpoint, so that no item leaves this machine"
    ),
}


def refuse_for_checkpoint(
    given: Mapping[str, Any], defaults: Mapping[str, Any], spelt: Callable[[str], str] = str
) -> None:
    """Refuse any setting that only a server heeds, unless it has its default.

    `spelt` turns a setting's name into the form in which the user gave it, such as a flag.
    """
    for names, why in _WHY.items():
        for name in names:
            if name in defaults and given[name] != defaults[name]:
                raise InputError(f"{spelt(name)} cannot go with {spelt('checkpoint')}: {why}.")
