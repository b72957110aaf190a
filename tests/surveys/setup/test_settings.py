from surveys.setup.settings import Settings
from tests.fixtures.study import JOIN, value_row
from tests.surveys.setup.conftest import actions, shown


def save(desk, **typed):
    return desk.send("settings/", shown(desk.open("settings/").context["form"]) | typed)


def test_settings_reach_the_next_respondent(desk, study, new_phone):
    for _ in range(2):
        save(desk("researcher"), block_size=6, check_percent=7, screener=" Adult? \r\n\r\nAdult?")
    assert Settings.of(study) == Settings(6, 0.07, 219, ["Adult?"], {}, 0.1)
    assert actions(study, "survey.") == ["changed"]
    assert new_phone().get(JOIN).text.count('class="step') == 6


def test_a_kind_has_its_own_size_until_that_is_blanked(desk, study):
    lead = desk()
    save(lead, wanted_size=120, size_story=40)
    assert Settings.of(study).kind_sizes == {"story": 40}
    save(lead, size_story="", size_knowledge=50)
    assert (Settings.of(study).wanted_size, Settings.of(study).kind_sizes) == (
        120,
        {"knowledge": 50},
    )


def test_settings_out_of_bounds_change_nothing(desk, study):
    lead, before = desk(), Settings.of(study)
    for typed in [
        {"block_size": 4},
        {"check_percent": "nan"},
        {"wanted_size": 10**6},
        {"size_knowledge": 0},
        {"screener": ""},
        {"screener": "\n".join("abcdefghijk")},
        {"screener": "x" * 201},
        {"block_size": 8, "seen": "an older form"},
    ]:
        assert save(lead, **typed).context["form"].errors, typed
    assert Settings.of(study) == before


def test_the_page_says_when_checks_will_be_fewer_than_asked(desk, add_items):
    assert "No attention item" in desk().open("settings/").text
    add_items(value_row("A1", "Choose Agree.", kind="attention", answer=4), approved=True)
    page = save(desk(), block_size=20, check_percent=15).text
    assert "No attention item" not in page
    assert "No consistency item" in page
    assert "only 10% of questions" in page
