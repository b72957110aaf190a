"""The choices on the import page: labels, bands and the design. Inputs are model-written."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from civiq.cli import main
from surveys.assignment import provisional_weights
from tests.fixtures.study import read_rows
from tests.weighting.imports import test_misreads
from tests.weighting.imports.test_importing import (  # noqa: F401
    browse,
    confirm,
    imported,
    own_home,
    stored,
    upload,
    work,
)
from weighting.inputs.bands import bands_of, level_holding
from weighting.runs.models import Run
from weighting.runs.tasks import weigh_study

# ruff: noqa: F811

SAMPLED = """id,age,V0,wt,region,psu
1,Under 40,Agree,300,North,1
2,Under 40,Disagree,100,North,2
3,40 or over,Agree,100,South,1
4,40 or over,Disagree,100,South,2
"""


def adjust(browse, page, labels=None, **changes):
    """Send the form as it stands on the page, with some changes."""
    form = {field.name: field.value() for field in page.context["reading"]}
    form = {name: value for name, value in (form | changes).items() if value not in (None, False)}
    if labels:
        form["value_labels"] = SimpleUploadedFile("more.csv", labels.encode())
    address = page.request["PATH_INFO"].removesuffix("adjust/")
    return browse.post(f"{address}adjust/", form, follow=True)


def test_a_second_labels_file_adds_to_the_first_and_either_can_be_removed(browse):
    first = "variable,code,label\nV0,1,Agree\nV0,2,Meh\nV0,9,Refused\n"
    page = upload(browse, "id,age,V0\n1,1,1\n2,1,2\n3,1,9\n", value_labels=first)
    assert "Read 2 “Meh” in V0 as" in page.text
    page = adjust(browse, page, "variable,code,label\nage,1,Under 40\nV0,Meh,Disagree\n")
    assert (page.context["problems"], page.context["plan"].answers) == ([], 2)
    assert "Remove value_labels.csv" in page.text
    kept = page.context["upload"]
    _, second = kept.labels_files
    page = adjust(browse, page, without_labels=[second])
    assert list(kept.labels_files.values()) == ["value_labels.csv"]
    assert not (kept.folder / second).exists()
    assert "Read “1” in age as" in page.text


def test_ages_go_into_the_studys_bands_at_once(browse):
    labels = "variable,code,label\nage,89,89 or older\nage,98,Don't know\n"
    text = "id,age,V0\n" + "".join(f"{n},{n},Agree\n" for n in (18, 39, 40, 89, 98))
    page = upload(browse, text, value_labels=labels)
    form = page.context["reading"]
    assert form.asked == {}
    slip = adjust(browse, page, **{form.bands["age"][0].high.name: "45"})
    assert "This band overlaps Under 40" in slip.text
    confirm(browse, adjust(browse, page))
    work()
    ages = sorted(str(age) for age, *_ in stored())
    assert ages == ["40 or over", "40 or over", "None", "Under 40", "Under 40"]


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (["18–29", "30 to 44", "45+", "Other"], ["18..29", "30..44", "45.."]),
        (
            ["Under $25k", "$25,000-$50,000", "$50,000 or more"],
            ["..24999", "25000..49999", "50000.."],
        ),
        (["17 or under", "18", "Over 18"], ["..17", "18..18", "19.."]),
    ],
)
def test_a_levels_name_gives_its_band(levels, expected):
    assert list(bands_of(levels).values()) == expected


def test_a_narrower_band_is_suggested_only_the_level_that_holds_all_of_it():
    levels = ["18-29", "30+"]
    assert [level_holding(text, levels) for text in ("18-24", "25-34", "65+")] == [
        "18-29",
        None,
        "30+",
    ]


def test_base_weights_strata_and_clusters_reach_the_run(browse, study, staff):
    page = upload(browse, SAMPLED)
    assert "weights are in &#x27;wt&#x27;" in page.text
    assert "not a number" in adjust(browse, page, base_weight="column 5").text
    chosen = adjust(browse, page, base_weight="column 4", stratum="column 5", cluster="column 6")
    assert "4 clusters from psu" in chosen.text
    assert "read again meanwhile" in confirm(browse, page).text
    confirm(browse, chosen)
    work()
    assert sorted(study.respondents.values_list("base_weight", flat=True)) == [100, 100, 100, 300]
    provisional = provisional_weights.raked(study.pk)
    assert sorted(provisional.values()) == [0.25, 0.75, 1.5, 1.5]
    weigh_study.start(
        study=study, by=staff.researcher, margins=["age"], by_event=True, by_stratum=True
    )
    work()
    run = Run.objects.get()
    assert [run.summary[key] for key in ("strata", "clusters", "unclustered")] == [2, 4, 4]
    young = study.strata.get(name="age").shares["Under 40"]
    shares = {
        row["label"]: row["share"]
        for row in read_rows(run.folder / "distributions.csv")
        if row["item_id"] == "V0"
    }
    assert float(shares["Agree"]) == pytest.approx(0.75 * young + 0.5 * (1 - young))


def test_the_command_checks_the_design_and_names_prolifics_people(
    link, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("civiq.commands.answers.open_database", lambda: None)

    def preview(text, *flags):
        (path := tmp_path / "in.csv").write_text(text)
        main(["answers", "import", str(path), "--study", "harbour", "--preview", *flags])
        return "".join(capsys.readouterr())

    assert "from wt, between 100.00 and 300.00" in preview(SAMPLED, "--base-weight", "WT")
    assert "row 2: wt is '0'" in preview(SAMPLED.replace("300", "0"), "--base-weight", "wt")
    assert "no column 'w' for the base weight" in preview(SAMPLED, "--base-weight", "w")
    assert "row 2: region is blank" in preview(SAMPLED.replace("North", ""), "--strata", "region")
    printed = preview(
        test_misreads.PROLIFIC.replace("Sex", "V0")
        .replace("Male", "Agree")
        .replace("Female", "Disagree")
    )
    assert "Would store 2 respondents" in printed
    assert "1 respondent revoked their consent on Prolific" in printed


def test_the_usual_run_leaves_out_a_stratum_that_the_import_lacks(browse, study, staff):
    imported(browse, "id,V0\n1,Agree\n2,Disagree\n")
    chosen = weigh_study.start(study=study, by=staff.researcher, margins=["age"])
    work()
    chosen.refresh_from_db()
    assert "Set up a run without that margin" in chosen.message
    weigh_study.start(study=study, by=staff.researcher)
    work()
    run = Run.objects.get()
    assert run.chosen.margins == []
    assert (
        "The weights ignore the targets of &#x27;age&#x27;"
        in browse.get(run.get_absolute_url()).text
    )
