"""Run a module as a program, and save how long its model worked and the most memory that it held.

    python clock.py RESULT.json MODULE [ARGUMENT...]

Both civiq and the harness are run through this file, so it imports nothing of civiq's. The clock
runs from the start of the model's first forward pass to the end of its last.
"""

import json
import re
import runpy
import sys
from pathlib import Path
from time import perf_counter, process_time

from torch.nn.modules import module
from transformers import GenerationMixin


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main() -> None:
    result, program = Path(sys.argv[1]), sys.argv[2]
    sys.argv, sys.path[0] = sys.argv[2:], ""
    times, tokens, peaks = [], [], []

    def note_time(*_: object) -> None:
        times.append((perf_counter(), process_time()))
        peaks.append(peak_megabytes())

    def attach(model: module.Module, _: object) -> None:
        if isinstance(model, GenerationMixin):
            waiting.remove()
            note_time()
            model.register_forward_hook(note_time)
            model.get_input_embeddings().register_forward_pre_hook(
                lambda _, inputs: tokens.append(inputs[0].numel())
            )

    waiting = module.register_module_forward_pre_hook(attach)
    try:
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    finally:
        if times:
            wall, cpu = (last - first for first, last in zip(times[0], times[-1], strict=True))
            measured = {"wall": wall, "cpu": cpu, "tokens": sum(tokens), "megabytes": peaks[-1]}
            result.write_text(json.dumps(measured | {"process_megabytes": peak_megabytes()}))


if __name__ == "__main__":
    main()
