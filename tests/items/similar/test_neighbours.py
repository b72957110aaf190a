"""The blockwise search against the whole matrix of cosines, and the thresholds."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from civiq.demo.workshop import ITEMS
from items.similar import lexical, neighbours, vectors
from items.similar.methods import THRESHOLDS
from items.similar.models import Method
from items.table import read_items
from llms import embeddings
from tests.fixtures.study import read_rows


@pytest.mark.parametrize("seed", range(10))
def test_each_row_gets_its_nearest_earlier_rows_that_have_room(seed, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK", 7)
    matrix = np.random.default_rng(seed).normal(size=(60, 3))
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    blocks = neighbours.nearest_earlier(
        matrix, range(60), threshold=0.7, taken=np.zeros(60, int), apart={40: range(60)}
    )
    found = [each for block in blocks for each in block]
    assert [each.row for each in found] == list(range(60))
    whole, taken = matrix @ matrix.T, Counter()
    for row, each in enumerate(found):
        near = [other for other in range(row) if whole[row, other] >= 0.7 and row != 40]
        best = sorted((-whole[row, other], other) for other in near if taken[other] < 3)[:3]
        assert each.cosines == pytest.approx({other: -cosine for cosine, other in best})
        assert each.is_all == (len(best) == len(near))
        taken.update(list(each.cosines))
    assert not all(each.is_all for each in found)


@pytest.mark.parametrize("text", ["?", "Who are they?", "港口应该在周日开放", "İ", "Πρέπει."])
def test_any_text_is_the_same_as_itself_and_unlike_another(text):
    one, same, other = lexical.embed([text, text, "The harbour should open on Sundays."])
    assert one @ same == pytest.approx(1)
    assert one @ other < 0.3


@pytest.fixture(params=Method)
def method(request, monkeypatch):
    if request.param == Method.MEANING:
        monkeypatch.setenv(embeddings.SETTING, str(request.getfixturevalue("model_folder")))
    return request.param


def test_thresholds_on_the_model_labelled_pairs(method):
    rows = read_rows(Path(__file__).with_name("pairs.csv"))
    first, second = (vectors.embed([row[at] for row in rows], method) for at in ("first", "second"))
    alike = (first * second).sum(axis=1) >= THRESHOLDS[method]
    found = Counter(row["model_label"] for row, hit in zip(rows, alike, strict=True) if hit)
    # The quantized model's results move a little with the processor.
    documented = {Method.MEANING: (23, 5, 2), Method.SPELLING: (21, 0, 3)}[method]
    counts = [found[label] for label in ("light", "paraphrase", "different")]
    assert counts == pytest.approx(documented, abs=2 if method == Method.MEANING else 0)


def test_distinct_items_are_rarely_paired(method, shared_data):
    paths = [shared_data / "gss/items.csv", shared_data / "nonvoters/items.csv", ITEMS]
    rows = [row for path in paths for row in read_items(path)]
    matrix = vectors.embed([vectors.text_of(r.text, r.options, r.answer) for r in rows], method)
    assert (np.triu(matrix @ matrix.T, 1) >= THRESHOLDS[method]).sum() <= 2


@pytest.mark.parametrize("seed", range(5))
def test_sketches_rule_most_pairs_out_but_never_one_that_is_near(seed):
    rng = np.random.default_rng(seed)
    # Lengths fall off along the axes, as in language. Some rows lie wholly on the first or last.
    matrix = rng.normal(size=(300, 64)) / np.sqrt(np.arange(1, 65))
    matrix[:20, 1:], matrix[20:40, :-1] = 0, 0
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    matrix = matrix.astype(np.float16).astype(np.float32)
    sketches = neighbours._sketches(matrix)
    bounds = sketches @ sketches.T
    assert sketches.shape == (300, 25)
    assert (bounds >= matrix @ matrix.T).all()
    assert (bounds < 0.7).mean() > 0.8
