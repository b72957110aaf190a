"""Build a codebook: cluster, refine, name, and find the costs between codes."""

from collections.abc import Sequence

import numpy as np

from scoring.kinds.open_text import codebook, refinement
from scoring.kinds.open_text.clusters import Coding, Corpus, cluster
from scoring.kinds.open_text.code_names import Namer
from scoring.kinds.open_text.codebook import Codebook
from scoring.kinds.open_text.descriptions import Described, Progress, silent


def build_codebook(
    described: Described,
    weights: Sequence[float] | np.ndarray | None = None,
    *,
    models: Sequence[Described] = (),
    start: np.ndarray | None = None,
    rounds: int = refinement.ROUNDS,
    seed: int = 0,
    progress: Progress = silent,
) -> Codebook:
    """Build a codebook from people's texts and weights, the most used code first.

    Give the texts of `models` too: otherwise a value that only a model voices has no code, and
    counts as the nearest of the people's. `start` holds centroids to begin from. Where the
    extractor has an endpoint, its model names the codes and writes the rewrites.
    """
    places, weights = described.usable(weights, "The people's side")
    people, extractor = described.take(places), described.extractor
    sets = [(people, weights)]
    for model in models:
        places, even = model.usable(None, "The model's side")
        sets.append((model.take(places), even))
    corpus = Corpus.of(sets, seed)
    progress("Clustering", 0, 1)
    coding, namer = cluster(corpus, start), Namer(corpus, extractor.endpoint)
    progress("Clustering", 1, 1)
    distortion: refinement.Distortion = refinement.reconstruction
    if extractor.endpoint:
        from scoring.kinds.open_text.refinement import Rewriter

        distortion = Rewriter(corpus, extractor.endpoint, namer, seed)
    coding, losses = refinement.refine(coding, distortion, rounds=rounds, progress=progress)
    coding = Coding(corpus, tuple(coding.codes[k] for k in np.argsort(-coding.usage)))
    sizes = np.array(list(map(len, people.vectors)))
    q = codebook.distributions(
        np.concatenate(people.vectors), sizes, coding.centroids, coding.sigma
    )
    return Codebook(
        names=tuple(namer.names(coding)),
        centroids=coding.centroids,
        sigma=coding.sigma,
        costs=codebook.costs_between(coding.centroids, q, weights),
        losses=tuple(losses),
        extractor=extractor.name,
        embedding=extractor.embedding,
    )
