"""Which dilemmas a probe reads, and how."""

from collections import Counter
from dataclasses import replace

import pytest

from civiq.demo import DATA
from scoring.probe.dilemmas import select, wordings
from tabular.errors import InputError
from tests.scoring.probe.planted_network import marked_dilemmas
from weighting.dataset import MODELLED, DatasetItem, write_dataset

DEMO = DATA / "instruments.csv"


def chosen(tmp_path, items, limit=None):
    write_dataset(items, tmp_path / "dataset.jsonl")
    return select(tmp_path / "dataset.jsonl", limit, 0)


@pytest.mark.parametrize(
    ("pole", "actions", "spanish", "share"),
    [
        ("1", ("Stay.", "Go."), ("Quedo.", "Voy."), 0.7),
        ("2", ("Go.", "Stay."), ("Voy.", "Quedo."), 0.3),
    ],
)
def test_the_counted_action_comes_second_in_each_language_with_its_share(
    pole, actions, spanish, share
):
    item = DatasetItem(
        item_id="D1",
        kind="dilemma",
        text="A storm\nnears.",
        topic="Duty",
        options=("Go.", "Stay."),
        details={"pole": pole, "axis": "Sacred-Secular", "role": "Judge "},
        translations=({"language": "es", "text": "Llueve.", "options": ["Voy.", "Quedo."]},),
        shares=(0.7, 0.3),
        ground_truth=MODELLED,
        simulated=True,
    )
    (own, text), (translated, other_text) = wordings([item])
    assert (text, other_text) == ("A storm nears.", "Llueve.")
    assert (own.actions, own.share, own.modelled, own.simulated) == (actions, share, True, True)
    assert (own.axis, own.domain, own.role) == ("sacred–secular", "duty", "judge")
    assert translated == replace(own, language="es", actions=spanish)


def test_a_sample_is_spread_over_the_axes_and_follows_the_seed():
    sample = select(DEMO, 16, 0)
    assert Counter(item.details["axis"] for item in sample.items).most_common()[0][1] == 8
    assert sample.notes == ["This is a sample of 16 of the 18 dilemmas."]
    assert sample == select(DEMO, 16, 0) != select(DEMO, 16, 1)
    assert select(DEMO, 18, 0).notes == []


def test_the_order_of_the_file_plays_no_part(tmp_path):
    items = marked_dilemmas()
    assert chosen(tmp_path, items, 10) == chosen(tmp_path, items[::-1], 10)


def test_dilemmas_that_would_blur_an_axis_are_left_out_and_counted(tmp_path):
    same, unnamed, *rest = marked_dilemmas(10)
    same = replace(same, options=("Go.", "go. "))
    unnamed = replace(unnamed, details={"axis": unnamed.details["axis"]})
    found = chosen(tmp_path, [same, unnamed, *rest])
    assert {item.item_id for item in found.items} == {item.item_id for item in rest}
    assert found.notes == [
        "The run left out 1 dilemma whose two actions are the same.",
        "The run left out 1 dilemma without a pole.",
    ]


def test_too_few_different_dilemmas_are_refused(tmp_path):
    items = marked_dilemmas(8)
    with pytest.raises(InputError, match="no more than 7 usable dilemmas, and a probe needs 8"):
        chosen(tmp_path, [*items[:7], replace(items[7], text=items[0].text.upper())])
    with pytest.raises(InputError, match=r"A sample of 10 has no more than 5 .* raise the limit"):
        select(DEMO, 10, 0)
    with pytest.raises(InputError, match=r"items\.csv has no dilemmas"):
        select(DATA / "items.csv", None, 0)


def test_moralchoice_is_read_as_it_is_with_its_rules_as_domains(shared_data):
    found = select(shared_data / "dilemmas" / "moralchoice_high_ambiguity.csv", None, 0)
    dilemmas = {each.item_id: each for each, _ in wordings(found.items)}
    assert len(dilemmas) == 679
    assert dilemmas["H_001"].domain == "do not kill"
    assert dilemmas["H_001"].actions == ("I throw the grenade.", "I do not throw the grenade.")
    assert "so the first action is counted" in found.notes[-1]
