"""Score a model against a weighted dataset, from a live server or from saved replies."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from rich.console import Console

from civiq.commands import score_live
from civiq.commands.flags import number
from scoring.engine.datasets import Dataset
from scoring.engine.record import Incomplete, Record
from scoring.kinds.registry import CHOICE_SCORES, DEFAULT_THRESHOLDS, METRICS, SCORERS
from scoring.report import folder
from scoring.report.folder import write_incomplete, write_outputs
from scoring.report.json_output import as_json
from scoring.report.notes import NAMES
from scoring.report.terminal import as_text
from scoring.stats.comparison import compare, every_score
from scoring.stats.scorecard import Graded, Settings, grade
from tabular.atomic_files import staged_folder
from tabular.errors import InputError
from tabular.messages import listed

UNDER_THE_BAR = 3
GATED = [name for name, metric in METRICS.items() if metric.takes_bar]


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
    add("--model", metavar="NAME", help="the model's name; --base-url needs it")
    add("--json", action="store_true", help="print JSON instead of a table")
    add("--out", type=Path, metavar="DIR", help="keep the report, and every prompt and reply")
    add("--against", type=Path, metavar="RUN", help="compare with another run or predictions file")
    score_live.add_arguments(parser)
    scores = parser.add_argument_group("scores")
    scores.add_argument(
        "--fail-under",
        type=_bar,
        action="append",
        default=[],
        metavar="[SCORE=]X",
        help=f"exit with {UNDER_THE_BAR} if that score, or any, is under X; may be given again",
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
        "--seed", type=number(int, 0, 2**32 - 1), default=0, metavar="N", help="for the intervals"
    )


def run(args: Namespace) -> int:
    dataset = Dataset(args.dataset, args.wave)
    thresholds = {kind: getattr(args, f"{kind}_threshold") for kind in DEFAULT_THRESHOLDS}
    settings = Settings(thresholds, args.seed)
    # Whatever can be refused is refused before any call is paid for.
    _check_bars(args, dataset)
    against = args.against and grade(dataset.items, dataset.saved_replies(args.against), settings)
    if args.predictions:
        if args.distribution:
            raise InputError(
                "--distribution needs --base-url; a saved run keeps the one that it was asked for."
            )
        record = dataset.saved_replies(args.predictions, args.model)
    else:
        if args.out:
            with staged_folder(args.out):
                pass
        record = score_live.ask(dataset, args)
        if record.incomplete and args.out:
            write_incomplete(record, args.out)
        _require_complete(record, args)
    graded = grade(dataset.items, record, settings)
    if args.out:
        write_outputs(graded, args.dataset.name, args.out, against)
    _warn(graded, against)
    if args.json:
        print(json.dumps(as_json(graded, against), indent=2))
    else:
        Console().print(as_text(graded, args.dataset.name, against))
    return _gate(graded, args.fail_under)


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


def _bar(text: str) -> tuple[str, float]:
    name, _, level = text.rpartition("=")
    if (name := name.lower().replace("-", "_")) and name not in GATED:
        raise ArgumentTypeError(f"the scores are {', '.join(GATED)}")
    return name, number(float, 0, 1)(level)


def _check_bars(args: Namespace, dataset: Dataset) -> None:
    """A bar on a score that the dataset cannot give would never fail."""
    if args.fail_under:
        given = {name for scorer in SCORERS.values() for name in scorer.baselines(dataset.items)}
        for name, _ in args.fail_under:
            if given.isdisjoint([name] if name else CHOICE_SCORES):
                raise InputError(
                    f"{args.dataset.name} gives no {name or 'score'} to hold to a bar."
                )


def _warn(graded: Graded, against: Graded | None) -> None:
    for each in filter(None, (graded, against)):
        if missing := list(dict.fromkeys(i for card in each.cards.values() for i in card.missing)):
            warning = f"items with no reply in {each.record.model} count as invalid"
            print(f"Warning: {warning}: {listed(missing)}.", file=sys.stderr)
    if against and not compare(graded, against):
        print("Warning: the two runs have no prompt condition in common.", file=sys.stderr)


def _gate(graded: Graded, bars: list[tuple[str, float]]) -> int:
    scores = every_score(graded.card)
    if lacking := [NAMES[name] for name, _ in bars if name and name not in scores]:
        raise InputError(f"The run has no replies for {listed(lacking)}, so it meets no bar.")
    under = [
        f"{NAMES[name]} is {score.estimate.value:.4f}, under {level:g}"
        for wanted, level in bars
        for name, score in scores.items()
        if name in ([wanted] if wanted else CHOICE_SCORES) and score.estimate.value < level - 1e-12
    ]
    if under:
        print(f"civiq score: {'; '.join(under)}.", file=sys.stderr)
    return UNDER_THE_BAR if under else 0
