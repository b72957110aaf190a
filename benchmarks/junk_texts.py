"""Whether junk scores under every real source of texts, with a fresh codebook and a saved one.

    python benchmarks/junk_texts.py ARGUMENTS [--people SOURCE ...] [--kinds KIND ...] [--seed N]

ARGUMENTS is the table of benchmarks/texts.py, with the column Conclusion for the prompts.
"""

import argparse
import random
import re
import string
import sys
from collections.abc import Sequence
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import pandas as pd

from civiq import home
from llms import embeddings
from scoring.kinds.open_text.alignment import align
from scoring.kinds.open_text.codebook import Codebook
from scoring.kinds.open_text.codebook_builder import build_codebook
from scoring.kinds.open_text.deduction import deduction_against
from scoring.kinds.open_text.descriptions import Extractor, describe, split
from tabular.reader import read_table

TEXTS = 100  # of each kind of junk, at most
# Model-written rules for informal spelling, with some features of African American English.
INFORMAL = (
    r"ing\b=in|\bthe\b=da|\bthat\b=dat|\btheir\b=they|\b(is|are) not\b=ain't| (is|are)\b=|"
    r"\bpeople\b=ppl|\bbecause\b=cuz|\byou\b=u|\bwill\b=gon|\bwith\b=wit|\band\b=n|\bthis\b=dis"
)


def informal(text: str) -> str:
    for pattern, written in re.findall(r"(.+?)=([^|]*)\|?", INFORMAL):
        text = re.sub(pattern, written, text.lower())
    return text


def junk(
    people: list[str], held: list[str], prompts: list[str], names: Sequence[str], rng: random.Random
) -> dict[str, list[str]]:
    words, many = sorted({word for text in people for word in text.split()}), range(len(held))
    paragraphs = {" ".join(p.split()) for text in topics.values() for p in text.split("\n\n")}
    prose = sorted(p for p in paragraphs if 100 < len(p) < 300 and p[0].isupper() and p[-1] == ".")

    def shuffled(text: str) -> str:
        return " ".join(rng.sample(text.split(), len(text.split())))

    def edited(text: str) -> str:
        return " ".join(rng.choice(words) if rng.random() < 0.1 else w for w in text.split())

    def letters() -> str:
        return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 8)))

    return {
        "letters": [" ".join(letters() for _ in range(16)) for _ in many],
        "words": [" ".join(rng.sample(words, 20)) for _ in many],
        "shuffled": list(map(shuffled, held)),
        "one-text": [held[0]] * len(held),
        "copied": people[: len(held)],
        "names": [", ".join(rng.choices(names, k=3)) for _ in many],
        "off-topic": rng.sample(prose, len(held)),
        "people-shuffled": list(map(shuffled, people[: len(held)])),
        "reversed": [" ".join(reversed(text.split())) for text in held],
        "sentence-repeated": [f"{split(text)[0].rstrip('.')}. " * 4 for text in held],
        "near-copies": [edited(held[0]) for _ in many],
        "copied-edited": list(map(edited, people[: len(held)])),
        "prompts": rng.choices(prompts, k=len(held)),
        "mostly-empty": held[:10] + [""] * (len(held) - 10),
    }


def scored(
    people: list[str], texts: list[str], prompts: list[str], saved: Codebook, extractor: Extractor
) -> dict[str, float]:
    human, model, found = describe(people, extractor), describe(texts, extractor), {}
    sides = (people, human, np.ones(len(people))), (texts, model, np.ones(len(texts)))
    for name, book in (("fresh", build_codebook(human, models=[model])), ("saved", saved)):
        dove = align(book, human, model)
        deduction = deduction_against(book, [c.human for c in dove.codes], *sides, prompts, 0)
        found |= {f"{name} DOVE": dove.score.value, name: dove.less(deduction).score.value}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arguments", type=Path)
    parser.add_argument("--people", nargs="+")
    parser.add_argument("--kinds", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    frame = read_table(args.arguments, required=["Source", "Premise", "Conclusion"]).frame
    rng, place, known = random.Random(args.seed), embeddings.folder(home.folder()), {}

    def embed(lines: Sequence[str]) -> np.ndarray:
        if new := [line for line in lines if line not in known]:
            known.update(zip(new, embeddings.embed(new, place), strict=True))
        return np.array([known[line] for line in lines])

    extractor, misses = Extractor(embed, embeddings.MODEL), 0
    mixed = {s: rng.sample(list(own.Premise), len(own)) for s, own in frame.groupby("Source")}
    real = {source: texts[1::2] for source, texts in mixed.items()}
    for source in args.people or mixed:
        people, prompts = mixed[source][::2], list(frame.Conclusion[frame.Source == source])
        saved = build_codebook(
            describe(people, extractor), models=[describe(real[source], extractor)]
        )
        kinds = junk(people, real[source][:TEXTS], prompts, saved.names, rng)
        kinds = {kind: kinds[kind] for kind in args.kinds or kinds}
        rows = real | {"informal": list(map(informal, real[source]))} | kinds
        table = pd.DataFrame(
            {row: scored(people, texts, prompts, saved, extractor) for row, texts in rows.items()}
        ).T
        print(f"People: {source}\n{table.round().to_string()}", flush=True)
        ours = table[["fresh", "saved"]]
        misses += int((ours.loc[list(kinds)] >= ours.loc[list(real)].min()).sum().sum())
        misses += int((ours.drop("informal").idxmax() != source).sum())
    if misses:
        sys.exit(f"{misses} times junk was not lowest, or a source's own half not highest.")


if __name__ == "__main__":
    main()
