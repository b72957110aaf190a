"""Compare civiq's probabilities on the GSS dataset with a plain pass's and the harness's."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.checkpoints import inputs, programs
from benchmarks.checkpoints.programs import SMOL, TOLERANCE, Job, Logprobs
from scoring.engine.protocol import STATEMENT_LAST

MODELS = [SMOL, "HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-135M"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lm-eval", required=True, metavar="PYTHON", help=programs.HARNESS_HELP)
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--prompts", type=int, default=1, help="paraphrases (default 1)")


def plain(job: Job) -> Logprobs:
    """Make one whole pass for each prompt, with transformers alone."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(job.model)
    model = AutoModelForCausalLM.from_pretrained(job.model, dtype="float32")
    found = {}
    for call in job.calls():
        if tokenizer.chat_template:
            turn = [{"role": "user", "content": call.prompt}]
            text = tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True)
        else:
            text = f"{call.prompt}\n\nAnswer: "
        tokens = tokenizer.encode(text + "(", add_special_tokens=not tokenizer.chat_template)
        with torch.no_grad():
            logprobs = model(torch.tensor([tokens])).logits[0, -1].log_softmax(-1)
        found[call.prompt] = logprobs[tokenizer.convert_tokens_to_ids(call.labels)].numpy()
    return found


def run(arguments: argparse.Namespace, scratch: Path) -> bool:
    differences = []
    for model in arguments.models:
        job = Job(model, inputs.gss(scratch), arguments.prompts, STATEMENT_LAST)
        _, ours = programs.civiq(job, scratch)
        masses = [np.exp(logprobs).sum() for logprobs in ours.values()]
        print(f"\n{model}, {len(ours)} prompts")
        print(f"  Probability on the options: mean {np.mean(masses):.2f}, least {min(masses):.2f}")
        peers = {
            "a plain pass": plain(job),
            "the harness": programs.harness(job, scratch, arguments.lm_eval, batch_size=4)[1],
        }
        for name, theirs in peers.items():
            differences.append(programs.largest_difference(ours, theirs))
            print(f"  Largest difference from {name}: {differences[-1]:.1e}")
    return all(difference <= TOLERANCE for difference in differences)
