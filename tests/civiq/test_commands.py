"""The commands that use the database, and presets."""

import pytest

from civiq import presets
from tabular.errors import InputError
from tests.fixtures.study import PRESET, read_rows


def test_each_mistake_gives_one_sentence_and_writes_nothing(civiq, tmp_path):
    civiq("study", "create", "harbour", "--lead", "ada", "--preset", PRESET)
    (tmp_path / "thin.csv").write_text("item_id,option_1,option_2\nV1,No,Yes\n")
    mistakes = {
        "export --study nowhere --out out": "no study called 'nowhere'; choose from harbour",
        "items import absent.csv --study harbour": "absent.csv",
        "items import thin.csv --study harbour": "text",
        "items export --study harbour --out out --status final": "'final' is no status",
        "study create harbour --lead ben --preset black-us-adults": "taken",
        "export --study harbour --out out --colour": "--colour",
    }
    for words, cause in mistakes.items():
        result = civiq(*words.split(), afresh=words.startswith(("items import thin", "items ex")))
        assert result.returncode != 0
        assert cause in result.stderr
        assert result.stderr.count("\n") == 1, result.stderr
        assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("= 0.75", "= 0.55", "targets of age sum to 0.8"),
        ('"Under 40" =', '"Under 30" =', "'Under 30', which is no level"),
        ('"trade"', '"age"', "same name"),
        ('"trade"', '"excluded"', "exports use the name"),
        ("persona =", "person =", "person: presets have no such key"),
        ("[[strata]]", "[[strata]", "not a TOML file"),
    ],
)
def test_a_wrong_preset_names_its_fault(tmp_path, old, new, cause):
    (tmp_path / "mine.toml").write_text(PRESET.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        presets.load(str(tmp_path / "mine.toml"))


def test_the_presets_targets_are_the_census_figures(shared_data):
    census = {
        row["level"]: float(row["target"])
        for row in read_rows(shared_data / "population" / "targets.csv")
        if row["variable"] != "nativity"
    }
    strata = presets.load("black-us-adults").strata
    assert {level: share for each in strata for level, share in each.targets.items()} == census


def test_a_command_leaves_all_that_it_wrote_in_the_databases_own_file(civiq, tmp_path):
    assert civiq("admin", "list", afresh=True).returncode == 0
    assert [path.name for path in (tmp_path / "home").glob("db.*")] == ["db.sqlite3"]
