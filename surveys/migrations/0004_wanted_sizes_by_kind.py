from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_plans(apps: Any, schema_editor: Any) -> None:
    """A study that has a plan, or a main wave under way, goes on wanting what it wanted."""
    alias = schema_editor.connection.alias
    surveys, plans, blocks = (
        apps.get_model("surveys", name).objects.using(alias)
        for name in ("Survey", "AdoptedPlan", "Block")
    )
    for pk, size in surveys.values_list("pk", "wanted_size"):
        has_begun = blocks.filter(wave__study=pk, wave__is_pilot=False).exists()
        if has_begun or plans.filter(study=pk).exists():
            surveys.filter(pk=pk).update(kind_sizes={"knowledge": size}, audit_count=0)


def count_answers(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    answers, tallies = (
        apps.get_model("surveys", name).objects.using(alias) for name in ("Answer", "Tally")
    )
    counted = models.Q(status="answered") | models.Q(block__lease__isnull=False)
    found = answers.filter(counted, block__weight__gt=0).values_list("revision")
    for revision, count in found.annotate(models.Count("pk")):
        tallies.filter(pk=revision).update(answers=count)


class Migration(migrations.Migration):
    dependencies = [
        ("items", "0002_database_search"),
        ("studies", "0004_countdown"),
        ("surveys", "0003_named_groups"),
    ]

    operations = [
        migrations.CreateModel(
            name="AuditChoice",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="items.item",
                    ),
                ),
                ("is_audited", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="Mix",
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
                (
                    "shares",
                    models.JSONField(
                        help_text="For each queue: its kind, if it is the audit, its share."
                    ),
                ),
                ("items", models.PositiveIntegerField(help_text="How many were in the field.")),
                (
                    "bank",
                    models.BigIntegerField(
                        help_text="The sum of their revisions’ keys, to tell a change."
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="survey",
            name="audit_count",
            field=models.PositiveIntegerField(
                help_text="How many items are audited for DIF. Empty for the usual share.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="survey",
            name="kind_sizes",
            field=models.JSONField(
                default=dict, help_text="By kind, where one wants its own size."
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="answers",
            field=models.IntegerField(default=0, help_text="How many have a weight above zero."),
        ),
        migrations.AddField(
            model_name="tally",
            name="is_audited",
            field=models.BooleanField(default=False, help_text="It wants enough answers for DIF."),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                condition=models.Q(("is_audited", True), ("is_live", True)),
                fields=["study", "kind", "answers", "turn"],
                name="least_audited",
            ),
        ),
        migrations.RunPython(keep_plans, migrations.RunPython.noop),
        migrations.RunPython(count_answers, migrations.RunPython.noop),
    ]
