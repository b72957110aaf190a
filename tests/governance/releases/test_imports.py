"""What releases give away of imported people, and what their cards say of imports."""

import json
import random
from datetime import date

import pytest

from civiq.cli import main
from governance.releases import decisions, ledger
from studies.errors import Refused
from surveys import batched_writes
from surveys.models import Respondent
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import SCALE, read_rows, write_rows
from tests.governance.fixtures import add_people, lines, propose_release, publish_release
from weighting.imports.models import Import

DATES = ("--fielded-from=2016-04", "--fielded-to=2016-11-19")
GSS_LEVELS = """variable,code,label
age,18..39,Under 40
age,40..,40 or over
"""


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path, monkeypatch):
    settings.CIVIQ_HOME = tmp_path
    monkeypatch.setattr(batched_writes, "PAUSE_SECONDS", 0)
    monkeypatch.setattr("civiq.commands.answers.open_database", lambda: None)


def answers(*words):
    return main(["answers", *map(str, words), "--study", "harbour"])


@pytest.fixture
def bring(tmp_path, covenant):
    """Import rows with the command, and return its exit code."""

    def run(rows, name="Panel", *flags):
        path = write_rows(tmp_path / "panel.csv", rows)
        statement = ["--name", name, "--source", f"{name} <i>of the quay</i>.", "--consent", "Yes."]
        return answers("import", path, *statement, *flags)

    return run


def panel(size=90, seed=0, items=4):
    rng = random.Random(seed)
    return [
        {"id": f"p{n}", "age": "40 or over" if n % 5 > 1 else "Under 40"}
        | {f"V{item}": rng.choice(SCALE) for item in range(items)}
        for n in range(size)
    ]


def renamed(rows):
    return [row | {"id": f"x{n}"} for n, row in enumerate(rows[::-1])]


def figures(release):
    return {each["item_id"]: (each["shares"], each["subgroups"]) for each in lines(release)}


def test_two_releases_of_the_gss_do_not_give_away_a_missing_person(
    study, staff, add_items, bring, shared_data, tmp_path
):
    gss = shared_data / "gss"
    add_items(*read_rows(gss / "items.csv"), approved=True)
    (levels := tmp_path / "levels.csv").write_text(GSS_LEVELS)
    flags = [
        "--id=year,id",
        "--value-labels",
        gss / "wide_value_labels.csv",
        "--value-labels",
        levels,
    ]
    rows = read_rows(gss / "wide.csv")
    assert bring(rows, "GSS", *flags) == 0
    first = figures(publish_release(study, staff))
    missing = max(rows, key=lambda row: sum(bool(row[item]) for item in first))
    assert sum(bool(missing[item]) for item in first) == 22
    assert answers("remove", "GSS") == 0
    assert bring([row for row in rows if row is not missing], "GSS", *flags) == 0
    second = figures(publish_release(study, staff))
    assert all(shares for shares, _ in first.values())
    assert [item for item in first if first[item] != second[item]] == []


def test_people_who_are_imported_again_change_no_figure(study, staff, link, bring):
    rows = panel()
    bring(rows)
    first = figures(publish_release(study, staff))
    edited = [rows[0] | {"V0": next(o for o in SCALE if o != rows[0]["V0"])}, *rows[1:]]
    without_ids = [{name: row[name] for name in row if name != "id"} for row in rows[1:]]
    for again, *flags in ([renamed(rows[1:])], [edited], [panel(91)], [without_ids, "--id=row"]):
        assert (answers("remove", "Panel"), bring(again, "Panel", *flags)) == (0, 0)
        assert figures(publish_release(study, staff)) == first
    assert bring(panel(90, seed=1), "Others") == 0
    assert lines(publish_release(study, staff))[0]["figures_from"] == 6


@pytest.mark.parametrize("items", [2, 4])
def test_people_whom_the_study_has_are_refused_under_any_ids(link, bring, capsys, items):
    rows = panel(items=items)
    bring(rows)
    without_levels = [row | {"age": ""} for row in rows[1:]]
    for again in (rows[1:], renamed(rows[1:]), without_levels, renamed(panel(95, items=items))):
        assert bring(again, "Again") == 1
        assert "already in the import Panel" in capsys.readouterr().err
    # Strangers with the same ids, many of whom answer alike by chance.
    assert bring(panel(seed=1, items=items), "Others") == 0
    assert Respondent.objects.count() == 180


def test_a_copy_is_refused_even_where_strangers_would_answer_as_alike(link, bring):
    rows = [{"id": n, "V0": SCALE[n % 2]} for n in range(40)]
    assert (bring(rows), bring(renamed(rows[3:]), "Again")) == (0, 1)


def test_the_studys_own_respondents_are_refused_in_a_file(link, bring, capsys):
    people = add_people(link, 40)
    rows = [
        {"id": n} | {a.item.code: a.revision.options[a.value - 1] for a in person.answers.all()}
        for n, person in enumerate(people[1:])
    ]
    assert bring(rows) == 1
    assert "already answered this study’s own survey" in capsys.readouterr().err


@pytest.mark.parametrize(("flags", "person"), [((), "p0"), (("--id=row",), "2")])
def test_one_imported_person_withdraws_by_their_id_and_stays_out(
    study, staff, link, bring, capsys, flags, person
):
    rows = [panel()[0] | {"V5": "Agree"}, *panel()[1:]]
    bring(panel(40, seed=1), "Others", *flags), bring(rows, "Panel", *flags)
    release, made = publish_release(study, staff), Import.objects.get(name="Panel")
    theirs = Respondent.objects.filter(answers__item__code="V5")
    trace = f"{theirs.get().pk:016x}"
    assert answers("withdraw", "Panel", "nobody") == 1
    assert [answers("withdraw", "panel", person) for _ in range(2)] == [0, 0]
    assert (theirs.count(), Respondent.objects.count()) == (0, 129)
    for folder in (release.run.folder, ledger.entry_of(release).folder):
        assert not any(trace in path.read_text() for path in folder.glob("*.csv"))
    # The counts and the checksum of its answers, less those that are left, would be theirs.
    after = Import.objects.get(pk=made.pk)
    assert (after.reading, after.fingerprint == made.fingerprint) == (None, False)

    assert (answers("remove", "Panel"), answers("remove", "Others")) == (0, 0)
    assert (ledger.entry_of(release).folder / "people.csv").read_text().count("\n") == 1
    assert bring(rows if flags else rows[::-1], "Again", *flags) == 0
    assert "1 respondent with the id of someone who withdrew" in capsys.readouterr().err
    assert (theirs.count(), Respondent.objects.count()) == (0, 89)


def card_and_metadata(release):
    metadata = json.loads((release.folder / "croissant.json").read_text())
    return (release.folder / "data-card.html").read_text(), metadata


def test_the_card_gives_an_imports_own_dates_and_source(study, staff, link, bring):
    import mlcroissant

    assert bring(panel(), "Panel", *DATES) == 0
    release = publish_release(study, staff)
    card, metadata = card_and_metadata(release)
    assert (
        "April 2016 to 19 November 2016: gathered elsewhere. <bdi>Panel &lt;i&gt;of the quay"
        in card
    )
    assert f"{date.today():%B %Y}:" not in card
    assert metadata["temporalCoverage"] == "2016-04/2016-11-19"
    assert "Panel <i>of the quay" in metadata["rai:dataCollection"]
    assert not mlcroissant.Dataset(release.folder / "croissant.json").metadata.issues.report()

    add_people(link, 40)
    card, _ = card_and_metadata(publish_release(study, staff))
    assert f"{date.today():%B %Y}: this study’s own survey" in card


def test_unknown_dates_are_said_to_be_so_until_they_are_corrected(study, staff, link, bring):
    bring(panel())
    card, metadata = card_and_metadata(publish_release(study, staff))
    assert ("Dates not known: gathered elsewhere" in card, "temporalCoverage" in metadata) == (
        True,
        False,
    )
    waiting = propose_release(study, staff)
    assert answers("correct", "Panel", "--fielded-from=2016", "--fielded-to=2016") == 0
    with pytest.raises(Refused, match="have been corrected"):
        decisions.publish(release=waiting, by=staff.governance)
    decisions.decline(release=waiting, reason="The dates.", by=staff.governance)
    card, _ = card_and_metadata(publish_release(study, staff))
    assert "repeated from release 1" in card
    assert "2016: gathered elsewhere. <bdi>Panel" in card


@pytest.mark.parametrize(
    ("first", "last", "problem"),
    [
        ("2016", "", "both the start and the end"),
        ("2016-13", "2017", "is no date"),
        ("04/05/2016", "2017", "is no date"),
        ("2016-05", "2016-04-30", "end before it starts"),
        ("2016", "2999", "in the future"),
    ],
)
def test_impossible_dates_are_refused(link, bring, capsys, first, last, problem):
    assert bring(panel(3), "Panel", f"--fielded-from={first}", f"--fielded-to={last}") == 1
    assert problem in capsys.readouterr().err
    assert not Import.objects.exists()


def test_a_researcher_corrects_dates_and_withdraws_someone_in_the_browser(
    link, staff, bring, open_as
):
    bring(panel(3))
    page = open_as(staff.researcher, Import.objects.get().get_absolute_url(), PHONE)
    page.get_by_text("Correct the source or the dates").click()
    page.get_by_label("Start of the fieldwork").fill("2016-04")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Give both the start and the end").wait_for()
    page.get_by_label("End of the fieldwork").fill("2016")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("April 2016 to 2016").wait_for()
    page.get_by_text("Withdraw one person").click()
    page.get_by_label("I understand").check()
    for person, said in (("p9", "Nobody in Panel has that id"), ("p1", "That person is withdrawn")):
        assert_usable(page)
        page.get_by_label("Their id in the file").fill(person)
        page.get_by_role("button", name="Withdraw this person").click()
        page.get_by_text(said).wait_for()
    page.get_by_text("1 of these people has since been deleted").wait_for()
    assert Respondent.objects.count() == 2


def test_an_id_that_pandas_wrote_as_a_float_withdraws_and_stays_withdrawn(link, bring):
    def numbered(form):
        return [row | {next(iter(row)): form.format(n)} for n, row in enumerate(panel(3))]

    assert bring(numbered("{}.0")) == 0
    assert answers("withdraw", "Panel", "1.0") == 0
    assert Respondent.objects.count() == 2
    assert answers("remove", "Panel") == 0
    assert bring(numbered("{}"), "Again") == 0
    assert Respondent.objects.count() == 2
