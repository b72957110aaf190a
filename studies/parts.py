"""A large package keeps each of its parts in a folder, with its own models, pages and jobs."""

from importlib import import_module
from importlib.util import find_spec

from django.apps import AppConfig
from django.core.exceptions import ImproperlyConfigured
from django.urls import URLResolver, include, path

# A part's modules that take effect by being loaded.
HOOKS = ("models", "panels", "tasks", "receivers", "urls")


class PartedConfig(AppConfig):
    """An app whose `parts` map each folder to the hooks that it has, with spaces between.

    The site does not start unless each folder has exactly those. A receiver that was lost in a
    move would otherwise mean a withdrawal that misses stored files, and no error.
    """

    default = False
    parts: dict[str, str]

    def import_models(self) -> None:
        super().import_models()
        self._require_declared_hooks()
        self._load("models")

    def ready(self) -> None:
        for hook in ("panels", "tasks", "receivers"):
            self._load(hook)

    @classmethod
    def urls(cls) -> list[URLResolver]:
        return [path("", include(module)) for module in cls._load("urls")]

    @classmethod
    def _require_declared_hooks(cls) -> None:
        for part, hooks in cls.parts.items():
            package = f"{cls.name}.{part}"
            found = {hook for hook in HOOKS if find_spec(f"{package}.{hook}")}
            for hook in sorted(found ^ set(hooks.split())):
                fault = (
                    "exists, but is not declared" if hook in found else "is declared, but missing"
                )
                raise ImproperlyConfigured(f"{package}.{hook} {fault}; see {cls.name}/apps.py.")

    @classmethod
    def _load(cls, hook: str) -> list[str]:
        having = (part for part, hooks in cls.parts.items() if hook in hooks.split())
        names = [f"{cls.name}.{part}.{hook}" for part in having]
        for name in names:
            import_module(name)
        return names
