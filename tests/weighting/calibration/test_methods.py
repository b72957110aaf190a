"""KorNAT's method, mergers, clusters, subgroups and replicates, through the Python API."""

import subprocess
import sys
from math import sqrt

import numpy as np
import pandas as pd
import pytest

from weighting import InputError, weigh

PEOPLE = pd.DataFrame(
    {
        "respondent_id": list("abcdefgh"),
        "sex": ["Male"] * 2 + ["Female"] * 6,
        "age": ["Young", "Old", "Young", "Young", "Young", "Old", "Old", "Old"],
    }
)
SEX = {"sex": {"Male": 0.5, "Female": 0.5}}
BOTH = SEX | {"age": {"Young": 0.4, "Old": 0.6}}


def answers(item_id="q", **options):
    return pd.DataFrame({"respondent_id": list(options), "option": options.values()}).assign(
        item_id=item_id
    )


def test_kornat_step_by_step():
    result = weigh(PEOPLE, BOTH, answers(a=1, c=2, d=1, f=2), method="kornat")
    # Stratification: men are 1/2 of the population and 2/8 of the sample; women 1/2 and 6/8.
    man, woman = (1 / 2) / (2 / 8), (1 / 2) / (6 / 8)
    # The further margin: each age is 4/8 of the sample.
    young, old = 0.4 / (4 / 8), 0.6 / (4 / 8)
    product = np.array([man * young, man * old, *[woman * young] * 3, *[woman * old] * 3])
    assert result.weights["weight"].tolist() == pytest.approx(product / product.mean())
    # Sampling: of the item's four answers, one is a man's and three are women's.
    a, c, d, f = product[[0, 2, 3, 5]] * [4 / 1, 4 / 3, 4 / 3, 4 / 3]
    share = (a + d) / (a + c + d + f)
    assert share == pytest.approx(0.8)
    u = np.array([a * (1 - share), -c * share, d * (1 - share), -f * share]) / (a + c + d + f)
    first = result.distributions.iloc[0]
    assert (first["share"], first["se"]) == pytest.approx((share, sqrt(8 / 7 * (u**2).sum())))


def test_kornat_ignores_base_weights_and_leaves_the_blank_cell_alone():
    people = PEOPLE.assign(base_weight=range(1, 9), sex=[*PEOPLE["sex"][:7], None])
    result = weigh(people, SEX, answers(a=1, h=2), method="kornat")
    man = (7 / 16) / (2 / 8)
    assert result.weights["weight"].iloc[[0, 7]].tolist() == pytest.approx([man, 1])
    assert result.distributions["share"][1] == pytest.approx(1 / (1 + 2 * man))
    assert any("ignores the base weights" in warning for warning in result.warnings)


BANDS = pd.DataFrame({"respondent_id": range(12), "age": list("aaaaabbbbbbd")})
BAND_TARGETS = {"age": {"a": 0.3, "b": 0.3, "c": 0.1, "d": 0.3}}


@pytest.mark.parametrize(
    ("choice", "targets"),
    [
        ({"merge": [["Age", "C ", "d"]]}, {"a": 0.3, "b": 0.3, "c + d": 0.4}),
        ({"merge": [["age", "a", "c"], ["age", "c", "d"]]}, {"a + c + d": 0.7, "b": 0.3}),
        ({"merge_under": 1}, {"a": 0.3, "b": 0.3, "c + d": 0.4}),
        ({"merge_under": 2}, {"a": 0.3, "b + c + d": 0.7}),
        ({"merge_under": 99}, {"a + b + c + d": 1}),
    ],
)
def test_merged_levels_meet_the_sum_of_their_targets(choice, targets):
    result = weigh(BANDS, BAND_TARGETS, **choice)
    assert result.margins.set_index("level")["weighted"].to_dict() == pytest.approx(targets)
    assert any("were merged" in warning for warning in result.warnings)


def test_a_thin_joint_cell_joins_one_that_shares_a_part():
    cells = {"Young:Male": 0.2, "Old:Female": 0.3, "Young:Female": 0.2, "Old:Male": 0.3}
    levels = weigh(PEOPLE, {"age:sex": cells}, merge_under=2).margins["level"].tolist()
    assert levels == ["Young:Male + Young:Female", "Old:Female + Old:Male"]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"method": "magic"}, "'magic' is none of"),
        ({"method": "logit"}, "needs bounds"),
        ({"method": "kornat", "bounds": (0.5, 2)}, "not with kornat"),
        ({"bounds": (2, 0.5)}, "2 and 0.5 will not do"),
        ({"bounds": (0.9, 1.5)}, r"sex 'Female' needs its base weights multiplied by 0.67"),
        ({"bounds": (0.5, 2), "method": "logit", "merge": [["sex"]]}, "at least two"),
        ({"method": "poststratify"}, "one margin.*'sex', 'age'"),
        ({"merge": [["age", "Young", "Ancient"]]}, "age has no level 'Ancient'"),
        ({"merge": [["town", "a", "b"]]}, "'town' cannot be merged"),
        ({"cluster": "event"}, "no column 'event'"),
        ({"by": "sex"}, "only with responses"),
        ({"replicates": 1}, "2 to 1,000"),
        ({"replicates": 9, "method": "kornat"}, "no replicates"),
    ],
)
def test_choices_that_cannot_work_are_named(choice, message):
    with pytest.raises(InputError, match=message):
        weigh(PEOPLE, BOTH, **choice)


def test_people_at_no_event_are_clusters_alone_and_few_events_get_a_warning():
    people = PEOPLE.assign(event=["Fair", "fair ", "Mass", "Mass", None, None, "", "FAIR"])
    result = weigh(people, SEX, cluster="event")
    counts = "clusters", "shared_clusters", "unclustered", "degrees_of_freedom"
    assert [result.summary[name] for name in counts] == [5, 2, 3, 4]
    assert any("only 2 clusters, and 3 people" in warning for warning in result.warnings)
    one = weigh(PEOPLE.assign(event="Fair"), SEX, cluster="event")
    assert one.summary["clusters"] is None
    assert any("one event, so the standard errors are unclustered" in w for w in one.warnings)


def test_subgroups_have_their_own_shares_and_hellinger_distances():
    people = PEOPLE.assign(age=[*PEOPLE["age"][:6], "OLD", "Prefer not to say"])
    result = weigh(people, SEX, answers(a=1, c=2, b=1, g=1, h=2), by="age")
    shares = result.subgroups.groupby("level")["share"].apply(list).to_dict()
    assert shares == {"Old": [1, 0], "Young": pytest.approx([0.75, 0.25])}
    (apart,) = result.distances.itertuples()
    assert (apart.level, apart.other_level, apart.n) == ("Old", "Young", 2)
    assert apart.hellinger == pytest.approx(sqrt(1 - sqrt(0.75)))


@pytest.mark.parametrize("cluster", [None, "event"])
def test_replicates_meet_the_margins_and_give_the_linearised_error(cluster):
    rng, n = np.random.default_rng(0), 600
    people = pd.DataFrame({"respondent_id": range(n), "event": rng.integers(0, 60, n)})
    people["sex"] = rng.choice(["Male", "Female"], n, p=[0.3, 0.7])
    agrees = rng.random(n) < rng.random(60)[people["event"]] * (1 + (people["sex"] == "Male")) / 2
    given = people[["respondent_id"]].assign(q=2 - agrees)
    result = weigh(people, SEX, given, cluster=cluster, replicates=800)
    replicates = result.replicates.filter(like="replicate_")
    assert replicates[people["sex"] == "Male"].sum().to_numpy() == pytest.approx(n / 2)
    spread = (replicates[agrees].sum() / n).std()
    assert spread == pytest.approx(result.distributions["se"][0], rel=0.1)


def test_the_same_seed_gives_the_same_replicates_and_bounds_that_fail_are_told():
    first, second = (weigh(PEOPLE, SEX, bounds=(0.5, 2.5), replicates=20) for _ in range(2))
    assert first.replicates.equals(second.replicates)
    assert any("were raked without them" in warning for warning in first.warnings)


def test_weights_join_to_the_callers_frame_and_codes_stay_what_they_are():
    people = pd.DataFrame(
        {"Respondent ID": [7, 8, 9, 10], "band": [1, 2, 2, np.nan], "excluded": [0, 0, 1, 0]},
        index=list("wxyz"),
    )
    weights = weigh(people, {"band": {1: 75, 2: 25}}).weights
    assert weights["respondent_id"].to_dict() == {"w": 7, "x": 8, "z": 10}
    assert weights["weight"].tolist() == pytest.approx([1.5, 0.5, 1])
    texts = pd.DataFrame({"respondent_id": ["007", "7"], "faith": pd.Categorical(["None", "NA"])})
    assert len(weigh(texts, {"faith": {"none": 0.5, "NA": 0.5}}).margins) == 2


def test_the_api_needs_no_django(tmp_path):
    script = (
        "import sys, pandas, weighting\n"
        "people = pandas.DataFrame({'respondent_id': [1, 2], 'sex': ['m', 'f']})\n"
        "weighting.weigh(people, {'sex': {'m': .4, 'f': .6}}).save('out')\n"
        "assert 'django' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env={}, check=True)
    assert (tmp_path / "out" / "report.html").exists()


def test_frames_and_keywords_may_be_given_as_pandas_users_have_them():
    given = answers(a=1, b=2, c=2)
    plain = weigh(PEOPLE, BOTH, given)
    wide = given.pivot(index="respondent_id", columns="item_id", values="option")
    other = weigh(PEOPLE.set_index("respondent_id"), BOTH, wide, margins="sex, age", by=None)
    assert other.distributions.equals(plain.distributions)
    assert other.weights["weight"]["b"] == plain.weights["weight"][1]
    cells = PEOPLE.groupby(["sex", "age"]).size() * 0 + 0.25
    for joint in ({("sex", "age"): cells}, cells.reset_index(name="Freq")):
        assert weigh(PEOPLE, joint).weights["weight"].tolist() == pytest.approx(
            [2, 2] + [2 / 3] * 6
        )


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"base_weight": PEOPLE["age"]}, "a column's name, not Series"),
        ({"bounds": 3}, "two numbers"),
        ({"seed": None}, "whole numbers"),
        ({"merge": ["age", "Young", "Old"]}, "list of lists"),
        ({"merge": [["sex", "Male,Female"]]}, "has only 'sex', 'Male,Female'"),
        ({"targets": {"sex": [0.5, 0.5]}}, "sex must map each level"),
    ],
)
def test_a_keyword_of_the_wrong_shape_is_refused_in_words(keywords, words):
    with pytest.raises(InputError, match=words):
        weigh(PEOPLE, **{"targets": SEX} | keywords)
