"""The leaderboard's verdict claims only what the intervals support."""

import numpy as np
import pytest

from scoring.leaderboard import overview, page_context, ranks
from scoring.leaderboard.overview import Column
from scoring.leaderboard.verdict import Verdict
from scoring.leaderboard.wording import Words
from scoring.runs.models import Run, Score
from scoring.stats.intervals import Estimate, resampled_means
from surveys.language.reader import Reader

WORDS = Words(Reader())
CONSTANT, BEST = 0.4, 0.6


def column(name="a_sva", **means):
    """Each model's score has an interval of ±4 points, and a paired difference one of ±1.4."""
    rng = np.random.default_rng(0)
    shared = rng.normal(0, 0.02, 2000)
    scores = []
    for number, (model, mean) in enumerate(means.items(), 1):
        draws = mean + shared + rng.normal(0, 0.005, 2000)
        run = Run(pk=number, number=number, model=model)
        figures = vars(Estimate.of(mean, draws)) | {"refused": 0, "invalid": 0}
        score = Score(run=run, name=name, condition="plain", draws=draws.tobytes(), **figures)
        skill = Estimate.of(*((each - CONSTANT) / (BEST - CONSTANT) for each in (mean, draws)))
        score.skills = {"plain": {name: {"skill": vars(skill)}}}
        scores.append(score)
    levels = {"best_constant": CONSTANT, "best_possible": BEST}
    baselines = [{"name": key, "value": value} for key, value in levels.items()]
    measure = ranks.Measure(
        name=name, title=name, kind="value", items=50, baselines=baselines, threshold=None
    )
    return Column(measure, {entry.score.run.number: entry for entry in ranks.rank(scores)})


@pytest.mark.parametrize(
    ("means", "words"),
    [
        ([0.2], "a, the only model ranked so far, does worse than a constant answer."),
        ([0.39], "a, the only model ranked so far, does not clearly beat a constant answer."),
        ([0.5], "a, the only model ranked so far, beats a constant answer."),
        ([0.2, 0.23], "b comes closest to the community, but every model does worse than a"),
        ([0.2, 0.42], "b comes closest to the community, but no model clearly beats a"),
        ([0.5, 0.2], "a comes closest to the community, and beats a constant answer."),
        ([0.2, 0.21], "Every model does worse than a constant answer, and none is clearly closest"),
        ([0.4, 0.41], "No model clearly beats a constant answer, and none is clearly closest"),
        ([0.5, 0.51], "Every model beats a constant answer, but none is clearly closest"),
        ([0.5, 0.2, 0.51], "2 of the 3 models clearly beat a constant answer, but no model"),
    ],
)
def test_the_verdict_follows_the_intervals_in_both_languages(means, words):
    verdict = column(**dict(zip("abc", means, strict=False))).verdict
    assert WORDS.verdict(verdict).startswith(words)
    assert "respuesta fija" in Words(Reader("es")).verdict(verdict)


def test_a_lead_is_clear_by_its_paired_interval_though_the_margins_overlap():
    clear = WORDS.closer(column(a=0.5, b=0.53))
    assert "b is 3.0 points ahead of a" in clear
    assert "between 1.6 and 4.3 points" in clear
    assert WORDS.closer(column(a=0.5, b=0.51)).startswith("Too close to call. b is 1.0 points")


def test_the_constant_answer_stands_in_the_table_where_it_scores():
    table = page_context.table(WORDS, [column(a=0.3, b=0.5)])
    assert [
        (row.get("title") or row["run"].model, row["skill"]["figure"], row["cells"][0]["figure"])
        for row in table["rows"]
    ] == [("b", "50%", "50%"), ("Best constant answer", "0%", "40%"), ("a", "−50%", "30%")]
    assert table["rows"][0]["cells"][0]["margin"] == "±4"


def test_a_score_that_clearly_turns_the_order_round_is_named():
    lead = column(a=0.5, b=0.3)
    others = [column("sva", a=0.3, b=0.305), column("cka", a=0.3, b=0.5)]
    assert [(m.name, run.model) for m, run in overview.upsets([lead, *others])] == [("cka", "b")]


def test_a_score_on_which_alone_a_model_beats_the_constant_is_named():
    others = [column("sva", a=0.41, b=0.3), column("cka", a=0.3, b=0.5)]
    found = overview.beating_elsewhere([column(a=0.3, b=0.2), *others])
    assert [(measure.name, run.model) for measure, run in found] == [("cka", "b")]
    assert not overview.beating_elsewhere([column(a=0.5, b=0.2), *others])


def test_a_comparison_gives_the_same_verdict_either_way_round():
    found = column(a=0.5, b=0.3)
    runs = overview.runs_in([found])
    there, back = (page_context.pair(WORDS, [found], *each) for each in (runs, runs[::-1]))
    assert there["verdict"] == back["verdict"] == "a is closer to the community than b."
    assert there["closer"] == back["closer"]
    assert [each["rows"][0]["difference"] for each in (there, back)] == ["+20.0", "−20.0"]


def test_the_highest_of_many_equal_models_is_seldom_called_closest():
    rng, items = np.random.default_rng(1), list(map(str, range(30)))

    def has_leader():
        scores = [
            Score(run=Run(pk=n), value=own.mean(), draws=resampled_means(own, items, 0).tobytes())
            for n, own in enumerate(rng.random((4, len(items))), 1)
        ]
        return Verdict.of(ranks.rank(scores)).has_leader

    assert sum(has_leader() for _ in range(60)) <= 3
