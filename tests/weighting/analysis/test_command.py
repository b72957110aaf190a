import json

import numpy as np
import pytest

from civiq.cli import main
from tests.fixtures.study import read_rows, write_rows


@pytest.fixture
def rows():
    """Q0 is much harder for the east."""
    rng = np.random.default_rng(0)
    groups = np.tile(["north", "east", "south"], 150)
    logit = rng.normal(size=(450, 1)) - 2 * np.outer(groups == "east", np.arange(12) == 0)
    scores = (rng.logistic(size=(450, 12)) < logit).astype(int)
    return [
        {"respondent_id": n, "region": groups[n], **{f"Q{i}": x for i, x in enumerate(scores[n])}}
        for n in range(450)
    ]


@pytest.fixture
def dif(tmp_path, capsys):
    def run(rows, *flags):
        path = str(write_rows(tmp_path / "scored.csv", rows))
        status = main(["dif", path, "--group", "region", "--reference", "north", *flags])
        return status, *capsys.readouterr()

    return run


def test_the_admission_test_matches_r(shared_data, capsys):
    scored = str(shared_data / "dif" / "scored.csv")
    main(["dif", scored, "--group", "group", "--reference", "male", "--json"])
    results = json.loads(capsys.readouterr().out)
    columns = {
        "odds_ratio": "mh_odds_ratio",
        "chi2": "mh_chisq",
        "p": "mh_p",
        "delta": "ets_delta",
        "delta_se": "difR_delta_se",
        "nonuniform_chi2": "lr_nonuniform_chisq",
    }
    for ours, theirs in zip(results, read_rows(shared_data / "dif" / "reference.csv"), strict=True):
        assert ours["item_id"] == theirs["item_id"]
        for key, column in columns.items():
            assert ours[key] == pytest.approx(float(theirs[column]), rel=1e-9, abs=1e-8)
    assert [(r["item_id"], r["ets_class"]) for r in results if r["flagged"]] == [("Item49", "B")]


def test_each_other_group_is_compared_with_the_reference(dif, rows):
    results = json.loads(dif(rows, "--json")[1])
    assert len(results) == 24
    assert [(r["item_id"], r["focal"]) for r in results if r["flagged"]] == [("Q0", "east")]
    alone = json.loads(dif(rows, "--json", "--focal", "South")[1])
    assert [r["chi2"] for r in alone] == [r["chi2"] for r in results if r["focal"] == "south"]


def test_the_table_says_for_whom_an_item_is_harder_and_what_is_simulated(dif, rows):
    out = dif([{**row, "simulated": "true", "[/]": row["Q0"] * row["Q1"]} for row in rows])[1]
    assert out.startswith("SIMULATED")
    assert "south (150) against north (150): 0 of 13 items flagged" in out
    assert "harder for east" in next(line for line in out.splitlines() if "Q0" in line)
    assert "[/]" in out


def test_a_file_as_people_save_it_gives_the_same_result(dif, rows):
    rows[5]["Q3"] = ""
    untidy = [{**row, "Q1": f"{row['Q1']}.0", "Q2": bool(row["Q2"]), "town": "Rye"} for row in rows]
    untidy[5]["Q3"], untidy[0]["region"] = "NA", " NORTH"
    untidy.append({**rows[0], "respondent_id": "x", "excluded": "speeding"})
    _, out, err = dif(untidy, "--json")
    assert out == dif(rows, "--json")[1]
    assert json.loads(out)[0]["matched_on"] == "Rasch ability deciles"
    assert "no items: 'town'" in err


def test_what_is_infinite_or_cannot_be_tested_is_null(dif, rows):
    rows = [{**row, "all": 1, "ours": row["Q1"] * (row["region"] == "north")} for row in rows]
    _, out, err = dif(rows, "--json", "--focal", "east")
    everybody, ours = json.loads(out)[-2:]
    assert (everybody["p"], everybody["ets_class"], everybody["flagged"]) == (None, None, False)
    assert (ours["odds_ratio"], ours["delta"], ours["flagged"]) == (None, None, True)
    assert "1 comparison could not be made" in err


def test_a_stray_group_and_a_blank_one_are_pointed_out(dif, rows):
    rows[1]["region"], rows[2]["region"] = "esat", ""
    err = dif(rows)[2]
    assert "misspelt: 'esat'" in err
    assert "No group is given in 1 row" in err


def test_a_total_is_refused_until_it_is_ignored(dif, rows):
    totalled = [{**row, "total": row["Q1"] + row["Q2"]} for row in rows]
    assert "'total' is '2', but a score is 0, 1 or blank" in dif(totalled)[2]
    assert dif(totalled, "--ignore", "Total") == dif(rows)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: {**row, "respondent_id": 7}, "row 3: respondent_id '7' is already in row 2"),
        (lambda row: {**row, "region": "west"}, "no 'north' under 'region'; its groups are 'west'"),
        (lambda row: {**row, "region": "north"}, "no group besides 'north'"),
        (lambda row: {**row, "region": row["respondent_id"]}, "450 different values"),
        (lambda row: {**row, "excluded": "late"}, "no respondent to compare"),
        (lambda row: dict(list(row.items())[:3]), "at least two columns of scores"),
    ],
)
def test_bad_input_gets_one_sentence(dif, rows, change, message):
    status, out, err = dif(list(map(change, rows)))
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err
