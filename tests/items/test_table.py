import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from items.table import ItemRow, items_frame, read_items
from tabular.errors import InputError
from tabular.writer import write_table

HEADER = "item_id,text,option_1,option_2,option_3,answer,kind,difficulty\n"


@pytest.fixture
def read(tmp_path):
    def save_and_read(rows, header=HEADER):
        (tmp_path / "items.csv").write_text(header + rows, encoding="utf-8")
        return read_items(tmp_path / "items.csv")

    return save_and_read


@pytest.mark.parametrize("options", ["Option 2;OPTION-1", "option b;Option A", "option02;option01"])
def test_a_typed_table_is_read(read, options):
    header = f"Our items\nItem ID;Text;{options};Answer;Difficulty;Kind;Topic;Notes\n"
    items = read("007;Where?;Tulsa;None;2;HARD;Knowledge;History;x\nv;Fine.;Yes;No;;;;;\n", header)
    assert items == [
        ItemRow("007", "Where?", ("None", "Tulsa"), "knowledge", "History", 2, difficulty="hard"),
        ItemRow("v", "Fine.", ("No", "Yes")),
    ]
    assert [item.row for item in items] == [3, 4]


@pytest.mark.parametrize(
    "answer", ["2", "2.0", "(2)", "b", "B)", "TULSA", "Option 2", "option_2", "B. Tulsa"]
)
def test_the_answer_may_be_a_number_a_letter_or_a_label(read, answer):
    assert read(f"k,Where?,Harlem,Tulsa,Selma,{answer},,")[0].answer == 2


@pytest.mark.parametrize(
    ("options", "answer"), [("1865,1921,1965", "1921"), ("1,2,3", "2"), ("2,3,4", "option 2")]
)
def test_numeric_labels_are_read_where_they_are_clear(read, options, answer):
    assert read(f"k,When?,{options},{answer},,")[0].answer == 2


REFUSED = [
    ("ok,T,a,b,,,,", "item_id 'ok' is already in row 2"),
    (",T,a,b,,,,", "item_id is blank"),
    ("k,,a,b,,,,", "has no text"),
    ("k,T,a,,,,,", "at least two options"),
    ("k,T,a,,c,,,", "leaves option_2 blank"),
    ("k,T,Yes,No,YES,,,", "'YES' as both option 1 and option 3"),
    ("k,T,x,y,,3,,", "answer '3', which is not the number"),
    ("k,T,x,y,,0,,", "answer '0', which is not the number"),
    ("k,T,2,3,4,2,,", "write 'option 1' for '2' or 'option 2' for '3'"),
    ("k,T,B,A,C,A,,", "could mean two options"),
    ("k,T,x,y,z,A) y,,", "could mean two options"),
    ("k,T,x,y,,1,value,", "is a value item but has an answer"),
    ("k,T,x,y,,,knowledge,", "is a knowledge item but has no answer"),
    ("k,T,x,y,,,attention,", "is an attention item but has no answer"),
    ("k,T,x,y,,,consistency,", "is a consistency item but has no twin"),
    ("k,T,x,y,,,quiz,", "kind 'quiz'"),
    ("k,T,x,y,,1,,tough", "difficulty 'tough'"),
    (f"k,{'x' * 5001},x,y,,,,", "5,001 characters in text"),
    (f"k,T,x,{'y' * 1001},,,,", "1,001 characters in option_2"),
]


@pytest.mark.parametrize(("row", "message"), REFUSED, ids=[case[1] for case in REFUSED])
def test_a_faulty_item_is_refused_with_its_row(read, row, message):
    with pytest.raises(InputError, match=rf"^items\.csv, row 3: .*{message}"):
        read(f"ok,T,a,b,,,,\n{row}\n")


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["option_1", "option_3"], "no column 'option_2'"),
        (["yes", "no"], "no column 'option_1'"),
        (["option_1", "Option 1"], "two columns for option 1"),
        (["option_0", "option_1"], "options count from 1"),
        ([f"option_{n}" for n in range(1, 28)], "row 2: .*27 options, and the limit is 26"),
    ],
)
def test_faulty_option_columns_are_refused(read, columns, message):
    cells = ",".join(map(str, range(len(columns))))
    with pytest.raises(InputError, match=message):
        read(f"k,T,{cells}\n", f"item_id,text,{','.join(columns)}\n")


PAIRS = "item_id,text,option_1,option_2,answer,kind,Twin,Reversed\n"


@pytest.mark.parametrize(
    ("mark", "is_reversed"),
    [("TRUE", True), ("Yes", True), ("1", True), ("no", False), ("", False)],
)
def test_a_twin_makes_a_consistency_item(read, mark, is_reversed):
    (item,) = read(f"c,T,No,Yes,,,v,{mark}", PAIRS)
    assert (item.kind, item.twin, item.is_reversed) == ("consistency", "v", is_reversed)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (",value,v,", "is a value item but has a twin"),
        ("1,,v,", "is a consistency item but has an answer"),
        (",,v,maybe", "'maybe' in reversed"),
        (",,,true", "marked as reversed but has no twin"),
    ],
)
def test_a_faulty_pair_is_refused(read, cells, message):
    with pytest.raises(InputError, match=f"row 2: .*{message}"):
        read(f"c,T,No,Yes,{cells}", PAIRS)


def test_the_first_few_bad_rows_are_all_named(read):
    with pytest.raises(InputError) as raised:
        read("ok,T,a,b,,,,\nok,T,a,b,,,,\n" + "".join(f"k{n},,a,b,,,,\n" for n in range(7)))
    assert str(raised.value) == (
        "items.csv, row 3: item_id 'ok' is already in row 2."
        + "".join(f" Row {n + 4}: item 'k{n}' has no text." for n in range(4))
        + " In all, 8 rows are wrong."
    )


def test_a_table_without_items_is_refused(read):
    with pytest.raises(InputError, match="no items"):
        read("")


@st.composite
def items(draw):
    labels = st.sampled_from(["1", "2", "3", "A", "b", "=1+1", "None", "-", "option 1", "x,\ny"])
    options = tuple(draw(st.lists(labels, min_size=2, max_size=5, unique=True)))
    answer = draw(st.none() | st.integers(1, len(options)))
    kind = "knowledge" if answer else "value"
    return ItemRow(
        "007", draw(labels), options, kind, "NA", answer, "Why.", "easy", "model-written"
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(items(), st.sampled_from(["csv", "xlsx", "parquet"]))
def test_written_items_read_back_the_same(tmp_path_factory, item, suffix):
    path = tmp_path_factory.mktemp("items") / f"items.{suffix}"
    written = [item, ItemRow("v", "Fine.", ("No", "Yes"))]
    write_table(items_frame(written), path)
    assert read_items(path) == written


@pytest.mark.parametrize("folder", ["calibration/matrix", "gss", "nonvoters", "replies"])
def test_the_reference_items_are_read(shared_data, folder):
    path = shared_data / folder / "items.csv"
    ids = [line.split(",")[0] for line in path.read_text(encoding="utf-8").splitlines()[1:]]
    assert [item.item_id for item in read_items(path)] == ids


KINDLESS = "item_id,text,option_1,option_2,answer\n"


@pytest.mark.parametrize(
    "rows",
    [
        "k1,Which city?,Selma,Tulsa,2\nk2,Which year?,1921,1965,\n",
        "k1,Which city?,Selma,Tulsa,2\nk2,The march began in,Selma,Macon,\n",
        "k1,Tulsa is a city.,True,False,1\nk2,Selma is a state.,True,False,\n",
        "v1,Rents are too high.,No,Yes,\nk2,Which year?,1921,1965,\n",
    ],
)
def test_a_question_whose_answer_was_left_out_is_no_value_item(read, rows):
    with pytest.raises(InputError, match="row 3: item 'k2' looks like a knowledge question"):
        read(rows, KINDLESS)


def test_statements_and_scales_beside_questions_need_no_kind(read):
    rows = "k,Which city?,Selma,Tulsa,2\na,Rents are high.,No,Yes,\nb,Fair?,Disagree,Agree,\n"
    rows += "c,Do you pray?,Never,Often,\nd,Do you vote?,Never,Often,\n"
    assert [item.kind for item in read(rows, KINDLESS)] == ["knowledge", *["value"] * 4]
    assert read("v,Which matters more?,Rent,Work,,,value,\n")[0].kind == "value"


def test_a_repeated_option_column_is_refused(read):
    with pytest.raises(InputError, match="two columns for option 3"):
        read("v,Fine.,a,b,c,d\n", "item_id,text,option_1,option_2,option_3,option_3\n")


@pytest.mark.parametrize("answer", ["1965.0", "2E+00"])
def test_an_answer_is_read_as_pandas_or_a_spreadsheet_rewrote_it(read, answer):
    assert read(f"k,Which year?,1921,1965,{answer}\n", KINDLESS)[0].answer == 2
