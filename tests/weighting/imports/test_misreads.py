"""Files that could be misread without a word. Every input here is model-written."""

import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weighting
from items.numbered_scales import scale_numbers
from tests.weighting.files import TARGETS, targets
from weighting.inputs.option_numbers import read_options

SEXES = ["Male", "Female"] * 2
THREE = {1: "Disagree", 2: "Neutral", 3: "Agree"}
THIRDS = {("q1", "Disagree"): 0.5, ("q1", "Neutral"): 0, ("q1", "Agree"): 0.5}
ELEVEN = list(map(str, range(11)))
WORDED = ["0 - Not at all", *ELEVEN[1:10], "10 - Fully"]
SIGNED = ["−3", "-2", "-1", "0", "+1", "+2", "+3"]
PROLIFIC = """Submission id,Participant id,Status,Sex
s1,p1,APPROVED,Male
s2,p2,AWAITING REVIEW,Female
s3,p3,REJECTED,Female
s4,p4,RETURNED,CONSENT_REVOKED
s5,p5,TIMED-OUT,Male
s6,p6,APPROVED,DATA_EXPIRED
s7,p1,RETURNED,Male
"""
ANSWERS = "ResponseId,PROLIFIC_PID,q1\n" + "".join(
    f"R_{n},p{n},{said}\n"
    for n, said in enumerate(["Agree", "Agree", "Disagree", "Neutral", "Disagree", "Agree"], 1)
)


def items_of(options, *names):
    header = ",".join(f"option_{n}" for n in range(1, len(options) + 1))
    rows = (f"{name},About {name}?,{','.join(options)}\n" for name in names or ["q1"])
    return f"item_id,text,{header}\n{''.join(rows)}"


def labels_of(labels, variable="q1"):
    return "variable,code,label\n" + "".join(f"{variable},{c},{t}\n" for c, t in labels.items())


def wide(*cells, key="id"):
    rows = (f"{n},{SEXES[n]},{cell}\n" for n, cell in enumerate(cells))
    return f"{key},sex,q1\n{''.join(rows)}"


def chosen(outcome):
    return [label for (item, label), share in outcome.shares.items() if share and item == "q1"]


def people(*cells):
    return pd.DataFrame({"id": range(len(cells)), "sex": SEXES[: len(cells)], "q1": cells})


def test_statas_lettered_missing_values_are_no_options(weigh, tmp_path):
    pyreadstat.write_dta(
        people(1, 3, "a", "z"),
        path := tmp_path / "in.dta",
        variable_value_labels={"q1": THREE | {"a": "Abroad", "z": "Asleep"}},
        missing_user_values={"q1": ["a", "z"]},
    )
    assert weigh(path, targets=TARGETS, responses=path).shares == THIRDS


def test_spss_missing_values_and_ranges_are_no_options(weigh, tmp_path):
    pyreadstat.write_sav(
        people(1, 3, 7, -2),
        path := tmp_path / "in.sav",
        variable_value_labels={"q1": THREE | {7: "Abroad", -2: "Asleep"}},
        missing_ranges={"q1": [{"lo": -9, "hi": -1}, 7]},
    )
    assert weigh(path, targets=TARGETS, responses=path).shares == THIRDS


@pytest.mark.parametrize("has_items", [False, True])
@pytest.mark.parametrize("kind", ["dta", "csv"])
def test_undeclared_missing_codes_are_left_out_with_a_note(weigh, tmp_path, kind, has_items):
    labels, path = THREE | {-9: "Refused", 98: "Don't know"}, tmp_path / f"in.{kind}"
    files = {"items": items_of(THREE.values())} if has_items else {"responses": path}
    if kind == "dta":
        pyreadstat.write_dta(people(1, 3, -9, 98), path, variable_value_labels={"q1": labels})
    else:
        path.write_text(wide(1, 3, -9, 98))
        files["value_labels"] = labels_of(labels | {".d": "Abroad"})
    outcome = weigh(path, targets=TARGETS, **files)
    assert outcome.shares == THIRDS
    assert "'-9 Refused', '98 Don't know' were counted as no answer" in outcome.errors


def test_a_dont_know_that_the_item_offers_is_kept_and_never_guessed(weigh):
    files = {"targets": TARGETS, "items": items_of([*THREE.values(), "Don't know"])}
    labels = THREE | {8: "Don't know", 9: "Refused"}
    outcome = weigh(wide(1, 8, 9), value_labels=labels_of(labels), **files)
    assert chosen(outcome) == ["Disagree", "Don't know"]
    outcome = weigh(wide(1, 8, 9), value_labels=labels_of(labels | {8: "DK"}), **files)
    assert "labelled 'DK', names none" in outcome.errors


def test_a_midpoint_called_not_sure_stays(weigh, tmp_path):
    files = {"value_labels": labels_of(THREE | {2: "Not sure"}), "targets": TARGETS}
    outcome = weigh(wide(1, 2, 99), responses=tmp_path / "respondents.csv", **files)
    assert chosen(outcome) == ["Disagree", "Not sure"]
    assert "'99' was counted as no answer" in outcome.errors


def test_a_missing_code_falls_into_no_band(weigh, tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3], "age": [20, 70, 98]})
    path = tmp_path / "in.dta"
    pyreadstat.write_dta(frame, path, variable_value_labels={"age": {98: "Don't know"}})
    bands = labels_of({"18..39": "Young", "40..": "Old"}, "age")
    outcome = weigh(path, targets=targets("age,Young,0.75", "age,Old,0.25"), value_labels=bands)
    assert list(outcome.weights.values()) == pytest.approx([1.5, 0.5, 1])
    assert "In age, '98 Don't know' was counted as blank" in outcome.errors


@pytest.mark.parametrize("kind", ["old.dta", "new.dta", "sav"])
@pytest.mark.parametrize(
    ("label", "saved"),
    [
        ("It’s “fine” à", "It’s “fine” à".encode()),
        ("It’s fine", b"It\x92s fine"),
        ("Café", b"Caf\xe9"),
        ("Très d", "Très dé".encode()[:-1]),
    ],
)
def test_labels_and_cells_keep_their_letters(weigh, tmp_path, kind, label, saved):
    frame, path = people(1, 2).assign(id=["Zoë", "b"]), tmp_path / f"in.{kind}"
    labels = {"variable_value_labels": {"q1": {1: "@" * len(saved), 2: "Más"}}}
    if kind == "sav":
        pyreadstat.write_sav(frame, path, **labels)
    else:
        pyreadstat.write_dta(frame, path, version=13 if kind == "old.dta" else 15, **labels)
    path.write_bytes(path.read_bytes().replace(b"@" * len(saved), saved))
    outcome = weigh(path, targets=TARGETS, responses=path)
    assert (chosen(outcome), list(outcome.weights)) == ([label, "Más"], ["Zoë", "b"])


def test_labels_in_another_encoding_are_refused_with_the_cause(weigh, tmp_path):
    saved, path = "Совершенно не согласен с этим".encode("cp1251"), tmp_path / "in.dta"
    labels = {"q1": {1: "@" * len(saved)}}
    pyreadstat.write_dta(people(1, 2), path, version=13, variable_value_labels=labels)
    path.write_bytes(path.read_bytes().replace(b"@" * len(saved), saved))
    assert "encoding is neither UTF-8 nor" in weigh(path, targets=TARGETS).refusal


def test_prolifics_lost_people_are_counted_and_one_who_revoked_is_in_no_figure(weigh):
    outcome = weigh(PROLIFIC, targets=TARGETS, responses=ANSWERS, items=items_of(THREE.values()))
    assert list(outcome.weights) == ["p1", "p2", "p6"]
    assert chosen(outcome) == ["Agree"]
    report = (outcome.folder / "report.html").read_text()
    assert all(why in report for why in ("revoked their consent", "rejected on", "timed out on"))


def test_python_leaves_out_the_same_people_even_from_the_figures_with_everyone():
    rows = [line.split(",") for line in PROLIFIC.splitlines()[1:-1]]
    frame = pd.DataFrame(rows, columns=["Submission id", "respondent_id", "Status", "sex"])
    found = weighting.weigh(
        frame,
        {"sex": {"Male": 0.5, "Female": 0.5}},
        responses=frame[["respondent_id"]].assign(q1=[3, 3, 1, 2, 1, 3]),
    )
    assert list(found.weights["respondent_id"]) == ["p1", "p2", "p6"]
    disagree, neutral, _ = found._run.sensitivity.shares
    assert (disagree, neutral) == (pytest.approx(0.4), 0)


def test_another_kind_of_status_leaves_nobody_out(weigh):
    text = "id,Status,sex\n1,Approved,Male\n2,Returned,Female\n"
    assert list(weigh(text, targets=TARGETS).weights) == ["1", "2"]


@pytest.mark.parametrize("flags", [[], ["--codes-are-options"]])
@pytest.mark.parametrize(
    ("options", "cells", "expected"),
    [
        (ELEVEN, [7, 10], ["7", "10"]),
        (ELEVEN, ["0.0", "7.0"], ["0", "7"]),
        (ELEVEN[:0:-1], [10, 7], ["10", "7"]),
        (WORDED, [7, 10], ["7", "10 - Fully"]),
        (WORDED, ["Not at all", 3], ["0 - Not at all", "3"]),
        (["1 = Low", "2", "3", "4 = High"], [1, 3], ["1 = Low", "3"]),
        (["Low", *ELEVEN[1:10], "High", "Don't know"], [1, 10], ["1", "High"]),
        (SIGNED, [1, 3], ["+1", "+3"]),
        (SIGNED, [-3, 2], ["−3", "+2"]),
    ],
)
def test_a_numbered_scale_is_not_shifted(weigh, options, cells, expected, flags):
    assert chosen(weigh(wide(*cells), *flags, targets=TARGETS, items=items_of(options))) == expected


def test_codes_that_run_past_the_scale_need_confirming(weigh):
    files = {"targets": TARGETS, "items": items_of(ELEVEN)}
    assert "which way they run" in weigh(wide(1, 11), **files).refusal
    assert chosen(weigh(wide(1, 11), "--codes-are-options", **files)) == ["0", "10"]


@pytest.mark.parametrize(
    ("options", "ends", "expected"),
    [
        (ELEVEN, {0: "Not at all", 10: "Fully"}, ["3", "7"]),
        (WORDED, {0: "Not at all", 10: "Fully"}, ["3", "7"]),
        (ELEVEN, {1: "0 - Not at all", 11: "10 - Fully"}, ["2", "6"]),
        (None, {0: "Not at all", 10: "Fully"}, ["3", "7"]),
    ],
)
def test_labelled_ends_say_where_a_scale_starts(weigh, tmp_path, options, ends, expected):
    files = {"items": items_of(options)} if options else {"responses": tmp_path / "respondents.csv"}
    outcome = weigh(wide(3, 7), targets=TARGETS, value_labels=labels_of(ends), **files)
    assert (chosen(outcome), len(outcome.shares)) == (expected, 11)
    assert "were read as" not in outcome.errors


def test_labelled_ends_that_run_the_other_way_are_refused(weigh):
    labels = labels_of({0: "Fully", 10: "Not at all"})
    assert weigh(wide(3, 7), targets=TARGETS, value_labels=labels, items=items_of(WORDED)).refusal


@pytest.mark.parametrize(
    ("responses", "expected", "is_noted"),
    [
        ("respondent_id,q1\n0,7\n1,10\n", ["7", "10"], True),
        ("respondent_id,simulated,link,consent,q1\n0,false,a,1,7\n1,false,a,1,10\n", "69", False),
        ("respondent_id,item_id,option\n0,q1,7\n1,q1,10\n", "69", True),
        ("respondent_id,item_id,option\n0,q1,7\n1,q1,10\n1,q2,0\n", ["7", "10"], False),
    ],
)
def test_only_civiqs_own_tables_count_from_one(weigh, responses, expected, is_noted):
    files = {"targets": TARGETS, "items": items_of(ELEVEN, "q1", "q2"), "responses": responses}
    outcome = weigh("respondent_id,sex\n0,Male\n1,Female\n", **files)
    assert chosen(outcome) == list(expected)
    assert ("were read as" in outcome.errors) == is_noted


def test_python_reads_a_scales_own_numbers():
    frame = people(7, 10).rename(columns={"id": "respondent_id"})
    items = pd.DataFrame([["q1", "Buses?", *ELEVEN]]).set_axis(
        ["item_id", "text", *(f"option_{n}" for n in range(1, 12))], axis="columns"
    )
    found = weighting.weigh(frame, {"sex": {"Male": 1, "Female": 1}}, responses=frame, items=items)
    assert list(found.distributions.query("share > 0")["label"]) == ["7", "10"]


@pytest.mark.parametrize(
    "options",
    [("0 times", "1 time", "2 times"), ("1-2", "3-4", "5-6"), ("2", "4", "3"), ("0", "1")],
)
def test_counts_ranges_and_shuffled_numbers_are_no_scale(options):
    assert scale_numbers(options) is None


@settings(derandomize=True, database=None, max_examples=40)
@given(st.integers(-5, 5), st.integers(3, 11), st.booleans(), st.data())
def test_any_points_of_any_scale_read_as_themselves(low, size, is_falling, data):
    points = sorted(range(low, low + size), reverse=is_falling)
    options = [f"{points[0]} - One end", *map(str, points[1:-1]), f"Other end ({points[-1]})"]
    said = data.draw(st.lists(st.sampled_from(points), min_size=1, unique=True))
    found, _ = read_options(list(map(str, said)), options, by_scale=True)
    assert found == [points.index(point) + 1 for point in said]
