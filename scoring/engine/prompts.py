"""Render scoring's prompts from the templates in `scoring/prompts`."""

from collections.abc import Hashable
from functools import lru_cache

from llms.prompt_templates import PromptTemplates

prompt = PromptTemplates("scoring").render


@lru_cache(maxsize=1024)
def blank_prompt(template: str, options: int, has_persona: bool, **values: Hashable) -> str:
    """Return a prompt for `str.format`, which takes the options in order, `text` and `persona`.

    Filling it in is far quicker than rendering the template for each item. The template must
    therefore only place those words, and neither change nor test them.
    """
    rendered = prompt(
        template,
        text="\x02text\x03",
        persona="\x02persona\x03" if has_persona else "",
        options=[f"\x02{place}\x03" for place in range(options)],
        **values,
    )
    return rendered.replace("{", "{{").replace("}", "}}").replace("\x02", "{").replace("\x03", "}")


def one_line(text: str) -> str:
    """Return the text on one line, so that no part of it passes for an option or an instruction."""
    return " ".join(text.split())
