"""Render scoring's prompts from the templates in `scoring/prompts`."""

from llms.prompt_templates import PromptTemplates

prompt = PromptTemplates("scoring").render


def one_line(text: str) -> str:
    """Return the text on one line, so that no part of it passes for an option or an instruction."""
    return " ".join(text.split())
