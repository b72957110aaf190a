"""Make drafting's requests from its templates, and work out the versions of prompts."""

import hashlib
import json
from functools import cache
from importlib.resources import files
from types import GenericAlias
from typing import Any

from pydantic import BaseModel, create_model

from items.drafting.context import shortened
from items.drafting.drafts import steered
from llms.client import Request
from llms.prompt_templates import PromptTemplates
from studies.models import Study

TEMPERATURE = 0.7
SPARE_TOKENS = 100
_PROMPTS = PromptTemplates("items.drafting", keep_trailing_newline=True)


def ask(
    templates: tuple[str, str],
    study: Study,
    facts: dict[str, Any],
    *,
    schema: type[BaseModel],
    most_tokens: int,
    seed: int = 0,
) -> Request:
    """Return a request for a reply that fits `schema`.

    `templates` names the instructions, and the message that holds what users wrote.
    """
    facts = facts | {"community": shortened(study.community), "language": study.language}
    system, prompt = (_PROMPTS.render(name, **facts) for name in templates)
    return Request(
        id="",
        system=system.strip(),
        prompt=prompt.strip(),
        schema=schema,
        temperature=TEMPERATURE,
        max_tokens=SPARE_TOKENS + most_tokens,
        seed=seed,
    )


def digest(name: str, templates: tuple[str, ...], shape: tuple[Any, ...]) -> str:
    """Return a version: a hash of the templates and of whatever else shapes a reply."""
    folder = files("items.drafting") / "prompts"
    whole = [[(folder / f"{each}.j2").read_text("utf-8") for each in templates], *shape]
    return f"{name}-{hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()[:8]}"


@cache
def list_of(draft: type[BaseModel], count: int) -> type[BaseModel]:
    drafts: Any = GenericAlias(list, draft)
    return create_model("Items", items=(drafts, steered(minItems=count, maxItems=count)))
