"""The bank's search index is stored here. All of it follows from the items' current wordings."""

from django.db import models

from items.models import Item
from studies.models import Study


class SearchEntry(models.Model):
    """An entry lists the terms by which one item is found, with spaces between them.

    The database keeps its own full-text index of `terms`, which the migration `database_search`
    sets up. SQLite does so with triggers, which a migration that alters this table must add again.
    """

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="+")
    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    terms = models.TextField()
    model = models.TextField(blank=True, help_text="The start of the drafting model's name.")

    class Meta:
        indexes = [models.Index(fields=["study", "model"], name="search_entry_models")]

    def __str__(self) -> str:
        return f"Terms of item {self.item_id}"


class Backlog(models.Model):
    """A backlog row names a run of item ids whose search entries are missing or out of date."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    first = models.BigIntegerField()
    last = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Items {self.first} to {self.last}"
