"""Render prompts from template files, and quote users' text inside them."""

import json
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def quoted(text: str) -> str:
    """Return the text as a JSON string, which nothing inside it can close.

    Brackets are escaped too, as servers read `<|im_end|>` or `[/INST]` as the end of a turn.
    """
    return json.dumps(text, ensure_ascii=False).replace("<", r"\u003c").replace("[", r"\u005b")


class PromptTemplates:
    """Renders the Jinja templates in a package's `prompts` folder, which may use `|quoted`."""

    def __init__(self, package: str, *, keep_trailing_newline: bool = False) -> None:
        self._environment = Environment(
            loader=PackageLoader(package, "prompts"),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=keep_trailing_newline,
            auto_reload=False,
        )
        self._environment.filters["quoted"] = quoted

    def render(self, template: str, /, **values: Any) -> str:
        """Return the prompt that the file `template`.j2 makes of the values."""
        return self._environment.get_template(f"{template}.j2").render(values)
