"""Totals, verdicts and sentences, from made-up records and with no database."""

import json
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from scipy.stats import binomtest

from governance.findings import sentences
from governance.findings.candidates import Kind, of_everyone, pick, supported
from governance.findings.claims import ERROR_BUDGET, Claims, Family, Verdict
from governance.findings.totals import Form
from surveys.language.reader import Reader
from tests.governance.findings.simulated_releases import SCALE, Scenario, judged, release
from weighting.runs.choices import Choices

UNCLUSTERED = {"people": {"weighting": [["Clusters", "None"]]}}
RELEASED = Path(__file__).parents[4] / "shared/released/c562af1/site.zip"
ENGLISH, SPANISH = Reader(), Reader("es")


def cell(shares, size=500, **more):
    return {"shares": shares, "n": size, "effective_n": size, "figures_from": 1, **more}


def agreeing(share):
    return [0, round(1 - share, 2), 0, share, 0]


def group(share, size=100, **more):
    return cell(agreeing(share), size, variable="age_band", level="Young", **more)


def item(shares, size=500, **more):
    about = {"item_id": "V1", "kind": "value", "topic": "", "text": "Fish is good."}
    errors = [round((share * (1 - share) / size) ** 0.5, 2) for share in shares or ()]
    return about | {"options": SCALE, "subgroups": [], "se": errors} | cell(shares, size) | more


def in_waves(p):
    waves = [
        cell(agreeing(share), wave=name, order=order)
        for order, (name, share) in enumerate([("Spring", 0.6), ("Autumn", 0.4)], 1)
    ]
    change = {"from_wave": "Spring", "to_wave": "Autumn", "p": 0, "q": 0, "agree_p": p}
    return item(agreeing(0.5), waves=waves, changes=[change])


def claims_about(*records, card=UNCLUSTERED):
    return Claims(records, card)


def compared(record, card=UNCLUSTERED):
    return claims_about(record, card=card).compare(record, record["subgroups"][0])


def test_totals_add_up_the_sides_and_keep_dont_know_apart():
    record = item([0.3, 0.2, 0.1, 0.15, 0.2, 0.05], 100, options=[*SCALE[::-1], "Don't know"])
    found = claims_about(record).totals(record)
    shares = found.agree, found.neither, found.disagree, found.off
    assert [share.percent for share in shares] == [50, 10, 35, 5]
    wilson = binomtest(50, 100).proportion_ci(method="wilson")
    assert (found.agree.low, found.agree.high) == pytest.approx(wilson, abs=0.001)
    assert (found.agree.low_percent, found.agree.high_percent, found.margin) == (40, 60, 10)


def test_rounding_is_allowed_for_however_many_answered():
    record = item([0.1, 0.2, 0.19, 0.26, 0.25], 1_000_000)
    assert claims_about(record).totals(record).agree.low < 0.503


def test_a_hidden_item_has_no_totals_and_no_finding():
    hidden = item(None, effective_n=None)
    claims = claims_about(hidden)
    assert (claims.totals(hidden), of_everyone(claims, hidden)) == (None, None)
    assert pick(list(supported(claims))) == []


@pytest.mark.parametrize(("by_event", "size"), [(False, 500), (True, 200)])
def test_the_effect_of_events_falls_on_a_total(by_event, size):
    """An average effect of 2 over five options may be one of 5 on a total."""
    record = item([0.2] * 5, 1000, effective_n=500, se=[0.02] * 5)
    card = {"people": {"design_effect": 1, "weighting": Choices(by_event=by_event).described()}}
    assert claims_about(record, card=card).totals(record).agree.size == pytest.approx(size)


KNOWLEDGE = {"kind": "knowledge", "text": "Which?", "options": ["Oak", "Elm"], "answer": 2}
DILEMMA = {"kind": "dilemma", "options": ["Stay.", "Go."], "details": {"pole": "2"}}
OFTEN = {"text": "How often?", "options": ["Never", "Rarely", "Often", "Always"]}
FRUIT = {"text": "Which fruit?", "options": ["Fig", "Plum", "Pear"]}


@pytest.mark.parametrize(
    ("record", "said"),
    [
        (item([0.1, 0.1, 0.1, 0.4, 0.3]), "Most people (70%) agree: “Fish is good.”"),
        (item([0.3, 0.4, 0.1, 0.1, 0.1]), "Most people (70%) disagree: “"),
        (item([0.1, 0.1, 0.28, 0.3, 0.22]), "More people agree (52%) than disagree (20%)"),
        (item([0.2, 0.22, 0.15, 0.23, 0.2]), "People are divided, as 43% agree and 42% disagree"),
        (item([0.1, 0.1, 0.6, 0.1, 0.1]), "About 20% agree and 20% disagree"),
        (item(agreeing(0.65), 20), "About 65% agree and 35% disagree"),
        (item([0.2, 0.8], **KNOWLEDGE), "Most people (80%) gave the right answer, when asked"),
        (item([0.8, 0.2], **KNOWLEDGE), "Fewer than half (20%) gave the right answer"),
        (item([0.7, 0.3], **DILEMMA), "Most people (70%) chose “Stay”, when faced with a dilemma."),
        (item([0.49, 0.51], **DILEMMA), "People are divided, as 49% chose “Stay” and 51%"),
        (item([0.1, 0.1, 0.4, 0.4], **OFTEN), "Most people (80%) chose “Often” or “Always”, when"),
        (item([0.3, 0.45, 0.25], **FRUIT), "About 45% chose “Plum”, when asked: “Which fruit?”"),
    ],
)
def test_a_sentence_claims_only_what_the_interval_supports(record, said):
    finding = of_everyone(claims_about(record), record)
    assert finding.sentence(ENGLISH).startswith(said)
    assert "{" not in finding.sentence(SPANISH) + finding.figure(SPANISH)


def test_a_claim_needs_more_evidence_the_more_it_was_picked_from():
    record = item(agreeing(0.5), subgroups=[group(0.66)])
    assert compared(record).verdict is Verdict.HIGHER
    many = claims_about(*[record] * 100, in_waves(0.5))
    assert many.compare(record, record["subgroups"][0]).verdict is Verdict.UNCLEAR
    spent = sum(many.level(family) * many.tests[family] for family in Family)
    assert spent == pytest.approx(ERROR_BUDGET)


def test_a_group_is_tested_as_a_part_of_everyone():
    """With equal weights, that is the usual test of the group against the rest."""
    record = item(agreeing(0.5), 400, subgroups=[group(0.41)])
    level = {"level": "Young", "sample": 25, "weighted": 25}
    card = UNCLUSTERED | {"margins": [{"variable": "age_band", "levels": [level]}]}
    # The rest have 53%, so z = 0.12 / √(0.25 / 100 + 0.25 / 300) = 2.08.
    assert compared(record, card).p == pytest.approx(0.038, abs=0.003)
    assert compared(record).p > 0.1
    del level["weighted"]
    assert compared(record, card).p == compared(record).p


def test_a_rare_answer_of_a_few_people_is_no_surer_than_the_exact_test():
    record = item(agreeing(0.05), 100_000, subgroups=[group(0.2, 30)])
    assert compared(record).p > binomtest(6, 30, 0.05).pvalue


def test_no_difference_is_ever_claimed_from_a_model_or_from_another_release():
    modelled = group(0.9, low=[0, 0.09, 0, 0.89, 0], high=[0.01, 0.11, 0.01, 0.91, 0.01])
    record = item(agreeing(0.5), subgroups=[group(0.9)], modelled=[modelled])
    assert compared(record).differs
    assert claims_about(record).compare(record, modelled).verdict is Verdict.MODELLED
    assert compared(record | {"figures_from": 2}).verdict is Verdict.UNTESTED
    record["ground_truth"] = "modelled"
    (finding,) = supported(claims_about(record))
    assert finding.headline(ENGLISH) == "Most people (90%) agree (modelled)."
    assert (finding.totals.agree.low, finding.totals.agree.high) == pytest.approx((0.89, 0.91))


def test_a_failure_to_find_a_difference_is_not_called_none():
    record = item(agreeing(0.5), subgroups=[group(0.5)])
    said = sentences.verdict(compared(record), record, ENGLISH)
    assert said.startswith("These answers cannot tell whether the group “Age band: Young” differs")


@pytest.mark.parametrize(
    ("p", "said"),
    [
        (0.001, "The share who agree fell from 60% (Spring) to 40% (Autumn)."),
        (0.04, "These answers cannot tell whether the share who agree changed"),
        (None, "The answers of Spring and Autumn were not compared."),
    ],
)
def test_a_change_goes_by_the_budget_and_not_by_its_q(p, said):
    record = in_waves(p)
    (change,) = claims_about(record).changes(record)
    assert sentences.verdict(change, record, ENGLISH).startswith(said)


def test_a_key_lasts_as_long_as_the_claim_and_its_direction():
    def key(share, **more):
        record = item(agreeing(0.5), subgroups=[group(share)], **more)
        return list(supported(claims_about(record)))[-1].key

    assert key(0.8) == key(0.9)
    assert len({key(0.8), key(0.2), key(0.8, text="Fish is bad.")}) == 3


def test_the_pick_is_varied_and_takes_no_item_twice():
    records = [
        *(item(agreeing(0.9), subgroups=[group(0.5)]) for _ in range(5)),
        item([0.2, 0.8], **KNOWLEDGE),
        item([0.7, 0.3], **DILEMMA),
        in_waves(1e-9),
    ]
    claims = claims_about(*(each | {"item_id": str(n)} for n, each in enumerate(records)))
    picked = pick(list(supported(claims)))
    assert [each.kind for each in picked] == [Kind.MAJORITY, Kind.CHANGE, Kind.GROUP, Kind.MAJORITY]
    assert picked[-1].totals.form is Form.DILEMMA
    assert len({each.item_id for each in picked}) == 4


def test_plain_figures_only_make_up_three():
    claims = claims_about(*(item([0.2] * 5, 10, item_id=str(n)) for n in range(6)))
    assert [each.kind for each in pick(list(supported(claims)))] == [Kind.FIGURE] * 3


@pytest.mark.skipif(not RELEASED.exists(), reason="The released site is not here.")
def test_a_release_that_an_earlier_version_stored_has_findings():
    with ZipFile(RELEASED) as site:
        name = next(name for name in site.namelist() if name.endswith("/sample.jsonl"))
        claims = Claims(map(json.loads, site.read(name).splitlines()), {})
    picked = pick(list(supported(claims)))
    assert len(picked) >= 3
    assert all("%" in each.sentence(ENGLISH) and "%" in each.figure(SPANISH) for each in picked)


def test_simulated_releases_claim_real_differences_and_no_others():
    """`benchmarks/findings.py` measures the rates."""
    rng, scenario = np.random.default_rng(11), Scenario(2400, events=60, waves=2, items=8)
    counts = sum((judged(release(scenario, rng, True)) for _ in range(3)), Counter())
    assert not [name for name in counts if name.startswith("false")]
    assert all(counts[f"true {claim}"] for claim in ("group", "change", "everyone"))
    assert counts["group covered"] / counts["group intervals"] >= 0.95
