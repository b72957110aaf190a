"""How long `civiq texts` takes, whether it tells sources apart, and what its interval covers.

    python benchmarks/texts.py ARGUMENTS [--splits N] [--trials N]

ARGUMENTS is a table with the columns Source and Premise, whose two largest sources have 500 rows.
CIVIQ_EMBEDDING_MODEL names the embedding model's folder. Times are CPU times.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from civiq import home
from llms import embeddings
from scoring.kinds.open_text import transport
from scoring.kinds.open_text.alignment import align
from scoring.kinds.open_text.codebook_builder import build_codebook
from scoring.kinds.open_text.descriptions import Described, Extractor, describe
from tabular.reader import read_table
from tabular.writer import write_table

TARGET = 10


def timed(sides: list[list[str]], place: Path) -> float:
    embeddings.embed(["Loading the model is not counted as embedding."], place)
    start = time.process_time()
    embeddings.embed(sides[0] + sides[1], place)
    embedding = time.process_time() - start
    with TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("human.csv", "model.csv")]
        for texts, file in zip(sides, files, strict=True):
            write_table(pd.DataFrame({"text": texts}), file)
        command = [sys.executable, "-m", "civiq", "texts", *files, "--extractor", "sentences"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    whole = used.ru_utime + used.ru_stime
    print(
        f"{len(sides[0])} against {len(sides[1])}: the command {whole:.1f} s, peak"
        f" {used.ru_maxrss * 1024 / 1e6:.0f} MB; embedding {embedding:.1f} s;"
        f" {whole / embedding:.1f} times"
    )
    return whole / embedding


def held_out(sources: dict[str, Described], splits: int) -> int:
    """Each pair gets a codebook of its own, as it does from the command."""
    scores = np.zeros((splits, len(sources), len(sources)))
    for split in range(splits):
        generator = np.random.RandomState(split)
        halves = [
            [each.take(half) for half in np.array_split(generator.permutation(len(each)), 2)]
            for each in sources.values()
        ]
        for row, (human, _) in enumerate(halves):
            for column, (_, held) in enumerate(halves):
                codebook = build_codebook(human, models=[held])
                scores[split, row, column] = align(codebook, human, held).score.value
    print(pd.DataFrame(scores.mean(axis=0), list(sources), list(sources)).round().to_string())
    misses = int((scores.argmax(axis=1) != np.arange(len(sources))).sum())
    print(f"Held-out halves nearer to another source: {misses} of {splits * len(sources)}")
    return misses


def coverage(first: Described, second: Described, trials: int) -> None:
    """The texts stand for populations, so that the true score is known."""
    codebook, generator = build_codebook(first, models=[second]), np.random.RandomState(0)
    q = codebook.distributions(first).mean(axis=0), codebook.distributions(second).mean(axis=0)

    def drawn(texts: Described, count: int) -> list[np.ndarray]:
        return [texts.vectors[place] for place in generator.randint(len(texts), size=count)]

    def side(vectors: list[np.ndarray]) -> Described:
        count = len(vectors)
        lines, wholes = [["drawn"]] * count, np.zeros((count, 1))
        return Described(first.extractor, lines, vectors, wholes, np.arange(count))

    for foreign in (0, 0.5):
        mixed = (1 - foreign) * q[0] + foreign * q[1]
        truth = round(float(transport.score(q[0], mixed, codebook.costs)), 4)
        for count in (50, 500):
            found = []
            for _ in range(trials):
                others = generator.binomial(count, foreign)
                model = side(drawn(first, count - others) + drawn(second, others))
                found.append(align(codebook, side(drawn(first, count)), model).score)
            print(
                f"True score {truth:.1f}, {count} texts a side:"
                f" mean score {np.mean([s.value for s in found]):.1f},"
                f" corrected {np.mean([s.corrected for s in found]):.1f},"
                f" covered {sum(s.low <= truth <= s.high for s in found)} of {trials}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arguments", type=Path)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--trials", type=int, default=100)
    args = parser.parse_args()
    frame = read_table(args.arguments, required=["Source", "Premise"]).frame
    texts = {s: list(frame.Premise[frame.Source == s]) for s in frame.Source.value_counts().index}
    place = embeddings.folder(home.folder())
    ratio = timed([each[:500] for each in list(texts.values())[:2]], place)
    sources = {source: describe(each, Extractor.at(place)) for source, each in texts.items()}
    misses = held_out(sources, args.splits)
    coverage(*list(sources.values())[:2], args.trials)
    if ratio >= TARGET or misses:
        sys.exit(f"The target is under {TARGET} times, with every half nearest to its own source.")


if __name__ == "__main__":
    main()
