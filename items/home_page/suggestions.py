"""Suggest work on items to someone on whom nothing waits."""

from items.home_page.progress import has_items
from studies import waiting
from studies.home import roles
from studies.models import Role

WRITERS = (Role.EDITOR, Role.EXPERT)

roles.suggest("Write an item", "item-write", *WRITERS, order=10)
roles.suggest(
    "Have a model draft items",
    "draft",
    *WRITERS,
    order=11,
    when=lambda request: request.study.sources.exists(),
)
roles.suggest("Import a table of items", "items-import", *WRITERS, order=12)
roles.suggest(
    "See which topics lack sources",
    "topic-coverage",
    *WRITERS,
    order=13,
    when=lambda request: request.study.topics.exists(),
)
roles.suggest("Follow the review", "review-progress", Role.LEAD, order=30, when=has_items)
roles.suggest(
    "Read the items",
    "bank",
    *WRITERS,
    Role.RESEARCHER,
    Role.GOVERNANCE,
    order=70,
    applies=waiting.always,
    when=has_items,
)
