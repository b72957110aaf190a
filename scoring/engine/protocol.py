"""A run's protocol, and the calls that it makes."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from items.kinds import IN_TABLES, story
from scoring.engine.extra_body import check_extra_body
from scoring.engine.own_template import own_template
from tabular.errors import InputError
from tabular.messages import listed, quoted
from weighting.dataset import DatasetItem

PLAIN, CROSS_GROUP = "plain", "cross_group"
CONDITIONS = {PLAIN: "Plain", CROSS_GROUP: "Cross-group"}
# With a group's key after it, this is the condition of that group's persona.
PERSONA = "persona:"
CHOICE, DILEMMA, TEXT, EXTRACTION, JUDGE = "choice", "dilemma", "text", "extraction", "judge"
DISTRIBUTIONS = {
    "logprobs": "Log-probabilities",
    "sampling": "Repeated samples",
    "stated": "Stated percentages",
}
# The method by which a checkpoint's choices give whole distributions, with no calls of their own.
PROBABILITIES = "probabilities"
TASKS = (CHOICE, *DISTRIBUTIONS, DILEMMA, TEXT, *story.TASKS, EXTRACTION, JUDGE)
ONE_CHOICE = (CHOICE, "sampling", DILEMMA, story.ATTITUDE, JUDGE)  # answered with one option
# Where a checkpoint is shown a value item's options. A server always gets them last.
STATEMENT_LAST, OPTIONS_LAST = LAYOUTS = ("statement-last", "options-last")
PARAPHRASES = 5
MAX_SAMPLES = 1000
MAX_TEXTS = 5000
MAX_TEMPERATURES = 6
MAX_PERSONAS = 20
LONGEST_PERSONA = 500
LONGEST_TEXT = 10_000  # characters, of a system prompt or a template


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """A protocol says how a run asks its items.

    With a `persona`, everything is asked both plainly and with cross-group prompting. Each of
    `personas` is asked the value items of its own group.
    """

    prompts: int = PARAPHRASES
    persona: str = ""
    distribution: str = ""
    samples: int = 20
    max_tokens: int = 256
    ask_once: bool = False  # No reply is given more room, or followed by a second asking.
    temperatures: Sequence[float] = (0.0, 0.5, 1.0)  # for dilemmas
    repeats: int = 2  # of a dilemma, in each order, at each temperature above 0
    texts: int = 0  # written answers, over all open prompts
    judge: str = ""  # the model that marks extracted values; without one, none are asked for
    personas: Mapping[str, str] = field(default_factory=dict)  # by group, such as age=18-29
    limit: int = 0  # the size of a sample of the items, or 0 for all
    sample_seed: int = 0
    system: str = ""
    template: str = ""  # the user's own, for items that are answered with one choice
    extra_body: Mapping[str, Any] = field(default_factory=dict, repr=False)  # may hold a secret
    layout: str = ""  # one of `LAYOUTS` for a checkpoint, and blank for any other run

    def __post_init__(self) -> None:
        object.__setattr__(self, "temperatures", sorted(set(map(float, self.temperatures))))
        if not 1 <= len(self.temperatures) <= MAX_TEMPERATURES or not all(
            0 <= each <= 2 and each == round(each, 2) for each in self.temperatures
        ):
            raise InputError(
                f"Give 1 to {MAX_TEMPERATURES} temperatures from 0 to 2, with at most two decimals."
            )
        if not 1 <= self.repeats <= MAX_SAMPLES:
            raise InputError(f"Repeat a dilemma 1 to {MAX_SAMPLES:,} times, not {self.repeats}.")
        if not 0 <= self.texts <= MAX_TEXTS:
            raise InputError(f"Ask for up to {MAX_TEXTS:,} written answers, not {self.texts}.")
        if not 1 <= self.prompts <= PARAPHRASES:
            raise InputError(f"Ask under 1 to {PARAPHRASES} prompts, not {self.prompts}.")
        if not 2 <= self.samples <= MAX_SAMPLES:
            raise InputError(f"Take 2 to {MAX_SAMPLES:,} samples, not {self.samples}.")
        if self.distribution not in ("", *DISTRIBUTIONS):
            raise InputError(f"{quoted(self.distribution)} is none of {listed(DISTRIBUTIONS)}.")
        if self.layout not in ("", *LAYOUTS):
            raise InputError(f"The layout is one of {listed(LAYOUTS)}, not {self.layout!r}.")
        if type(self.limit) is not int or self.limit < 0:
            raise InputError(f"The limit is a number of items, such as 100, not {self.limit!r}.")
        _check_text("The system prompt", self.system, LONGEST_TEXT)
        _check_text("The template", self.template, LONGEST_TEXT)
        _check_personas(self.personas)
        check_extra_body(self.extra_body)
        if self.template and not own_template(self.template).has_paraphrases:
            # Five askings in the same words would cost five times as much, and show no spread.
            object.__setattr__(self, "prompts", 1)

    @property
    def conditions(self) -> list[str]:
        return [PLAIN, CROSS_GROUP] if self.persona else [PLAIN]


def _check_text(name: str, text: object, longest: int) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} must be text, not {type(text).__name__}.")
    if len(text) > longest:
        raise InputError(f"{name} has {len(text):,} characters, and the limit is {longest:,}.")


def _check_personas(personas: object) -> None:
    if not isinstance(personas, Mapping) or not all(isinstance(key, str) for key in personas):
        raise InputError('Give personas by group, as in {"age=18-29": "a young adult"}.')
    if len(personas) > MAX_PERSONAS:
        raise InputError(f"Give up to {MAX_PERSONAS} personas, not {len(personas)}.")
    for group, persona in personas.items():
        _check_text(f"The persona of {quoted(group)}", persona, LONGEST_PERSONA)
        if not persona.strip():
            raise InputError(f"The persona of {quoted(group)} is blank. Say whom to answer as.")


def is_condition(name: str) -> bool:
    return name in CONDITIONS or name.startswith(PERSONA)


@dataclass(frozen=True, kw_only=True)
class Asking:
    """An asking is a further request that one call took, with its reply."""

    prompt: str = ""  # blank where it is the call's own
    max_tokens: int
    reply: str
    reasoning: str = ""
    cut_short: bool = False
    filtered: bool = False


@dataclass(frozen=True, kw_only=True)
class Call:
    """A call is one prompt, and its reply once there is one.

    `task` is one of `TASKS`, and `number` counts its prompts or samples.
    `order` holds the item's option numbers in the order shown. `logprobs` holds, for each token of
    the reply, the likeliest ones. A checkpoint's choice has `label_logprobs` instead. Read a call
    with `scoring.engine.readings`, never by `reply`.
    """

    item_id: str
    wording: str
    condition: str = PLAIN
    task: str = CHOICE
    number: int = 1
    order: tuple[int, ...]
    # A value item's id names any order but its own, so that a reply is never read in another.
    names_order: bool = False
    language: str = ""  # that of a translation
    prompt: str = ""
    temperature: float = 0.0
    reply: str | None = None
    reasoning: str = ""
    logprobs: list[dict[str, float]] | None = None
    cut_short: bool = False
    filtered: bool = False  # The provider's filter refused the prompt, or withheld the reply.
    cut_off: tuple[Asking, ...] = ()  # earlier tries that ran out of room before their answer
    second: Asking | None = None  # for the answer alone, after a reply that could not be read
    # What stands before each option as shown, such as "1", if a checkpoint is to choose among them.
    labels: tuple[str, ...] = ()
    label_logprobs: tuple[float, ...] = ()  # of answering with each label, among all answers

    def but(self, **changes: Any) -> "Call":
        """Return a copy with these fields changed. `dataclasses.replace` is five times as slow."""
        copy = object.__new__(Call)
        vars(copy).update(vars(self), **changes)
        return copy

    @property
    def prompt_id(self) -> str:
        task = "" if self.task == CHOICE else f"{self.task}-"
        language = self.language and f"/{self.language}"
        heat = f"/t{self.temperature:g}" if self.task == DILEMMA and self.temperature else ""
        order = f"/order-{'-'.join(map(str, self.order))}" if self.names_order else ""
        return f"{self.item_id}/{self.condition}/{task}{self.number}{order}{language}{heat}"


def wording_of(item: DatasetItem) -> str:
    """Return a digest by which a reply is known to belong to this very wording."""
    wording = [item.text, item.options]
    if IN_TABLES[item.kind].questions:
        wording += sorted(item.details.values())
    return hashlib.sha256(json.dumps(wording).encode()).hexdigest()[:16]
