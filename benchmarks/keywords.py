"""Time the search for keywords in 3,000 sources of 800 words.

    python benchmarks/keywords.py

The words are made up, and drawn by Zipf's law from 50,000. They pair more freely than real words,
so there are more different phrases to count.
"""

import random
import resource
import time
from itertools import accumulate
from string import ascii_lowercase

from items.topics.keywords import Text, find_phrases

SOURCES, SENTENCES, WORDS, VOCABULARY = 3_000, 40, 20, 50_000


def main() -> None:
    rng = random.Random(1)
    words = ["the", "of", "and", "to", "in", "that", "is", "for", "with", "was"] * 5
    words += ("".join(rng.choices(ascii_lowercase, k=7)) for _ in range(VOCABULARY))
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def sentence() -> str:
        return " ".join(rng.choices(words, cum_weights=weights, k=WORDS)) + ". "

    texts = [
        Text(number, sentence(), "".join(sentence() for _ in range(SENTENCES)))
        for number in range(SOURCES)
    ]
    start = time.process_time()
    found = find_phrases(lambda: texts, limit=500)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(found)} phrases, {time.process_time() - start:.0f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
