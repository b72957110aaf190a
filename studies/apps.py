from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.module_loading import autodiscover_modules


class StudiesConfig(AppConfig):
    name = "studies"

    def ready(self) -> None:
        from studies import audit_triggers, retention, scratch  # noqa: F401  (they have chores)

        post_migrate.connect(audit_triggers.install, sender=self)
        # Packages above this one add their tabs, home panels, kinds of job and signal receivers.
        autodiscover_modules("panels", "tasks", "receivers")
