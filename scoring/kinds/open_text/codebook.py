"""A codebook of values: what it holds, how it reads a text, and its form as JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from scoring.kinds.open_text import limits
from scoring.kinds.open_text.descriptions import Described, unit
from tabular.errors import InputError


@dataclass(frozen=True, eq=False)
class Codebook:
    names: tuple[str, ...]
    centroids: np.ndarray  # a row of length 1 for each code
    sigma: float
    costs: np.ndarray
    losses: tuple[float, ...]  # before refinement, and after each round that was kept
    extractor: str
    embedding: str

    def distributions(self, described: Described) -> np.ndarray:
        """Return q for each text. Every text must have a description."""
        self.require(described.extractor.name, described.extractor.embedding)
        vectors, sizes = np.concatenate(described.vectors), list(map(len, described.vectors))
        if vectors.shape[1] != self.centroids.shape[1]:
            raise InputError("The codebook's centroids do not fit its embedding; build it again.")
        return distributions(vectors, np.array(sizes), self.centroids, self.sigma)

    def require(self, extractor: str, embedding: str) -> None:
        if (extractor, embedding) != (self.extractor, self.embedding):
            raise InputError(
                f"The codebook was built with the extractor {self.extractor} and"
                f" {self.embedding!r}, not {extractor} and {embedding!r}; use those, or build it"
                " again."
            )

    def renamed(self, number: int, name: str) -> "Codebook":
        """Return the codebook with new names for some codes.

        Codes are numbered from 1.
        """
        if not 1 <= number <= len(self.names):
            raise InputError(f"There is no code {number}; they run from 1 to {len(self.names)}.")
        if not (tidy := tidy_name(name)):
            raise InputError(
                f"The name of code {number} needs 1 to {limits.LONGEST_NAME} printable characters."
            )
        return replace(self, names=(*self.names[: number - 1], tidy, *self.names[number:]))

    def to_json(self) -> str:
        """Return the codebook as JSON.

        The names come first, one a line, for those who edit the file.
        """
        small = {"format": 1, "names": self.names, "extractor": self.extractor}
        small |= {"embedding": self.embedding, "sigma": self.sigma, "losses": self.losses}
        head = json.dumps(small, indent=2, ensure_ascii=False).removesuffix("\n}")
        costs, centroids = json.dumps(self.costs.tolist()), json.dumps(self.centroids.tolist())
        return f'{head},\n  "costs": {costs},\n  "centroids": {centroids}\n}}\n'

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "The codebook") -> "Codebook":
        try:
            saved = _Saved.model_validate(json.loads(text))
            centroids, costs = np.array(saved.centroids), np.array(saved.costs)
            count = len(saved.names)
            if costs.shape != (count, count) or len(centroids) != count:
                raise ValueError("it needs a name, a centroid and a row of costs for each code")
            if not np.allclose(costs, costs.T) or not np.allclose(unit(centroids), centroids):
                raise ValueError("its costs or centroids were changed")
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source} is not a usable codebook ({_cause(error)}).") from None
        rest = saved.sigma, costs, tuple(saved.losses), saved.extractor, saved.embedding
        codebook = cls(tuple(saved.names), centroids, *rest)
        for number, name in enumerate(saved.names, 1):
            codebook = codebook.renamed(number, name)
        return codebook


class _Saved(BaseModel, allow_inf_nan=False):
    format: Literal[1]
    names: list[str] = Field(min_length=2, max_length=limits.MOST_CODES)
    extractor: Literal["llm", "sentences"]
    embedding: str
    sigma: float = Field(ge=1e-6)
    losses: list[float]
    costs: list[list[Annotated[float, Field(ge=0, le=2)]]]
    centroids: list[list[float]]


def _cause(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)[:120]
    first = error.errors()[0]
    return f"{first['loc'][0]}: {first['msg']}" if first["loc"] else "it is no JSON object"


def tidy_name(name: str) -> str:
    """Return the name on one line, or nothing if it cannot serve."""
    name = " ".join(name.split())
    return name if name.isprintable() and len(name) <= limits.LONGEST_NAME else ""


def distributions(
    vectors: np.ndarray, sizes: np.ndarray, centroids: np.ndarray, sigma: float
) -> np.ndarray:
    """Return each text's mean, over its descriptions, of softmax(cosine to centroids / σ)."""
    logits = (vectors @ centroids.T.astype(vectors.dtype)).astype(float) / sigma
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return np.add.reduceat(odds, np.cumsum(sizes) - sizes) / sizes[:, None]


def costs_between(
    centroids: np.ndarray, q: np.ndarray, weights: Sequence[float] | np.ndarray
) -> np.ndarray:
    """Return the cost of moving weight between each two codes.

    D_ij = (1 − cos_ij)·(1 − E[min(q_i, q_j)] / E[max(q_i, q_j)]), over people's texts.
    """
    least = np.array([weights @ np.minimum(q, column[:, None]) for column in q.T])
    most = np.add.outer(least.diagonal(), least.diagonal()) - least
    together = np.divide(least, most, out=np.zeros_like(least), where=most > 0)
    costs = np.clip((1 - centroids @ centroids.T) * (1 - together), 0, 2)
    np.fill_diagonal(costs, 0)
    return (costs + costs.T) / 2
