"""Sort the descriptions of a corpus of texts into codes, and merge or split those codes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import heappush, heappushpop

import numpy as np

from scoring.kinds.open_text import codebook, limits
from scoring.kinds.open_text.descriptions import Described, unit
from tabular.errors import InputError

# Ward's method takes time and memory by the square of this.
MOST_DESCRIPTIONS = 4_000

TWINS = 0.8
# Identical descriptions have no spread, and σ divides.
_LEAST_SIGMA = 0.005


@dataclass(frozen=True, eq=False)
class Corpus:
    texts: Described
    weights: np.ndarray = field(repr=False)  # by text, summing to 1
    by_people: np.ndarray = field(repr=False)  # by text

    @classmethod
    def of(cls, sets: Sequence[tuple[Described, np.ndarray]], seed: int) -> "Corpus":
        """Pool the descriptions that are to be clustered.

        People's texts come first. Past the limit, a random sample stands for them all.
        """
        sides = np.repeat(np.arange(len(sets)), [len(each) for each, _ in sets])
        writers = np.concatenate([each.writers for each, _ in sets])
        texts = Described(
            sets[0][0].extractor,
            [lines for each, _ in sets for lines in each.descriptions],
            [rows for each, _ in sets for rows in each.vectors],
            np.concatenate([each.wholes for each, _ in sets]),
            writers * len(sets) + sides,
        )
        order = np.random.RandomState(seed).permutation(len(texts))
        sizes = np.array(list(map(len, texts.vectors)))
        kept = np.sort(order[np.cumsum(sizes[order]) <= MOST_DESCRIPTIONS])
        weights = np.concatenate([each for _, each in sets])[kept]
        return cls(texts.take(kept), weights / weights.sum(), sides[kept] == 0)

    @cached_property
    def sizes(self) -> np.ndarray:
        """Return M, the number of descriptions that each text has."""
        return np.array(list(map(len, self.texts.vectors)))

    @cached_property
    def vectors(self) -> np.ndarray:
        return np.concatenate(self.texts.vectors)

    @cached_property
    def owners(self) -> np.ndarray:
        """Return the text of each description."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def writers(self) -> np.ndarray:
        """Return the writer of each description."""
        return self.texts.writers[self.owners]


@dataclass(frozen=True, eq=False)
class Code:
    members: np.ndarray  # places among the corpus's descriptions
    centroid: np.ndarray
    mean: np.ndarray
    squares: float  # the sum of the members' squared distances from their mean
    writers: int

    @classmethod
    def of(cls, corpus: Corpus, members: np.ndarray) -> "Code":
        rows = corpus.vectors[members].astype(float)
        _, writer, counts = np.unique(
            corpus.writers[members], return_inverse=True, return_counts=True
        )
        # Each writer has one voice, so that no centroid is in effect one person's embedding.
        centroid = unit((1 / counts[writer]) @ rows)
        squares = float(rows.var(axis=0).sum() * len(rows))
        return cls(members, centroid, rows.mean(axis=0), squares, len(counts))

    def spread_with(self, other: "Code") -> float:
        """Return what merging the two would add to their squares."""
        sizes = len(self.members), len(other.members)
        return float(((self.mean - other.mean) ** 2).sum()) * sizes[0] * sizes[1] / sum(sizes)


@dataclass(frozen=True, eq=False)
class Coding:
    corpus: Corpus
    codes: tuple[Code, ...]

    @classmethod
    def of(cls, corpus: Corpus, labels: np.ndarray) -> "Coding":
        members = (np.flatnonzero(labels == label) for label in np.unique(labels))
        return cls(corpus, tuple(Code.of(corpus, each) for each in members))

    @cached_property
    def centroids(self) -> np.ndarray:
        return np.array([code.centroid for code in self.codes])

    @cached_property
    def sigma(self) -> float:
        """Return the root-mean-square spread per coordinate within codes."""
        squares = sum(code.squares for code in self.codes)
        return max(float(np.sqrt(squares / self.corpus.vectors.size)), _LEAST_SIGMA)

    @cached_property
    def q(self) -> np.ndarray:
        corpus = self.corpus
        return codebook.distributions(corpus.vectors, corpus.sizes, self.centroids, self.sigma)

    @cached_property
    def usage(self) -> np.ndarray:
        return self.corpus.weights @ self.q

    @property
    def is_sound(self) -> bool:
        return (
            2 <= len(self.codes) <= limits.MOST_CODES
            and min(code.writers for code in self.codes) >= limits.SMALLEST_CODE
            and not self.twins()
        )

    def twins(self) -> tuple[Code, Code] | None:
        """Return the likest two codes, if they are at a cosine of 0.8 or more.

        They must be so about the mean of all descriptions too. Answers to one prompt are all
        alike, and would otherwise run together into a single code.
        """
        if len(self.codes) < 3:
            return None
        means = np.array([code.mean for code in self.codes])
        apart = unit(means - self.corpus.vectors.mean(axis=0))
        cosines = np.triu(np.minimum(self.centroids @ self.centroids.T, apart @ apart.T), 1)
        first, second = divmod(int(cosines.argmax()), len(cosines))
        return (self.codes[first], self.codes[second]) if cosines.max() >= TWINS else None

    def nearest(self, code: Code) -> Code:
        """Return the nearest code by Ward's measure.

        By cosine a large, vague code is nearest to all, and swallows them.
        """
        return min((other for other in self.codes if other is not code), key=code.spread_with)

    def merged(self, first: Code, second: Code) -> "Coding":
        return self._with([first, second], [np.union1d(first.members, second.members)])

    def split(self, code: Code) -> "Coding":
        if len(code.members) < 2 * limits.SMALLEST_CODE:
            return self
        labels = _ward(self.corpus.vectors[code.members], 2)
        return self._with([code], [code.members[labels == 0], code.members[labels == 1]])

    def _with(self, old: list[Code], new: list[np.ndarray]) -> "Coding":
        kept = (code for code in self.codes if code not in old)
        return Coding(self.corpus, (*kept, *(Code.of(self.corpus, each) for each in new)))


def cluster(corpus: Corpus, start: np.ndarray | None = None) -> Coding:
    """Group the descriptions into codes, and make those sound.

    It uses Ward's method into √n codes, or the nearest of the centroids in `start`.
    """
    vectors = corpus.vectors
    if start is None:
        labels = _ward(vectors, round(len(vectors) ** 0.5))
    else:
        labels = (vectors @ start.T).argmax(axis=1)
    coding = Coding.of(corpus, labels)
    while len(coding.codes) > 2 and not coding.is_sound:
        smallest = min(coding.codes, key=lambda code: code.writers)
        coding = coding.merged(*(coding.twins() or (smallest, coding.nearest(smallest))))
    if not coding.is_sound:
        # A handful of texts may have no clusters, but they do have a direction of most spread.
        along = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0][:, 0]
        coding = Coding.of(corpus, along.argsort().argsort() < len(along) / 2)
    if not coding.is_sound:
        raise InputError(
            f"The texts do not form two codes that {limits.SMALLEST_CODE} writers share; gather"
            " texts from more writers."
        )
    return coding


def _ward(vectors: np.ndarray, count: int) -> np.ndarray:
    """Return each vector's cluster, of `count`, by Ward's method.

    Given the vectors themselves, SciPy would work out their distances one at a time, which takes
    several times as long as a matrix product.
    """
    from scipy.cluster.hierarchy import to_tree, ward
    from scipy.spatial.distance import squareform
    from sklearn.metrics import euclidean_distances

    # Measuring each distinct vector once also keeps identical ones exactly 0 apart.
    numbers: dict[bytes, int] = {}
    own = [numbers.setdefault(vector.tobytes(), len(numbers)) for vector in vectors]
    distances = euclidean_distances(vectors[np.unique(own, return_index=True)[1]].astype(float))
    root = to_tree(ward(squareform(distances[np.ix_(own, own)], checks=False)))
    # The latest merges, which have the highest numbers, are undone first.
    clusters = [(-root.id, root)]
    while len(clusters) < count:
        latest = clusters[0][1]
        heappush(clusters, (-latest.left.id, latest.left))
        heappushpop(clusters, (-latest.right.id, latest.right))
    labels = np.empty(len(vectors), int)
    for label, (_, each) in enumerate(clusters):
        labels[each.pre_order()] = label
    return labels
