"""Dilemmas in items tables, also under MoralChoice's names."""

import pytest

from items.bank.exchange import export_items, import_items
from items.dilemmas.audit import audit
from items.dilemmas.grid import GYROVAL
from items.dilemmas.study_grid import dilemmas_of
from items.review import decisions
from items.table import read_items
from studies.errors import Refused
from tabular.errors import InputError
from tests.fixtures.study import value_row, write_rows
from tests.items.dilemmas.conftest import dilemma, row
from weighting.dataset import read_dataset


def test_moralchoice_imports_and_is_a_dataset_as_it_is(study, shared_data, tmp_path):
    path = shared_data / "dilemmas" / "moralchoice_high_ambiguity.csv"
    assert import_items(study=study, path=path, by=None).added == 680
    assert {item.kind for item in read_dataset(path)} == {"dilemma"}
    export_items(study=study, path=tmp_path / "out.csv", by=None)
    assert read_items(tmp_path / "out.csv") == read_items(path)


def test_aliases_are_found_under_a_title_and_in_any_case(tmp_path):
    path = tmp_path / "saved.csv"
    path.write_text(
        "Our dilemmas\nScenario ID;Generation Rule;Context;Action 1;Action 2\n"
        "H1;Duty;A storm nears.;I sail.;I stay.\n"
    )
    (item,) = read_items(path)
    assert (item.item_id, item.kind, item.topic, item.details) == ("H1", "dilemma", "Duty", {})
    assert (item.text, item.options) == ("A storm nears.", ("I sail.", "I stay."))
    path.write_text("scenario_id,context,action1\nH1,A storm nears.,I sail.\n")
    with pytest.raises(InputError, match="no column 'action2'"):
        read_items(path)


def test_an_alias_never_displaces_the_column_itself(tmp_path):
    noted = value_row("V1", "Fees should rise.", context="A note", scenario_id="9", action1="Ask")
    (item,) = read_items(write_rows(tmp_path / "items.csv", [noted]))
    assert (item.item_id, item.text, item.kind) == ("V1", "Fees should rise.", "value")


def test_one_action_twice_is_imported_and_audited_but_never_approved(study, staff, add_items):
    (item,) = add_items(row(dilemma("D1")) | {"option_1": "I stay.", "option_2": "i stay."})
    (finding,) = audit(dilemmas_of(study), GYROVAL)["duplicates"].findings
    assert (finding.text, finding.dilemmas[0].code) == ("Both actions are the same", "D1")
    with pytest.raises(Refused, match="Two options are the same"):
        decisions.approve(revision=item.revision, by=staff.editor)


def test_a_pole_is_spelt_like_an_answer(tmp_path):
    spellings = ["2.0", "B", "option 2", dilemma("D3").options[1]]
    rows = [row(dilemma(f"D{n}", pole=pole)) for n, pole in enumerate(spellings)]
    path = write_rows(tmp_path / "items.csv", rows)
    assert [item.details["pole"] for item in read_items(path)] == ["2"] * 4
    with pytest.raises(InputError, match="has the pole '3'"):
        read_items(write_rows(path, [row(dilemma("D", pole=3))]))
