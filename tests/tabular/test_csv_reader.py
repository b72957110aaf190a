import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tabular import limits
from tabular.errors import InputError

CLEAN = "id,level,note\n007,NA,None\n2,Añejo,null\n3,x,nan\n"
CELLS = {"id": ["007", "2", "3"], "level": ["NA", "Añejo", "x"], "note": ["None", "null", "nan"]}
seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)

SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "sep line": "\ufeffsep=;\r\n" + CLEAN.replace(",", ";"),
    "byte order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "title": 'Survey; wave 1, "final", 2024, all\n\n' + CLEAN,
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n,\n"),
    "blank columns": CLEAN.replace("\n", ",,\n"),
    "blank first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "row labels": '"",id,level,note\n1,007,NA,None\n2,2,Añejo,null\n3,3,x,nan\n',
    "separator ends the header": CLEAN.replace("note", "note,"),
    "separator ends the rows": CLEAN.replace("\n", ",\n").replace("note,", "note"),
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "spaces around quotes": CLEAN.replace(",NA,", ', "NA" ,'),
    "header case": CLEAN.replace("id", " I-D "),
    "joined files": CLEAN.replace("3,x", "id,level,note\n3,x"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    assert read(content).frame.to_dict("list") == CELLS


@pytest.mark.parametrize("gap", ["", " "], ids=["regular", "irregular"])
def test_rows_are_numbered_as_in_a_spreadsheet(read, gap):
    table = read(f'Title\n\nid,text\n1,"two\nlines"\n{gap}\n2,b\n')
    assert table.frame["text"].to_dict() == {4: "two\nlines", 6: "b"}


def test_commas_in_a_semicolon_file_do_not_split_it(read):
    assert read("id;a, b, c\n1;x, y, z\n").frame.to_dict("list") == {
        "id": ["1"],
        "a, b, c": ["x, y, z"],
    }


def test_a_header_alone_gives_no_rows(read):
    assert read("id,a").frame.to_dict("list") == {"id": [], "a": []}


def test_a_cell_longer_than_a_block_is_read(read):
    assert read(f"id,a\n1,{'é' * 5_000_000}\n2,b\n").frame["a"].str.len().tolist() == [5_000_000, 1]


REFUSED = [
    ("id,a\n1,x\n2,x,y\n", "row 3: it has 3 cells where the header has 2"),
    ("id,a\n1,x,y\n2,x,y\n3,x,y\n", "row 2: it has 3 cells"),
    ("id,a,b\n1,x,y\n\n2,x\n", "row 4: it has 2 cells"),
    ("id,a,b\n1,x,\n2,Well, no,\n", "row 3: it has 4 cells"),
    ("id,weight,excluded\n1,0,5,\n2,1,5,\n3,2,5,\n", "row 2: it has 4 cells"),
    ("id,a,,\n1,x,,\n2,x,y,\n", "row 3: 'y' is in column 3, which has no header"),
    ('id,a\n1,x\n2,"open\n3,y\n', "row 3: a cell opens with a quote"),
    ('id,a\n1,"open\n2,y\n3,"again\n', "row 2: a cell opens with a quote"),
    ('id,"a\n1,x\n', "row 1: a cell opens with a quote"),
    ("id,a,id\n1,2,3\n", "more than one column for 'id'"),
    ("id,ID\n1,2\n", "more than one column for 'id'"),
    ("Title\nname;age\nx;1\n", "no column 'id'; its columns are 'name', 'age'"),
    ("", "is empty"),
    ("\n \n", "is empty"),
    ("id\nМосква\n".encode("cp1251"), r"not text in UTF-8.* \(see line 2\)"),
    ("id\n1\n".encode("utf-16-le"), "zero bytes"),
    ("id" + "," * limits.COLUMNS + "\n", "the limit is 16,384"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[case[1] for case in REFUSED])
def test_a_faulty_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=rf"t\.csv.*{message}"):
        read(content, optional=["excluded"])


@seeded
@given(
    rows=st.lists(st.lists(st.text('ab é,;|\t"\r\n'), min_size=2, max_size=2), max_size=5),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["", " \n"]),
)
def test_what_the_csv_module_writes_is_read_back(read, rows, separator, ending):
    rows = [[str(number), *row] for number, row in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["id", "x", "y"], *rows])
    frame = read(text.getvalue() + ending).frame
    assert frame.to_numpy().tolist() == [[cell.strip() for cell in row] for row in rows]


@seeded
@given(st.text('a1 ,;"\r\n', max_size=30))
def test_both_parsers_give_the_same_table_or_the_same_error(read, body):
    def outcome(ending):
        try:
            return read(f"id,x\n{body}\n{ending}").frame.to_dict("index")
        except InputError as error:
            return str(error)

    # A row of spaces is blank, but it sends the file to the slower parser.
    assert outcome("") == outcome(" \n")


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ";"), ("utf-16", "\t")])
def test_excels_plain_csv_and_unicode_text_are_read(read, encoding, separator):
    assert read(CLEAN.replace(",", separator).encode(encoding)).frame.to_dict("list") == CELLS


def test_a_repeated_header_is_refused_only_once_it_is_used(read):
    table = read("id,Why?,town,Why?\n1,a,Tulsa,b\n")
    assert list(table.frame) == ["id", "Why? (column 2)", "town", "Why? (column 4)"]
    assert table.column("Why? (column 4)").tolist() == ["b"]
    with pytest.raises(InputError, match=r"more than one column for 'why\?'.*column 2.*column 4"):
        table.find("why?")
