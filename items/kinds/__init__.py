"""The kinds of item, one module each."""

from items.kinds import attention, consistency, dilemma, knowledge, prompt, story, value

_MODULES = (value, knowledge, dilemma, prompt, story, attention, consistency)

KINDS = {module.KIND.name: module.KIND for module in _MODULES}
CHECKS = tuple(name for name, kind in KINDS.items() if kind.is_check)
# Those that are answered with one of their options.
CHOICES = tuple(name for name, kind in KINDS.items() if kind.option_count != 0)
TRANSLATED = tuple(name for name, kind in KINDS.items() if kind.is_translated)

IN_TABLES = KINDS | {story.QUESTION.name: story.QUESTION}
DETAILS = tuple(detail.name for kind in IN_TABLES.values() for detail in kind.details)
