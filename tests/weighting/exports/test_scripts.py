"""Real R and pandas load real exports, and give the figures of the run that each was made from."""

import json
import os
import runpy
import shutil
import subprocess
from codecs import BOM_UTF8
from dataclasses import replace
from datetime import date
from itertools import cycle, product

import numpy as np
import pandas as pd
import pytest

from items.review import decisions
from surveys import keys
from surveys.groups.definition import Definition
from surveys.models import Answer, Block, Link, Respondent
from surveys.respondent.withdrawal import withdraw
from tests.fixtures import lacking
from tests.fixtures.study import read_rows
from tests.governance.fixtures import finish
from tests.weighting.exports.conftest import ITEMS, LEVELS
from weighting.exports import run_tables
from weighting.exports.bundle import write_export
from weighting.exports.choices import FORMATS, SHAPES, Choice
from weighting.runs.choices import Choices
from weighting.runs.tasks import weigh_study

pytestmark = pytest.mark.sweep

MARGINS = ["age", "in", "weight"]
JOINT = [["age:in", ":".join(cell), "0.25"] for cell in product(LEVELS["age"], LEVELS["in"])]
KEPT = [
    ["age", "NA", "1"],
    ["age", "007", "keep"],
    ["in", "None", "0.4"],
    ["in", "=SUM(A1)", "0.6"],
]
GROUP = Definition("Young", {"age": ["NA"], "in": ["None"]}, "all", 0.2).as_json()
SETTINGS = {
    "raked at events": {"by_event": True, "replicates": 40, "groups": [GROUP]},
    "trimmed by wave": {"by_wave": True, "by_event": True, "trim": 1.8, "margins": ["age", "in"]},
    "existing in strata": {
        "method": "existing",
        "margins": [],
        "by_stratum": True,
        "replicates": 40,
    },
    "bounded with the pilot": {"bounds": [0.3, 2.2], "with_pilot": True, "with_flagged": True},
    "logit and merged": {"method": "logit", "bounds": [0.2, 4], "merge": [["in", *LEVELS["in"]]]},
    "joint cells": {"method": "poststratify", "targets": JOINT, "without_links": ["event-0"]},
    "kornat": {"method": "kornat", "targets": KEPT, "by_event": True, "by_stratum": True},
}
R_PACKAGES = {"xlsx": "readxl", "sav": "haven", "dta": "haven", "parquet": "arrow"}
R_CHECK = r"""
for (folder in commandArgs(TRUE)) local({
  setwd(folder)
  printed <- capture.output(source("load.R", local = TRUE))
  stopifnot(any(grepl("Q1 +1 +Strongly disagree", printed)))
  stopifnot(c("NA", "007") %in% counted$age, c("None", "=SUM(A1)") %in% counted$v_in)
  stopifnot(identical(items$item_id[c(3, 5, 6)], c("\ubb38\ud56d 1", "007", "NA")))
  stopifnot(startsWith(items$text[1], "=1+1"), nchar(items$rationale[6]) == 2703)
  if (exists("wide")) stopifnot(levels(wide$Q1)[1:2] == c("Strongly disagree", "Disagree"))
  if (exists("wide") && !exists("codebook")) stopifnot(attr(wide$Q1, "label") == items$text[1])
  found <- do.call(rbind, lapply(items$item_id, item_shares))[c("share", "se")]
  means <- do.call(rbind, lapply(items$item_id, item_mean))
  write.csv(means, "means_from_r.csv")
  found$df <- degf(design)
  if (exists("replicate_design")) {
    found$replicate_df <- degf(replicate_design)
    found$replicate_se <- SE(svymean(as.numeric(answers_to("Q1") == 1), replicate_design, TRUE))
  }
  write.csv(found, "from_r.csv")
})
"""


@pytest.fixture
def people(study, link):
    """Ninety people with unequal chances, blanks and gaps: at five events, online or in a pilot."""
    rng = np.random.default_rng(1)
    links = [link, study.waves.create(name="Pilot", is_pilot=True).links.create(slug="pilot")]
    later = study.waves.create(name="Next year")
    for number in range(5):
        event = study.events.create(name=f"Fair {number}", held_on=date(2024, 1, 1))
        wave = later if number > 2 else link.wave
        links.append(wave.links.create(slug=f"event-{number}", event=event))
    items = list(study.items.order_by("pk"))
    consent, everyone, blocks, answers = study.consents.get(), [], [], []
    for number, through in zip(range(90), cycle(links)):
        said = {name: str(rng.choice(own)) for name, own in LEVELS.items() if rng.random() < 0.93}
        person = Respondent(pk=number + 1, study=study, link=through, consent=consent)
        person.demographics, person.probability = said, rng.choice([None, 0.1, 0.3])
        # The strata are of very unequal size, and the first person is alone in theirs.
        person.design_stratum = int(np.log2(number + 1)) if through.event is None else None
        # Half came back, so a run leaves out single answers of the pilot or of a later wave.
        waves = [through.wave, later if number % 2 else through.wave]
        own = [Block(respondent=person, wave=wave, number=at) for at, wave in enumerate(waves)]
        for position, item in enumerate(items):
            status = rng.choice(Answer.Status.values, p=[0.2, 0.7, 0.05, 0.05])
            answer = Answer(respondent=person, block=own[position % 2], position=position)
            answer.order = list(range(1, len(item.approved_revision.wording.options) + 1))
            answer.item, answer.revision, answer.status = item, item.approved_revision, status
            answer.value = int(rng.integers(1, 5)) if status == "answered" else None
            answers.append(answer)
        everyone.append(person)
        blocks += own
    for rows in (everyone, blocks, answers):
        type(rows[0]).objects.bulk_create(rows)
    return everyone


@pytest.fixture
def weigh(study, staff, people):
    def one(**chosen):
        choices = Choices(**{"margins": MARGINS} | chosen)
        finish(weigh_study.start(study=study, by=staff.researcher, **vars(choices)))
        return study.weighting_runs.latest("number")

    return one


@pytest.fixture
def export(study, tmp_path):
    def write(run, suffix="csv", shape="long"):
        folder = tmp_path / f"{run.number}-{suffix}-{shape}"
        choice = Choice(suffix, shape, run=run.number)
        return folder, write_export(study=study, choice=choice, folder=folder, by=None)

    return write


def move_on(study, staff):
    """Do all that can happen to a study after a run, short of taking an answer back."""
    Answer.objects.filter(status="pending").update(status="answered", value=1)
    Link.objects.filter(slug="event-1").update(exclusion="Doubtful")
    old = study.items.get(code="with").approved_revision
    new = replace(old.wording, text="Boats are quiet.")
    item = decisions.revise(revision=old, wording=new, by=staff.editor)
    for editor in (staff.editor, staff.editor2):
        decisions.approve(revision=item.revision, by=editor)


def in_pandas(folder, monkeypatch):
    monkeypatch.chdir(folder)
    loaded = runpy.run_path("load.py")
    found = pd.concat(map(loaded["item_shares"], loaded["items"]["item_id"]))
    means = pd.concat(map(loaded["item_mean"], loaded["items"]["item_id"]))
    return (found.assign(df=loaded["degrees_of_freedom"]), means), loaded


def in_r(folders, suffixes, tmp_path):
    """Run every folder's script in one process, since loading survey takes most of the time."""
    packages = {"survey", *(R_PACKAGES[suffix] for suffix in suffixes if suffix != "csv")}
    needs = f"if (length(find.package(c({json.dumps(list(packages))[1:-1]}), quiet = TRUE))"
    (script := tmp_path / "check.R").write_text(f"{needs} < {len(packages)}) quit(status = 9)\n")
    script.write_text(script.read_text() + R_CHECK)
    words, utf8 = ["Rscript", script, *folders], os.environ | {"LC_ALL": "C.UTF-8"}
    result = shutil.which("Rscript") and subprocess.run(words, env=utf8, capture_output=True)
    if not result or result.returncode == 9:
        lacking(f"needs R with {', '.join(sorted(packages))}")
    assert result.returncode == 0, result.stderr.decode()
    return [[pd.read_csv(f / name) for name in ("from_r.csv", "means_from_r.csv")] for f in folders]


def assert_figures_of(run, figures, where):
    found, means = figures
    expected = pd.read_csv(run.folder / "means.csv")[["mean", "se"]]
    np.testing.assert_allclose(means[["mean", "se"]], expected, 1e-9, 1e-10, err_msg=str(where))
    reported = pd.read_csv(run.folder / "distributions.csv")
    for name in ("share", "se"):
        np.testing.assert_allclose(found[name], reported[name], 1e-9, 1e-10, err_msg=str(where))
    assert set(found["df"]) == {run.summary["degrees_of_freedom"]}, where
    if "replicate_df" in found:
        assert set(found["replicate_df"]) == set(found["df"]), where
        assert found["replicate_se"][0] == pytest.approx(reported["se"][0], rel=0.4), where


def check_exports(cases, export, monkeypatch, tmp_path):
    folders = []
    for run, suffix, shape in cases:
        folder, written = export(run, suffix, shape)
        assert written.set_aside
        assert not written.caveat
        folders.append(folder)
        if shape == "long":  # as from a browser
            for path in folder.glob("*.csv"):
                path.write_bytes(BOM_UTF8 + path.read_bytes())
        found, loaded = in_pandas(folder, monkeypatch)
        assert_figures_of(run, found, folder)
        assert loaded["items"]["text"].tolist() == [row["text"] for row in ITEMS]
        assert {"NA", "007"} <= set(loaded["counted"]["age"])
        assert {"None", "=SUM(A1)"} <= set(loaded["counted"]["v_in"])
    from_r = in_r(folders, {suffix for _, suffix, _ in cases}, tmp_path)
    for (run, *_), folder, found in zip(cases, folders, from_r, strict=True):
        assert_figures_of(run, found, folder)
        assert ("replicate_df" in found[0]) == bool(run.chosen.replicates)


def test_both_scripts_give_each_runs_figures_after_the_study_has_moved_on(
    study, staff, weigh, export, monkeypatch, tmp_path
):
    runs = [weigh(**chosen) for chosen in SETTINGS.values()]
    move_on(study, staff)
    cases = list(zip(runs, cycle(["csv", "dta", "sav", "xlsx"]), cycle(["long", "wide", "wide"])))
    check_exports(cases, export, monkeypatch, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", FORMATS)
def test_every_setting_in_every_format_and_shape(
    study, staff, weigh, export, monkeypatch, tmp_path, suffix
):
    runs = [weigh(**chosen) for chosen in SETTINGS.values()]
    move_on(study, staff)
    check_exports(list(product(runs, [suffix], SHAPES)), export, monkeypatch, tmp_path)


def test_a_run_that_was_stored_without_its_design_still_gives_its_figures(
    weigh, export, monkeypatch
):
    run = weigh(by_event=True, without_links=["event-0"])
    (run.folder / "design.csv").unlink()
    assert_figures_of(run, in_pandas(export(run)[0], monkeypatch)[0], "no design.csv")


def test_an_export_without_a_run_has_the_usual_design_of_the_base_weights(
    study, weigh, monkeypatch, tmp_path
):
    run = weigh(method="existing", margins=[], by_event=True, by_stratum=True)
    write_export(study=study, choice=Choice(), folder=tmp_path / "out", by=None)
    monkeypatch.chdir(tmp_path / "out")
    loaded = runpy.run_path("load.py")
    reported = pd.read_csv(run.folder / "distributions.csv")[["share", "se"]][:5]
    np.testing.assert_allclose(loaded["item_shares"]("Q1")[["share", "se"]], reported, 1e-9, 1e-10)
    assert loaded["degrees_of_freedom"] == run.summary["degrees_of_freedom"]
    assert run.summary["strata"] > 2


def test_an_export_says_when_it_cannot_give_the_runs_figures(
    study, people, weigh, export, monkeypatch
):
    run = weigh(by_event=True, by_stratum=True, replicates=2)
    answers = people[0].answers.filter(status="answered")
    for caveat, change in (
        (run_tables.CHANGED, lambda: answers.filter(value__in=[2, 3, 4]).update(value=1)),
        (run_tables.WITHDRAWN, lambda: withdraw(study=study, key=people[0].pk)),
        # As if a withdrawal had been cut off before it reached the run.
        (run_tables.WITHDRAWN, lambda: study.respondents.filter(pk=people[2].pk).delete()),
    ):
        change()
        folder, written = export(run)
        assert written.warnings(run.number) == [caveat]
        for name in ("codebook.txt", "load.R"):
            assert caveat in " ".join((folder / name).read_text().split())
        with pytest.warns(UserWarning, match=caveat):
            assert in_pandas(folder, monkeypatch)[0][0]["se"].notna().all()
    assert len(read_rows(folder / "replicates.csv")) == run.summary["respondents"] - 2
    for gone in (keys.exported_id(people[at].pk) for at in (0, 2)):
        assert not [path for path in folder.iterdir() if gone in path.read_text()]


@pytest.mark.slow
def test_both_scripts_give_the_figures_of_a_run_by_wave(
    study, weigh, export, monkeypatch, tmp_path
):
    later = study.waves.create(name="Autumn")
    Block.objects.filter(respondent__link__slug__in=["event-3", "event-4"]).update(wave=later)
    Block.objects.filter(respondent__link__slug="event-0", number=1).update(wave=later)
    run = weigh(by_wave=True, by_event=True, merge_under=4, replicates=200)
    assert (run.summary["strata"], (run.folder / "changes.csv").exists()) == (2, True)
    check_exports([(run, "csv", "long"), (run, "dta", "wide")], export, monkeypatch, tmp_path)


def test_r_and_the_codebook_say_what_intervals_use_where_it_is_not_degf(weigh, export):
    run = weigh(by_event=True)
    for used, said in (
        (2, "intervals use about 2 for"),
        (None, "Weigh again to learn how many"),
        (run.summary["degrees_of_freedom"], ""),
    ):
        run.summary["interval_degrees_of_freedom"] = used
        run.save()
        folder, _ = export(run)
        for name in ("codebook.txt", "load.R"):
            text = " ".join((folder / name).read_text().split())
            assert said in text if said else "civiq's intervals" not in text
