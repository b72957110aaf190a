"""Put into items' histories what only the audit trail held, and fix finished blind ratings."""

from typing import Any

from django.db import migrations
from django.db.models import Count, F


def fill(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    Act, Item, Pair, Rating = (
        apps.get_model("items", name) for name in ("Act", "Item", "Pair", "Rating")
    )
    trail = apps.get_model("studies", "AuditEntry").objects.using(database).order_by("pk")
    items = Item.objects.using(database).values_list("study", "code", "pk")
    keys = {(study, code): pk for study, code, pk in items.iterator()}
    acts = []
    for entry in trail.filter(action__in=["item.assigned", "item.reopened"]):
        to = entry.detail.get("to")
        said = {None: "Reopened", "anyone": "Released to every editor"}.get(to, f"Assigned to {to}")
        if key := keys.get((entry.study_id, entry.subject)):
            made = {"by_id": entry.actor_id, "created_at": entry.at}
            acts.append(Act(item_id=key, kind="earlier", summary=said, **made))
    kept_at = {
        (each.study_id, each.subject): each.at for each in trail.filter(action="duplicates.kept")
    }
    kept = Pair.objects.using(database).exclude(kept_by=None)
    for pair in kept.select_related("earlier__item", "later__item"):
        one, other = pair.earlier.item, pair.later.item
        at = kept_at.get((pair.study_id, f"{one.code} and {other.code}"), pair.later.created_at)
        made = {"by_id": pair.kept_by_id, "created_at": at, "keys": {"pair": pair.pk}}
        for item, beside in ((one, other), (other, one)):
            said = f"Kept beside its near-duplicate {beside.code}"
            acts.append(Act(item=item, kind="keep", summary=said, **made))
    Act.objects.using(database).bulk_create(acts, batch_size=500)

    ratings = Rating.objects.using(database)
    counted = ratings.values("pick__sample", "editor").annotate(given=Count("pk"))
    for row in counted.filter(given=F("pick__sample__size")):
        own = ratings.filter(pick__sample=row["pick__sample"], editor=row["editor"])
        own.update(is_reported=True)


class Migration(migrations.Migration):
    dependencies = [("items", "0006_undo_beyond_review")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
