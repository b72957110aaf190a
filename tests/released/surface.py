"""Describe everything that a user's program can lean on, as data.

To pin a release, run `python -m tests.released.surface > tests/released/COMMIT.json` on it.
"""

import argparse
import inspect
import json
import os
import re
from importlib import import_module

PYTHON = (
    "weighting.weigh",
    "scoring.score",
    "llms.cache.Cache",
    "llms.client.Endpoint",
    "llms.client.Request",
    "llms.client.complete",
)


def describe():
    from django.test import Client

    from items.drafting import story_checks
    from items.drafting.recipes import RECIPES
    from studies.jobs import KINDS
    from tests.civiq.test_urls import routes

    return {
        "commands": dict(_commands()),
        "python": {name: _parameters(name) for name in PYTHON},
        "routes": sorted(_without_names(route) for route, _ in routes()),
        "schema": Client(SERVER_NAME="localhost").get("/api/v1/schema/").json(),
        "prompts": sorted([*(each.version for each in RECIPES.values()), story_checks.version()]),
        "jobs": sorted(KINDS),
    }


def _commands():
    from civiq.cli import COMMANDS

    for name in COMMANDS:
        import_module(f"civiq.commands.{name}").add_arguments(parser := argparse.ArgumentParser())
        yield from _arguments(name, parser)


def _arguments(name, parser):
    found, place = {}, 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                yield from _arguments(f"{name} {word}", inner)
        elif not isinstance(action, argparse._HelpAction):
            place += not action.option_strings
            for flag in action.option_strings or [f"argument {place}"]:
                found[flag] = {
                    "takes": str(action.nargs),
                    "default": str(action.default),
                    "choices": sorted(map(str, action.choices or [])),
                }
    needed = [each.option_strings or ["argument"] for each in parser._actions if each.required]
    yield name, found | {"required": sorted(flags[0] for flags in needed)}


def _parameters(name):
    module, _, attribute = name.rpartition(".")
    parameters = inspect.signature(getattr(import_module(module), attribute)).parameters.values()
    found = {"required": [each.name for each in parameters if each.default is each.empty]}
    for place, each in enumerate(parameters):
        found[each.name] = {} if each.kind is each.KEYWORD_ONLY else {"place": place}
        if each.default is not each.empty:
            found[each.name]["default"] = repr(each.default)
    return found


def _without_names(route):
    return re.sub(r"<[^>]+>", "*", route)


if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    print(json.dumps(describe(), indent=1, sort_keys=True, ensure_ascii=False))
