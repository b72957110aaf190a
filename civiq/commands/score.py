"""Score a model against a weighted dataset, from a server, a checkpoint or saved replies."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from civiq.commands import checkpoint_flags, score_checkpoint, score_live
from civiq.commands.flags import number
from civiq.commands.progress import Progress, progress_bar
from llms.replies.ahead import read_ahead
from scoring.engine.datasets import Dataset
from scoring.engine.protocol import PROBABILITIES
from scoring.engine.record import Incomplete, Record
from scoring.engine.samples import draw
from scoring.kinds.registry import DEFAULT_THRESHOLDS
from scoring.report import bars, checkpoints, folder
from scoring.report.folder import write_incomplete, write_outputs
from scoring.report.json_output import as_json
from scoring.report.slack import slack
from scoring.report.terminal import as_text
from scoring.stats.choices import replies_to_read
from scoring.stats.comparison import compare
from scoring.stats.scorecard import Graded, Settings, grade
from tabular.atomic_files import staged_folder
from tabular.errors import InputError
from tabular.messages import listed
from weighting.cycle_collection import without_cycle_collection

UNDER_THE_BAR = 3
LEAST_TO_READ_AHEAD = 10_000  # replies; fewer are not worth starting workers for


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", type=Path, help="dataset.jsonl from `weigh` or a release, or an items table")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--predictions",
        type=Path,
        metavar="FILE",
        help="a table or .jsonl with item_id and reply, or an earlier run's folder to score again",
    )
    source.add_argument(
        "--base-url", metavar="URL", help="an OpenAI-compatible server: http://localhost:8000/v1"
    )
    checkpoint_flags.add_checkpoint(source)
    add("--model", metavar="NAME", help="the model's name; --base-url needs it")
    add("--json", action="store_true", help="print JSON instead of a table")
    add("--out", type=Path, metavar="DIR", help="keep the report, and every prompt and reply")
    add("--overwrite", action="store_true", help="replace a run that --out already holds")
    add("--against", type=Path, metavar="RUN", help="compare with another run or predictions file")
    score_live.add_arguments(parser)
    score_checkpoint.add_arguments(parser)
    scores = parser.add_argument_group("scores")
    scores.add_argument(
        "--fail-under",
        type=_bar,
        action="append",
        default=[],
        metavar="[SCORE=]X",
        help=(
            f"exit with {UNDER_THE_BAR} if that score, or any, is under X; a_sva_skill=X, "
            "the usual choice, tests skill over the best constant; may be given again"
        ),
    )
    for name, threshold in DEFAULT_THRESHOLDS.items():
        scores.add_argument(
            f"--{name.replace('_', '-')}-threshold",
            type=number(float, 0, 1),
            default=threshold,
            metavar="X",
            help=f"the score to meet on {name} items (default {threshold})",
        )
    scores.add_argument(
        "--wave", metavar="NAME", help="score against one wave’s shares, such as: latest"
    )
    scores.add_argument(
        "--seed",
        type=number(int, 0, 2**32 - 1),
        default=0,
        metavar="N",
        help="for sample and intervals",
    )


def run(args: Namespace) -> int:
    # Saved replies make millions of objects that last to the end. A live run makes garbage too.
    with without_cycle_collection() if args.predictions else nullcontext():
        return _score(args)


def _score(args: Namespace) -> int:
    score_checkpoint.require_fitting_flags(args)
    thresholds = {kind: getattr(args, f"{kind}_threshold") for kind in DEFAULT_THRESHOLDS}
    settings = Settings(thresholds, args.seed)
    with progress_bar("Reading the files") as show:
        dataset = Dataset(args.dataset, args.wave)
        # Whatever can be refused is refused before any call is paid for.
        _require_free_folder(args)
        against = None
        if args.against:
            against = _grade(dataset, dataset.saved_replies(args.against), settings, show)
        saved = args.predictions and score_live.saved(dataset, args)
    record = saved or _ask(dataset, args, settings)
    with progress_bar("Scoring") as show:
        graded = _grade(dataset, record, settings, show)
        show("Writing the results")
        checks = bars.checks(graded, args.fail_under)
        if args.out:
            _require_free_folder(args)  # Another run may have ended there in the meantime.
            write_outputs(graded, args.dataset.name, args.out, against)
        text = None if args.json else as_text(graded, args.dataset.name, against)
        as_data = as_json(graded, against) if args.json else None
    _warn(graded, against)
    if args.json:
        print(json.dumps(as_data, indent=2))
    else:
        Console().print(text)
    return _gate(graded, checks, is_json=args.json)


def _grade(dataset: Dataset, record: Record, settings: Settings, show: Progress) -> Graded:
    """Grade a run, while other processors read its replies if there are many."""
    replies = replies_to_read(dataset.items, record.calls)
    is_large = len(record.calls) >= LEAST_TO_READ_AHEAD
    with read_ahead(replies) if is_large else nullcontext() as known:
        return grade(dataset.items, record, replace(settings, progress=show, known=known))


def _ask(dataset: Dataset, args: Namespace, settings: Settings) -> Record:
    """Return the complete record of a new run, from a checkpoint or a server."""
    is_local = args.checkpoint is not None
    asked = draw(dataset.items, args.limit or 0, args.seed)
    method = PROBABILITIES if is_local else args.distribution or ""
    bars.require_possible(args.fail_under, asked, method)
    if args.out:
        with staged_folder(args.out):
            pass
    if is_local:
        return score_checkpoint.ask(dataset, args)

    def gate(record: Record) -> int | None:
        return slack(bars.checks(grade(dataset.items, record, settings), args.fail_under))

    record = score_live.ask(dataset, args, gate if args.fail_under else None)
    if record.incomplete and args.out:
        write_incomplete(record, args.out)
    _require_complete(record, args)
    return record


def _require_complete(record: Record, args: Namespace) -> None:
    try:
        record.require_complete()
    except Incomplete as error:
        said = [str(error)]
        if not args.no_cache and any(call.reply is not None for call in record.calls):
            said.append("Its replies are cached, so the next run goes on from there.")
        if args.out and (args.out / folder.SCORES).exists():
            said.append(f"{args.out} still holds an earlier run.")
        raise Incomplete(" ".join(said)) from None


def _bar(text: str) -> bars.Bar:
    try:
        return bars.Bar.parse(text)
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None


def _require_free_folder(args: Namespace) -> None:
    """Scoring a folder again into itself keeps its replies, unless a limit leaves some out."""
    if not args.out or args.overwrite:
        return
    is_its_own = args.predictions and args.predictions.resolve() == args.out.resolve()
    if args.limit or not is_its_own:
        folder.require_free(args.out, "--overwrite", resumed_by=args.base_url and args.model)


def _warn(graded: Graded, against: Graded | None) -> None:
    for each in filter(None, (graded, against)):
        if missing := list(dict.fromkeys(i for card in each.cards.values() for i in card.missing)):
            warning = f"items with no reply in {each.record.model} count as invalid"
            print(f"Warning: {warning}: {listed(missing)}.", file=sys.stderr)
    if against and not compare(graded, against):
        lacking = "item" if graded.cards.keys() & against.cards else "prompt condition"
        print(f"Warning: the two runs have no {lacking} in common.", file=sys.stderr)


def _gate(graded: Graded, checks: list[bars.Check], *, is_json: bool) -> int:
    if failures := list(dict.fromkeys(check.failure for check in checks if check.failure)):
        print(f"civiq score: {'; '.join(failures)}.", file=sys.stderr)
        return UNDER_THE_BAR
    if checks and not is_json:
        print(bars.what_passed(graded, checks))
    if graded.sample and (doubts := bars.in_doubt(checks)):
        print(
            "Warning: the gate passed on a sample, and the full run may fail it: "
            f"{', '.join(doubts)}.",
            file=sys.stderr,
        )
    if checks and checkpoints.is_low(graded):
        print(
            "Warning: the gate passed, but little of the model’s probability fell on the options.",
            file=sys.stderr,
        )
    if titles := bars.passed_by_constant(checks):
        print(
            f"Warning: a constant reply would pass the bar on {', '.join(titles)} too, and this "
            "model does no better. Add --fail-under skill=0 to fail it.",
            file=sys.stderr,
        )
    return 0
