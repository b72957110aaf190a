import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from items.editor.forms import WordingForm
from items.kinds import KINDS
from items.review.changes import changes
from items.scales import option_scale
from items.table import COLUMNS, ItemRow, items_frame, parse_items
from items.wording import Wording
from tabular.errors import InputError
from tabular.frames import table_of

SIGNS = {-1: "-", 0: "0", 1: "+", None: "."}
FAITHS = ("Baptist", "Catholic", "None", "Other, or several")


def scale_of(options, **details):
    return option_scale(Wording("", tuple(options.split("|")), details=details))


def sides(scale):
    return "".join(SIGNS[side] for side in scale.sides)


def read(options, **cells):
    row = {"item_id": "q", "text": "Which?"} | cells
    row |= {f"option_{number}": label for number, label in enumerate(options, 1)}
    return parse_items(table_of(pd.DataFrame([row]), "items", **COLUMNS))[0]


@pytest.mark.parametrize(
    ("options", "expected", "is_agreement"),
    [
        ("Strong disagree|Disagree|Neither|Agree|Strongly agree", "--0++", True),
        ("Strongly agree|Agree|Disagree|Strongly disagree|Don't know", "++--.", True),
        ("Strongly disagree|Disagree|Agree", "--+", True),
        ("Agree|Not sure|Disagree", "+0-", True),
        ("Agree|Don't know|Disagree", "+.-", True),
        ("Agree|Disagree|It depends", "+-.", True),
        ("Discordo totalmente|Discordo|Neutro|Concordo|Concordo totalmente", "--0++", True),
        ("Yes|No|Refused", "+-.", False),
        ("Yes|Not sure|No", "+.-", False),
        ("Yes, often|Yes, sometimes|No", "++-", False),
        ("Never|Rarely|Sometimes|Often|Always", "--0++", False),
        ("Not at all important|Not too important|Somewhat important|Very important", "--++", False),
        ("Too little|About right|Too much", "-0+", False),
        ("Very satisfied|Satisfied|Dissatisfied|Very dissatisfied", "++--", False),
        ("None|1-2|3-5|6 or more", "--++", False),
        ("0 - Not at all|1|2|Refused", "-0+.", False),
        ("Point 1|Point 2|Point 3", "-0+", False),
    ],
)
def test_common_scales_are_recognised(options, expected, is_agreement):
    scale = scale_of(options)
    assert (sides(scale), scale.is_agreement, scale.is_assumed) == (expected, is_agreement, False)


@pytest.mark.parametrize(
    "options",
    [
        "Baptist|Catholic|Muslim",
        "1. Baptist|2. Catholic|3. Muslim",
        "Southern Baptist|Baptist|Catholic|Roman Catholic",
        "기독교|불교|천주교|이슬람교|무교",
        "More police|Better schools|Less crime",
        "Plan 1|Plan 2|Plan 3",
        "Yes|No|Maybe",
        "Agree|Disagree|Neither",
    ],
)
def test_other_options_are_assumed_to_have_no_order(options):
    scale = scale_of(options)
    assert (scale.is_ordered, scale.midpoint, scale.is_assumed) == (False, None, True)


@pytest.mark.parametrize(
    "options",
    [
        "전혀 동의하지 않는다|동의하지 않는다|보통이다|동의한다|매우 동의한다",
        "Kesinlikle katılmıyorum|Katılmıyorum|Kararsızım|Katılıyorum|Kesinlikle katılıyorum",
        "非常不同意|不同意|中立|同意|非常同意",
    ],
)
def test_a_scale_in_an_unknown_language_is_assumed_from_its_shape(options):
    scale = scale_of(options)
    assert (sides(scale), scale.is_agreement, scale.is_assumed) == ("--0++", True, True)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Kodi ni kubwa mno.", "Sikubali|Sina uhakika|Nakubali", "-0+"),
        ("Dini yako ni ipi?", "Ukristo|Uislamu|Nyingine", "..."),
        ("Which church is yours? Choose one.", "Baptist|Catholic|Methodist", "..."),
        ("My church is...", "Baptist|Catholic|Methodist", "..."),
        ("Rents are too high.", "Agree|Disagree|Neither", "..."),
    ],
)
def test_unknown_labels_under_a_statement_are_a_scale_of_agreement(text, options, expected):
    scale = option_scale(Wording(text, tuple(options.split("|"))))
    assert (sides(scale), scale.is_assumed) == (expected, True)
    assert scale.is_agreement == scale.is_ordered


def test_a_declaration_overrules_the_labels():
    assert sides(scale_of("Cold|Mild|Hot|Pass", ordered="yes", off_scale="4")) == "-0+."
    assert sides(scale_of("Agree|Don't know|Disagree", off_scale="none")) == "+0-"
    scale = scale_of("Never|Sometimes|Always|Refused", ordered="no")
    assert (sides(scale), scale.off, scale.is_assumed) == ("....", (3,), False)


@pytest.mark.parametrize(
    ("cell", "stored"),
    [("4, 3", "3;4"), ("none", "3"), ("no option", "none"), ("Other, or several; 3.0", "3;4")],
)
def test_a_table_names_options_off_the_scale_by_label_or_number(cell, stored):
    item = read(FAITHS, ordered="FALSE", off_scale=cell)
    assert item.details == {"ordered": "no", "off_scale": stored}


@pytest.mark.parametrize(
    ("options", "cells", "cause"),
    [
        (FAITHS, {"ordered": "maybe"}, "neither yes nor no"),
        (FAITHS, {"off_scale": "Hindu"}, "'Hindu' is not the label or number"),
        (FAITHS, {"off_scale": "1;2;3"}, "two options must stay"),
        (("0", "1", "2", "3"), {"off_scale": "3"}, "could mean two options"),
    ],
)
def test_a_faulty_declaration_is_refused(options, cells, cause):
    with pytest.raises(InputError, match=cause):
        read(options, **cells)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.permutations(["None", "2", "a; b", "c, d", "option 1", "No option"]),
    st.sets(st.integers(1, 6), max_size=4),
)
def test_a_declaration_comes_back_from_its_export(options, off):
    details = {"ordered": "no", "off_scale": ";".join(map(str, sorted(off))) or "none"}
    rows = [ItemRow("q", "Which?", tuple(options), details=details)]
    assert parse_items(table_of(items_frame(rows), "items", **COLUMNS)) == rows


@pytest.mark.parametrize("options", ["Yes|No", "Never|Sometimes|Often", "Bus|Car|Refused", "1|2|3"])
def test_a_question_of_opinion_needs_no_kind(options):
    assert read(options.split("|"), answer="").kind == "value"


@pytest.mark.parametrize("options", ["1721|1821|1921", "1919|1920|1921", "True|False"])
def test_a_question_of_fact_still_needs_its_answer(options):
    with pytest.raises(InputError, match="looks like a knowledge question"):
        read(options.split("|"), answer="")


def test_in_the_editor_an_option_stays_off_the_scale_when_it_moves():
    before = Wording("Which?", ("Bus", "Car", "Pass"), details={"off_scale": "3"})

    def form(**typed):
        present = WordingForm(None, kind=KINDS["value"], before=before).present
        return WordingForm(present | typed, kind=KINDS["value"], before=before)

    assert (untouched := form()).is_valid()
    assert untouched.wording() == before
    assert (moved := form(options="Bus\nCar\nTram\nPass", ordered="no")).is_valid()
    assert moved.wording().details == {"ordered": "no", "off_scale": "4"}
    assert list(changes(before, moved.wording())) == ["Options", "Order of the options"]
    assert "'Pass' was off the scale" in (gone := form(options="Bus\nCar")).errors["options"][0]
    assert gone.api_names == {"options": "off_scale"}
