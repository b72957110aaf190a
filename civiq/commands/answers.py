"""Import answers that were gathered elsewhere into a study, list such imports, or remove one."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from civiq.commands import weigh_inputs
from civiq.database import open_database
from studies.errors import Refused
from weighting.outside.layout import File, Files
from weighting.wording import counted

if TYPE_CHECKING:
    from studies.models import Study
    from weighting.outside.models import Import


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    study = argparse.ArgumentParser(add_help=False)
    study.add_argument("--study", required=True, help="the study's short name, such as demo")

    importing = actions.add_parser("import", parents=[study], help="store a file's respondents")
    add = importing.add_argument
    add("respondents", type=Path, help="one row per person; it may hold their answers too")
    add("--name", default="", help="names the import, its wave and its link")
    add("--source", default="", metavar="TEXT", help="who gathered the answers, when and how")
    add("--consent", default="", metavar="TEXT", help="what the respondents agreed to")
    weigh_inputs.add_reading_arguments(importing)
    importing.set_defaults(action=_import)

    actions.add_parser("list", parents=[study], help="list the imports").set_defaults(action=_list)

    removing = actions.add_parser("remove", parents=[study], help="delete an import's answers")
    removing.add_argument("name", metavar="NAME")
    removing.set_defaults(action=_remove)


def run(args: argparse.Namespace) -> None:
    open_database()
    from studies.models import Study

    args.action(Study.named(args.study), args)


def _import(study: "Study", args: argparse.Namespace) -> None:
    from weighting.outside import importing
    from weighting.outside.models import Import, scratch
    from weighting.outside.planning import make_plan

    statement = importing.Statement(args.name.strip(), args.source, args.consent)
    labels = list(map(File, args.value_labels))
    files = Files(File(args.respondents), args.responses and File(args.responses), labels)
    if not args.preview:
        if not (statement.name and args.source and args.consent):
            raise Refused(
                "Give the import's --name, --source and --consent, or ask for a --preview."
            )
        if twin := Import.twin(study, files.respondents.digest()):
            return _take_up(twin)
    scratch().mkdir(mode=0o700, exist_ok=True)
    with TemporaryDirectory(dir=scratch(), prefix="command-") as folder:
        plan = make_plan(study, files, weigh_inputs.layout_of(args), Path(folder))
        if args.preview:
            weigh_inputs.show(plan.preview)
            print(f"Would store {_counts(plan.people, plan.answers)}.")
            return print(*(f"Left out: {line}." for line in plan.left_out), sep="\n")
        made = importing.confirm(
            study=study, plan=plan, folder=Path(folder), statement=statement, by=None
        )
    for line in [*plan.preview.notes, *(f"Left out: {line}." for line in plan.left_out)]:
        print(line, file=sys.stderr)
    return _take_up(made)


def _take_up(made: "Import") -> None:
    """Store what is not stored yet, so that running the command again finishes it."""
    if made.state == made.State.REMOVING:
        raise Refused(f"These respondents' import {made} is half removed; remove it again first.")
    if made.state == made.State.STORED:
        print(f"These respondents are already in the import {made}. Nothing changed.")
        return
    _run_job(made)
    print(f"Imported {_counts(made.people, made.answers)} as {made}.")


def _list(study: "Study", _: argparse.Namespace) -> None:
    for made in study.answer_imports.defer("reading").order_by("pk"):
        state = made.get_state_display().lower()
        print(f"{made.made_on}  {made}: {_counts(made.people, made.answers)}, {state}")


def _remove(study: "Study", args: argparse.Namespace) -> None:
    from weighting.outside import importing
    from weighting.outside.models import Import

    if not (made := Import.standing(study).filter(name__iexact=args.name.strip()).first()):
        raise Refused(f"{study} has no import called {args.name}; see `civiq answers list`.")
    importing.condemn(made=made, by=None)
    _run_job(made)
    print(f"Removed {made}.")


def _run_job(made: "Import") -> None:
    from studies import worker
    from weighting.outside import tasks

    kind = tasks.due_for(made)
    with worker.as_command(kind, made.study) as job:
        made.job, job.arguments = job, {"pk": made.pk}
        made.save(update_fields=["job"])
        job.result_url = kind.work(job)


def _counts(people: int, answers: int) -> str:
    return f"{counted(people, 'respondent')} with {counted(answers, 'answer')}"
