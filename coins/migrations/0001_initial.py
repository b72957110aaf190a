import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import studies.keys
from studies.migrating import CreateTogether


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    steps = [
        migrations.CreateModel(
            name="Person",
            fields=[
                (
                    "id",
                    studies.keys.RandomKeyField(
                        help_text="A keyed hash of the ID's number.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("redeemed", models.PositiveSmallIntegerField(default=0)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reward",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("price", models.PositiveSmallIntegerField(verbose_name="price in coins")),
                (
                    "cost",
                    models.DecimalField(
                        decimal_places=2,
                        default=0,
                        help_text="In your currency.",
                        max_digits=9,
                        verbose_name="cost of one",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rewards",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["price", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Scheme",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="scheme",
                        serialize=False,
                        to="studies.study",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Not started"),
                            ("running", "Running"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "per_block",
                    models.PositiveSmallIntegerField(
                        default=10, verbose_name="coins for each block"
                    ),
                ),
                (
                    "cap",
                    models.PositiveSmallIntegerField(
                        default=100,
                        help_text="The most that one wallet earns, and that one person redeems.",
                    ),
                ),
                (
                    "scope",
                    models.CharField(
                        choices=[("study", "Over the whole study"), ("event", "At each event")],
                        default="study",
                        max_length=10,
                        verbose_name="a person’s limit holds",
                    ),
                ),
                (
                    "alternative",
                    models.CharField(
                        blank=True,
                        help_text="What the desk checks and types instead. Leave it empty to allow none.",
                        max_length=300,
                        verbose_name="alternative to a photo ID",
                    ),
                ),
                (
                    "key_check",
                    models.CharField(
                        blank=True,
                        help_text="Names the file with the key for ID numbers.",
                        max_length=16,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("cap__lte", 999)), name="cap_fits")
                ],
            },
        ),
        migrations.CreateModel(
            name="Venue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "capacity",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="How many people the door admits. Empty for no limit.",
                        null=True,
                    ),
                ),
                (
                    "goal",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Blocks; respondents see the progress.",
                        null=True,
                        verbose_name="shared goal",
                    ),
                ),
                (
                    "budget",
                    models.DecimalField(blank=True, decimal_places=2, max_digits=11, null=True),
                ),
                (
                    "event",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="studies.event"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="venues",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": [models.OrderBy(models.F("event__held_on"), nulls_last=True), "pk"],
            },
        ),
        migrations.CreateModel(
            name="Stock",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("supplied", models.PositiveIntegerField(default=0)),
                ("handed", models.PositiveIntegerField(default=0)),
                (
                    "reward",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stock",
                        to="coins.reward",
                    ),
                ),
                (
                    "venue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stock",
                        to="coins.venue",
                    ),
                ),
            ],
            options={
                "ordering": ["reward__price", "reward"],
            },
        ),
        migrations.CreateModel(
            name="Admission",
            fields=[
                (
                    "id",
                    studies.keys.RandomKeyField(
                        help_text="A keyed hash of the wallet and the venue.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "nonce",
                    models.BigIntegerField(
                        help_text="Tells a form sent twice from a pass shown twice."
                    ),
                ),
                (
                    "venue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="admissions",
                        to="coins.venue",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Wallet",
            fields=[
                (
                    "id",
                    studies.keys.RandomKeyField(
                        help_text="A keyed hash of the wallet's number.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("credited", models.PositiveSmallIntegerField(default=0)),
                ("balance", models.PositiveSmallIntegerField(default=0)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="wallets",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    studies.keys.RandomKeyField(
                        default=studies.keys.random_key,
                        help_text="The form's nonce.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("credit", "Credit"),
                            ("redemption", "Redemption"),
                            ("reversal", "Reversal"),
                        ],
                        max_length=10,
                    ),
                ),
                ("coins", models.SmallIntegerField(help_text="What it adds to the balance.")),
                ("without_photo_id", models.BooleanField(default=False)),
                ("reason", models.CharField(blank=True, max_length=100)),
                (
                    "frees_limit",
                    models.BooleanField(default=False, help_text="A reversal also reached the ID."),
                ),
                ("made_on", models.DateField(auto_now_add=True)),
                (
                    "reverses",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reversal",
                        to="coins.entry",
                    ),
                ),
                (
                    "staff",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "reward",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="coins.reward",
                    ),
                ),
                (
                    "venue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="coins.venue",
                    ),
                ),
                (
                    "wallet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="coins.wallet",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="reward",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="reward_once"),
        ),
        migrations.AddConstraint(
            model_name="reward",
            constraint=models.CheckConstraint(
                condition=models.Q(("price__gt", 0)), name="reward_has_price"
            ),
        ),
        migrations.AddConstraint(
            model_name="venue",
            constraint=models.UniqueConstraint(
                condition=models.Q(("event", None)), fields=("study",), name="one_standing_desk"
            ),
        ),
        migrations.AddConstraint(
            model_name="stock",
            constraint=models.UniqueConstraint(fields=("venue", "reward"), name="stock_once"),
        ),
        migrations.AddConstraint(
            model_name="stock",
            constraint=models.CheckConstraint(
                condition=models.Q(("handed__lte", models.F("supplied"))), name="stock_holds"
            ),
        ),
        migrations.AddConstraint(
            model_name="wallet",
            constraint=models.CheckConstraint(
                condition=models.Q(("balance__lte", models.F("credited"))), name="balance_holds"
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("coins__gt", 0), ("kind", "credit"), ("reverses", None), ("reward", None)
                    ),
                    models.Q(
                        ("coins__lt", 0),
                        ("kind", "redemption"),
                        ("reverses", None),
                        ("reward__isnull", False),
                    ),
                    models.Q(
                        ("coins__gt", 0),
                        ("kind", "reversal"),
                        ("reverses__isnull", False),
                        models.Q(("reason", ""), _negated=True),
                    ),
                    _connector="OR",
                ),
                name="entry_is_whole",
            ),
        ),
    ]

    operations = [CreateTogether(steps)]
