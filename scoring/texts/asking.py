"""What a language model is asked: a text's values, a code's name, and a text from its codes."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Annotated

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import BaseModel, Field

from llms.client import Endpoint, Reply, Request, complete
from scoring.texts.sentences import has_words

MOST_VALUES = 6
MAX_TOKENS = 1_024  # Answers take about a hundred; the rest is for models that reason first.


def _quoted(text: str) -> str:
    """A JSON string that holds no `<|im_end|>` or `[/INST]`, which would end the turn."""
    return json.dumps(text, ensure_ascii=False).replace("<", r"\u003c").replace("[", r"\u005b")


_PROMPTS = Environment(
    loader=PackageLoader("scoring.texts", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)
_PROMPTS.filters["quoted"] = _quoted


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
    """A text whose reply cannot be read has no values, like one that endorses none."""
    template = _PROMPTS.get_template("extract.j2")
    prompts = [template.render(text=text, most=MOST_VALUES) for text in texts]
    return [_listed(reply) for reply in _ask(endpoint, prompts, Values, progress)]


def _listed(reply: Reply) -> list[str]:
    values = reply.parsed.values if isinstance(reply.parsed, Values) else []
    tidy = (" ".join(value.split()) for value in values if has_words(value))
    return list(dict.fromkeys(tidy))[:MOST_VALUES]


def names_for(words: Sequence[Sequence[str]], endpoint: Endpoint) -> list[str]:
    prompts = [_PROMPTS.get_template("name.j2").render(words=", ".join(each)) for each in words]
    replies = _ask(endpoint, prompts, Name)
    return [reply.parsed.name if isinstance(reply.parsed, Name) else "" for reply in replies]


def rewrites_of(briefs: Sequence[Sequence[str]], endpoint: Endpoint) -> list[str]:
    """A brief is the names of some codes."""
    template = _PROMPTS.get_template("rewrite.j2")
    prompts = [template.render(names=names) for names in briefs]
    replies = _ask(endpoint, prompts, Rewrite)
    return [r.parsed.text if isinstance(r.parsed, Rewrite) else r.text for r in replies]


def _ask(
    endpoint: Endpoint,
    prompts: Sequence[str],
    schema: type[BaseModel],
    progress: Callable[[int, int], None] | None = None,
) -> list[Reply]:
    requests = [
        Request(prompt, prompt, max_tokens=MAX_TOKENS, schema=schema, seed=0, allow_empty=True)
        for prompt in dict.fromkeys(prompts)
    ]
    replies = {}
    # No cache: what a model says of one text can identify its writer as well as the text can.
    with closing(complete(endpoint, requests, cache=None)) as arriving:
        for reply in arriving:
            replies[reply.request.id] = reply
            if progress:
                progress(len(replies), len(requests))
    return [replies[prompt] for prompt in prompts]
