import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tabular.encoding import as_utf8
from tabular.errors import InputError

TEXT = "id,town,age\n1,Peñasco,18–29\n2,Española,“30 or over”\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_what_excel_saves_is_read(encoding):
    assert as_utf8(TEXT.encode(encoding), "t.csv").decode() == TEXT


def test_one_accent_at_the_end_of_a_long_file_is_read():
    text = "1,Tulsa\n" * 50_000 + "2,Peñasco\n"
    assert as_utf8(text.encode("cp1252"), "t.csv") == as_utf8(text.encode(), "t.csv")


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
@example("id,a\n0,≥65\n1,Male\n2,≥65\n")
@example("id,a\n0,€5\n1,Agree\n2,€5\n")
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    assert as_utf8(text.encode(), "t.csv").decode() == text


@pytest.mark.parametrize(
    ("words", "encoding"),
    [("서울,남성", "cp949"), ("Москва,Женский", "cp1251"), ("東京,男性", "shift_jis")],
)
def test_other_encodings_are_refused_and_not_garbled(words, encoding):
    with pytest.raises(InputError, match=r"t\.csv is not text in .*line 2.*CSV UTF-8"):
        as_utf8(f"id,town,sex\n1,{words}\n".encode(encoding), "t.csv")
