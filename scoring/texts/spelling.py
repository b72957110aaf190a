"""An embedding that needs no model and suits any language, but knows no synonyms."""

from collections.abc import Sequence

import numpy as np

NAME = "spelling"
DIMENSIONS = 512


def embed(texts: Sequence[str]) -> np.ndarray:
    """Hashed runs of three to five letters, as rows of length 1."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hashing = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 5), n_features=DIMENSIONS)
    return hashing.transform(texts).toarray().astype(np.float32)
