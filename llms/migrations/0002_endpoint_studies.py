"""Give each endpoint to the studies that have used or approved it, and to no other."""

from typing import Any

from django.db import migrations, models

# Each table that names an endpoint: the way to its study, and to the endpoint.
USES = [
    ("llms.Approval", "study", "endpoint"),
    ("items.Run", "study", "endpoint"),
    ("scoring.Run", "study", "endpoint"),
    ("scoring.Run", "study", "judge"),
    ("scoring.Codebook", "release__study", "endpoint"),
]


def name_studies(apps: Any, _: Any) -> None:
    used: set[tuple[int, int | None]] = set()
    for label, *columns in USES:
        used.update(apps.get_model(label).objects.values_list(*columns))
    jobs = apps.get_model("studies.Job").objects.filter(kind__in=["cross-group", "codebook"])
    used.update((job.study_id, job.arguments.get("endpoint_id")) for job in jobs)
    for endpoint in apps.get_model("llms.StoredEndpoint").objects.all():
        endpoint.studies.set([study for study, pk in used if pk == endpoint.pk])


class Migration(migrations.Migration):
    dependencies = [
        ("llms", "0001_initial"),
        ("items", "0001_initial"),
        ("scoring", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="storedendpoint",
            name="studies",
            field=models.ManyToManyField(blank=True, related_name="endpoints", to="studies.study"),
        ),
        migrations.RunPython(name_studies, migrations.RunPython.noop),
    ]
