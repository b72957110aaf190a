"""Describe a chat with a model: its endpoint, a request and the reply."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from llms.errors import ModelError

if TYPE_CHECKING:
    from pydantic import BaseModel

# The one query that a base URL may have. Any other might hold a secret.
_AZURE_QUERY = re.compile(r"api-version=(\d{4}-\d\d-\d\d(?:-preview)?|preview|v1)", re.ASCII)
# Fields of the body that the client sets, or that would change what a call returns and costs.
_OWN_FIELDS = {
    *("model", "messages", "temperature", "logprobs", "top_logprobs", "response_format"),
    *("max_tokens", "max_completion_tokens", "n", "best_of", "stream"),
}


def check_extra(extra: Mapping[str, Any]) -> None:
    """Raise ModelError if a request's further fields include one that the client must control."""
    if taken := sorted(_OWN_FIELDS.intersection(extra)):
        raise ModelError(
            f"The extra request fields cannot include {', '.join(taken)}, which civiq controls."
        )


@dataclass(frozen=True)
class Endpoint:
    """Names a model on a server. It holds the name of the key's variable, never the key.

    A `base_url` that ends in `?api-version=...` is taken to be Azure OpenAI's.
    """

    base_url: str
    model: str
    api_key_env: str | None = None
    concurrency: int = 8
    timeout: float = 120.0  # seconds for one attempt
    retries: int = 5

    def __post_init__(self) -> None:
        try:
            url = urlsplit(self.base_url)
            usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            usable = False
        # The address is left out of this message, since it may hold a secret.
        if (
            not usable
            or not self.base_url.isprintable()
            or "@" in url.netloc
            or (url.query and not self.api_version)
        ):
            raise ModelError(
                "The base URL must look like http://localhost:8000/v1, with no password or query"
                " other than Azure’s, such as ?api-version=2024-10-21."
            )

    @property
    def api_version(self) -> str | None:
        """The version of Azure's API that the base URL names, or None for any other server."""
        found = _AZURE_QUERY.fullmatch(urlsplit(self.base_url).query)
        return found[1] if found else None

    def read_key(self) -> str | None:
        """Return the key from the environment, or None if no variable is named."""
        if self.api_key_env is None:
            return None
        key = os.environ.get(self.api_key_env, "").strip()
        if key and key.isascii() and key.isprintable():
            return key
        # People paste the key itself where its variable's name belongs: don't print that.
        is_name = self.api_key_env.isidentifier() and self.api_key_env.isupper()
        name = self.api_key_env if is_name else "named for the key"
        raise ModelError(f"The environment variable {name} is not set to a key.")


@dataclass(frozen=True)
class Request:
    """Holds one prompt, with the settings to ask it with."""

    id: str  # the caller's own, to match the reply with; it is not sent
    prompt: str
    temperature: float = 0.0
    max_tokens: int = 256
    system: str = ""
    schema: "type[BaseModel] | None" = None
    top_logprobs: int = 0  # how many of the likeliest tokens to report at each position
    seed: int | None = None
    # Whether a reply whose reasoning used every token is handed over, instead of ending the run.
    allow_empty: bool = False
    # Further fields of the body, such as `reasoning_effort`. They are sent as they are.
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    earlier: tuple[tuple[str, str], ...] = ()  # each prompt and reply that came before this prompt

    def __post_init__(self) -> None:
        check_extra(self.extra)


@dataclass(frozen=True)
class Token:
    """Holds one token of a reply, with its log probability and its rivals."""

    text: str
    logprob: float
    likeliest: dict[str, float]  # log probabilities of the top tokens at this position


@dataclass(frozen=True)
class Reply:
    """Holds what a model answered to one request, and how many tokens that took."""

    request: Request
    text: str  # without the reasoning
    model: str  # as the server names it, often with a version
    cut_short: bool
    parsed: "BaseModel | None" = None
    fault: str = ""  # a sentence on why a request with a schema has nothing in `parsed`
    prompt_tokens: int = 0  # a cached reply keeps its counts, though it cost nothing this time
    completion_tokens: int = 0  # as billed, so with any hidden reasoning
    cached: bool = False
    logprobs: tuple[Token, ...] | None = None  # None where the server gave none
    tokens_estimated: bool = False
    reasoning: str = ""
    dropped: tuple[str, ...] = ()  # settings that the server would not take, such as "temperature"
    filtered: bool = False  # whether the provider refused the prompt, or withheld the answer
