import openpyxl
import pytest

from items import new_items
from items.bank import imports
from items.bank.exchange import Imported, export_items, import_items
from items.models import Revision
from items.review import decisions
from items.sources.services import add_source
from items.table import read_items
from items.wording import Wording
from studies.models import AuditEntry
from tabular.errors import InputError
from tests.fixtures.study import SCALE, knowledge_row, new_study, read_rows, value_row

EVERY_KIND = (
    value_row("C1", "The harbour should shut on Sundays.", twin="007", reversed="yes"),
    value_row("007", "=1+1 is a fair price.", topic="Trade", provenance="Model-written"),
    value_row("A1", "@all: choose “Agree”.", kind="attention", answer=4),
    knowledge_row(
        "K1",
        rationale="The charter says so.\nTwice; really.",
        difficulty="hard",
        passage="-herring came first",
        source_title="The charter",
        model="smol",
        prompt_version="1.10",
    ),
)


@pytest.fixture
def charter(study):
    return add_source(study=study, title="The charter", text="Herring came first.", by=None)[0]


def stored(study):
    tables = (study.items, study.topics, Revision.objects, AuditEntry.objects)
    return [list(rows.order_by("pk").values()) for rows in tables]


@pytest.mark.parametrize("revise", [False, True])
def test_importing_a_file_twice_changes_nothing(study, charter, load, revise):
    assert load(*EVERY_KIND) == Imported(4, 0, 0)
    before = stored(study)
    assert load(*EVERY_KIND, revise=revise) == Imported(0, 0, 4)
    assert stored(study) == before


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
def test_export_gives_back_what_was_imported(study, charter, load, tmp_path, suffix):
    load(*EVERY_KIND)
    out = tmp_path / f"out.{suffix}"
    assert export_items(study=study, path=out, by=None) == 4
    assert read_items(out) == read_items(tmp_path / "items.csv")
    assert import_items(study=study, path=out, by=None) == Imported(0, 0, 4)


def test_an_export_stays_text_in_a_spreadsheet(study, load, tmp_path):
    load(*EVERY_KIND)
    for name in ("out.csv", "out.xlsx"):
        export_items(study=study, path=tmp_path / name, by=None)
    assert read_rows(tmp_path / "out.csv")[1]["text"] == "'=1+1 is a fair price."
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet[3][:2]] == [
        ("007", "s"),
        ("=1+1 is a fair price.", "s"),
    ]


def test_a_status_in_the_file_approves_nothing(study, add_items, load, tmp_path):
    add_items(value_row("V1"), approved=True)
    export_items(study=study, path=tmp_path / "out.csv", by=None)
    assert read_rows(tmp_path / "out.csv")[0]["status"] == "approved"
    other = new_study("other")
    import_items(study=other, path=tmp_path / "out.csv", by=None)
    load(value_row("V1", "Other words.", status="approved"), revise=True)
    for item in (other.items.get(), study.items.get()):
        assert (item.status, item.first_editor) == ("draft", None)


def test_a_source_is_found_by_its_title_and_the_passage_checked(study, charter, load):
    imported = load(
        knowledge_row("K1", source_title="THE CHARTER", passage="herring came first"),
        knowledge_row("K2", source_title="The charter", passage="cod came first"),
        knowledge_row("K3", source_title="The log"),
    )
    assert [(item.source, item.revision.misquotes) for item in study.items.order_by("pk")] == [
        (charter, False),
        (charter, True),
        (None, False),
    ]
    assert str(imported).endswith("exactly one source in the study: 1.")


def test_a_twin_may_be_later_in_the_file_or_in_the_bank(study, load):
    load(value_row("C1", "Again.", twin="v1"), value_row("V1"))
    load(value_row("C2", "Never.", twin="V1", reversed="TRUE"))
    pairs = study.items.get(code="V1").rewordings.order_by("pk")
    assert [(item.kind, item.revision.is_reversed) for item in pairs] == [
        ("consistency", False),
        ("consistency", True),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (value_row("V1", "Other words."), "already has another wording"),
        (knowledge_row("V1"), "is of the kind value in the bank"),
        (value_row("C1", twin="V2"), "has the twin 'V1' in the bank"),
        (value_row("C2", twin="V9"), "neither in this file nor in the bank"),
        (value_row("C2", twin="K1"), "is no value item"),
        (value_row("C2", twin="C2"), "is no value item"),
        (value_row("C2", twin="V2", option_5=""), "has 5 options; give it as many, not 4"),
        (value_row("C2", twin="V1", option_5=""), "has 5 options; give it as many, not 4"),
    ],
)
def test_a_row_that_does_not_fit_the_bank_stops_the_whole_import(study, load, row, message):
    load(value_row("V1"), knowledge_row("K1"), value_row("C1", twin="V1"))
    before = stored(study)
    with pytest.raises(InputError, match=f"items.csv, row 3: .*{message}"):
        load(value_row("V2", topic="New"), row)
    assert stored(study) == before


def test_a_failure_while_writing_leaves_nothing(study, load, monkeypatch):
    load(value_row("V1"))
    before = stored(study)

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(new_items, "fill_column", full_disk)
    with pytest.raises(OSError, match="No space"):
        load(value_row("V1", "Other words."), value_row("V2", topic="New"), revise=True)
    assert stored(study) == before


def test_an_import_that_is_overtaken_by_the_same_one_adds_nothing(study, load, monkeypatch):
    plan_import = imports.plan_import

    def overtaken(*args, **options):
        monkeypatch.undo()
        plan = plan_import(*args, **options)
        load(value_row("V1"))
        return plan

    monkeypatch.setattr(imports, "plan_import", overtaken)
    assert load(value_row("V1")) == Imported(0, 0, 1)


def test_an_old_file_never_undoes_a_rewording(study, load):
    load(value_row("V1"))
    assert load(value_row("V1", "Other words."), revise=True) == Imported(0, 1, 0)
    assert load(value_row("V1"), revise=True) == Imported(0, 0, 1)
    assert study.items.get().revision.text == "Other words."


def test_a_wording_typed_with_windows_breaks_comes_back_unchanged(study, load, tmp_path):
    load(value_row("V1"))
    typed = Wording("Two\r\nlines. ", tuple(SCALE))
    decisions.revise(revision=study.items.get().revision, wording=typed, by=None)
    export_items(study=study, path=tmp_path / "out.csv", by=None)
    assert import_items(study=study, path=tmp_path / "out.csv", by=None) == Imported(0, 0, 1)


def test_another_topic_moves_an_item_only_where_changes_are_allowed(study, add_items, load):
    add_items(value_row("V1", topic="Trade"), approved=True)
    assert "though the table names another: 1." in str(load(value_row("V1", topic="Rest")))
    for same in ("TRADE", ""):
        assert load(value_row("V1", topic=same), revise=True) == Imported(0, 0, 1)
    assert study.topics.get(items__code="V1").name == "Trade"
    assert load(value_row("V1", topic="Rest"), revise=True) == Imported(0, 0, 0, moved=1)
    assert (study.items.get().topic.name, study.items.get().status) == ("Rest", "approved")


def test_a_table_past_a_limit_is_refused(study, load):
    many = range(imports.MOST_CHANGED + 1)
    load(*(value_row(f"V{n}") for n in many))
    with pytest.raises(InputError, match=r"changes 251 items .* may change 250"):
        load(*(value_row(f"V{n}", "Other words.") for n in many), revise=True)
    with pytest.raises(InputError, match="limit of 5,000 topics"):
        load(*(value_row(f"W{n}", topic=n) for n in range(imports.MOST_TOPICS + 1)))
