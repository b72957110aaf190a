"""Time civiq and lm-evaluation-harness on the same model, precision, prompts and threads.

The goal is at most half of the harness's time at its best batch size, by every clock, with the
same probabilities.
"""

import argparse
from pathlib import Path

from benchmarks.checkpoints import inputs, programs
from benchmarks.checkpoints.programs import SMOL, TOLERANCE, Job
from scoring.engine.protocol import LAYOUTS, PARAPHRASES, STATEMENT_LAST

GOAL = 0.5
CLOCKS = {
    "wall": "Scoring, wall seconds",
    "cpu": "Scoring, CPU seconds",
    "process_wall": "Whole process, wall seconds",
    "process_cpu": "Whole process, CPU seconds",
}
SIZES = {"tokens": "Tokens", "process_megabytes": "Peak memory, MB"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lm-eval", required=True, metavar="PYTHON", help=programs.HARNESS_HELP)
    parser.add_argument("--model", default=SMOL)
    parser.add_argument("--layout", choices=LAYOUTS, default=STATEMENT_LAST)
    parser.add_argument("--items", type=int, default=1000, help="in the larger run; 0 skips it")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 2, 4, 8, 16, 32])


def compare(title: str, job: Job, scratch: Path, python: str, batch_size: int) -> bool:
    ours, our_logprobs = programs.civiq(job, scratch)
    theirs, their_logprobs = programs.harness(job, scratch, python, batch_size)
    heading = f"{title}, {len(our_logprobs):,} prompts"
    print(f"\n{heading:<34}{'civiq':>9}{'harness':>9}{'ratio':>7}")
    ratios = {}
    for field, label in (CLOCKS | SIZES).items():
        a, b = getattr(ours, field), getattr(theirs, field)
        ratios[field] = a / b
        print(f"  {label:<32}{a:>9,.0f}{b:>9,.0f}{a / b:>7.2f}")
    difference = programs.largest_difference(our_logprobs, their_logprobs)
    print(f"  Largest difference in a probability: {difference:.1e}")
    return difference <= TOLERANCE and all(ratios[clock] <= GOAL for clock in CLOCKS)


def run(arguments: argparse.Namespace, scratch: Path) -> bool:
    jobs = {"44 items": Job(arguments.model, inputs.gss(scratch), PARAPHRASES, arguments.layout)}
    if arguments.items:
        dataset = inputs.statements(arguments.items, scratch)
        jobs[f"{arguments.items:,} items"] = Job(arguments.model, dataset, 1, arguments.layout)
    python = arguments.lm_eval
    seconds = programs.harness_seconds(jobs["44 items"], scratch, python, arguments.batch_sizes)
    best = min(seconds, key=seconds.__getitem__)
    print("The harness's CPU milliseconds for a prompt, by batch size")
    for size, each in seconds.items():
        print(f"  {size:>3}{each * 1000:>7.0f}{'  best' if size == best else ''}")
    met = [compare(title, job, scratch, python, best) for title, job in jobs.items()]
    return all(met)
