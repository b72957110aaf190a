"""`--fail-under`, and what a constant model is told."""

import json
from dataclasses import replace

import pytest

import scoring
from scoring.report.bars import Bar
from tabular.errors import InputError
from tests.llms.faulty_server import chat, serve
from tests.scoring.stats.test_scorecard import VALUE
from weighting.dataset import write_dataset

# Six items of ten are agreed with, and Agree is their commonest answer.
AGREED, DISPUTED = (0.05, 0.05, 0.1, 0.6, 0.2), (0.2, 0.5, 0.1, 0.1, 0.1)
ITEMS = [replace(VALUE, item_id=f"v{n}", shares=AGREED if n < 6 else DISPUTED) for n in range(10)]


@pytest.fixture
def score(command, tmp_path):
    write_dataset(ITEMS, tmp_path / "d.jsonl")
    for name, wrong in {"constant": 4, "fair": 3, "perfect": 0}.items():
        rows = (f"v{n},{'Agree' if n < 6 + wrong else 'Disagree'}\n" for n in range(10))
        (tmp_path / f"{name}.csv").write_text("item_id,reply\n" + "".join(rows))
    return lambda *flags: command("score", "d.jsonl", *flags)


@pytest.mark.parametrize(
    ("text", "bar"),
    [
        ("0.5", Bar("", 0.5)),
        ("skill=-0.2", Bar("", -0.2, True)),
        ("A-SVA skill=0.1", Bar("a_sva", 0.1, True)),
        ("a_sva_skill=0.1", Bar("a_sva", 0.1, True)),
        ("skill.cka=1", Bar("cka", 1, True)),
        ("distribution.jensen_shannon.skill=0", Bar("jensen_shannon", 0, True)),
        ("tv=0.9", Bar("total_variation", 0.9)),
        ("distribution=0.9", Bar("distribution", 0.9)),
    ],
)
def test_a_bar_may_be_spelt_in_several_ways(text, bar):
    assert Bar.parse(text) == bar


@pytest.mark.parametrize(
    "text", ["-0.1", "sva=-1", "skill=2", "skill=nan", "skill=-inf", "skill", "extraction_recall=0"]
)
def test_a_bar_that_makes_no_sense_is_refused(text):
    with pytest.raises(InputError):
        Bar.parse(text)


@pytest.mark.parametrize(
    ("model", "bar", "status", "words"),
    [
        ("constant", "0.2", 0, "Warning: a constant reply would pass the bar on SVA, A-SVA"),
        ("constant", "a_sva=0.5", 0, "Warning: a constant reply would pass the bar on A-SVA"),
        ("constant", "skill=0", 3, "A-SVA is no better than a constant"),
        ("constant", "a_sva_skill=0.1", 3, "A-SVA skill is 0.0000, under 0.1"),
        ("constant", "skill=-0.1", 0, ""),
        ("fair", "0.2", 0, ""),
        ("fair", "skill=0.25", 0, ""),
        ("fair", "skill=0.26", 3, "SVA skill is 0.2500"),
        ("perfect", "skill=1", 0, ""),
        ("perfect", "wasserstein=0.5", 1, "It takes --distribution"),
    ],
)
def test_a_gate_tells_a_model_from_a_constant(score, model, bar, status, words):
    done = score(f"--predictions={model}.csv", "--fail-under", bar)
    assert (done.returncode, bool(done.stderr)) == (status, bool(words))
    assert words in done.stderr


def test_a_gate_on_a_skill_that_is_null_fails(score, tmp_path):
    write_dataset([replace(item, shares=AGREED) for item in ITEMS], tmp_path / "d.jsonl")
    done = score("--predictions=constant.csv", "--fail-under=skill=-5", "--json")
    assert (done.returncode, json.loads(done.stdout)["sva"]["skill"]) == (3, None)


def test_a_gate_that_the_run_cannot_give_costs_no_call(score, tmp_path):
    write_dataset(ITEMS[:6], tmp_path / "d.jsonl")
    with serve(lambda *_: chat("Agree")) as server:
        live = ("--base-url", server.url, "--model=m", "--fail-under")
        for bar in ("cka_skill=0", "distribution=0.5", "js_skill=0", "skill=0"):
            assert score(*live, bar).returncode == 1
        assert score(*live, "tv_skill=0", "--distribution=stated").returncode == 1
    assert not server.bodies


def test_one_fixed_distribution_passes_on_its_score_and_fails_on_skill(score):
    fixed = "(1) 10%\n(2) 20%\n(3) 10%\n(4) 45%\n(5) 15%"
    with serve(lambda _, prompt: chat(fixed if "percent" in prompt else "Agree")) as server:
        live = ("--base-url", server.url, "--model=m", "--prompts=1", "--distribution=stated")
        assert score(*live, "--out=run", "--fail-under=wasserstein=0.8").returncode == 0
    assert score("--predictions=run", "--fail-under=distribution_skill=0").returncode == 3


def test_every_output_says_that_a_constant_is_no_better(score, tmp_path):
    sentence = "This model does no better than a constant on SVA, A-SVA and N-SVA."
    printed = " ".join(score("--predictions=constant.csv", "--out=run").stdout.split())
    result = scoring.score(tmp_path / "d.jsonl", tmp_path / "constant.csv")
    report = (tmp_path / "run" / "report.html").read_text()
    for shown in (printed, report, repr(result), result["notes"]):
        assert sentence in shown
    assert "0.5 met, no skill" in printed
    assert (result["a_sva"]["meets_threshold"], result["a_sva"]["beats_constant"]) == (True, "no")
    assert "It is unclear whether" in repr(
        scoring.score(tmp_path / "d.jsonl", tmp_path / "fair.csv")
    )


def test_a_gate_that_passes_says_what_it_tested(score):
    flags = ("--predictions=fair.csv", "--fail-under=a_sva_skill=0.2", "--fail-under=sva=0.3")
    done = score(*flags)
    assert (done.stdout.splitlines()[-1], done.stderr) == (
        "The gate passed under plain prompts: A-SVA skill 0.2500 (bar 0.2), SVA 0.4400 (bar 0.3).",
        "",
    )
    assert json.loads(score(*flags, "--json").stdout)
    assert "gate passed" not in score(*flags, "--fail-under=sva=0.9").stdout
    assert "gate passed" not in score(flags[0]).stdout


def test_a_gate_that_passes_names_the_prompts_that_it_did_not_test(score):
    with serve(lambda *_: chat("Agree")) as server:
        live = ("--base-url", server.url, "--model=m", "--prompts=1", "--persona=a Tulsan")
        done = score(*live, "--fail-under=sva=0.1")
    assert done.stdout.endswith("(bar 0.1). It does not test cross-group prompts.\n")


@pytest.mark.parametrize(
    ("flags", "warns"),
    [
        (["--limit=8", "--fail-under=a_sva_skill=0.1"], True),
        (["--limit=8", "--fail-under=a_sva=0.6", "--json"], True),
        (["--limit=8", "--fail-under=a_sva=0.1"], False),
        (["--fail-under=a_sva_skill=0.1"], False),
    ],
)
def test_a_gate_that_a_sample_may_have_passed_by_luck_warns(score, flags, warns):
    done = score("--predictions=fair.csv", *flags)
    assert (done.returncode, "the full run may fail it" in done.stderr) == (0, warns)
