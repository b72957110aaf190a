"""Check and render a user's own prompt template.

The site renders these too. Jinja's sandbox does not limit time or memory, so a template may use
only a part of the language, in which nothing can loop or grow without end.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, TemplateSyntaxError, meta, nodes
from jinja2.sandbox import SandboxedEnvironment

from tabular.errors import InputError
from tabular.messages import listed, quoted

VARIABLES = ("text", "choices", "options", "kind", "topic", "persona", "paraphrase", "prompt")
FILTERS = ("capitalize", "first", "join", "last", "length", "lower", "trim", "upper")
LONGEST_PROMPT = 100_000

_ALLOWED = (
    *(nodes.Output, nodes.TemplateData, nodes.Name, nodes.Const, nodes.List, nodes.Tuple),
    *(nodes.If, nodes.CondExpr, nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.Not),
    *(nodes.For, nodes.Getattr, nodes.Getitem, nodes.Filter, nodes.Concat, nodes.Add, nodes.Sub),
)
_ENVIRONMENT = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)
_LABEL = re.compile(r"(?<![\w.])(\d+|[A-Za-z])[).:\]]\W{0,3}$")


class OwnTemplate:
    """This is a template that is known to be safe to render."""

    def __init__(self, source: str) -> None:
        try:
            tree = _ENVIRONMENT.parse(source)
            for node in tree.find_all(nodes.Node):
                if fault := _fault_in(node):
                    raise InputError(f"The template, line {node.lineno or 1}: {fault}.")
            self.uses = meta.find_undeclared_variables(tree)
            self._template: Template = _ENVIRONMENT.from_string(source)
        except TemplateSyntaxError as error:
            fault = str(error.message).rstrip(".")
            raise InputError(f"The template, line {error.lineno}: {fault}.") from None
        except (RecursionError, SyntaxError):
            raise InputError("The template is nested too deeply; simplify it.") from None
        if unknown := sorted(self.uses - set(VARIABLES)):
            raise InputError(
                f"The template uses {listed(unknown)}, but its variables are {listed(VARIABLES)}."
            )

    @property
    def has_paraphrases(self) -> bool:
        """Tell whether its wording can differ from one paraphrase to the next."""
        return not self.uses.isdisjoint({"prompt", "paraphrase"})

    @property
    def places_persona(self) -> bool:
        return not self.uses.isdisjoint({"prompt", "persona"})

    def render(self, *, text: str, options: Sequence[str], **values: Any) -> str:
        """Return the prompt for one item. Values are put in as they are, and never rendered."""
        parts, length = [], 0
        try:
            for part in self._template.generate(
                text=text, options=list(options), choices=_numbered(options), **values
            ):
                if (length := length + len(part)) > LONGEST_PROMPT:
                    raise InputError(f"it makes a prompt of over {LONGEST_PROMPT:,} characters")
                parts.append(part)
        except (TemplateError, TypeError, ValueError, InputError) as error:
            raise InputError(f"The template fails: {str(error).rstrip('.')}.") from None
        return "".join(parts).strip()

    def check(self, count: int, **values: Any) -> tuple[str, ...]:
        """Refuse a template under which replies to an item of `count` options would be misread.

        Return the options' labels, such as A and B, or nothing if it gives them none.
        """
        text, options = "\ue000", [chr(0xE001 + place) for place in range(count)]
        usual = "\n".join([text, _numbered(options)])
        shown = self.render(text=text, options=options, prompt=usual, topic="", **values)
        if text not in shown:
            raise InputError("The template leaves out the item. Put {{ text }} in it.")
        places = [shown.find(option) for option in options]
        if -1 in places or places != sorted(places):
            raise InputError(
                "The template must show every option, in its order. Put {{ choices }} in it."
            )
        labels = tuple(found[1] for place in places if (found := _LABEL.search(shown[:place])))
        if len(labels) < count:
            return ()
        for number, label in enumerate(labels, 1):
            if label.upper() not in (str(number), chr(ord("A") + number - 1)):
                raise InputError(
                    f"The template labels option {number} as {quoted(label)}, so replies "
                    "would be misread. Count options from 1, or from A."
                )
        return labels


own_template = lru_cache(maxsize=8)(OwnTemplate)


def _numbered(options: Sequence[str]) -> str:
    return "\n".join(f"({place}) {option}" for place, option in enumerate(options, 1))


def _fault_in(node: nodes.Node) -> str:
    if not isinstance(node, _ALLOWED):
        return "a template can use variables, filters, `if` and `for`, and nothing else"
    if isinstance(node, nodes.For) and (
        not _is_options(node.iter) or node.recursive or node.find(nodes.For)
    ):
        return "a loop goes over `options`, and holds no other loop"
    if isinstance(node, nodes.Filter) and node.name not in FILTERS:
        return f"the filters are {listed(FILTERS)}"
    if isinstance(node, nodes.Filter) and node.name == "join":
        is_plain = all(isinstance(each, nodes.Const) for each in node.args)
        return "" if is_plain and _is_options(node.node) else "use `join` as in options|join(', ')"
    return ""


def _is_options(node: nodes.Node | None) -> bool:
    return isinstance(node, nodes.Name) and node.name == "options"
