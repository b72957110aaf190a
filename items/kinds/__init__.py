"""The kinds of item. Each module here but `base` declares one, as `KIND`."""

from items.kind_modules import declared_in
from items.kinds import consistency, dilemma, knowledge, story, value
from items.kinds.base import Kind

KINDS: dict[str, Kind] = {
    kind.name: kind for kind in sorted(declared_in(__name__, "KIND"), key=lambda kind: kind.order)
}
# The kind of an item that names none. Checks look like it, and a twin is of it.
USUAL = value.KIND.name
# In a table, the first of these columns that is filled stands in for a blank `kind`.
IMPLIED_BY = {
    "pole": dilemma.KIND.name,
    "twin": consistency.KIND.name,
    "answer": knowledge.KIND.name,
}
CHECKS = tuple(name for name, kind in KINDS.items() if kind.is_check)
# Those that are answered with one of their options.
CHOICES = tuple(name for name, kind in KINDS.items() if kind.option_count != 0)
TRANSLATED = tuple(name for name, kind in KINDS.items() if kind.is_translated)

IN_TABLES = KINDS | {story.QUESTION.name: story.QUESTION}
DETAILS = {detail.name: detail for kind in IN_TABLES.values() for detail in kind.details}
