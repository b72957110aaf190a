from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.module_loading import autodiscover_modules


class StudiesConfig(AppConfig):
    name = "studies"

    def ready(self) -> None:
        from studies.audit_trail import triggers

        post_migrate.connect(triggers.install, sender=self)
        # Packages above this one add their tabs, home panels, kinds of job and signal receivers.
        autodiscover_modules("panels", "home_page", "tasks", "receivers", "findable")
