"""Run `civiq` commands in forks of one process, which has loaded the libraries once.

It reads one request a line, and answers with the exit status. Each fork reads the settings anew.
"""

import gc
import importlib
import json
import os
import signal
import sys
import traceback

import django
from django.conf import settings
from django.db import connections
from django.db.migrations.loader import MigrationLoader
from django.urls import reverse

from civiq import cli
from civiq import settings as source

# A server that should have been refused would never end.
MOST_SECONDS = 120
# Each fork would otherwise import these for itself.
LOADED_LATE = (
    *("civiq.backups.reconnection", "civiq.urls", "governance.releases.files"),
    *("tests.civiq.history_steps", "tests.civiq.site_scripts", "weighting.imports.planner"),
    *("weighting.imports.services", "weighting.outputs", "weighting.runs.computation"),
    *("civiq.backups.backup", "civiq.first_run.new_site", "studies.management.commands.migrate"),
    *("surveys.export.services", "tabular.csv_reader"),
)


def run(words, environment, folder, logs):
    os.setsid()
    signal.signal(signal.SIGALRM, lambda *_: os.killpg(0, signal.SIGKILL))
    signal.alarm(MOST_SECONDS)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for stream, path in zip((sys.stdin, sys.stdout, sys.stderr), (os.devnull, *logs), strict=True):
        os.dup2(os.open(path, os.O_RDWR | os.O_APPEND), stream.fileno())
    try:
        for name, value in vars(importlib.reload(source)).items():
            if name.isupper():
                setattr(settings, name, value)
        del connections["default"]
        vars(connections).pop("settings")
        connections._settings = None
        return cli.main(words)
    except SystemExit as stop:
        return stop.code or 0
    except BaseException:
        traceback.print_exc()
        return 99
    finally:
        connections.close_all()
        sys.stdout.flush()


def serve():
    django.setup()
    for name in cli.COMMANDS:
        importlib.import_module(f"civiq.commands.{name}")
    for name in LOADED_LATE:
        importlib.import_module(name)
    MigrationLoader(None)
    reverse("sign-in")  # The first call reads every route.
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            os._exit(run(**json.loads(line)))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    serve()
