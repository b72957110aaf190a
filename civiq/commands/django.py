"""Run one of Django's own commands, such as changepassword or check."""

import argparse
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.conf import settings
from django.core.management import execute_from_command_line

from civiq.database import founding, with_database, with_django

# These work on the code alone, and never see a site's database.
OF_THE_CODE = {"help", "--help", "-h", "version", "--version", "makemigrations"}
# These look at the site if there is one, and otherwise at the settings alone.
OF_THE_SETTINGS = {"check", "diffsettings"}
ONLY_ASKING = {"--check", "--plan"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="COMMAND ...")


def run(args: argparse.Namespace) -> None:
    with _setting_for(args.words):
        execute_from_command_line(["civiq django", *args.words])


def _setting_for(words: list[str]) -> AbstractContextManager[Any]:
    if not words or words[0] in OF_THE_CODE or {"--help", "-h"} & set(words):
        settings.DATABASES["default"] = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
        return nullcontext()
    with with_django():
        from civiq import site_check

        has_no_site = site_check.look().fault() is site_check.Fault.NO_SITE
    if has_no_site and words[0] == "migrate" and not ONLY_ASKING & set(words):
        return founding()
    if has_no_site and words[0] in OF_THE_SETTINGS and "--database" not in " ".join(words):
        return nullcontext()
    return with_database()
