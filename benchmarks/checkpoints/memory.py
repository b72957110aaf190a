"""Measure the peak memory of `civiq score --checkpoint` as the number of items grows.

The model is a small random network with SmolLM2's tokenizer, so that large datasets take little
time. Its logits are as large as the real model's, and would show at once if they were kept. The
goal is that the most items need at most a tenth more memory than the fewest.
"""

import argparse
from pathlib import Path

from benchmarks.checkpoints import inputs, programs
from benchmarks.checkpoints.programs import SMOL, Job
from scoring.engine.protocol import STATEMENT_LAST

GOAL = 1.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--items", type=int, nargs="+", default=[100, 1000, 10_000])


def small_network(folder: Path) -> str:
    from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

    tokenizer = AutoTokenizer.from_pretrained(SMOL)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
    )
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def run(arguments: argparse.Namespace, scratch: Path) -> bool:
    model = small_network(scratch / "network")
    peaks = []
    print(f"{'Peak MB':<13}{'By the last pass':>18}{'Whole process':>15}")
    for count in sorted(arguments.items):
        job = Job(model, inputs.statements(count, scratch), 1, STATEMENT_LAST)
        cost, _ = programs.civiq(job, scratch)
        peaks.append(cost.process_megabytes)
        print(f"{count:>7,} items{cost.megabytes:>18,.0f}{cost.process_megabytes:>15,.0f}")
    return peaks[-1] <= GOAL * peaks[0]
