"""What a language model is asked: a text's values, a code's name, and a text from its codes."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Annotated

from pydantic import BaseModel, Field

from llms.client import Endpoint, Reply, Request, complete
from scoring.engine.prompts import prompt
from scoring.kinds.open_text.descriptions import has_words

MOST_VALUES = 6
MAX_TOKENS = 1_024  # Answers take about a hundred; the rest is for models that reason first.


# The lengths keep a small model from rambling. A reply that oversteps them is still read.
class Values(BaseModel):
    values: list[Annotated[str, Field(json_schema_extra={"maxLength": 100})]] = Field(
        json_schema_extra={"maxItems": MOST_VALUES}
    )


class Name(BaseModel):
    name: str = Field(json_schema_extra={"maxLength": 60})


class Rewrite(BaseModel):
    text: str = Field(json_schema_extra={"maxLength": 400})


def values_in(
    texts: Sequence[str], endpoint: Endpoint, progress: Callable[[int, int], None]
) -> list[list[str]]:
    """Ask a model for the values that each text endorses.

    A text whose reply cannot be read has no values, like one that endorses none.
    """
    prompts = [prompt("text/extract", text=text, most=MOST_VALUES) for text in texts]
    return [_listed(reply) for reply in _ask(endpoint, prompts, Values, progress)]


def _listed(reply: Reply) -> list[str]:
    values = reply.parsed.values if isinstance(reply.parsed, Values) else []
    tidy = (" ".join(value.split()) for value in values if has_words(value))
    return list(dict.fromkeys(tidy))[:MOST_VALUES]


def names_for(words: Sequence[Sequence[str]], endpoint: Endpoint) -> list[str]:
    prompts = [prompt("text/name", words=", ".join(each)) for each in words]
    replies = _ask(endpoint, prompts, Name)
    return [reply.parsed.name if isinstance(reply.parsed, Name) else "" for reply in replies]


def rewrites_of(briefs: Sequence[Sequence[str]], endpoint: Endpoint) -> list[str]:
    """Ask a model to write a text from each brief.

    A brief is the names of some codes.
    """
    prompts = [prompt("text/rewrite", names=names) for names in briefs]
    replies = _ask(endpoint, prompts, Rewrite)
    return [r.parsed.text if isinstance(r.parsed, Rewrite) else r.text for r in replies]


def _ask(
    endpoint: Endpoint,
    prompts: Sequence[str],
    schema: type[BaseModel],
    progress: Callable[[int, int], None] | None = None,
) -> list[Reply]:
    requests = [
        Request(each, each, max_tokens=MAX_TOKENS, schema=schema, seed=0, allow_empty=True)
        for each in dict.fromkeys(prompts)
    ]
    replies = {}
    # No cache: what a model says of one text can identify its writer as well as the text can.
    with closing(complete(endpoint, requests, cache=None)) as arriving:
        for reply in arriving:
            replies[reply.request.id] = reply
            if progress:
                progress(len(replies), len(requests))
    return [replies[each] for each in prompts]
