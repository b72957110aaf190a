"""The environment of a real process that shares the tests' own site."""

from django.conf import settings

from tests.fixtures import command_environment, database_url


def on_the_tests_site(folder):
    """Return variables for the tests' home folder and database, with one job at a time."""
    own = {"CIVIQ_HOME": str(settings.CIVIQ_HOME), "DATABASE_URL": database_url()}
    return command_environment(folder) | own | {"CIVIQ_WORKERS": "1"}
