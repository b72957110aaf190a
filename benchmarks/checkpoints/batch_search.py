"""Print the CPU seconds that the harness takes at each batch size, as JSON.

    python batch_search.py MODEL PROMPTS.jsonl SIZE...

This file runs in the harness's Python. The harness sorts a long run by length, so its batches
need almost no padding. The trial therefore uses the prompts that are nearest to the median length.
"""

import json
import sys
from pathlib import Path
from statistics import median
from time import process_time

from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM


def main() -> None:
    name, prompts, *sizes = sys.argv[1:]
    model = HFLM(name, dtype="float32", device="cpu")
    texts = [json.loads(line)["prompt"] for line in Path(prompts).read_text().splitlines()]
    if model.tokenizer.chat_template:
        texts = [model.apply_chat_template([{"role": "user", "content": text}]) for text in texts]
    lengths = {text: len(model.tok_encode(text)) for text in texts}
    middle = median(lengths.values())
    texts.sort(key=lambda text: abs(lengths[text] - middle))
    requests = [
        Instance("loglikelihood", {}, (text + "(", "1"), 0)
        for text in texts[: max(map(int, sizes))]
    ]
    model.loglikelihood(requests[:1])  # The first pass reads the weights from the disk.
    seconds = {}
    for size in sizes:
        model.batch_size_per_gpu = int(size)
        start = process_time()
        model.loglikelihood(requests)
        seconds[size] = (process_time() - start) / len(requests)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
