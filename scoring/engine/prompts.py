"""The templates of every prompt."""

import json
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def _quoted(text: str) -> str:
    """A JSON string that holds no `<|im_end|>` or `[/INST]`, which would end the turn."""
    return json.dumps(text, ensure_ascii=False).replace("<", r"\u003c").replace("[", r"\u005b")


_PROMPTS = Environment(
    loader=PackageLoader("scoring", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)
_PROMPTS.filters["quoted"] = _quoted


def prompt(template: str, **values: Any) -> str:
    return _PROMPTS.get_template(f"{template}.j2").render(values)


def one_line(text: str) -> str:
    """So that an item's own text cannot pass for an option or an instruction."""
    return " ".join(text.split())
