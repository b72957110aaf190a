"""Strata, clusters and degrees of freedom: against R, by hand, and as a run reports them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from civiq.cli import main
from tests.weighting.test_against_r import assert_matches
from weighting import weigh
from weighting.estimation.degrees_of_freedom import group_support, support
from weighting.estimation.sampling_units import Labels, sampling_units
from weighting.estimation.shares import wilson
from weighting.estimation.variance import Design, Layout

SEX = {"sex": {"Male": 0.5, "Female": 0.5}}


def fixed(clusters):
    ones = np.ones(len(clusters))
    return Design(ones, ones, None, clusters)


def labels(name, cells):
    levels = sorted(set(cells) - {"-"})
    return Labels(name, levels, np.array([levels.index(c) if c in levels else -1 for c in cells]))


def at_events(sizes, alone=0):
    """People at events of these sizes, whose answers to `q` go by their event and their sex."""
    rng, event = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    n = len(event) + alone
    mood = np.append(rng.uniform(0.2, 0.7, len(sizes))[event], np.full(alone, 0.5))
    is_male = np.arange(n) % 2 == 0
    people = pd.DataFrame({"respondent_id": range(n), "sex": np.where(is_male, "Male", "Female")})
    people["event"] = [f"Fair {number}" for number in event] + [""] * alone
    return people, people[["respondent_id"]].assign(q=2 - (rng.random(n) < mood + 0.2 * is_male))


def warned(result, words):
    return [warning for warning in result.warnings if words in warning]


@pytest.mark.parametrize("raked", [True, False])
def test_strata_with_nested_clusters_match_r(raked, shared_data, tmp_path):
    folder = shared_data / "calibration/stratified"
    words = ["weigh", folder / "survey.csv", "--items", folder / "items.csv", "--out", tmp_path]
    words += ["--base-weight", "source_weight", "--strata", "stratum", "--cluster", "psu"]
    words += ["--targets", folder / "targets.csv"] if raked else []
    assert main(list(map(str, words))) == 0
    theirs = pd.read_csv(folder / f"expected_distributions{'' if raked else '_unraked'}.csv")
    assert_matches(tmp_path / "distributions.csv", theirs, ["item_id", "option"])
    if raked:
        theirs = pd.read_csv(folder / "expected_weights.csv")
        assert_matches(tmp_path / "weights.csv", theirs, "respondent_id")


@pytest.mark.parametrize(
    ("clusters", "strata", "keep_whole", "units", "pooled", "note"),
    [
        ("1212", "aabb", False, [0, 1, 2, 3], [0, 0, 1, 1], None),
        ("1212311", "aabbbcc", False, [0, 1, 2, 3, 4, 5, 5], [0, 0, 1, 1, 1, 0, 0], "with 'a'"),
        ("1211", "aabc", False, [0, 1, 2, 3], [0, 0, 1, 1], "'b', 'c' have a single cluster"),
        ("1111", "abcd", False, [0, 1, 2, 3], None, "pooled into one"),
        ("1--2", "aa--", False, [0, 2, 3, 1], [0, 0, 1, 1], None),
        ("121234", "aabbaa", True, [0, 1, 0, 1, 2, 3], [1, 1, 1, 1, 0, 0], "kept whole"),
        ("1111", "aabb", True, None, [0, 0, 1, 1], "came from one event"),
        (None, "aabbbc", False, None, [0, 0, 1, 1, 1, 0], "'c' has a single respondent"),
    ],
)
def test_clusters_are_nested_and_strata_of_one_are_pooled(
    clusters, strata, keep_whole, units, pooled, note
):
    found = sampling_units(clusters and labels("event", clusters), labels("s", strata), keep_whole)
    np.testing.assert_equal((found.clusters, found.strata), (units, pooled))
    assert [note in each for each in found.notes] == ([True] if note else [])


def test_equal_events_get_korn_and_graubards_interval_by_default():
    people, given = at_events([40] * 12)
    result, apart = weigh(people, SEX, given), weigh(people, SEX, given, by_event=False)
    assert (result.summary["clusters"], result.summary["degrees_of_freedom"]) == (12, 11)
    assert warned(result, "only 12 clusters. ") == warned(result, "about 11 degrees") != []
    assert apart.summary["clusters"] is None
    found = result.distributions
    effect = (found["se"][0] / apart.distributions["se"][0]) ** 2
    size = 480 / effect * (1.96 / stats.t.ppf(0.975, 11)) ** 2
    assert effect > 2
    np.testing.assert_allclose(found[["low", "high"]].T, wilson(found["share"].to_numpy(), size))
    assert found["error_bound"][0] == pytest.approx(1.96 * (0.25 / size) ** 0.5)


@pytest.mark.parametrize("flags", [[], ["--no-by-event"]])
def test_the_event_column_of_a_wide_file_is_no_item(flags, tmp_path, capsys):
    people, given = at_events([10] * 3)
    people.assign(event=np.arange(30) // 10 + 1, weight=1).merge(given).drop(columns="sex").to_csv(
        survey := tmp_path / "survey.csv", index=False
    )
    words = ["weigh", survey, "--responses", survey, "--base-weight", "weight", *flags]
    assert main(list(map(str, [*words, "--out", tmp_path / "out"]))) == 0
    assert set(pd.read_csv(tmp_path / "out/distributions.csv")["item_id"]) == {"q"}
    assert ("Clusters" in capsys.readouterr().out) == (not flags)


def test_events_that_are_named_as_strata_are_no_clusters():
    people, given = at_events([10] * 3)
    summary = weigh(people, SEX, given, strata="Event").summary
    assert [summary[key] for key in ("clusters", "strata", "degrees_of_freedom")] == [None, 3, 27]


def test_a_giant_event_is_warned_of_however_many_others_there_are():
    people, given = at_events([600] + [20] * 30)
    assert warned(
        weigh(people, SEX, given), "31 clusters. They are very unequal: the largest has 50%"
    )


def test_an_item_called_event_gives_no_clusters():
    people, given = at_events([10] * 3)
    people = people.assign(event=given["q"])
    items = pd.DataFrame([{"item_id": "event", "text": "Was it", "option_1": "A", "option_2": "B"}])
    result = weigh(people, SEX, people[["respondent_id", "event"]], items)
    assert (result.summary["clusters"], result.summary["answers"]) == (None, 30)


@pytest.mark.parametrize("alone", [0, 50])
def test_one_event_gives_unclustered_errors_and_says_so(alone):
    people, given = at_events([100], alone)
    result = weigh(people, SEX, given)
    assert result.distributions.equals(weigh(people, SEX, given, by_event=False).distributions)
    assert warned(result, "one event, so the standard errors are unclustered")


def test_people_at_no_event_add_few_degrees_of_freedom():
    design = fixed(np.append(np.repeat(range(3), 200), np.arange(3, 603)))
    assert design.degrees_of_freedom == 602
    assert 2 < group_support(design, np.ones(1200)).df < 5


def test_degrees_of_freedom_are_those_of_the_clusters_in_the_group():
    clusters = np.repeat(np.arange(100), 10)
    design, everyone = fixed(clusters), np.arange(1000)
    found = [group_support(design, clusters < count).df[0] for count in (2, 5, 60, 100)]
    assert found == pytest.approx([1, 4, 59, 99])
    some = everyone[clusters < 12]
    layout, is_second = Layout(design, some, 0 * some, 1), clusters[some] < 6
    assert support(layout, 1.0 - is_second, 1.0 * is_second).df == pytest.approx(10)
    assert support(layout, some % 2.0, 1 - some % 2.0).df == pytest.approx(11)


def test_groups_and_items_in_very_few_events_are_named_and_get_wide_intervals():
    people, given = at_events([40] * 30)
    people["town"] = np.repeat(["Lone", "Pair", "Rest"], [40, 80, 1080])
    given["late"] = given["q"].where(people["town"] == "Lone")
    result, apart = (weigh(people, SEX, given, by="town", by_event=on) for on in (True, False))
    assert warned(result, "Everyone in 'town: Lone' comes from a single cluster")
    assert warned(result, "people in 'town: Pair' come from 3 clusters or fewer")
    assert warned(result, "All answers to 'late' come from a single cluster")
    assert not warned(result, "The sample has")
    ours, theirs = (
        each.subgroups.query("item_id == 'q' and option == 1").set_index("level")
        for each in (result, apart)
    )
    assert ours["se"]["Lone"] == pytest.approx(theirs["se"]["Lone"])
    assert ((ours["high"] - ours["low"]) > 1.5 * (theirs["high"] - theirs["low"])).all()


@pytest.mark.parametrize("in_stratum", [2, 3, 10])
def test_replicates_keep_to_the_strata_and_give_the_linearised_error(in_stratum):
    people, given = at_events([10] * 60)
    stratum = np.arange(600) // (10 * in_stratum)
    # Strata differ so much that replicates which ignored them would be far too spread.
    given["q"] = given["q"].where(stratum % 2 == 0, 2)
    result = weigh(people.assign(area=stratum), SEX, given, strata="area", replicates=400)
    replicates = result.replicates.filter(like="replicate_")
    assert result.summary["degrees_of_freedom"] == 60 - 60 // in_stratum
    np.testing.assert_allclose(replicates.groupby(stratum).mean(), 1, 1e-4)
    spread = (replicates[given["q"] == 1].sum() / 600).std()
    assert spread == pytest.approx(result.distributions["se"][0], rel=0.1)
