"""Import answers that were gathered elsewhere into a study, and manage such imports."""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from civiq.commands import weigh_inputs
from civiq.commands.progress import progress_bar
from civiq.database import open_database
from studies.errors import Refused
from tabular.plurals import counted
from weighting.inputs.layout import BASE_WEIGHT, CLUSTER, STRATUM, File, Files

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from studies.models import Study
    from weighting.imports.models import Import
    from weighting.imports.plans import Plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    study = argparse.ArgumentParser(add_help=False)
    study.add_argument("--study", required=True, help="the study's short name, such as demo")

    importing = actions.add_parser("import", parents=[study], help="store a file's respondents")
    add = importing.add_argument
    add("respondents", type=Path, help="one row per person; it may hold their answers too")
    add("--name", default="", help="names the import, its wave and its link")
    _add_source_arguments(importing)
    add("--consent", default="", metavar="TEXT", help="what the respondents agreed to")
    add("--base-weight", metavar="COLUMN", help="the survey's own weights (default: base_weight)")
    add("--strata", metavar="COLUMN", help="the strata within which its people were drawn")
    add("--cluster", metavar="COLUMN", help="its clusters, which are nested in the strata")
    weigh_inputs.add_reading_arguments(importing)
    importing.set_defaults(action=_import)

    actions.add_parser("list", parents=[study], help="list the imports").set_defaults(action=_list)

    removing = actions.add_parser("remove", parents=[study], help="delete an import's answers")
    removing.add_argument("name", metavar="NAME")
    removing.set_defaults(action=_remove)

    correcting = actions.add_parser("correct", parents=[study], help="change its source or dates")
    correcting.add_argument("name", metavar="NAME")
    _add_source_arguments(correcting, default=None)
    correcting.set_defaults(action=_correct)

    leaving = actions.add_parser("withdraw", parents=[study], help="delete one imported person")
    leaving.add_argument("name", metavar="NAME", help="the import's")
    leaving.add_argument("person_id", metavar="ID", help="the person's, as in the imported file")
    leaving.set_defaults(action=_withdraw)


def _add_source_arguments(parser: argparse.ArgumentParser, default: str | None = "") -> None:
    add = partial(parser.add_argument, default=default)
    add("--source", metavar="TEXT", help="who gathered the answers and how; data cards show it")
    add("--fielded-from", metavar="DATE", help="when fieldwork began: 2016, 2016-04 or 2016-04-25")
    add("--fielded-to", metavar="DATE", help="when it ended")


def run(args: argparse.Namespace) -> None:
    open_database()
    from studies.models import Study

    args.action(Study.named(args.study), args)


def _import(study: "Study", args: argparse.Namespace) -> None:
    from weighting.imports import services
    from weighting.imports.models import Import, scratch
    from weighting.imports.planner import make_plan

    statement = services.Statement(
        args.name.strip(), args.source, args.consent, args.fielded_from, args.fielded_to
    )
    labels = list(map(File, args.value_labels))
    files = Files(File(args.respondents), args.responses and File(args.responses), labels)
    if not args.preview:
        if not (statement.name and args.source and args.consent):
            raise Refused(
                "Give the import's --name, --source and --consent, or ask for a --preview."
            )
        if twin := Import.twin(study, files.respondents.digest()):
            return _take_up(twin)
    given = {BASE_WEIGHT: args.base_weight, STRATUM: args.strata, CLUSTER: args.cluster}
    design = {use: column for use, column in given.items() if column is not None}
    layout = replace(weigh_inputs.layout_of(args), design=design)
    scratch().mkdir(mode=0o700, exist_ok=True)
    with TemporaryDirectory(dir=scratch(), prefix="command-") as folder:
        with progress_bar("Reading the files"):
            plan = make_plan(study, files, layout, Path(folder))
        if args.preview:
            weigh_inputs.show(plan.preview)
            print(f"Would store {_counts(plan.people, plan.answers)}.")
            return print(*_kept_and_left_out(plan), sep="\n")
        made = services.confirm(
            study=study, plan=plan, folder=Path(folder), statement=statement, by=None
        )
    for line in [*plan.preview.notes, *_kept_and_left_out(plan)]:
        print(line, file=sys.stderr)
    if not made.period:
        print(
            "Data cards will say that the dates are not known. If you know them, see "
            "`civiq answers correct --help`.",
            file=sys.stderr,
        )
    return _take_up(made)


def _kept_and_left_out(plan: "Plan") -> list[str]:
    return [
        *(f"{line}." for line in plan.design),
        *(f"Left out: {line}." for line in plan.left_out),
    ]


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


def _named(imports: "QuerySet[Import]", study: "Study", name: str) -> "Import":
    if not (made := imports.filter(name__iexact=name.strip()).order_by("pk").last()):
        raise Refused(f"{study} has no import called {name}; see `civiq answers list`.")
    return made


def _correct(study: "Study", args: argparse.Namespace) -> None:
    from weighting.imports import services

    made = _named(study.answer_imports.all(), study, args.name)
    given = {name: getattr(args, name) for name in ("source", "fielded_from", "fielded_to")}
    if all(text is None for text in given.values()):
        raise Refused("Give --source, or --fielded-from and --fielded-to.")
    said = {name: getattr(made, name) if text is None else text for name, text in given.items()}
    services.correct(made=made, **said, by=None)
    print(f"Data cards will say of {made}: {made.period or 'Dates not known'}. {made.source}")


def _withdraw(study: "Study", args: argparse.Namespace) -> None:
    from weighting.imports import services
    from weighting.imports.models import Import

    made = _named(Import.standing(study), study, args.name)
    with progress_bar("Withdrawing"):
        services.withdraw_person(made=made, person_id=args.person_id, by=None)
    print(f"That person is withdrawn from {made}, and later imports leave their id out.")


def _remove(study: "Study", args: argparse.Namespace) -> None:
    from weighting.imports import services
    from weighting.imports.models import Import

    made = _named(Import.standing(study), study, args.name)
    services.condemn(made=made, by=None)
    _run_job(made)
    print(f"Removed {made}.")


def _run_job(made: "Import") -> None:
    from studies.jobs import worker
    from weighting.imports import tasks

    kind = tasks.due_for(made)
    with progress_bar(kind.title) as show, worker.as_command(kind, made.study, show) as job:
        made.job, job.arguments = job, {"pk": made.pk}
        made.save(update_fields=["job"])
        job.result_url = kind.work(job)


def _counts(people: int, answers: int) -> str:
    return f"{counted(people, 'respondent')} with {counted(answers, 'answer')}"
