"""Every kind of item is registered at every stage, and generic code follows the registries."""

import argparse
import inspect
import re
import sys
from collections import Counter
from dataclasses import replace

import pytest
from django.template.loader import get_template

import scoring
from civiq.commands import items_draft, score
from items.drafting.recipes import RECIPES
from items.kind_modules import declared_in, modules_in
from items.kinds import CHECKS, IN_TABLES, KINDS
from scoring.engine.plan import plan
from scoring.engine.protocol import PARAPHRASES, Protocol
from scoring.kinds.registry import CHOICES, DEFAULT_THRESHOLDS, METRICS, SCORERS
from scoring.runs.forms import RunForm, ThresholdsForm
from scoring.runs.models import Score
from surveys.kinds import ASKING, FIELDED, asking_for
from surveys.language import voice
from surveys.respondent import pages
from weighting.dataset import DatasetItem
from weighting.report.page import charts_by_kind
from weighting.report.results import Option

BENCHMARKED = [name for name in KINDS if name not in CHECKS]


def parser_of(command):
    command.add_arguments(parser := argparse.ArgumentParser())
    return parser


def test_no_two_kinds_share_a_name_a_prefix_or_a_score():
    kinds, scorers = declared_in("items.kinds", "KIND"), declared_in("scoring.kinds", "SCORER")
    names = Counter(
        [
            *(("kind", kind.name) for kind in kinds),
            *(("prefix", kind.code_prefix) for kind in kinds),
            *(("scorer", scorer.kind) for scorer in scorers),
            *(("score", metric.name) for scorer in scorers for metric in scorer.metrics),
        ]
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_a_module_that_declares_no_kind_is_an_error(tmp_path, monkeypatch, request):
    (package := tmp_path / "stray_kinds").mkdir()
    for name in ("__init__", "base", "misspelt"):
        (package / f"{name}.py").write_text("KIDN = 1")
    monkeypatch.syspath_prepend(tmp_path)
    request.addfinalizer(lambda: [sys.modules.pop(f"stray_kinds{n}") for n in ("", ".misspelt")])
    with pytest.raises(AttributeError, match=r"misspelt.*KIND"):
        declared_in("stray_kinds", "KIND")


def test_every_kind_is_fielded_and_scored_and_nothing_else_is():
    assert set(FIELDED) == set(SCORERS) == set(BENCHMARKED)
    assert set(modules_in("surveys.kinds")) <= set(BENCHMARKED)
    assert {each.kind for each in declared_in("surveys.kinds", "ASKING")} <= set(BENCHMARKED)


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_has_a_page_and_an_instruction_in_each_language(kind):
    asking = ASKING[kind]
    assert pages.environment().get_template(asking.template).filename
    for language in ("en", "es"):
        assert {asking.instruction_for(part) for part in (1, 2)} <= set(voice.built_in(language))


def test_a_kind_without_a_module_is_asked_plainly_or_refused():
    keyed, scale, written = (
        replace(KINDS[k], name="new") for k in ("knowledge", "value", "prompt")
    )
    assert (asking_for(keyed).instruction, asking_for(keyed).shuffles_options) == ("ask_best", True)
    assert asking_for(replace(keyed, fields=())).instruction == "ask_own"
    assert not asking_for(scale).shuffles_options
    with pytest.raises(LookupError, match="new items have no options"):
        asking_for(written)


@pytest.mark.parametrize("kind", [k for k, each in IN_TABLES.items() if each.option_count != 0])
def test_a_kind_with_options_has_a_chart(kind):
    assert "chart" in vars(charts_by_kind()[kind])


def test_the_plain_chart_shows_each_option_as_text(monkeypatch):
    monkeypatch.setitem(IN_TABLES, "new", replace(KINDS["dilemma"], name="new"))
    item = DatasetItem(item_id="N", text="Which?", options=("Rest", "<b>Work"), kind="new")
    work = Option("<b>Work", 0.75, 0.7, cells="")
    assert "&lt;b&gt;Work</span> <b>75.0%" in charts_by_kind()["new"].chart(item, [work])


@pytest.mark.parametrize(
    "paraphrases", sorted({"choice", *(s.paraphrases for s in CHOICES.values())})
)
def test_each_set_of_paraphrases_has_five_that_differ(paraphrases, monkeypatch):
    monkeypatch.setitem(SCORERS, "value", replace(CHOICES["value"], paraphrases=paraphrases))
    item = DatasetItem(item_id="N", text="Which first?", options=("Disagree", "Agree"))
    prompts = {call.prompt for call in plan([item], Protocol())}
    assert len(prompts) == PARAPHRASES
    assert all("Which first?" in each and "(2) Agree" in each for each in prompts)


@pytest.mark.parametrize("name", METRICS)
def test_a_score_can_be_stored_and_explained(name):
    metric = METRICS[name]
    for part in ("name", "title"):
        assert len(getattr(metric, part)) <= Score._meta.get_field(part).max_length
    assert metric.meaning.startswith("is ")
    assert not metric.entry_template or get_template(metric.entry_template)


@pytest.mark.parametrize("kind", SCORERS)
def test_a_scorer_passes_over_the_items_of_other_kinds(kind):
    other = DatasetItem(
        item_id="A", text="Choose Work.", options=("Rest", "Work"), kind="attention"
    )
    assert list(SCORERS[kind].calls([other], "plain", "", Protocol(texts=5))) == []
    assert SCORERS[kind].baselines([other]) == {}


def test_each_threshold_is_a_flag_a_keyword_and_a_field():
    flags = vars(parser_of(score).parse_args(["dataset.jsonl", "--predictions", "replies.csv"]))
    keywords = inspect.signature(scoring.score).parameters
    for kind, default in DEFAULT_THRESHOLDS.items():
        assert flags[f"{kind}_threshold"] == keywords[f"{kind}_threshold"].default == default
    assert list(ThresholdsForm().fields) == list(DEFAULT_THRESHOLDS)
    with pytest.raises(TypeError, match="story_threshold"):
        scoring.score("dataset.jsonl", {}, story_threshold=0.5)


def test_the_form_for_a_run_has_each_kinds_fields(study):
    shown = [(kind, field.name) for kind, field in RunForm(study=study).kind_fields()]
    assert {("dilemma", "temperatures"), ("prompt", "texts"), ("story", "judge")} <= set(shown)


def test_each_recipe_is_for_a_kind_and_is_offered_by_the_command():
    assert set(RECIPES) == set(modules_in("items.drafting.kinds"))
    offered = re.search(r"--kind \{(.*?)\}", parser_of(items_draft).format_help())[1]
    assert offered.split(",") == list(RECIPES)
