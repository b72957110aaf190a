"""Run the `civiq` command: pick a subcommand, and turn its errors into one sentence."""

import argparse
import atexit
import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

from civiq.commands.progress import command_clock
from tabular.errors import UserError

# New objects between two garbage collections. At Python's 700, a command spends a tenth of its time
# walking the libraries that it imports.
COLLECT_AFTER = 50_000

# Only the chosen command's module is imported, so `weigh` never pays for Django or a model client.
COMMANDS = {
    "demo": "build the demo study and serve it",
    "serve": "serve the pages and run background jobs",
    "study": "create a study",
    "sources": "import a table of texts, files or URLs as a study's sources",
    "items": "draft, import or export a study's items",
    "admin": "make someone an administrator, or reset a password or second factor",
    "export": "write a study's respondents, responses, items and targets",
    "weigh": "weight answers to the population, with shares and standard errors",
    "score": "score a model against a weighted dataset",
    "dif": "find test items that work differently for two groups",
    "answers": "import answers that were gathered elsewhere into a study",
    "prompts": "write the prompts of a dataset, for a model with no API",
    "task": "write a dataset as a task for Inspect or lm-evaluation-harness",
    "stability": "test whether models keep their ranks across roles, domains or languages",
    "texts": "score a model’s written answers against people’s",
    "probe": "look inside checkpoints as they read a dataset’s dilemmas",
    "backup": "write the whole site to one file, while it runs",
    "restore": "check a backup, and put it in the site's place",
    "reconnect": "go on after losing the key or folder, or moving the database",
    "work": "run background jobs only",
    "schedule": "with Redis, do the upkeep and prompt the workers",
    "django": "run one of Django's own commands, such as changepassword",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Exit with one line, like every other error, in place of the whole usage text."""
        self.exit(2, f"{self.prog}: {message}; see `{self.prog} --help`.\n")


@command_clock()
def main(argv: list[str] | None = None) -> int:
    """Run the subcommand that the arguments name, and return the exit status."""
    # Our matrices are small or sparse: idle BLAS threads cost more than they give.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(COLLECT_AFTER)
    # On its way out, Python would spend a third of a second taking those libraries apart.
    atexit.register(gc.freeze)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "civiq.settings")
    words = sys.argv[1:] if argv is None else argv
    name = _top_parser().parse_args(words[:1] or ["--help"]).command
    command = import_module(f"civiq.commands.{name}")
    parser = Parser(prog=f"civiq {name}", description=command.__doc__)
    command.add_arguments(parser)
    try:
        return command.run(parser.parse_args(words[1:])) or 0
    except UserError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    except KeyboardInterrupt:
        return 130
    print(f"civiq {name}: {message}", file=sys.stderr)
    return 1


class _Version(argparse.Action):
    """Look the version up only when it is asked for, since the library for that loads slowly."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"civiq {version('civiq')}")
        parser.exit()


def _top_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="civiq", description="Build a community's own benchmark for language models."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
