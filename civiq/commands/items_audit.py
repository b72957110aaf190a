"""`civiq items audit`: the faults of a set of dilemmas, in a study or in a table."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from civiq.commands.progress import progress_bar
from civiq.database import open_database
from items.kinds import dilemma
from tabular.errors import InputError

if TYPE_CHECKING:
    from items.dilemmas.audit import Section

_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="an items table, in place of the bank"
    )
    parser.add_argument("--study", help="whose grid and language to use, and without FILE its bank")
    parser.add_argument(
        "--all", action="store_true", help=f"list every finding and item, not the first {_SHOWN}"
    )


def audit(args: Namespace) -> str:
    from items.dilemmas import audit as dilemma_audit
    from items.dilemmas.grid import GYROVAL
    from items.dilemmas.rows import Dilemma
    from items.table import read_items

    if not (args.file or args.study):
        raise InputError("Give a FILE of dilemmas, or --study.")
    grid, language, dilemmas = GYROVAL, "en", []
    with progress_bar("Auditing the dilemmas"):
        if args.study:
            open_database()
            from items.dilemmas.study_grid import dilemmas_of, grid_of
            from studies.models import Study

            study = Study.named(args.study)
            grid, language, dilemmas = grid_of(study), study.language, dilemmas_of(study)
        if args.file:
            rows = (row for row in read_items(args.file) if row.kind == dilemma.KIND.name)
            dilemmas = [Dilemma(row.item_id, row.text, row.options, row.details) for row in rows]
        if not dilemmas:
            raise InputError(f"{args.file or args.study} has no dilemmas to audit.")
        sections = dilemma_audit.audit(dilemmas, grid, language).values()
    for section in sections:
        for line in _lines(section, None if args.all else _SHOWN):
            print("".join(letter if letter.isprintable() else " " for letter in line))
        print()
    flagged = sum(section.is_flagged for section in sections)
    return f"Dilemmas audited: {len(dilemmas):,}. Checks flagged: {flagged} of {len(sections)}."


def _lines(section: "Section", most: int | None) -> Iterator[str]:
    yield f"{section.title}: {section.verdict.lower()}"
    yield f"  {section.summary}"
    for test in section.tests:
        yield f"  {'!' if test.is_uneven else '-'} {test.subject}: {test.figures}"
    for finding in section.findings[:most]:
        codes = [each.code for each in finding.dilemmas[:most]]
        rest = len(finding.dilemmas) - len(codes)
        named = f": {', '.join(codes)}" * bool(codes) + f" and {rest:,} more" * bool(rest)
        yield f"  ! {finding.text}{named}"
    if rest := len(section.findings) - len(section.findings[:most]):
        yield f"  And {rest:,} more, which --all lists."
