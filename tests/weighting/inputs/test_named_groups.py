import io

import numpy as np
import pandas as pd
import pytest

from surveys.groups.definition import ALL, ANY, Definition
from tabular.errors import InputError
from weighting import weigh

TARGETS = {
    "age": {"Young": 0.6, "Old": 0.4},
    "gender": {"Man": 0.5, "Woman": 0.5, "Non-binary": "keep"},
}
HEADER = "group,variable,level,match,target\n"
QUEER = "Queer,gender,Non-binary,any,{}\nqueer,Orientation,GAY,,\n"
OLD_WOMEN = "Old women,age,Old,all,{}\nOld women,gender,Woman,all,\n"


def table(rows):
    return pd.read_csv(io.StringIO(HEADER + rows.replace("{}", "")))


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    columns = {
        "age": rng.choice(["Young", "Old", ""], 600, p=[0.5, 0.47, 0.03]),
        "gender": rng.choice(["Man", "Woman", "Non-binary", ""], 600, p=[0.35, 0.5, 0.12, 0.03]),
        "orientation": rng.choice(["Straight", "Gay", "Declined"], 600, p=[0.8, 0.15, 0.05]),
    }
    return pd.DataFrame(columns).assign(respondent_id=range(600))


@pytest.fixture(scope="module")
def answers(people):
    cells = np.random.default_rng(1).integers(1, 4, (600, 3))
    return pd.DataFrame(cells, columns=["A", "B", "C"]).assign(respondent_id=range(600))


@pytest.mark.parametrize(
    ("said", "joined", "crossed"),
    [
        ({"a": "in", "b": "in"}, True, True),
        ({"a": "in", "b": "out"}, True, False),
        ({"a": "in", "b": ""}, True, None),
        ({"a": "out"}, None, False),
        ({"a": "out", "b": "out"}, False, False),
        ({}, None, None),
    ],
)
def test_a_blank_leaves_membership_open_only_where_it_could_decide_it(said, joined, crossed):
    levels = {"a": ["in"], "b": ["in"]}
    assert [Definition("G", levels, m).includes(said) for m in (ANY, ALL)] == [joined, crossed]


def test_groups_get_their_members_shares_and_change_nothing_else(people, answers):
    plain = weigh(people, TARGETS, answers, by="age")
    run = weigh(people, TARGETS, answers, by="age", groups=table(QUEER + OLD_WOMEN))
    pd.testing.assert_frame_equal(run.distributions, plain.distributions)
    pd.testing.assert_frame_equal(run.subgroups.iloc[: len(plain.subgroups)], plain.subgroups)
    members = {
        "Queer": (people["gender"] == "Non-binary") | (people["orientation"] == "Gay"),
        "Old women": (people["gender"] == "Woman") & (people["age"] == "Old"),
    }
    found = run.subgroups.set_index(["variable", "level", "item_id", "option"])
    for name, inside in members.items():
        share = np.average(answers["B"][inside] == 2, weights=run.weights["weight"][inside])
        assert found.loc[name, name, "B", 2]["share"] == pytest.approx(share)
        assert found.loc[name, name, "B", 2]["n"] == inside.sum()


@pytest.mark.parametrize(
    ("rows", "target"),
    [(QUEER, 0.07), (OLD_WOMEN, 0.15), ("Enby,gender,Non-binary,,{}\n", 0.02)],
    ids=["under the sample's share of one of its levels", "a cross", "a level marked keep"],
)
@pytest.mark.parametrize("more", [{}, {"bounds": (0.05, 5), "method": "logit", "replicates": 5}])
def test_the_weights_meet_a_groups_target_and_every_other(people, rows, target, more):
    run = weigh(people, TARGETS, groups=table(rows.format(f"{target:.0%}")), **more)
    shares = run.margins.set_index("level")["weighted"]
    assert shares["yes"] / shares[["yes", "no"]].sum() == pytest.approx(target)
    assert shares["Young"] / shares["Old"] == pytest.approx(1.5)
    assert shares["Man"] == pytest.approx(shares["Woman"])


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        ("G,orientation,Gay,,\nG,orientation,Lesbain,,\n", "names orientation 'Lesbain'"),
        ("G,orientation,Bi,,0.1\n", "Nobody who counts is in the group 'G'"),
        ("G,age,Old,,0.1\n", "the targets of age already settle"),
    ],
)
def test_a_group_that_cannot_be_used_as_written_is_named(people, answers, rows, warning):
    run = weigh(people, TARGETS, answers, groups=table(rows))
    assert warning in " ".join(run.warnings)
    assert run.summary["margins"] == ["age", "gender"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "has no groups"),
        ("G,age,Old,,\n,age,Young,,\n", "row 1: group is blank"),
        ("G,age,Old,,\nG,gender,Man,,\n", "must say whether a person needs any or all"),
        ("G,age,Old,any,\nG,gender,Man,all,\n", "row 1: match differs"),
        ("G,age,Old,both,\n", "match is 'both'"),
        ("G,age,Old,,7\n", "such as 0.07 or 7%"),
        ("G,town,Port,,\n", "needs the column 'town'"),
        ("all,age,Old,,\n", "the whole population"),
        ("Age,age,Old,,\n", "one of its variables"),
        ("Gender,age,Old,,\n", "the column 'gender' has the name of a group"),
        (OLD_WOMEN.format(0.6), "contradict each other"),
    ],
)
def test_an_unsound_table_of_groups_is_refused(people, rows, cause):
    with pytest.raises(InputError, match=cause):
        weigh(people, TARGETS, groups=table(rows))


def test_the_command_reads_groups_as_a_spreadsheet_saves_them(civiq, tmp_path, people, answers):
    people.merge(answers).to_csv(tmp_path / "survey.csv", index=False)
    (tmp_path / "targets.csv").write_text("variable,level,target\nage,Young,60\nage,Old,40\n")
    saved = (HEADER.title() + QUEER).replace(",", ";").format("7,5%")
    (tmp_path / "groups.csv").write_text(saved, encoding="utf-8-sig")
    files = "survey.csv --responses survey.csv --targets targets.csv --groups groups.csv"
    done = civiq("weigh", *files.split(), "--modelled", "--out", "out")
    assert "on age, Queer" in done.stdout, done.stderr
    modelled = pd.read_csv(tmp_path / "out" / "modelled.csv")
    assert (set(modelled["level"]), set(modelled["item_id"])) == ({"all", "Queer"}, set("ABC"))
