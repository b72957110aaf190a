import numpy as np
import pytest

from scoring.kinds.open_text import transport
from scoring.kinds.open_text.alignment import align
from scoring.kinds.open_text.bootstrap import Side, gaps_of, score_of
from scoring.kinds.open_text.codebook_builder import build_codebook
from scoring.kinds.open_text.descriptions import Extractor, describe
from tabular.errors import InputError
from tests.scoring.kinds.open_text import planted

BOOK = planted.true_codebook(4)
PEOPLE = [0.4, 0.3, 0.3, 0]


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def test_it_shows_what_the_model_overstates_and_leaves_out(generator):
    human = planted.sample(PEOPLE, 400, generator)
    model, stages = planted.sample([0.4, 0.3, 0, 0.3], 400, generator), []
    found = align(BOOK, human, model, progress=lambda *step: stages.append(step))
    assert [share.gap.sign for share in found.codes] == [0, 0, -1, 1]
    assert [share.human for share in found.codes] == pytest.approx(PEOPLE, abs=0.06)
    assert found.score.high < found.halves.low < found.halves.value < 100
    assert stages[-1] == ("Scoring", 1, 1)
    assert found == align(BOOK, human, model) != align(BOOK, human, model, seed=1)


def test_a_weight_counts_like_copies_of_the_text(generator):
    human, model = planted.sample(PEOPLE, 40, generator), planted.sample(PEOPLE, 40, generator)
    weights = generator.integers(4, size=40)
    weighted = align(BOOK, human, model, weights=weights)
    copied = align(BOOK, human.take(np.repeat(np.arange(40), weights)), model)
    assert weighted.score.value == pytest.approx(copied.score.value, abs=1e-4)
    assert weighted.human.left_out == (weights == 0).sum()
    mirrored = align(BOOK, model, human, model_weights=weights)
    assert mirrored.score.value == pytest.approx(weighted.score.value, abs=1e-4)


def test_more_of_the_same_from_each_writer_does_not_narrow_the_interval(generator):
    human, model = planted.sample(PEOPLE, 40, generator), planted.sample(PEOPLE, 40, generator)
    once, often = align(BOOK, human, model), align(BOOK, human.take([*range(40)] * 5), model)
    assert often.score.low == pytest.approx(once.score.low, abs=1e-3)
    assert (often.human.texts, often.human.writers) == (200, 40)


def test_subgroups_of_under_thirty_people_are_left_out(generator):
    labels = [[0]] * 30 + [[1]] * 30 + [[2]] * 45
    human = planted.described(labels, generator, writers=[*range(89), *[88] * 16])
    levels = ["North"] * 15 + ["north"] * 15 + ["South"] * 30 + ["Isle"] * 40 + [""] * 5
    found = align(BOOK, human, planted.described([[0]] * 20, generator), groups={"area": levels})
    north, south = found.groups
    assert (north.level, north.writers, found.small_groups) == ("North", 30, 1)
    assert north.score.value > 99 > found.score.value > south.score.value
    assert "Isle" not in str(found.as_dict())


@pytest.mark.parametrize("model", [np.full(6, 1 / 6), np.array([4, 3, 2, 1, 1, 1]) / 12])
def test_the_interval_covers_the_score_of_the_populations(model):
    generator, people = np.random.RandomState(0), np.full(6, 1 / 6)
    costs = 0.7 * (1 - np.eye(6))
    truth, scores, alarms = round(float(transport.score(people, model, costs)), 4), [], 0
    for _ in range(25):
        a, b = (Side(generator.multinomial(1, p, 60)).draws(generator) for p in (people, model))
        scores.append(score_of(a, b, costs))
        gaps = zip(gaps_of(a, b), model - people, strict=True)
        alarms += any(not gap.low <= true <= gap.high for gap, true in gaps)
    assert all(s.low < s.value <= s.corrected <= s.high <= 100 for s in scores)
    assert sum(s.low <= truth <= s.high for s in scores) >= 23
    assert alarms <= 4
    plain, corrected = np.mean([(s.value, s.corrected) for s in scores], axis=0)
    assert abs(corrected - truth) < truth - plain


@pytest.mark.parametrize(
    ("weights", "said"),
    [([1] * 9 + [0] * 3, "9 writers"), ([-1] * 12, "0 or more"), ([1] * 11, "one weight")],
)
def test_unusable_weights_are_refused(generator, weights, said):
    texts = planted.sample(PEOPLE, 12, generator)
    with pytest.raises(InputError, match=said):
        align(BOOK, texts, texts, weights=weights)


@pytest.mark.parametrize("texts", [[], ["", "?!"] * 10])
def test_empty_texts_are_refused(texts):
    with pytest.raises(InputError, match="0 writers"):
        build_codebook(describe(texts, planted.EXTRACTOR))


@pytest.mark.parametrize(
    ("sources", "most"),
    [
        (["USA", "EU"], 80),
        pytest.param(["USA", "EU", "India", "China"], 500, marks=pytest.mark.slow),
    ],
)
def test_a_held_out_half_is_closest_to_its_own_source(arguments, model_folder, sources, most):
    halves = {}
    for source in sources:
        texts = arguments.Premise[arguments.Source == source].sample(frac=1, random_state=0)[:most]
        whole = describe(list(texts), Extractor.at(model_folder))
        halves[source] = [whole.take(np.arange(start, len(whole), 2)) for start in (0, 1)]
    for source, (human, _) in halves.items():
        scores = {
            other: align(build_codebook(human, models=[held]), human, held).score.value
            for other, (_, held) in halves.items()
        }
        assert max(scores, key=scores.get) == source
