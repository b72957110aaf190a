import json

import numpy as np
import pytest

from scoring.kinds.open_text import clusters, codebook, refinement
from scoring.kinds.open_text.clusters import Coding, Corpus
from scoring.kinds.open_text.codebook import Codebook
from scoring.kinds.open_text.codebook_builder import build_codebook
from scoring.kinds.open_text.descriptions import describe, unit
from tabular.errors import InputError
from tests.scoring.kinds.open_text import planted
from tests.scoring.kinds.open_text.planted import CENTRES, EXTRACTOR, WORDS

EVEN = np.full(8, 1 / 8)


def even_texts(seed, count=200):
    return planted.sample(EVEN, count, np.random.default_rng(seed), sentences=2)


def coding_of(texts, labels):
    return Coding.of(Corpus.of([(texts, np.ones(len(texts)))], 0), np.ravel(labels))


def is_planted(centroids):
    return len(centroids) == 8 and ((centroids @ CENTRES.T).max(axis=0) > 0.9).all()


@pytest.mark.parametrize("seed", range(3))
def test_planted_codes_are_found_and_named(seed):
    found = build_codebook(even_texts(seed))
    assert is_planted(found.centroids)
    assert [name.split(",")[0] for name in found.names] == [
        WORDS[k] for k in found.centroids.argmax(axis=1)
    ]
    assert found.sigma == pytest.approx(0.8 / (384 * 1.64) ** 0.5, rel=0.03)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fault", ["merged", "split", "both"])
def test_refinement_recovers_codes_that_were_merged_or_split(seed, fault):
    start = CENTRES
    if fault != "split":
        start = np.vstack([unit(start[:3].sum(axis=0)), start[3:]])
    if fault != "merged":
        nudges = np.random.default_rng(seed).standard_normal((3, 384)) * 0.02
        start = np.vstack([start[:-1], unit(start[-1] + nudges)])
    found = build_codebook(even_texts(seed), start=start)
    assert not is_planted(start)
    assert is_planted(found.centroids)
    assert (np.diff(found.losses) < 0).all()
    if fault != "split":
        assert not is_planted(build_codebook(even_texts(seed), start=start, rounds=0).centroids)


def test_the_loss_merges_parts_of_a_code_that_are_too_far_apart_for_twins():
    aside = 0.45 * np.eye(384)[20]
    centres = unit(np.vstack([CENTRES[:7], CENTRES[7] + aside, CENTRES[7] - aside]))
    shares = [*EVEN[:7], 1 / 16, 1 / 16]
    texts = planted.sample(shares, 200, np.random.default_rng(0), sentences=3, centres=centres)
    assert len(build_codebook(texts, start=centres, rounds=0).names) == 9
    assert is_planted(build_codebook(texts, start=centres).centroids)


def test_answers_that_are_all_alike_keep_their_codes():
    centres = unit(CENTRES + 2.5 * np.eye(384)[30])  # a cosine of 0.86 between any two
    texts = planted.sample(EVEN, 300, np.random.default_rng(0), centres=centres, noise=0.3)
    assert len(build_codebook(texts, rounds=0).names) == 8


def test_a_round_that_the_judge_dislikes_is_not_kept():
    labels = np.random.default_rng(0).integers(8, size=(100, 2))
    start = coding_of(planted.described(labels, np.random.default_rng(1)), np.maximum(labels, 1))
    assert len(refinement.refine(start)[0].codes) == 8
    kept, losses = refinement.refine(start, lambda coding: len(coding.codes))
    assert (kept, len(losses)) == (start, 1)


def test_the_loss_of_a_case_worked_by_hand():
    labels = [[0, 1], [0, 0]]
    coding = coding_of(planted.described(labels, np.random.default_rng(0), noise=0), labels)
    distortion = (1 - (2 / 3) ** 0.5) / 2  # The second text is rebuilt exactly.
    overall = -(0.75 * np.log(0.75) + 0.25 * np.log(0.25))
    assert refinement.loss(coding) == pytest.approx(distortion - 0.3 * np.log(2) + 0.16 * overall)


def test_distributions_and_costs_worked_by_hand():
    centroids = np.array([[1, 0], [0.6, 0.8]])
    q = codebook.distributions(np.array([[1, 0], [0, 1], [1.0, 0]]), np.r_[2, 1], centroids, 0.4)
    first, second = 1 / (1 + np.exp(-1)), 1 / (1 + np.exp(2))
    assert q[:, 0] == pytest.approx([(first + second) / 2, first])
    costs = codebook.costs_between(centroids, np.array([[0.5, 0.5], [1, 0]]), np.array([3, 1]))
    assert costs == pytest.approx(0.4 * (1 - 1.5 / 2.5) * (1 - np.eye(2)))


def test_a_value_that_only_the_model_voices_gets_a_code(monkeypatch):
    monkeypatch.setattr(clusters, "MOST_DESCRIPTIONS", 150)
    generator = np.random.default_rng(0)
    people, model = planted.sample([0.5, 0.5], 99, generator), planted.sample(EVEN, 200, generator)
    assert is_planted(build_codebook(people, models=[model]).centroids)


def test_no_word_or_code_of_a_few_writers_reaches_the_codebook():
    texts = [f"Our {word} comes first, number {n}." for n in range(8) for word in WORDS[:3]]
    writers = list(range(len(texts)))
    texts += [f"Our family left Zanzibar in 19{n}." for n in range(10, 30)]  # one person's
    texts += ["Only nature and Quetzal matter."] * 4 + ["My faith is in Xanadu."] * 6  # pasted
    writers += ["one"] * 20 + list("abcdefghij")
    saved = build_codebook(describe(texts, EXTRACTOR, writers=writers)).to_json()
    assert "family" in saved
    assert not any(word in saved.lower() for word in ("zanzibar", "quetzal", "xanadu", "nature"))
    assert (Codebook.from_json(saved).centroids @ CENTRES[3]).max() < 0.6


def test_identical_texts_still_give_a_codebook():
    found = build_codebook(describe(["My family comes first."] * 12, EXTRACTOR))
    assert set(found.names) == {"(no shared words)"}
    assert not found.costs.any()


def test_a_codebook_survives_json_and_renaming():
    built = build_codebook(even_texts(0, 60)).renamed(2, ' Café  "au" lait ')
    read = Codebook.from_json(built.to_json().encode("utf-8-sig"))
    assert read.names[1] == 'Café "au" lait'
    assert all(np.array_equal(value, getattr(read, key)) for key, value in vars(built).items())


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"names": ["a", "b"]}, "for each code"),
        ({"names": ["a", "b", "\x1b[2J"]}, "printable"),
        ({"sigma": 0}, "sigma"),
        ({"format": 2}, "format"),
        ({"costs": [[0, 1, 1], [0, 0, 1], [1, 1, 0]]}, "were changed"),
        ({"centroids": [[1], [float("nan")], [1]]}, "centroids"),
    ],
)
def test_a_damaged_codebook_is_refused(change, said):
    with pytest.raises(InputError, match=said):
        Codebook.from_json(json.dumps(json.loads(planted.true_codebook(3).to_json()) | change))


@pytest.mark.parametrize("distinct", [40, 300])
def test_wards_clusters_are_those_of_scikit_learn(distinct):
    from sklearn.cluster import AgglomerativeClustering

    rng = np.random.default_rng(distinct)
    vectors = unit(rng.standard_normal((distinct, 64))).astype(np.float32)
    vectors = vectors[rng.integers(distinct, size=300)]
    expected = AgglomerativeClustering(17, linkage="ward").fit_predict(vectors)
    assert clusters._ward(vectors, 17).tolist() == expected.tolist()
