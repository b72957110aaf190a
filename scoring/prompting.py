"""The templates of every prompt."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_PROMPTS = Environment(
    loader=PackageLoader("scoring", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)


def prompt(template: str, **values: Any) -> str:
    return _PROMPTS.get_template(f"{template}.j2").render(values)


def one_line(text: str) -> str:
    """So that an item's own text cannot pass for an option or an instruction."""
    return " ".join(text.split())
