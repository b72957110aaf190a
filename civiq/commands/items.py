"""Draft, import or export a study's items, or audit its dilemmas."""

import argparse
import sys
from pathlib import Path

from civiq.commands import items_audit, items_draft
from civiq.commands.progress import progress_bar
from civiq.database import open_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    study = argparse.ArgumentParser(add_help=False)
    study.add_argument("--study", required=True, help="the study's short name, such as demo")

    drafting = actions.add_parser("draft", parents=[study], help="have a model draft from sources")
    items_draft.add_arguments(drafting)
    drafting.set_defaults(action=items_draft.draft)

    importing = actions.add_parser("import", parents=[study], help="add a table's items as drafts")
    importing.add_argument("file", type=Path, metavar="FILE")
    importing.add_argument(
        "--revise", action="store_true", help="let rows change known items' wording and topic"
    )
    importing.set_defaults(action=_import)

    exporting = actions.add_parser("export", parents=[study], help="write the items as a table")
    exporting.add_argument("--out", required=True, type=Path, metavar="FILE")
    exporting.add_argument("--status", help="only items with this status, such as approved")
    exporting.set_defaults(action=_export)

    auditing = actions.add_parser("audit", help="find the faults of a set of dilemmas")
    items_audit.add_arguments(auditing)
    auditing.set_defaults(action=items_audit.audit)


def run(args: argparse.Namespace) -> None:
    if args.action is not items_audit.audit:  # It needs none for a file.
        open_database()
    print(args.action(args), file=sys.stderr)


def _import(args: argparse.Namespace) -> str:
    with progress_bar("Checking and storing the items"):
        from items.bank.exchange import import_items
        from studies.models import Study

        study = Study.named(args.study)
        return str(import_items(study=study, path=args.file, revise=args.revise, by=None))


def _export(args: argparse.Namespace) -> str:
    with progress_bar("Writing the items"):
        from items.bank.exchange import export_items
        from studies.models import Study

        count = export_items(
            study=Study.named(args.study), path=args.out, status=args.status, by=None
        )
    return f"Wrote {count:,} items to {args.out}"
