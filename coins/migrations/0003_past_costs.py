"""Give each earlier entry the cost that its reward had then, and each study a currency."""

from datetime import date
from decimal import Decimal
from typing import Any

from django.db import migrations
from django.utils.timezone import localdate

from coins.money import currency_in


def cost_then(settings: list[Any], day: date, price: int, otherwise: Decimal) -> Decimal:
    """Return the cost on a day, going by the audit trail's settings of one reward.

    An entry has no time of day, so its price tells apart the settings of that very day.
    """
    before = [each for each in settings if localdate(each.at) < day]
    in_force = before[-1:] + [each for each in settings if localdate(each.at) == day]
    fitting = [each.detail["cost"] for each in in_force if each.detail["price"] == price]
    return Decimal(fitting[-1]) if fitting else otherwise


def fill(apps: Any, schema_editor: Any) -> None:
    for scheme in apps.get_model("coins", "Scheme").objects.filter(currency=""):
        scheme.currency = currency_in(scheme.study.time_zone)
        scheme.save()
    entries = apps.get_model("coins", "Entry").objects
    trail = apps.get_model("studies", "AuditEntry")._base_manager.filter(action="reward.set")
    for reward in apps.get_model("coins", "Reward").objects.all():
        settings = list(trail.filter(study=reward.study_id, subject=reward.name).order_by("pk"))
        handovers = entries.filter(reward=reward, kind="redemption")
        for day, coins in set(handovers.values_list("made_on", "coins")):
            cost = cost_then(settings, day, -coins, reward.cost)
            alike = handovers.filter(made_on=day, coins=coins)
            alike.update(cost=cost)
            entries.filter(reverses__in=alike).update(cost=-cost)


class Migration(migrations.Migration):
    dependencies = [("coins", "0002_own_costs"), ("studies", "0003_time_zone")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
