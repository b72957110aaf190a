from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_assumed_shares(apps: Any, schema_editor: Any) -> None:
    """Copy the shares that adopted plans assumed, in each stratum that they oversample."""
    alias = schema_editor.connection.alias
    plans, levels = (
        apps.get_model("surveys", name).objects.using(alias) for name in ("AdoptedPlan", "Level")
    )
    for study, entered in plans.values_list("study", "entered"):
        strata = dict(levels.filter(stratum__study=study).values_list("pk", "stratum"))
        oversampled, shares = set(), {}
        for number in range(20):
            pk, factor, bound, share = (
                float(entered.get(f"g{number}-{name}", "").strip() or 0)
                for name in ("level", "factor", "bound", "share")
            )
            if int(pk) in strata:
                shares[int(pk)] = share / 100 or None
                if factor > 1 or bound:
                    oversampled.add(strata[int(pk)])
        for pk, assumed in shares.items():
            if strata[pk] in oversampled:
                levels.filter(pk=pk, target=None).update(assumed_share=assumed)


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0004_countdown"),
        ("surveys", "0004_wanted_sizes_by_kind"),
    ]

    operations = [
        migrations.CreateModel(
            name="PilotReading",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="studies.study",
                    ),
                ),
                ("made_on", models.DateField()),
                (
                    "entered",
                    models.JSONField(
                        help_text="People by link, to tell when ten more came. Not shown."
                    ),
                ),
                ("people", models.PositiveIntegerField()),
                ("has_simulated", models.BooleanField()),
                (
                    "seconds",
                    models.PositiveIntegerField(help_text="For one short question.", null=True),
                ),
                (
                    "long_seconds",
                    models.PositiveIntegerField(help_text="For a story or a text.", null=True),
                ),
                (
                    "lost",
                    models.FloatField(help_text="The share of answers that no result would count."),
                ),
                ("design_effect", models.FloatField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="level",
            name="assumed_share",
            field=models.FloatField(
                help_text="Stands in for a missing target, so that weights undo an oversample.",
                null=True,
            ),
        ),
        migrations.RunPython(keep_assumed_shares, migrations.RunPython.noop),
    ]
