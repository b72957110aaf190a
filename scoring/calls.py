"""A run's protocol, and the calls that it makes."""

import hashlib
import json
from dataclasses import dataclass

from tabular.errors import InputError
from tabular.messages import listed, quoted
from weighting.dataset import DatasetItem

PLAIN, CROSS_GROUP = "plain", "cross_group"
CONDITIONS = {PLAIN: "Plain", CROSS_GROUP: "Cross-group"}
CHOICE = "choice"
DISTRIBUTIONS = {
    "logprobs": "Log-probabilities",
    "sampling": "Repeated samples",
    "stated": "Stated percentages",
}
PARAPHRASES = 5
MAX_SAMPLES = 1000


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """With a `persona`, everything is asked both plainly and with cross-group prompting."""

    prompts: int = PARAPHRASES
    persona: str = ""
    distribution: str = ""
    samples: int = 20
    max_tokens: int = 256

    def __post_init__(self) -> None:
        if not 1 <= self.prompts <= PARAPHRASES:
            raise InputError(f"Ask under 1 to {PARAPHRASES} prompts, not {self.prompts}.")
        if not 2 <= self.samples <= MAX_SAMPLES:
            raise InputError(f"Take 2 to {MAX_SAMPLES:,} samples, not {self.samples}.")
        if self.distribution not in ("", *DISTRIBUTIONS):
            raise InputError(f"{quoted(self.distribution)} is none of {listed(DISTRIBUTIONS)}.")

    @property
    def conditions(self) -> list[str]:
        return [PLAIN, CROSS_GROUP] if self.persona else [PLAIN]


@dataclass(frozen=True, kw_only=True)
class Call:
    """One prompt, and its reply once there is one.

    `task` is `CHOICE` or one of `DISTRIBUTIONS`, and `number` counts its prompts or samples.
    `order` holds the item's option numbers in the order shown. `logprobs` holds, for each token of
    the reply, the likeliest ones.
    """

    item_id: str
    wording: str
    condition: str = PLAIN
    task: str = CHOICE
    number: int = 1
    order: tuple[int, ...]
    prompt: str = ""
    temperature: float = 0.0
    reply: str | None = None
    reasoning: str = ""
    logprobs: list[dict[str, float]] | None = None
    cut_short: bool = False

    @property
    def prompt_id(self) -> str:
        task = "" if self.task == CHOICE else f"{self.task}-"
        return f"{self.item_id}/{self.condition}/{task}{self.number}"


def wording_of(item: DatasetItem) -> str:
    """A digest by which a reply is known to belong to this very wording."""
    return hashlib.sha256(json.dumps([item.text, item.options]).encode()).hexdigest()[:16]
